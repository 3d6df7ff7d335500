package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"aerie/internal/change"
)

// disk is an open root.
type disk struct {
	*os.Root
	dir string
}

func open(root change.Root) (disk, error) {
	opened, err := os.OpenRoot(root.Dir)
	if err != nil {
		return disk{}, change.Errorf(change.ErrConflict, "the root %s cannot be opened: %w", root.Name, err).
			Hintf("make that folder, or correct its path under roots and run aerie reload")
	}
	return disk{opened, root.Dir}, nil
}

// read returns what f holds now, which must be text within the limit.
func (d disk) read(f file) (change.Version, fs.FileMode, error) {
	rewriting.RLock()
	defer rewriting.RUnlock()
	// O_NONBLOCK, or opening a named pipe would wait for ever.
	opened, err := d.OpenFile(f.relative(d.dir), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return change.Version{}, 0, nil
	}
	if err != nil {
		return change.Version{}, 0, change.Errorf(change.ErrInvalid, "%s cannot be read: %w", f.Path.Name, errors.Unwrap(err)).
			Hintf("check the path, and that Aerie's user may read it")
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return change.Version{}, 0, err
	}
	if !info.Mode().IsRegular() {
		return change.Version{}, 0, change.Errorf(change.ErrInvalid, "%s is not a file", f.Path.Name).Hintf("name a text file")
	}
	b, err := io.ReadAll(io.LimitReader(opened, change.MaxFileBytes+1))
	if err != nil {
		return change.Version{}, 0, err
	}
	return change.Holding(string(b)), info.Mode().Perm(), change.CheckText(f.Path.Name, string(b))
}

func (d disk) holds(f file, want change.Version) bool {
	got, _, err := d.read(f)
	return err == nil && got == want
}

func (d disk) locate(f file) location { return location{d.Root, f.relative(d.dir)} }
