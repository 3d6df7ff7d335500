package setup

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"aerie/internal/platform/homedir"
)

// Declined is what the owner has said no to in `aerie init`, which does not ask it again. The home keeps it, a line each.
type Declined struct{ Home homedir.Home }

func (d Declined) path() string { return d.Home.Path("declined") }

// List returns it all.
func (d Declined) List() []string {
	stored, _ := os.ReadFile(d.path()) // Without the file, nothing was declined.
	return strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' })
}

// Has reports whether something was declined.
func (d Declined) Has(what string) bool { return slices.Contains(d.List(), what) }

// Add notes a no.
func (d Declined) Add(what string) error {
	return d.Home.Publish(d.path(), strings.Join(append(d.List(), what), "\n"), 0o600)
}

// Forget has everything asked again.
func (d Declined) Forget() error {
	if err := os.Remove(d.path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
