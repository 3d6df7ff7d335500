package hook

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// mostWalked is how many files the hook looks through before it takes the worst for granted.
const mostWalked = 5000

// spellings returns each absolute path by which a written one reaches its file. An agent may
// take .. before it follows a symlink, or leave that to the system, which does it after.
func spellings(written, dir string) (paths []string, err error) {
	start := cmp.Or(dir, ".")
	if rest, ok := strings.CutPrefix(written+"/", "~/"); ok {
		start, written = "~", strings.TrimSuffix(rest, "/")
	} else if filepath.IsAbs(written) {
		start = "/"
	}
	if start, err = fspath.Expand(start, "."); err != nil {
		return nil, err
	}
	for _, path := range slices.Compact([]string{filepath.Join(start, written), start + "/" + written}) {
		resolved, hops, err := fspath.Follow(path)
		if err != nil {
			return nil, err
		}
		for _, hop := range hops {
			paths = append(paths, hop.Path)
		}
		paths = append(paths, resolved)
	}
	return paths, nil
}

func hidden(p *policy.Policy, paths ...string) bool {
	return p.Judge(paths...).Hidden || slices.ContainsFunc(paths, p.Owns)
}

// findNamed returns an existing file that is wanted, among Aerie's own and those that a rule names.
// onlyHidden limits it to the rules that hide their files.
func findNamed(p *policy.Policy, onlyHidden bool, wanted func(file string) bool) string {
	if i := slices.IndexFunc(p.Own, wanted); i >= 0 {
		return p.Own[i]
	}
	walked := 0
	for _, rule := range p.Rules {
		if onlyHidden && (rule.Hidden == nil || !*rule.Hidden) {
			continue
		}
		for file := range globs.Files(p.Dir(rule), rule.Pattern()) {
			if walked++; wanted(file) || (walked > mostWalked && !onlyHidden) {
				return file
			}
		}
	}
	return ""
}

// hiddenBelow returns a hidden file that a search of one of the folders would read, or "".
func hiddenBelow(p *policy.Policy, folders []string, searched func(file string) bool) string {
	wanted := func(file string) bool {
		below := slices.ContainsFunc(folders, func(dir string) bool { _, ok := change.Within(dir, file); return ok })
		return below && hidden(p, file) && searched(file)
	}
	found := findNamed(p, true, wanted)
	// No rule need name a .env file, so the hook lists as much of each root as the search would.
	for _, root := range p.Roots {
		for _, dir := range folders {
			if _, above := change.Within(dir, root.Dir); above {
				dir = root.Dir
			}
			if _, inside := change.Within(root.Dir, dir); inside && found == "" {
				found = findEnvFile(dir, wanted)
			}
		}
	}
	return found
}

// findEnvFile returns a .env file below dir that is wanted, or "". It leaves out the folders that
// package managers and git fill, which are most of a project and hold nothing of the owner's.
func findEnvFile(dir string, wanted func(file string) bool) (found string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error { // The search cannot read what this cannot.
		switch {
		case entry == nil:
		case entry.IsDir() && path != dir && slices.Contains([]string{".git", "node_modules", "site-packages", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && policy.IsEnvFile(path) && wanted(path):
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// otherMeanings returns what a relative path is when it starts from a root, or from a folder above one.
// A path that names nothing, such as ".", has none.
func otherMeanings(p *policy.Policy, written string) (paths []string) {
	tail := filepath.Join("/", written) // without any leading ..
	if filepath.IsAbs(written) || strings.HasPrefix(written+"/", "~/") || tail == "/" {
		return nil
	}
	for _, root := range p.Roots {
		for dir := root.Dir; dir != "/"; dir = filepath.Dir(dir) {
			paths = append(paths, filepath.Join(dir, tail))
		}
	}
	return paths
}

// couldMeanGoverned reports whether a relative path is a governed file in one of its other meanings,
// or when it starts from wherever such a file now is. For a read, only a hidden file counts.
func couldMeanGoverned(p *policy.Policy, written string, onlyReads bool) bool {
	meanings, tail := otherMeanings(p, written), filepath.Join("/", written)
	matters := func(file string) bool {
		return hidden(p, file) || (!onlyReads && (p.Intercepts(file) || p.InHome(file)))
	}
	if len(meanings) == 0 {
		return false
	}
	return slices.ContainsFunc(meanings, matters) || findNamed(p, onlyReads, func(file string) bool { return strings.HasSuffix(file, tail) && matters(file) }) != ""
}
