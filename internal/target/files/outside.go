package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"aerie/internal/change"
	"aerie/internal/target/files/swap"
)

// base is what f must hold for the payload to be applied.
func (p *payload) base(f change.FileChange) change.Version {
	if p.Observed {
		return f.After
	}
	return f.Before
}

func changedAgain(path change.Path, changes []change.FileChange) error {
	return &change.MovedError{Cause: path.Name + " was changed again after its diff was posted", Rebased: again(changes)}
}

// CanPutBack fails with a *change.MovedError if a file holds neither side of its change.
func (t *Target) CanPutBack(_ context.Context, found change.Request) error {
	for _, f := range found.Changes {
		path, err := t.Locate(f.Path.Asked())
		if err != nil {
			return err
		}
		if t.denies(path, change.Origin{Task: change.Watcher}) {
			return changedAgain(path, found.Changes)
		}
		if now, _, unfit := t.Read(path.File); unfit != nil || (now.Text != f.After.Text || now.Exists != f.After.Exists) && now != f.Before {
			return changedAgain(path, found.Changes)
		}
	}
	return nil
}

// PutBack restores the files of a change that was found on disk.
func (t *Target) PutBack(_ context.Context, proposal int64, back change.Request) error {
	return t.Restore(proposal, back.Changes)
}

// Restore gives each file that holds its Before its After, and leaves any other alone. After an error or
// a crash it is to be repeated with the same proposal's number.
func (t *Target) Restore(proposal int64, back []change.FileChange) (failures error) {
	for i, f := range back {
		failures = errors.Join(failures, t.putBackOne(fmt.Sprint("back-", proposal), i, f))
	}
	return failures
}

func (t *Target) putBackOne(name string, index int, f change.FileChange) error {
	path, unfit := t.Locate(f.Path.File)
	if f.After.Mode == change.Symlink || f.Before.Mode == change.Symlink { // It is the link that comes back or goes, and not what it leads to.
		path, unfit = t.Locate(filepath.Dir(f.Path.File))
		path = change.Path{Name: change.NameIn(t.Roots(), f.Path.File), File: filepath.Join(path.File, filepath.Base(f.Path.File))}
	}
	if unfit != nil || t.denies(path, change.Origin{Task: change.Watcher}) {
		return nil // It now leads elsewhere, which the watcher reports.
	}
	file, err := t.reach(path.File)
	if err != nil {
		return err
	}
	defer file.Root.Close()
	s := swap.Swap{Name: path.Name, File: file, Change: name, Index: index, From: swap.Entry{Version: f.Before}, To: swap.Entry{Version: f.After}, Permissions: f.Permissions}
	// A repeat goes on in the way that the first try began.
	_, held, _ := s.Slot(swap.MainSlot) // The steps below report a slot that cannot be read.
	s.InPlace = !held.Exists && t.Guarded()
	s.CutOff = s.InPlace
	if s.To.Link() { // A folder in the link's place goes if it is empty, and is otherwise kept beside it.
		if err = s.File.RemoveEmptyFolders(); errors.Is(err, fs.ErrExist) {
			err = s.SetAside(s.File)
		}
		if err != nil {
			return err
		}
	}
	for _, step := range []func() error{func() error { return s.Put(s.To) }, s.ReturnEdits, s.Clear, s.RestoreMode} {
		if err := step(); err != nil && !errors.Is(err, swap.ErrChanged) {
			return err
		}
	}
	return t.removeEmptiedFolders(&s)
}

// SetAside renames whatever stands at an absolute path, a symlink too, and returns its new name.
// That is empty if nothing stands there.
func (t *Target) SetAside(path string) (string, error) {
	file, err := t.reach(path)
	if err != nil {
		return "", err
	}
	defer file.Root.Close()
	aside := fmt.Sprintf(".aerie-aside-%s-%s", t.Now().Format("20060102T150405.000"), filepath.Base(file.Rel))
	if err = file.Root.Rename(file.Rel, file.Beside(aside).Rel); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return aside, err
}
