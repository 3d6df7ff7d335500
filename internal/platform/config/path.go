package config

import (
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
	const mostLinks = 40
	asked := path
	for at := 1; at <= len(path); at++ {
		if at < len(path) && path[at] != '/' {
			continue
		}
		target, err := os.Readlink(path[:at])
		if err != nil {
			continue
		}
		if hops = append(hops, Hop{Link: path[:at], Path: path}); len(hops) > mostLinks {
			return "", nil, change.Errorf(change.ErrInvalid, "%s leads into a loop of symlinks", asked).Hintf("repair the link, or name the file itself")
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path[:at]), target)
		}
		path, at = filepath.Join(target, path[at:]), 0
	}
	return path, hops, nil
}
