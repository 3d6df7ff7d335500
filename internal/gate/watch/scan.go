package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"aerie/internal/gate/policy"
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
	looked    map[string]stamp
	// hasty is set if a folder had changed so lately that another change might get the same time.
	hasty bool
}

func searches(p *policy.Policy) (all []*search) {
	for _, rule := range p.Rules {
		if !rule.Watch.On() {
			continue
		}
		all = append(all, &search{dir: p.Dir(rule), glob: rule.Pattern(), except: rule.Except, hasty: true})
	}
	return all
}

func (s *search) look(name string) {
	path := filepath.Join(s.dir, name)
	s.looked[path] = stampOf(path)
	s.hasty = s.hasty || time.Since(time.Unix(0, s.looked[path].changed)).Abs() < 2*time.Second
}

func (s *search) Open(name string) (fs.File, error) { return os.DirFS(s.dir).Open(name) }

func (s *search) Stat(name string) (fs.FileInfo, error) {
	s.look(name)
	return os.Stat(filepath.Join(s.dir, name))
}

func (s *search) ReadDir(name string) ([]fs.DirEntry, error) {
	if slices.ContainsFunc(s.except, func(glob string) bool {
		return strings.HasSuffix(glob, "/**") && doublestar.MatchUnvalidated(glob, name)
	}) {
		return nil, nil
	}
	s.look(name)
	return os.ReadDir(filepath.Join(s.dir, name))
}

// scratch matches the files that Aerie, editors and the Finder keep beside the real one.
var scratch = regexp.MustCompile(`^(\.aerie-.*|\.#.*|#.*#|.*~|\..*\.sw[a-p]|\.DS_Store)$`)

// matches returns the pattern's files, or nothing if they cannot have changed.
func (s *search) matches() (files []string) {
	if !s.hasty && !slices.ContainsFunc(slices.Collect(maps.Keys(s.looked)), func(path string) bool { return stampOf(path) != s.looked[path] }) {
		return nil
	}
	s.looked, s.hasty = map[string]stamp{}, false
	// The walk passes over what it cannot read, and the function never fails.
	_ = doublestar.GlobWalk(s, s.glob, func(rel string, entry fs.DirEntry) error {
		if !entry.IsDir() && !scratch.MatchString(filepath.Base(rel)) {
			files = append(files, filepath.Join(s.dir, rel))
		}
		return nil
	}, doublestar.WithNoFollow())
	return files
}
