package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/swap"
)

func open(root change.Root) (*os.Root, error) {
	opened, err := os.OpenRoot(root.Dir)
	if err != nil {
		return nil, change.Errorf(change.ErrConflict, "the root %s cannot be opened: %w", root.Name, err).
			Hintf("make that folder, or correct its path under roots and run aerie reload")
	}
	return opened, nil
}

// reach opens the root of the file at an absolute path. The caller closes it.
func (t *Target) reach(path string) (swap.Location, error) {
	root, _ := change.RootOf(t.Roots(), path)
	opened, err := open(root)
	rel, _ := change.Within(root.Dir, path)
	return swap.Location{Root: opened, Rel: rel}, err
}

// Read returns what the file at an absolute path holds, and its permissions.
func (t *Target) Read(path string) (change.Version, fs.FileMode, error) {
	file, err := t.reach(path)
	if err != nil {
		return change.Version{}, 0, err
	}
	defer file.Root.Close()
	name := change.NameIn(t.Roots(), path)
	if _, err = file.Root.Lstat(file.Rel); errors.Is(err, fs.ErrNotExist) {
		return change.Version{}, 0, nil
	}
	var found swap.Entry
	var info fs.FileInfo
	if err == nil {
		found, info, err = file.Load(change.MaxFileBytes)
	}
	switch {
	case err != nil:
		return change.Version{}, 0, change.Errorf(change.ErrInvalid, "%s cannot be read: %w", name, cmp.Or(errors.Unwrap(err), err)).
			Hintf("check the path, and that Aerie's user may read it")
	case info == nil:
		return change.Version{}, 0, nil
	case !info.Mode().IsRegular():
		return change.Version{}, 0, change.Errorf(change.ErrInvalid, "%s is not a file", name).Hintf("name a file")
	}
	return found.Version, info.Mode().Perm(), change.CheckFileSize(name, max(int(info.Size()), len(found.Text)))
}

// place returns the repository in which the file at an absolute path is committed, if there is one, and the top of that or else of its root.
func (t *Target) place(path string) (top string, repo *git.Repo) {
	root, _ := change.RootOf(t.Roots(), path)
	if repo = git.Find(t.Runner, filepath.Dir(path)); repo != nil && !root.NoCommit {
		return repo.Top, repo
	}
	return root.Dir, nil
}

// unfinished names the merge or the like that the repository of a file is in the middle of, whether or not Aerie commits there.
func (t *Target) unfinished(path string) string {
	if repo := git.Find(t.Runner, filepath.Dir(path)); repo != nil {
		return repo.Busy()
	}
	return ""
}

// Place returns the lock of the proposals on the file at an absolute path. It is busy while its
// root is missing, or its repository is in the middle of a merge or the like.
func (t *Target) Place(path string) (lock string, busy bool) {
	lock, _ = t.place(path)
	root, _ := change.RootOf(t.Roots(), path)
	return lock, !fspath.IsFolder(root.Dir) || t.unfinished(path) != ""
}

// folderOf returns the folder through which a payload's files are written: their root, or else their repository.
func (t *Target) folderOf(p payload) change.Root {
	if root, inOne := RootOfAll(t.Roots(), p.files); inOne {
		return root
	}
	return change.Root{Name: p.top, Dir: p.top}
}
