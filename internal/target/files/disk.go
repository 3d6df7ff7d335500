package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
		return disk{}, change.Errorf(change.ErrConflict, "the root %s cannot be opened: %v", root.Name, err).
			Hintf("make that folder, or correct its path under roots and run aerie reload")
	}
	return disk{opened, root.Dir}, nil
}

// read returns what f holds now, which must be text within the limit.
func (d disk) read(f file) (change.Version, fs.FileMode, error) {
	// O_NONBLOCK, or opening a named pipe would wait for ever.
	opened, err := d.OpenFile(f.relative(d.dir), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return change.Version{}, 0, nil
	}
	if err != nil {
		return change.Version{}, 0, change.Errorf(change.ErrInvalid, "%s cannot be read: %v", f.Path.Name, errors.Unwrap(err)).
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

// swap makes f hold to in one step, provided that it holds from. It does nothing if
// f already holds to. After an error f is as it was. A new file gets mode.
func (d disk) swap(f file, from, to change.Version, mode fs.FileMode, temp string) error {
	rel := f.relative(d.dir)
	temp = filepath.Join(filepath.Dir(rel), temp)
	_ = d.Remove(temp) // a crash may have left it
	if d.holds(f, to) {
		return nil
	}
	if to.Exists {
		defer d.Remove(temp) //nolint:errcheck // it is gone unless a step failed
		if err := d.stage(rel, temp, to.Text, mode); err != nil {
			return fmt.Errorf("%s cannot be written: %w", f.Path.Name, err)
		}
	}
	// The check comes after the slow part, so that an edit has the least time to slip in.
	if !d.holds(f, from) {
		return fmt.Errorf("%s was changed by something else meanwhile, and is left as it is", f.Path.Name)
	}
	var err error
	if to.Exists {
		err = d.Rename(temp, rel)
	} else {
		err = d.Remove(rel)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", f.Path.Name, err)
	}
	if dir, err := d.Open(filepath.Dir(rel)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close()) // not every file system can sync a folder
	}
	return nil
}

// stage writes content to temp, with the mode and the owner of the file at rel.
func (d disk) stage(rel, temp, content string, mode fs.FileMode) (err error) {
	if err := d.MkdirAll(filepath.Dir(rel), 0o777); err != nil {
		return err
	}
	out, err := d.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	model, err := d.Stat(rel)
	if err == nil {
		mode = model.Mode()
	} else if model, err = d.Stat(filepath.Dir(rel)); err != nil {
		return err
	}
	if stat, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = out.Chown(int(stat.Uid), int(stat.Gid)) // only root can give a file away
	}
	if mode != 0 {
		if err := out.Chmod(mode); err != nil {
			return err
		}
	}
	if _, err := out.WriteString(content); err != nil {
		return err
	}
	return out.Sync()
}

// missingDirs lists the folders that writing f would make, the deepest first.
func (d disk) missingDirs(f file) (dirs []string) {
	for dir := filepath.Dir(f.relative(d.dir)); dir != "."; dir = filepath.Dir(dir) {
		if _, err := d.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}
