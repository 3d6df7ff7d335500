package files

import "golang.org/x/sys/unix"

const (
	exchangeFlag  = unix.RENAME_SWAP
	noReplaceFlag = unix.RENAME_EXCL
)

func renameAt(fromDir int, from string, toDir int, to string, flag uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, flag)
}
