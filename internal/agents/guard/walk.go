package guard

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/sandbox"
)

// survey is one look at the files that a plan is about.
type survey struct {
	Plan
	paths map[string]sandbox.Access
	// folders are the writable ones in which a rule could name a new entry.
	folders      map[string][]cursor
	repositories []string
	// makes has missing folders made, since only one that exists can be read-only.
	makes bool
	// followed has the folders that the walk has reached by a symlink.
	followed []string
}

// mark gives each path an access, unless it has a stricter one, and pins each symlink on the way there.
func (s *survey) mark(access sandbox.Access, paths ...string) {
	for _, path := range paths {
		target, hops, err := fspath.Follow(path)
		if err != nil { // A loop of symlinks leads to nothing that could be written.
			continue
		}
		for _, hop := range hops {
			s.paths[hop.Link] = max(s.paths[hop.Link], sandbox.Pinned)
		}
		s.paths[target] = max(s.paths[target], access)
	}
}

// forget drops some kinds of access from the paths and all that is below them.
func (s *survey) forget(paths []string, kinds ...sandbox.Access) {
	var dirs []string
	for _, path := range paths {
		dirs = append(dirs, fspath.Real(path))
	}
	maps.DeleteFunc(s.paths, func(path string, access sandbox.Access) bool {
		return slices.Contains(kinds, access) && slices.ContainsFunc(dirs, func(dir string) bool { return change.IsWithin(dir, path) })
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
func (s *survey) protectsNew(path string, here []cursor) bool {
	naming, _ := step(here, filepath.Base(path))
	return s.protects(path, naming)
}

// closed reports whether a whole folder must be read-only: a rule covers all of it, and none lets the agent write a file there.
func (s *survey) closed(dir string, here []cursor) bool {
	covered := slices.ContainsFunc(here, func(c cursor) bool { return c.coversAll() && !c.except })
	return covered && s.protectsNew(example(dir, "*"), here) && !slices.ContainsFunc(here, func(c cursor) bool {
		part, rest := c.next()
		return c.leavesOpen() && len(rest) == 0 && !s.protectsNew(example(dir, part), here)
	})
}

// walk marks what the rules name below a folder. The rules know it as dir, and actual is where it is once
// symlinks are followed. inClosed says that the folder above is read-only.
func (s *survey) walk(dir, actual string, here []cursor, inClosed bool) {
	closed := s.closed(dir, here)
	// The agent may have made a symlink, so nothing is opened behind one.
	linked := dir != actual
	if closed = closed || (linked && inClosed); closed != inClosed {
		s.paths[actual] = max(s.paths[actual], accessOf(closed))
	}
	isRoot := slices.ContainsFunc(s.Policy.Roots, func(r change.Root) bool { return r.Dir == dir })
	if isRoot {
		s.paths[actual] = max(s.paths[actual], sandbox.Pinned)
	}
	if len(here) == 0 && !isRoot {
		return
	}
	if !closed && s.Policy.Holds(dir) {
		s.folders[actual] = here
	}
	if gitDir := filepath.Join(actual, ".git"); (isRoot || !closed) && fspath.Exists(gitDir) {
		if s.repositories = append(s.repositories, actual); closed && !linked && fspath.IsFolder(gitDir) {
			s.paths[gitDir] = max(s.paths[gitDir], sandbox.Writable)
		}
	}
	for name, kind := range s.entries(dir, actual, here, closed) {
		path, at := filepath.Join(dir, name), filepath.Join(actual, name)
		naming, below := step(here, name)
		switch {
		case name == ".git" || (len(naming) == 0 && len(below) == 0 && !closed):
		case kind == fs.ModeDir:
			s.walk(path, at, below, closed)
		case kind == fs.ModeSymlink:
			s.follow(path, at, naming, below)
		case s.protects(path, naming) != closed && (!closed || !linked):
			s.paths[at] = max(s.paths[at], accessOf(!closed))
		}
	}
}

func accessOf(protected bool) sandbox.Access {
	if protected {
		return sandbox.ReadOnly
	}
	return sandbox.Writable
}

// follow protects where a symlink leads, and the link itself.
func (s *survey) follow(path, link string, naming []*change.Rule, below []cursor) {
	switch target := fspath.Real(link); {
	case !fspath.IsFolder(target):
		if s.protects(path, naming) {
			s.mark(sandbox.ReadOnly, link)
		}
	case s.closed(path, below):
		s.mark(sandbox.ReadOnly, link)
	// Under ** a link could lead the walk over the whole disk, and the watcher follows none there either.
	case slices.ContainsFunc(below, func(c cursor) bool { return !c.except && c.rest[0] != anyFolders && !c.leavesOpen() }) && !slices.Contains(s.followed, target):
		s.followed = append(s.followed, target)
		s.mark(sandbox.Pinned, link)
		s.walk(path, target, below, false)
	}
}

// entries returns the kind of each entry of a folder that may matter. A name that a rule spells out
// counts as a file while it is missing, so that it is protected as soon as it can be.
func (s *survey) entries(dir, actual string, here []cursor, closed bool) map[string]fs.FileMode {
	kinds, list := map[string]fs.FileMode{}, closed
	for _, c := range here {
		part, rest := c.next()
		if c.except {
			continue
		}
		if list = list || !isLiteral(part) || c.rest[0] == anyFolders; !isLiteral(part) {
			continue
		}
		path := filepath.Join(actual, part)
		if s.makes && s.Policy.Holds(dir) && fspath.Exists(actual) && s.needsFolder(filepath.Join(dir, part), c, here, closed) {
			s.makeFolder(path, 0o777) // The owner's umask decides. One that cannot be made is listed as missing.
		}
		info, err := os.Lstat(path)
		switch {
		case err == nil:
			kinds[part] = info.Mode().Type()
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
func (s *survey) needsFolder(path string, c cursor, here []cursor, inClosed bool) bool {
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
		_, here = step(here, part)
	}
	return s.closed(filepath.Join(path, filepath.Join(c.rest[1:last]...)), here)
}

// concerns reports whether a new entry of a writable folder may need protection.
func (s *survey) concerns(path string, isFolder bool) bool {
	here, watched := s.folders[filepath.Dir(path)]
	naming, below := step(here, filepath.Base(path))
	if isFolder {
		return len(below) > 0 || (watched && filepath.Base(path) == ".git")
	}
	return s.protects(path, naming) && !allows(s.Allow, path)
}
