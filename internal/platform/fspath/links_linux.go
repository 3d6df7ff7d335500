package fspath

import (
	"errors"

	"golang.org/x/sys/unix"
)

// surelyHasNoLink asks the system once about a whole path, as far as that exists. It opens no file for reading.
func surelyHasNoLink(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	return unix.Close(fd) == nil
}
