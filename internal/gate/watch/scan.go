package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"aerie/internal/gate/policy"
	"aerie/internal/platform/globs"
)

// stamp changes whenever a file or a folder's listing does. The zero value is no file.
type stamp struct {
	inode uint64
	size  int64
	// changed is the inode's own time, which no program can set back.
	changed int64
}

// stampOf follows symlinks, and so also sees a link that was pointed elsewhere.
func stampOf(path string) stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return stamp{}
	}
	return stamp{inode: s.Ino, size: s.Size, changed: s.Ctim.Nano()}
}

// search is one rule's pattern, with each path that matching it looked at. While none of those
// changes, it has no new match.
type search struct {
	dir, glob string
	except    []string
	visited   map[string]stamp
	// recent is set if a folder had changed so lately that another change might get the same time.
	recent bool
}

func searches(p *policy.Policy) (all []*search) {
	for _, rule := range p.Rules {
		if !rule.Watch.On() {
			continue
		}
		all = append(all, &search{dir: p.Dir(rule), glob: rule.Pattern(), except: rule.Except, recent: true})
	}
	return all
}

func (s *search) visit(name string) {
	path := filepath.Join(s.dir, name)
	s.visited[path] = stampOf(path)
	s.recent = s.recent || time.Since(time.Unix(0, s.visited[path].changed)).Abs() < 2*time.Second
}

// saw reports whether the search has looked at what now stands at a path.
func (s *search) saw(path string) bool {
	was, visited := s.visited[path]
	return visited && was == stampOf(path)
}

func (s *search) Open(name string) (fs.File, error) { return os.DirFS(s.dir).Open(name) }

func (s *search) Stat(name string) (fs.FileInfo, error) {
	s.visit(name)
	return os.Stat(filepath.Join(s.dir, name))
}

func (s *search) ReadDir(name string) ([]fs.DirEntry, error) {
	if slices.ContainsFunc(s.except, func(glob string) bool {
		return strings.HasSuffix(glob, "/**") && doublestar.MatchUnvalidated(glob, name)
	}) {
		return nil, nil
	}
	s.visit(name)
	return os.ReadDir(filepath.Join(s.dir, name))
}

// scratch matches the files that Aerie, editors and the Finder keep beside the real one.
var scratch = regexp.MustCompile(`^(\.aerie-.*|\.#.*|#.*#|.*~|\..*\.sw[a-p]|\.DS_Store)$`)

// outdated reports whether the pattern may have a match that it did not have.
func (s *search) outdated() bool {
	for path, was := range s.visited {
		if stampOf(path) != was {
			return true
		}
	}
	return s.recent
}

// matches returns the pattern's files.
func (s *search) matches() (files []string) {
	s.visited, s.recent = map[string]stamp{}, false
	for file := range globs.FilesIn(s, s.dir, s.glob) {
		if !scratch.MatchString(filepath.Base(file)) {
			files = append(files, file)
		}
	}
	return files
}
