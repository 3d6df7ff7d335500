package swap

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"aerie/internal/change"
)

// Entry is what stands at a path, in a form that can be compared. The zero value is nothing.
type Entry struct {
	change.Version
	// Opaque marks what cannot be compared, such as a named pipe or a file that is too large.
	Opaque bool
}

func (e Entry) Link() bool { return e.Mode == change.Symlink }

// Location is a name inside an open folder. No method follows a symlink at the name itself.
type Location struct {
	Root *os.Root
	Rel  string
}

func (l Location) Beside(name string) Location {
	return Location{l.Root, filepath.Join(filepath.Dir(l.Rel), name)}
}

// Stat returns nil if nothing is there, which includes a path that passes through a file or a link.
func (l Location) Stat() (fs.FileInfo, error) {
	if dir := filepath.Dir(l.Rel); dir != "." {
		parent, err := Location{l.Root, dir}.Stat()
		if parent == nil || !parent.IsDir() {
			return nil, err
		}
	}
	info, err := l.Root.Lstat(l.Rel)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// Load returns what is there, and reads at most limit bytes of it. info is nil if nothing is.
func (l Location) Load(limit int) (e Entry, info fs.FileInfo, err error) {
	if info, err = l.Stat(); info == nil {
		return e, nil, err
	}
	e.Exists = true
	if e.Mode = change.ModeOf(info.Mode()); info.Mode()&fs.ModeSymlink != 0 {
		e.Mode = change.Symlink
		e.Text, err = l.Root.Readlink(l.Rel)
		return e, info, err
	}
	if e.Opaque = !info.Mode().IsRegular() || info.Size() > int64(limit); e.Opaque {
		return e, info, nil
	}
	rewriting.RLock()
	defer rewriting.RUnlock()
	f, err := l.Root.OpenFile(l.Rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return e, info, err
	}
	defer f.Close()
	var content strings.Builder
	content.Grow(int(info.Size()))
	_, err = io.CopyBuffer(&content, io.LimitReader(f, int64(limit)+1), make([]byte, min(info.Size()+1, 1<<20)))
	e.Text = content.String()
	return e, info, err
}

// create writes e, durably. It takes the owner of model, and mode unless that is zero.
func (l Location) create(e Entry, mode fs.FileMode, model fs.FileInfo) (err error) {
	if e.Link() {
		return l.Root.Symlink(e.Text, l.Rel)
	}
	out, err := l.Root.OpenFile(l.Rel, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if stat, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = out.Chown(int(stat.Uid), int(stat.Gid)) // Only root can give a file away.
	}
	if mode != 0 {
		if err := out.Chmod(mode); err != nil {
			return err
		}
	}
	if _, err := out.WriteString(e.Text); err != nil {
		return err
	}
	return out.Sync()
}

// Remove deletes a file or an empty folder, if there is one.
func (l Location) Remove() error {
	if info, err := l.Stat(); info == nil {
		return err
	}
	return l.Root.Remove(l.Rel)
}

// RemoveEmptyFolders deletes a folder that holds nothing but folders. If it holds a file, the error is fs.ErrExist.
func (l Location) RemoveEmptyFolders() error {
	if info, err := l.Stat(); info == nil || !info.IsDir() {
		return err
	}
	entries, err := fs.ReadDir(l.Root.FS(), l.Rel)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := (Location{l.Root, filepath.Join(l.Rel, e.Name())}).RemoveEmptyFolders(); err != nil {
			return err
		}
	}
	return l.Root.Remove(l.Rel)
}

// moveTo renames l, and fails with fs.ErrExist rather than replace anything.
func (l Location) moveTo(to Location) error {
	err := l.rename(to, noReplaceFlag)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if info, _ := to.Stat(); info != nil {
		return fs.ErrExist
	}
	return l.rename(to, 0)
}

// rename fails with errors.ErrUnsupported where the file system does not know the flag.
func (l Location) rename(to Location, flag uint32) error {
	fromDir, err := l.Root.Open(filepath.Dir(l.Rel))
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := to.Root.Open(filepath.Dir(to.Rel))
	if err != nil {
		return err
	}
	defer toDir.Close()
	err = renameAt(int(fromDir.Fd()), filepath.Base(l.Rel), int(toDir.Fd()), filepath.Base(to.Rel), flag)
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// sync makes the renames into a folder durable, on a file system that can sync one.
func (l Location) sync() {
	if dir, err := l.Root.Open(l.Rel); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
}
