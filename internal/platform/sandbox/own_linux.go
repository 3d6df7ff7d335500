package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// StartWithOwnMounts starts a command that may call MountMemory and MountFolder, for itself and its children alone.
func StartWithOwnMounts(cmd *exec.Cmd) error {
	inNamespaces(cmd, 0)
	return cmd.Start()
}

// MountMemory covers a folder with an empty one that is gone with the last process that sees it.
func MountMemory(dir string) error {
	if err := unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700"); err != nil {
		return unavailable(err)
	}
	return nil
}

// MountFolder shows a folder at another place, with the mounts below it.
func MountFolder(source, target string, readOnly bool) error {
	err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	if err == nil && readOnly {
		err = unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	if err != nil && !errors.Is(err, unix.ENOENT) { // A folder that has just gone needs none.
		return fmt.Errorf("mounting %s: %w", source, err)
	}
	return nil
}

// StartWithNoRights starts a child of such a command, which can change no mount.
func StartWithNoRights(cmd *exec.Cmd) (release func(), _ error) {
	return func() {}, withNoRights(cmd.Start)
}

// withNoRights calls start on a thread that has given up this process's rights, and that then ends.
func withNoRights(start func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if err := restrictThread(); err != nil {
			done <- unavailable(err)
			return
		}
		done <- start()
	}()
	return <-done
}
