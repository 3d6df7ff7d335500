package connect

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
)

// Removal returns the changes that take Aerie out of an agent's files, and the files that cannot be edited safely.
func (c Connection) Removal() (changes []change.FileChange, byHand []File) {
	c.Remove = true
	for _, f := range c.Files() {
		for _, file := range append([]File{f}, f.With...) {
			before, after, err := file.Edit()
			if err != nil {
				byHand = append(byHand, file)
			} else if before != after {
				changes = append(changes, change.FileChange{Path: change.Path{Name: file.Path, File: file.Path}, Before: before, After: after})
			}
		}
	}
	return changes, byHand
}

// Write makes one of those changes with no proposal, for an owner who is taking the gate itself away.
func Write(f change.FileChange) error {
	if now, err := known.ReadFile(f.Path.File); err != nil || now != f.Before {
		return errors.Join(err, change.Errorf(change.ErrConflict, "%s changed after its diff was shown", f.Path.Name).Hintf("run this again"))
	}
	if !f.After.Exists {
		return os.Remove(f.Path.File)
	}
	target, _, err := fspath.Follow(f.Path.File)
	if err != nil {
		return err
	}
	return renameio.WriteFile(target, []byte(f.After.Text), 0o600, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(target)))
}
