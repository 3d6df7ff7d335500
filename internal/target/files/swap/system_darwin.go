package swap

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchangeFlag  = unix.RENAME_SWAP
	noReplaceFlag = unix.RENAME_EXCL
)

func renameAt(fromDir int, from string, toDir int, to string, flag uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, flag)
}

// lease does nothing. A sandbox on macOS protects paths, so no file is written in place there.
func lease(*os.File) (release func()) { return func() {} }
