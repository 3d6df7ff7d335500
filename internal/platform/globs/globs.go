// Package globs finds the files that a pattern matches, and rewrites patterns.
package globs

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Entries yields the path of each file and folder under dir that the pattern matches.
// It passes over what it cannot read, and no wildcard leads it through a symlink.
func Entries(dir, pattern string) iter.Seq[string] { return walk(os.DirFS(dir), dir, pattern) }

// Files is Entries without the folders.
func Files(dir, pattern string) iter.Seq[string] { return FilesIn(os.DirFS(dir), dir, pattern) }

// FilesIn is Files for a caller that has its own view of dir.
func FilesIn(view fs.FS, dir, pattern string) iter.Seq[string] {
	return walk(view, dir, pattern, doublestar.WithFilesOnly())
}

func walk(view fs.FS, dir, pattern string, options ...doublestar.GlobOption) iter.Seq[string] {
	return func(yield func(string) bool) {
		// Its only errors are a malformed pattern, which matches nothing, and the one that ends the walk.
		_ = doublestar.GlobWalk(view, pattern, func(rel string, _ fs.DirEntry) error {
			if !yield(filepath.Join(dir, rel)) {
				return fs.SkipAll
			}
			return nil
		}, append(options, doublestar.WithNoFollow())...)
	}
}

var escapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`)

// Escape returns the pattern that matches just this path.
func Escape(path string) string { return escapes.Replace(path) }

// Alternatives returns a pattern for each of the choices in {a,b}, once each.
func Alternatives(pattern string) (all []string) {
	depth, open, from := 0, 0, 0
	var choices []string
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open, from = i, i+1
			}
		case c == ',' && depth == 1:
			choices, from = append(choices, pattern[from:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range append(choices, pattern[from:i]) {
				more := Alternatives(pattern[:open] + choice + pattern[i+1:])
				all = append(all, slices.DeleteFunc(more, func(one string) bool { return slices.Contains(all, one) })...)
			}
			return all
		}
	}
	return []string{pattern}
}
