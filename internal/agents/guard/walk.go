package guard

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/sandbox"
)

// survey is one look at the files that a plan is about.
type survey struct {
	Plan
	// walkers share the folders of the walk between them, and mu guards what they write here.
	walkers errgroup.Group
	mu      sync.Mutex
	paths   map[string]sandbox.Access
	// folders are the writable ones in which a rule could name a new entry.
	folders      map[string]*level
	repositories []string
	// makes has missing folders made, since only one that exists can be read-only.
	makes bool
	// followed has the folders that the walk has reached by a symlink.
	followed sync.Map
}

// raise gives a resolved path an access, unless it has a stricter one.
func (s *survey) raise(path string, access sandbox.Access) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paths[path] = max(s.paths[path], access)
}

// mark gives each path an access, unless it has a stricter one, and pins each symlink on the way there.
func (s *survey) mark(access sandbox.Access, paths ...string) {
	for _, path := range paths {
		target, hops, err := fspath.Follow(path)
		if err != nil { // A loop of symlinks leads to nothing that could be written.
			continue
		}
		for _, hop := range hops {
			s.raise(hop.Link, sandbox.Pinned)
		}
		s.raise(target, access)
	}
}

// forget drops some kinds of access from the paths and all that is below them.
func (s *survey) forget(paths []string, kinds ...sandbox.Access) {
	dirs := map[string]bool{}
	for _, path := range paths {
		dirs[fspath.Real(path)] = true
	}
	maps.DeleteFunc(s.paths, func(path string, access sandbox.Access) bool {
		for !dirs[path] && path != "/" {
			path = path[:max(1, strings.LastIndexByte(path, '/'))]
		}
		return dirs[path] && slices.Contains(kinds, access)
	})
}

// protects reports whether a file that these rules name must be read-only.
func (s *survey) protects(path string, naming []*change.Rule) bool {
	if len(naming) == 0 || slices.Contains(s.Stores, path) {
		return false
	}
	if !slices.ContainsFunc(naming, func(r *change.Rule) bool { return r.Hidden != nil || (cursor{rule: r}).leavesOpen() }) {
		return true
	}
	// Judging by those rules alone gives the same verdict in a fraction of the time.
	few := *s.Policy
	few.Rules = nil
	for _, rule := range naming {
		few.Rules = append(few.Rules, *rule)
	}
	v := few.Judge(path)
	if v.Hidden { // The agent must be able to renew its own logins, and to keep its own databases. A .env also holds settings.
		isOwn := filepath.Base(path) == "auth.json" || slices.ContainsFunc(s.AgentFolders, func(dir string) bool { return change.IsWithin(dir, path) })
		return !isOwn || policy.IsEnvFile(path)
	}
	return !v.Auto && v.Watch != change.WatchRecord
}

// protectsNew reports whether a file that is yet to be made in the cursors' folder would be protected.
func (s *survey) protectsNew(path string, here *level) bool {
	naming, _ := here.step(filepath.Base(path))
	return s.protects(path, naming)
}

// closed reports whether a whole folder must be read-only: a rule covers all of it, and none lets the agent write a file there.
func (s *survey) closed(dir string, here *level) bool {
	return here.has(cursor.coversAll) && s.protectsNew(example(dir, "*"), here) && !here.has(func(c cursor) bool {
		part, rest := c.next()
		return c.leavesOpen() && len(rest) == 0 && !s.protectsNew(example(dir, part), here)
	})
}

// walk marks what the rules name below a folder. The rules know it as dir, and actual is where it is once
// symlinks are followed. inClosed says that the folder above is read-only.
func (s *survey) walk(dir, actual string, here *level, inClosed bool) {
	closed := s.closed(dir, here)
	// The agent may have made a symlink, so nothing is opened behind one.
	linked := dir != actual
	if closed = closed || (linked && inClosed); closed != inClosed {
		s.raise(actual, accessOf(closed))
	}
	isRoot := slices.ContainsFunc(s.Policy.Roots, func(r change.Root) bool { return r.Dir == dir })
	if isRoot {
		s.raise(actual, sandbox.Pinned)
	}
	if here.isEmpty() && !isRoot {
		return
	}
	gitDir := entryOf(actual, ".git")
	isWatched, isRepository := !closed && s.Policy.Holds(dir), (isRoot || !closed) && fspath.Exists(gitDir)
	s.mu.Lock()
	if isWatched {
		s.folders[actual] = here
	}
	if isRepository {
		s.repositories = append(s.repositories, actual)
	}
	s.mu.Unlock()
	if isRepository && closed && !linked && fspath.IsFolder(gitDir) {
		s.raise(gitDir, sandbox.Writable)
	}
	for name, kind := range s.entries(dir, actual, here, closed) {
		path, at := entryOf(dir, name), entryOf(actual, name)
		naming, below := here.step(name)
		switch {
		case name == ".git" || (len(naming) == 0 && below.isEmpty() && !closed):
		case kind == fs.ModeDir:
			if !s.walkers.TryGo(func() error { s.walk(path, at, below, closed); return nil }) {
				s.walk(path, at, below, closed)
			}
		case kind == fs.ModeSymlink:
			s.follow(path, at, naming, below)
		case s.protects(path, naming) != closed && (!closed || !linked):
			s.raise(at, accessOf(!closed))
		}
	}
}

// entryOf is filepath.Join for a clean folder and a name. The walk has too many of those to clean each again.
func entryOf(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func accessOf(protected bool) sandbox.Access {
	if protected {
		return sandbox.ReadOnly
	}
	return sandbox.Writable
}

// follow protects where a symlink leads, and the link itself.
func (s *survey) follow(path, link string, naming []*change.Rule, below *level) {
	switch target := fspath.Real(link); {
	case !fspath.IsFolder(target):
		if s.protects(path, naming) {
			s.mark(sandbox.ReadOnly, link)
		}
	case s.closed(path, below):
		s.mark(sandbox.ReadOnly, link)
	// Under ** a link could lead the walk over the whole disk, and the watcher follows none there either.
	case below.has(func(c cursor) bool { return c.rest[0] != anyFolders && !c.leavesOpen() }):
		if _, again := s.followed.LoadOrStore(target, true); !again {
			s.mark(sandbox.Pinned, link)
			s.walk(path, target, below, false)
		}
	}
}

// entries returns the kind of each entry of a folder that may matter. A name that a rule spells out
// counts as a file while it is missing, so that it is protected as soon as it can be.
func (s *survey) entries(dir, actual string, here *level, closed bool) map[string]fs.FileMode {
	kinds, list := map[string]fs.FileMode{}, closed
	// Many rules spell out the same names, and many of their folders do not exist.
	found, exists := map[string]bool{}, sync.OnceValue(func() bool { return fspath.Exists(actual) })
	for _, c := range here.cursors {
		if c.except {
			continue
		}
		part, rest := c.next()
		if list = list || !isLiteral(part) || c.rest[0] == anyFolders; !isLiteral(part) || found[part] {
			continue
		}
		path := filepath.Join(actual, part)
		if s.makes && exists() && s.needsFolder(filepath.Join(dir, part), c, here, closed) && s.Policy.Holds(dir) {
			s.makeFolder(path, 0o777) // The owner's umask decides. One that cannot be made is listed as missing.
		}
		info, err := os.Lstat(path)
		switch {
		case err == nil:
			kinds[part], found[part] = info.Mode().Type(), true
		case closed || c.rest[0] == anyFolders:
		case len(c.rest) == 1:
			kinds[part] = 0
		case len(rest) > 0 && kinds[part] == 0 && s.Policy.Holds(dir):
			kinds[part] = fs.ModeDir
		}
	}
	if list {
		entries, _ := os.ReadDir(actual) // The agent cannot list it either.
		for _, entry := range entries {
			kinds[entry.Name()] = entry.Type()
		}
	}
	if _, isSkill := kinds[skill.File]; isSkill && closed && s.makes && dir == actual {
		s.makePackageFolders(actual, kinds)
	}
	return kinds
}

// packageFolders has the folder into which a skill's dependencies go, by the file that lists them.
var packageFolders = map[string]string{"package.json": "node_modules", "requirements.txt": ".venv", "pyproject.toml": ".venv"}

// makePackageFolders makes those that a skill will need, and adds them to its entries.
func (s *survey) makePackageFolders(dir string, kinds map[string]fs.FileMode) {
	for list, folder := range packageFolders {
		_, hasList := kinds[list]
		if _, hasFolder := kinds[folder]; hasList && !hasFolder {
			s.makeFolder(filepath.Join(dir, folder), 0o777)
			kinds[folder] = fs.ModeDir
		}
	}
}

// needsFolder reports whether a cursor's next folder must exist beforehand: to be read-only, or to be
// writable where the agent could not make it.
func (s *survey) needsFolder(path string, c cursor, here *level, inClosed bool) bool {
	last := len(c.rest) - 1
	switch {
	case last == 0 || !isLiteral(c.rest[0]):
		return false
	case inClosed:
		return c.leavesOpen()
	case c.rest[last] != anyFolders || slices.ContainsFunc(c.rest[:last], func(part string) bool { return !isLiteral(part) }):
		return false
	}
	for _, part := range c.rest[:last] {
		_, here = here.step(part)
	}
	return s.closed(filepath.Join(path, filepath.Join(c.rest[1:last]...)), here)
}

// concerns reports whether a new entry of a writable folder may need protection.
func (s *survey) concerns(path string, isFolder bool) bool {
	here, watched := s.folders[filepath.Dir(path)]
	if !watched {
		return false
	}
	naming, below := here.step(filepath.Base(path))
	if isFolder {
		return !below.isEmpty() || filepath.Base(path) == ".git"
	}
	return s.protects(path, naming) && !allows(s.Allow, path)
}
