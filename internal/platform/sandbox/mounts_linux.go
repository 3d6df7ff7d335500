package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// mounts keeps a layout in force. Each path is mounted on itself, or covered if it is hidden. A
// mount point cannot be renamed, removed or linked, and a nested namespace cannot undo a mount.
type mounts struct {
	plan   Plan
	layout Layout
	paths  []string
	access map[string]Access
	// events reports the new entries of the folders in watched. fsnotify would also report every write to a log.
	events  *os.File
	eventFD int
	watched map[int32]string
	// hidden has the identity of what covers each hidden path.
	hidden map[string][3]uint64
	// protected has each path that has been made read-only, and running is set once the command may have started.
	protected map[string]bool
	running   bool
	// covered has a descriptor of what is underneath each folder that was pinned while the command ran.
	// A process that was in the folder by then is still there, so its files need their mounts too.
	covered map[string]int
}

func newMounts(plan Plan) (*mounts, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("watching folders (see fs.inotify.max_user_instances): %w", err)
	}
	events := os.NewFile(uintptr(fd), "inotify")
	return &mounts{plan: plan, events: events, eventFD: fd, watched: map[int32]string{}, hidden: map[string][3]uint64{}, protected: map[string]bool{}, covered: map[string]int{}}, nil
}

// adopt puts a layout in force. It watches before it mounts, so that no replacement goes unseen.
func (m *mounts) adopt(layout Layout) error {
	m.layout = layout
	m.paths, m.access = layout.ordered()
	folders := slices.Clone(layout.Folders)
	for _, path := range m.paths {
		folders = append(folders, filepath.Dir(path))
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		watch, err := unix.InotifyAddWatch(m.eventFD, folder, unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_ONLYDIR)
		if unreachable(err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("watching %s (see fs.inotify.max_user_watches): %w", folder, err)
		}
		m.watched[int32(watch)] = folder //nolint:gosec // The kernel's numbers have 32 bits.
	}
	for _, path := range m.paths {
		if err := m.mend(path); err != nil {
			return err
		}
	}
	return nil
}

// unreachable reports whether an error says that the command cannot find the path either.
func unreachable(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENAMETOOLONG)
}

// openPath follows no symlink, so that the command cannot steer a mount elsewhere.
func openPath(path string) (int, error) { return openAt(unix.AT_FDCWD, path) }

func openAt(folder int, path string) (int, error) {
	return unix.Openat2(folder, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// mend makes a path's mount, if it needs one and has none.
func (m *mounts) mend(path string) error {
	for folder, fd := range m.covered {
		if rel, ok := strings.CutPrefix(path, folder+"/"); ok && m.access[path] == ReadOnly {
			if err := m.mendAt(fd, rel, path); err != nil {
				return err
			}
		}
	}
	return m.mendAt(unix.AT_FDCWD, path, path)
}

// mendAt is mend for the path as it is reached by rel from a folder.
func (m *mounts) mendAt(folder int, rel, path string) error {
	fd, err := openAt(folder, rel)
	if err == nil {
		err = m.mendOpened(path, fd)
		_ = unix.Close(fd)
	}
	if err != nil && !unreachable(err) {
		return fmt.Errorf("protecting %s: %w", path, err)
	}
	return nil
}

func (m *mounts) mendOpened(path string, fd int) error {
	var disk unix.Statfs_t
	if err := unix.Fstatfs(fd, &disk); err != nil {
		return err
	}
	readOnly := disk.Flags&unix.ST_RDONLY != 0
	switch m.access[path] {
	case ReadOnly:
		if !readOnly && !m.awaitsContent(path, fd) {
			m.protected[path] = true
			return bind(fd, fd, unix.AT_RECURSIVE, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		}
	case Writable:
		if !readOnly {
			return nil
		}
		if err := bind(fd, fd, 0, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}); !errors.Is(err, unix.EPERM) { // Else it is read-only outside too.
			return err
		}
	case Pinned:
		// A rename cannot cross a mount, so a folder that the user could not rename anyway gets none.
		if stat := statOf(fd); !readOnly && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 && mayRenameIn(filepath.Dir(path)) {
			return m.pin(path, fd)
		}
	case Private, Hidden:
		if m.hidden[path] != identity(fd) {
			return m.hide(path, fd)
		}
	}
	return nil
}

func (m *mounts) pin(path string, fd int) (err error) {
	if earlier, found := m.covered[path]; found {
		_ = unix.Close(earlier)
	}
	if m.running {
		if m.covered[path], err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return err
		}
	}
	return bind(fd, fd, 0, unix.MountAttr{})
}

// statOf returns zeros if it fails, and those lead to a mount.
func statOf(fd int) (stat unix.Statx_t) {
	_ = unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE|unix.STATX_INO|unix.STATX_SIZE, &stat)
	return stat
}

func identity(fd int) [3]uint64 {
	stat := statOf(fd)
	return [3]uint64{uint64(stat.Dev_major) + 1, uint64(stat.Dev_minor), stat.Ino}
}

func mayRenameIn(folder string) bool {
	var stat unix.Stat_t
	return unix.Access(folder, unix.W_OK) == nil || unix.Stat(folder, &stat) != nil || int(stat.Uid) == os.Geteuid()
}

// cloneTree returns a copy of what a descriptor names, with the mounts below it, that is not mounted anywhere yet.
func cloneTree(fd int) (int, error) {
	return unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
}

// bind mounts source on target, with attributes that are set before it shows.
func bind(source, target int, flags uint, attr unix.MountAttr) error {
	tree, err := cloneTree(source)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|flags, &attr); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// hide covers a file with a device that cannot be opened, and a folder with an empty one.
func (m *mounts) hide(path string, fd int) error {
	cover := m.coverFolder
	if statOf(fd).Mode&unix.S_IFMT != unix.S_IFDIR {
		cover = coverFile
	}
	if err := cover(path, fd); err != nil {
		return err
	}
	covered, err := openPath(path)
	if err != nil {
		return err
	}
	m.hidden[path] = identity(covered)
	return unix.Close(covered)
}

func coverFile(_ string, fd int) error {
	null, err := openPath(os.DevNull)
	if err != nil {
		return err
	}
	defer unix.Close(null)
	return bind(null, fd, 0, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV})
}

// coverFolder leaves in sight only those paths below the folder that the layout opens again.
func (m *mounts) coverFolder(folder string, fd int) error {
	var kept []string
	var trees []int
	for _, path := range m.paths {
		opened := m.access[path] == Writable || m.access[path] == ReadOnly
		if !opened || !below(folder, path) || slices.ContainsFunc(kept, func(other string) bool { return below(other, path) }) {
			continue
		}
		source, err := openPath(path)
		if unreachable(err) {
			continue
		}
		if err != nil {
			return err
		}
		tree, err := cloneTree(source)
		if _ = unix.Close(source); err != nil {
			return err
		}
		defer unix.Close(tree)
		kept, trees = append(kept, path), append(trees, tree)
	}
	if err := unix.Mount("tmpfs", fmt.Sprint("/proc/self/fd/", fd), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700,size=64k"); err != nil {
		return err
	}
	for i, path := range kept {
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if statOf(trees[i]).Mode&unix.S_IFMT == unix.S_IFDIR {
			err = errors.Join(err, os.Mkdir(path, 0o700))
		} else {
			err = errors.Join(err, os.WriteFile(path, nil, 0o600))
		}
		if err = errors.Join(err, unix.MoveMount(trees[i], "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)); err != nil {
			return err
		}
	}
	if m.access[folder] == Private {
		return nil
	}
	return unix.MountSetattr(unix.AT_FDCWD, folder, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func below(folder, path string) bool { return strings.HasPrefix(path, folder+"/") }
