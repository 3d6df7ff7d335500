package config

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Live is the settings that are in force, which a reload replaces, and what follows from them.
type Live struct {
	Home homedir.Home
	// Environ holds the AERIE_ variables that override the settings.
	Environ []string
	Now     func() time.Time

	settings atomic.Pointer[Settings]
}

// LoadLive reads the home's settings, and puts them in force.
func LoadLive(home homedir.Home, environ []string, now func() time.Time) (*Live, error) {
	settings, err := Load(home, environ)
	if err != nil {
		return nil, err
	}
	live := &Live{Home: home, Environ: environ, Now: now}
	live.Replace(settings)
	return live, nil
}

// Settings returns those that are in force. They never change, so a caller may keep them for one task.
func (l *Live) Settings() *Settings { return l.settings.Load() }

// Replace puts other settings in force.
func (l *Live) Replace(settings *Settings) { l.settings.Store(settings) }

// Zone is the owner's time zone.
func (l *Live) Zone() *time.Location { return l.Settings().Location }

// LocalNow is the owner's local time.
func (l *Live) LocalNow() time.Time { return l.Now().In(l.Zone()) }

// Reveal reads the secret under a key of the settings. One that is not set is empty.
func (l *Live) Reveal(ctx context.Context, secret Secret, key string) (string, error) {
	return secret.Reveal(ctx, l.Home, key)
}

// ChildEnv is the environment of the programs that Aerie starts. It has none of Aerie's secrets.
func (l *Live) ChildEnv() []string {
	names := []string{"PGPASSWORD", "PGPASSFILE"}
	for _, secret := range l.Settings().Secrets(nil) {
		if name, ok := secret.Value.Variable(); ok {
			names = append(names, name)
		}
	}
	return process.Environ(names)
}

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
