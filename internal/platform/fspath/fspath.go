// Package fspath turns a path as a person writes it into the file that it leads to.
package fspath

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"aerie/internal/change"
)

// Expand makes path absolute: ~ is the user's home, and the rest starts from dir.
func Expand(path, dir string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", change.Errorf(change.ErrInvalid, "%s cannot be found: %v", path, err).Hintf("set HOME, or write the path in full")
		}
		path = filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}

// Hop is one symlink on the way to a file.
type Hop struct {
	// Link is the symlink itself, and Path the whole path as it stood there.
	Link, Path string
}

// Follow resolves every symlink in an absolute, clean path, whose last parts need
// not exist. It also returns each link that it passed, since policy judges them all.
func Follow(path string) (resolved string, hops []Hop, err error) {
	if filepath.IsAbs(path) && !strings.Contains(path, "/..") && surelyHasNoLink(path) {
		return filepath.Clean(path), nil, nil
	}
	const mostLinks = 40
	resolved, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 {
		// One part at a time, since .. after a link is the parent of where it leads.
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if hops = append(hops, Hop{Link: next, Path: filepath.Join(next, filepath.Join(rest...))}); len(hops) > mostLinks {
			return "", nil, change.Errorf(change.ErrInvalid, "%s leads into a loop of symlinks", path).Hintf("repair the link, or name the file itself")
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, hops, nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Real is Expand from the current folder and then Follow. Where either fails, it returns the path as it is.
func Real(path string) string {
	whole, err := Expand(path, ".")
	if err == nil {
		whole, _, _ = Follow(whole)
	}
	return cmp.Or(whole, path)
}

// Exists reports whether anything stands at a path, a symlink that leads nowhere included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
