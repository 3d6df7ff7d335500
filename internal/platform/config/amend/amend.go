// Package amend edits aerie.yaml, and keeps all else in it as it was: comments, layout and encoding.
// Where it cannot be sure of that, it changes nothing, and its error has the lines to add by hand.
// Start reading at Set.
package amend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/layout"
)

// Set gives a setting a value that is written on one line. key is a top-level one, or one level down, as in guard.allow.
func Set(home homedir.Home, key, value string) error {
	byHand := "add this by hand:\n" + strings.Replace(key, ".", ":\n  ", 1) + ": " + value
	return edit(home, byHand, func(d *layout.Document) error { return put(d, key, value) })
}

// put leaves a blank line above a new section.
func put(d *layout.Document, key, value string) error {
	path := layout.Path(strings.Split(key, "."))
	if slices.Contains(d.Keys(nil), path[0]) {
		return d.Put(path, value)
	}
	return d.InsertAbove("", path[0], "\n"+strings.Replace(key, ".", ":\n  ", 1)+": "+value+"\n")
}

// SetMemory sets memory.backend, and drops memories.enabled.
func SetMemory(home homedir.Home, backend string) error {
	if !slices.Contains(config.MemoryBackends, backend) {
		return change.Errorf(change.ErrInvalid, "%q is not a memory backend", backend).Hintf("use off, local or hindsight")
	}
	return edit(home, "set this by hand, and run aerie reload:\nmemory:\n  backend: "+backend, func(d *layout.Document) error {
		if err := put(d, "memory.backend", backend); err != nil || !slices.Contains(d.Keys(nil), "memories") {
			return err
		}
		return d.Cut(layout.Path{"memories"}, "# memory.backend has replaced the older setting that stood here\n")
	})
}

// MigrateMemory turns memories.enabled into memory.backend, unless that is written already.
// A file that does not load is left for config.Load to report.
func MigrateMemory(home homedir.Home) error {
	s, _ := config.Load(home, nil)
	if s == nil || s.Memories.Enabled == nil || s.Memories.Replaced {
		return nil
	}
	backend := config.MemoryOff
	if *s.Memories.Enabled {
		backend = config.MemoryLocal
	}
	if err := SetMemory(home, backend); err != nil {
		return change.Errorf(change.ErrConflict, "memories.enabled could not be turned into memory.backend: %v", err).
			Hintf("set memory.backend to local or off in %s, and start again", home.Settings())
	}
	return nil
}

// edit saves what apply makes of the settings, if they load both before and after. byHand is the hint for when apply fails.
func edit(home homedir.Home, byHand string, apply func(*layout.Document) error) error {
	if _, err := config.Load(home, nil); err != nil {
		return err
	}
	return rewrite(home, func(source string) (string, error) {
		d, err := layout.Parse(layout.YAML, config.QuoteLoneDashes(strings.TrimSuffix(source, "\n")+"\n"))
		if err != nil || apply(d) != nil {
			return "", change.Errorf(change.ErrConflict, "%s is laid out in a way that cannot be edited safely", home.Settings()).Hintf("%s", byHand)
		}
		_, err = config.Parse(home, d.String(), nil)
		return d.String(), err
	})
}

var byteOrderMarks = map[string]encoding.Encoding{
	"\uFEFF":   unicode.UTF8BOM,
	"\xFF\xFE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xFE\xFF": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// rewrite gives edit the settings as plain text, and saves its result with the file's own
// encoding, line ends and permissions.
func rewrite(home homedir.Home, edit func(source string) (string, error)) error {
	path, _, err := fspath.Follow(home.Settings())
	if err != nil {
		return err
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	form := encoding.Nop
	for mark, marked := range byteOrderMarks {
		if strings.HasPrefix(string(raw), mark) {
			form = marked
		}
	}
	source, err := form.NewDecoder().String(string(raw))
	if err != nil {
		return err
	}
	// The parser counts each of these as a line's end too, and an edit goes by its numbers.
	if strings.ContainsAny(source, "\u0085\u2028\u2029") {
		return change.Errorf(change.ErrConflict, "%s has a Unicode line separator, so it cannot be edited safely", path).Hintf("replace that with an ordinary line end")
	}
	lineEnd := "\n"
	if strings.Contains(source, "\r\n") {
		lineEnd = "\r\n"
	} else if !strings.Contains(source, "\n") && strings.Contains(source, "\r") {
		lineEnd = "\r"
	}
	edited, err := edit(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source))
	if err != nil {
		return err
	}
	if edited, err = form.NewEncoder().String(strings.ReplaceAll(edited, "\n", lineEnd)); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(edited), 0o600, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
}
