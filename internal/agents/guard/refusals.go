package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/sandbox"
)

// Refusals returns a function that reports whether the guard is sure to refuse a write to a file, which
// has every symlink resolved. It is never sure while something that an agent starts can get around the guard.
func Refusals(home homedir.Home, settings *config.Settings, environ []string) func(file string, isNew bool) bool {
	plan := NewPlan(home, settings, environ)
	if plan.Outdated() || settings.Executor.Unsandboxed || slices.ContainsFunc(plan.Allow, isSocket) {
		return func(string, bool) bool { return false }
	}
	s := plan.survey(false)
	return func(file string, isNew bool) bool {
		if info, err := os.Stat(file); err == nil && hasOtherNames(info) {
			return false
		}
		// What is new is protected only once it is there, so the folder that it came into must have been closed.
		path := file
		if isNew {
			path = filepath.Dir(file)
		}
		for s.paths[path] <= sandbox.Pinned && path != "/" {
			path = filepath.Dir(path)
		}
		return s.paths[path] == sandbox.ReadOnly && (!isNew || s.spellsOut(path))
	}
}

// spellsOut reports whether a rule names a folder with no wildcard. Any other could have been made together with its files.
func (s *survey) spellsOut(dir string) bool {
	return slices.ContainsFunc(s.Policy.Rules, func(rule change.Rule) bool {
		return slices.ContainsFunc(globs.Alternatives(rule.Glob), func(glob string) bool {
			folder, whole := strings.CutSuffix("/"+glob, "/"+anyFolders)
			return whole && isLiteral(folder) && fspath.Real(s.Policy.Dir(rule)+folder) == dir
		})
	})
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeSocket
}
