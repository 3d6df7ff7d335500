package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"aerie/internal/change"
	"aerie/internal/platform/git"
)

// base is what f must hold for the payload to be applied.
func (p *payload) base(f file) change.Version {
	if p.Observed {
		return f.After
	}
	return f.Before
}

func changedAgain(f file, rebased *change.Request) error {
	return &change.MovedError{Cause: f.Path.Name + " was changed again after its diff was posted", Rebased: rebased}
}

func (t *Target) outsideNotes(p payload) (notes []change.Finding) {
	for _, f := range p.Files {
		if t.Judge(f.Path.Spellings()...).Tier == change.Deny {
			notes = append(notes, change.Found(change.LevelWarning, "policy", "policy denies any change to %s", f.Path.Name))
		}
	}
	return notes
}

// observedNotes says where the commit of an observed change would not be its diff.
func (p *payload) observedNotes(ctx context.Context, repo *git.Repo, f file, state git.FileState) []change.Finding {
	level, words := change.LevelNote, "git has another version of %s than the last approved one, so the commit will differ from this diff"
	blob, _ := repo.BlobAtHead(ctx, f.relative(p.Repo)) // without an answer, the note stands
	switch {
	case state == git.Clean:
		words = "git already has %s as it is now, so there is nothing to commit"
	case f.NamesCredential:
		level, words = change.LevelWarning, "%s is not in git yet, and holds what looks like a credential; all of it would be committed"
	case isBlob(ctx, repo, blob, f.relative(p.Repo), f.Before):
		return nil
	}
	return []change.Finding{change.Found(level, "git", words, f.Path.Name)}
}

// reach opens the root of the file at an absolute path. The caller closes it.
func (t *Target) reach(path string) (disk, file, error) {
	roots := t.Roots()
	root, _ := change.RootOf(roots, path)
	d, err := open(root)
	return d, file{File: change.File{Path: change.Path{Name: change.NameIn(roots, path), File: path}}}, err
}

// Read returns what the file at an absolute path holds, and its permissions.
func (t *Target) Read(path string) (change.Version, fs.FileMode, error) {
	d, f, err := t.reach(path)
	if err != nil {
		return change.Version{}, 0, err
	}
	defer d.Close()
	return d.read(f)
}

// Place returns the lock of the proposals on the file at an absolute path. It is busy while its
// root is missing, or its repository is in the middle of a merge or the like.
func (t *Target) Place(path string) (lock string, busy bool) {
	p := payload{Files: []file{{File: change.File{Path: change.Path{File: path}}}}}
	repo, _ := t.place(&p) // one file has one place
	d, err := open(p.Root)
	if err == nil {
		_ = d.Close()
	}
	return p.lock(), err != nil || (repo != nil && repo.Busy() != "")
}

// CanPutBack fails with a *change.MovedError if a file holds neither what its edit leaves nor
// the edit's Ancestor.
func (t *Target) CanPutBack(_ context.Context, found change.Request) error {
	edits := found.Edits
	for _, e := range edits {
		path, err := t.Locate(e.Path)
		if err != nil {
			return err
		}
		moved := changedAgain(file{File: change.File{Path: path}}, &change.Request{Kind: change.KindFiles, Edits: edits})
		if t.Judge(path.Spellings()...).For(change.Watcher).Tier == change.Deny {
			return moved
		}
		if now, _, unfit := t.Read(path.File); unfit != nil || (now != e.Leaves() && now != *e.Ancestor) {
			return moved
		}
	}
	return nil
}

// PutBack restores the files of a change that was found on disk.
func (t *Target) PutBack(_ context.Context, proposal int64, found change.Request) error {
	return t.Restore(proposal, found.Edits)
}

// Restore gives each file that holds what its edit leaves the edit's Ancestor again, and leaves
// any other alone. After an error or a crash it is to be repeated with the same proposal's number.
func (t *Target) Restore(proposal int64, edits []change.Edit) (failures error) {
	for i, e := range edits {
		failures = errors.Join(failures, t.putBackOne(fmt.Sprint("back-", proposal), i, e))
	}
	return failures
}

func (t *Target) putBackOne(name string, index int, e change.Edit) error {
	path, unfit := t.Locate(e.Path)
	to := entry{Version: *e.Ancestor}
	if e.LinkText != "" { // It is the link that comes back, and not what it leads to.
		path, unfit = t.Locate(filepath.Dir(e.Path))
		path = change.Path{Name: change.NameIn(t.Roots(), e.Path), File: filepath.Join(path.File, filepath.Base(e.Path))}
		to = entry{Version: change.Holding(e.LinkText), link: true}
	}
	if unfit != nil || t.Judge(path.Spellings()...).For(change.Watcher).Tier == change.Deny {
		return nil // It now leads elsewhere, which the watcher reports.
	}
	d, f, err := t.reach(path.File)
	if err != nil {
		return err
	}
	defer d.Close()
	s := swap{name: path.Name, file: d.locate(f), change: name, index: index, from: entry{Version: e.Leaves()}, to: to, toMode: e.Mode}
	// A repeat goes on in the way that the first try began.
	_, held, _ := s.slot(mainSlot) // The steps below report a slot that cannot be read.
	s.inPlace = !held.Exists && t.Guarded()
	s.cutOff = s.inPlace
	if to.link { // A folder in the link's place goes if it is empty, and is otherwise kept beside it.
		if err = s.file.removeEmptyFolders(); errors.Is(err, fs.ErrExist) {
			err = s.setAside(s.file)
		}
		if err != nil {
			return err
		}
	}
	for _, step := range []func() error{func() error { return s.put(s.to) }, s.returnEdits, s.clear, s.restoreMode} {
		if err := step(); err != nil && !errors.Is(err, errChanged) {
			return err
		}
	}
	return nil
}

// restoreMode gives a file that holds s.to the mode that goes with that.
func (s *swap) restoreMode() error {
	now, info, err := s.load(s.file)
	if err != nil || now != s.to || !now.Exists || now.link || s.toMode == 0 || info.Mode().Perm() == s.toMode {
		return err
	}
	return s.file.root.Chmod(s.file.rel, s.toMode)
}

// SetAside renames whatever stands at an absolute path, a symlink too, and returns its new name.
// That is empty if nothing stands there.
func (t *Target) SetAside(path string) (string, error) {
	d, f, err := t.reach(path)
	if err != nil {
		return "", err
	}
	defer d.Close()
	rel := f.relative(d.dir)
	aside := fmt.Sprintf(".aerie-aside-%s-%s", t.Now().Format("20060102T150405.000"), filepath.Base(rel))
	if err = d.Rename(rel, filepath.Join(filepath.Dir(rel), aside)); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return aside, err
}
