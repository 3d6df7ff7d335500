package homedir

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/platform/fspath"
)

// The file `made` lists what Aerie has made outside its home, unasked, so that uninstalling can take it away.

// NoteMade adds a path to that list. If it fails, an empty folder or a placeholder is left behind.
func (h Home) NoteMade(path string) {
	if list, err := os.OpenFile(h.Path("made"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = list.WriteString(path + "\x00")
		_ = list.Close()
	}
}

// MakeFolder makes a folder and those above it, and notes each that was missing.
func (h Home) MakeFolder(dir string, mode os.FileMode) error {
	if dir = filepath.Clean(dir); fspath.Exists(dir) {
		return nil
	}
	err := errors.Join(h.MakeFolder(filepath.Dir(dir), mode), os.Mkdir(dir, mode))
	if err == nil {
		h.NoteMade(dir)
	}
	if fspath.IsFolder(dir) { // Another process may have made it meanwhile.
		return nil
	}
	return err
}

// Made returns that list, with what a folder holds before the folder.
func (h Home) Made() []string {
	list, _ := os.ReadFile(h.Path("made")) // Without the file, nothing was made.
	paths := slices.Sorted(strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }))
	slices.Reverse(paths)
	return slices.Compact(paths)
}
