package swap

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchangeFlag  = unix.RENAME_EXCHANGE
	noReplaceFlag = unix.RENAME_NOREPLACE
)

func renameAt(fromDir int, from string, toDir int, to string, flag uint32) error {
	return unix.Renameat2(fromDir, from, toDir, to, uint(flag))
}

// lease makes whoever opens the file wait until release is called. It has no effect if another program has the file open already.
func lease(f *os.File) (release func()) {
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	return func() { _, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) }
}
