package fspath

import (
	"os"
	"syscall"
)

// Stamp changes when a file is written or replaced, or a folder's listing changes. The zero value is no file.
type Stamp struct {
	Inode uint64
	// Modified is in nanoseconds since 1970.
	Size, Modified int64
}

// StampOf follows symlinks.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{Inode: info.Sys().(*syscall.Stat_t).Ino, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
