package files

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

// entry is what stands at a path, in a form that can be compared. The zero value is nothing.
type entry struct {
	change.Version
	// opaque marks what cannot be compared, such as a named pipe or a file that is too large.
	opaque bool
}

func (e entry) link() bool { return e.Mode == change.Symlink }

// location is a name inside an open folder. No method follows a symlink at the name itself.
type location struct {
	root *os.Root
	rel  string
}

func (l location) beside(name string) location {
	return location{l.root, filepath.Join(filepath.Dir(l.rel), name)}
}

// stat returns nil if nothing is there, which includes a path that passes through a file or a link.
func (l location) stat() (fs.FileInfo, error) {
	if dir := filepath.Dir(l.rel); dir != "." {
		parent, err := location{l.root, dir}.stat()
		if parent == nil || !parent.IsDir() {
			return nil, err
		}
	}
	info, err := l.root.Lstat(l.rel)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// load returns what is there, and reads at most limit bytes of it. info is nil if nothing is.
func (l location) load(limit int) (e entry, info fs.FileInfo, err error) {
	if info, err = l.stat(); info == nil {
		return e, nil, err
	}
	e.Exists = true
	if e.Mode = change.ModeOf(info.Mode()); info.Mode()&fs.ModeSymlink != 0 {
		e.Mode = change.Symlink
		e.Text, err = l.root.Readlink(l.rel)
		return e, info, err
	}
	if e.opaque = !info.Mode().IsRegular() || info.Size() > int64(limit); e.opaque {
		return e, info, nil
	}
	rewriting.RLock()
	defer rewriting.RUnlock()
	f, err := l.root.OpenFile(l.rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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
func (l location) create(e entry, mode fs.FileMode, model fs.FileInfo) (err error) {
	if e.link() {
		return l.root.Symlink(e.Text, l.rel)
	}
	out, err := l.root.OpenFile(l.rel, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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

// remove deletes a file or an empty folder, if there is one.
func (l location) remove() error {
	if info, err := l.stat(); info == nil {
		return err
	}
	return l.root.Remove(l.rel)
}

// removeEmptyFolders deletes a folder that holds nothing but folders. If it holds a file, the error is fs.ErrExist.
func (l location) removeEmptyFolders() error {
	if info, err := l.stat(); info == nil || !info.IsDir() {
		return err
	}
	entries, err := fs.ReadDir(l.root.FS(), l.rel)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := (location{l.root, filepath.Join(l.rel, e.Name())}).removeEmptyFolders(); err != nil {
			return err
		}
	}
	return l.root.Remove(l.rel)
}

// moveTo renames l, and fails with fs.ErrExist rather than replace anything.
func (l location) moveTo(to location) error {
	err := l.rename(to, noReplaceFlag)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if info, _ := to.stat(); info != nil {
		return fs.ErrExist
	}
	return l.rename(to, 0)
}

// rename fails with errors.ErrUnsupported where the file system does not know the flag.
func (l location) rename(to location, flag uint32) error {
	fromDir, err := l.root.Open(filepath.Dir(l.rel))
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := to.root.Open(filepath.Dir(to.rel))
	if err != nil {
		return err
	}
	defer toDir.Close()
	err = renameAt(int(fromDir.Fd()), filepath.Base(l.rel), int(toDir.Fd()), filepath.Base(to.rel), flag)
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// syncFolder makes a rename to l durable, on a file system that can sync a folder.
func (l location) syncFolder() {
	if dir, err := l.root.Open(filepath.Dir(l.rel)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
}
