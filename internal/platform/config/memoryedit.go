package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
)

// SetMemory sets memory.backend, and drops memories.enabled. It edits the file as text, so
// comments and all else stay. Where it cannot be sure of that, it changes nothing.
func SetMemory(home Home, backend string) error {
	if !slices.Contains(MemoryBackends, backend) {
		return change.Errorf(change.ErrInvalid, "%q is not a memory backend", backend).Hintf("use off, local or hindsight")
	}
	return rewrite(home, func(source string) (string, error) {
		want, err := Parse(home, source, nil)
		if err != nil {
			return "", err
		}
		edited := withoutMemories(withBackend(source, backend))
		got, err := Parse(home, edited, nil)
		if err == nil {
			want.Memory.Backend, want.Memories, want.Location = backend, Memories{}, got.Location
		}
		if err != nil || !reflect.DeepEqual(want, got) {
			return "", change.Errorf(change.ErrConflict, "%s is laid out in a way that cannot be edited safely", home.Settings()).
				Hintf("set this by hand, and run aerie reload:\nmemory:\n  backend: %s", backend)
		}
		return edited, nil
	})
}

// MigrateMemory turns memories.enabled into memory.backend, unless that is written already.
// A file that does not load is left for Load to report.
func MigrateMemory(home Home) error {
	source, _ := ReadText(home.Settings())
	s, _ := Parse(home, source, nil)
	if _, keys, _ := readYAML(source); s == nil || s.Memories.Enabled == nil || keys["memory.backend"] > 0 {
		return nil
	}
	backend := MemoryOff
	if *s.Memories.Enabled {
		backend = MemoryLocal
	}
	if err := SetMemory(home, backend); err != nil {
		return change.Errorf(change.ErrConflict, "memories.enabled could not be turned into memory.backend: %v", err).
			Hintf("set memory.backend to local or off in %s, and start again", home.Settings())
	}
	return nil
}

// topLevel returns the lines of source, and a top-level entry if it has that one.
func topLevel(source, name string) (lines []string, key, value *yaml.Node) {
	roots, err := documents(source)
	if repaired := quoteLoneDash(source, err); repaired != source {
		return topLevel(repaired, name)
	}
	if len(roots) > 0 {
		key, value = child(roots[0], name)
	}
	return strings.Split(strings.TrimSuffix(source, "\n"), "\n"), key, value
}

func withBackend(source, backend string) string {
	lines, key, memory := topLevel(source, "memory")
	line := "backend: " + backend
	oldKey, old := child(memory, "backend")
	switch {
	case key == nil:
		lines = append(lines, "", "memory:", "  "+line)
	case len(memory.Content) == 0: // nothing, null or {}
		lines[key.Line-1] = strings.Repeat(" ", key.Column-1) + "memory:" + comment(lines[key.Line-1])
		lines = slices.Insert(lines, key.Line, strings.Repeat(" ", key.Column+1)+line)
	case old != nil && old.Value != "":
		row := []rune(lines[old.Line-1])
		lines[old.Line-1] = string(row[:old.Column-1]) + strings.Replace(string(row[old.Column-1:]), old.Value, backend, 1)
	case old != nil:
		lines = replaceEntry(lines, oldKey, line)
	case memory.Style&yaml.FlowStyle != 0:
		row := []rune(lines[memory.Line-1])
		lines[memory.Line-1] = string(row[:memory.Column]) + line + ", " + string(row[memory.Column:])
	default:
		lines = slices.Insert(lines, key.Line, strings.Repeat(" ", memory.Content[0].Column-1)+line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func withoutMemories(source string) string {
	lines, key, _ := topLevel(source, "memories")
	if key == nil {
		return source
	}
	return strings.Join(replaceEntry(lines, key, "# memory.backend has replaced the older setting that stood here"), "\n") + "\n"
}
