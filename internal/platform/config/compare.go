package config

import "reflect"

// Differing names the keys at the top of aerie.yaml under which other settings are not the same.
func (s *Settings) Differing(other *Settings) (keys []string) {
	mine, theirs := reflect.ValueOf(*s), reflect.ValueOf(*other)
	for _, field := range KeysOf(mine.Type()) {
		if !reflect.DeepEqual(mine.FieldByIndex(field.Index).Interface(), theirs.FieldByIndex(field.Index).Interface()) {
			keys = append(keys, field.Name)
		}
	}
	return keys
}

// NeedRestart names the keys that a service reads only at its start, and that differ from those it started with.
func (s *Settings) NeedRestart(started *Settings) []string {
	keys := []string{}
	if s.Listen != started.Listen {
		keys = append(keys, "listen")
	}
	if s.Database != started.Database {
		keys = append(keys, "database")
	}
	if s.Executor.Parallel != started.Executor.Parallel {
		keys = append(keys, "executor.parallel")
	}
	if s.Share != started.Share {
		keys = append(keys, "share")
	}
	return keys
}
