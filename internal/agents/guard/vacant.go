package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"aerie/internal/gate"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Placed asks the service how a file in a root came to be there.
type Placed func(ctx context.Context, file string) gate.Placement

// vacancies keeps empty the places that a sandbox cannot close because nothing is there yet. It works
// outside the sandbox, and needs no service. It cannot tell who made a file, so it moves the owner's too.
type vacancies struct {
	home   homedir.Home
	policy *policy.Policy
	paths  []string
	placed Placed
}

// keep looks at each signal of changed, until the result is called, which looks once more.
func (v *vacancies) keep(ctx context.Context, changed <-chan struct{}) (stop func()) {
	ctx = context.WithoutCancel(ctx)
	over, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for last := false; !last; {
			var again <-chan time.Time
			if v.sweep(ctx) {
				again = time.After(100 * time.Millisecond)
			}
			select {
			case <-changed:
			case <-again:
			case <-over:
				last = true
			}
		}
		v.sweep(ctx)
	}()
	return func() { close(over); <-done }
}

// sweep moves aside what has appeared, and reports whether something must be looked at again soon.
func (v *vacancies) sweep(ctx context.Context) (again bool) {
	v.paths = slices.DeleteFunc(v.paths, func(path string) bool {
		info, err := os.Lstat(path)
		if err != nil {
			return false
		}
		// The path had no symlink in it, so one that is there now is what was planted. What it leads to is not.
		found := path
		if _, hops, _ := fspath.Follow(path); len(hops) > 0 {
			found = hops[0].Link
		} else if isBlank(path, info) {
			again = true
			return false
		}
		if v.policy.Holds(path) {
			switch v.placed(ctx, path) {
			case gate.PlacedByGate:
				return true
			case gate.PlacementUnknown:
				again = true
				return false
			case gate.PlacedOutside:
			}
		}
		return !v.moveAside(found) // What cannot be moved is reported once.
	})
	return again
}

// isBlank reports whether what stands at a path says nothing yet. Claude Code's own sandbox makes
// empty files and removes them again, and another guard may make a placeholder.
func isBlank(path string, info fs.FileInfo) bool {
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		return err == nil && len(entries) == 0
	}
	return isPlaceholder(path, "")
}

// Moved is the note that a guard leaves in the home for the service, about something that it has moved aside.
type Moved struct {
	Path  string `json:"path"`
	Aside string `json:"aside"`
	// Failure is why it is still at Path, if it is.
	Failure string `json:"failure,omitempty"`

	note string
}

// MovedNotes is the folder in which guards say what they have moved aside.
func MovedNotes(home homedir.Home) string { return home.Path("aside") }

func (v *vacancies) moveAside(path string) (gone bool) {
	now := time.Now()
	m := Moved{Path: path, Aside: filepath.Join(filepath.Dir(path), fmt.Sprintf(".aerie-aside-%s-%s", now.Format("20060102T150405.000"), filepath.Base(path)))}
	err := os.Rename(path, m.Aside)
	if errors.Is(err, fs.ErrNotExist) { // Another guard was quicker.
		return true
	}
	if err != nil {
		m.Failure = err.Error()
	}
	encoded, _ := json.Marshal(m) // It holds only texts.
	note := filepath.Join(MovedNotes(v.home), fmt.Sprintf("%d-%d.json", now.UnixNano(), os.Getpid()))
	if err := errors.Join(os.MkdirAll(filepath.Dir(note), 0o700), renameio.WriteFile(note, encoded, 0o600, renameio.WithTempDir(filepath.Dir(note)))); err != nil {
		fmt.Fprintf(os.Stderr, "aerie: %s appeared while a guard ran, and that could not be noted: %v\n", path, err)
	}
	return err == nil
}

// ListMoved returns the notes that the service has not dealt with, the oldest first.
func ListMoved(home homedir.Home) (all []Moved) {
	entries, _ := os.ReadDir(MovedNotes(home)) // With no folder there is none.
	for _, entry := range entries {
		m := Moved{note: filepath.Join(MovedNotes(home), entry.Name())}
		if written, err := os.ReadFile(m.note); err == nil && strings.HasSuffix(m.note, ".json") && json.Unmarshal(written, &m) == nil {
			all = append(all, m)
		}
	}
	return all
}

// Done removes the note.
func (m Moved) Done() error { return os.Remove(m.note) }
