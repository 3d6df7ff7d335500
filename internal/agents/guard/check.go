package guard

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/sandbox"
)

// Report is what `aerie guard --check` prints. Its JSON form is public. A folder's path ends in a slash.
type Report struct {
	Protected []string `json:"protected"`
	Hidden    []string `json:"hidden"`
	// Writable has the exceptions inside those.
	Writable []string `json:"writable"`
	// Vacant is missing, and whatever appears there is moved aside.
	Vacant []string `json:"vacant"`
	// Watched is what a rule names and the system cannot refuse, so that only the hook and the watcher cover it.
	Watched []Gap `json:"watched"`
	// Open is what could run outside the guard later, and is neither refused nor watched.
	Open []Gap `json:"open"`
}

// Gap is something that the guard does not protect.
type Gap struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Check closes a sandbox as Run would, has it test itself, and says what it protects.
func Check(ctx context.Context, home homedir.Home, settings *config.Settings) (Report, error) {
	plan := agentPlan(home, settings, os.Environ())
	r := Report{Protected: []string{}, Hidden: []string{}, Writable: []string{}, Vacant: []string{}, Watched: []Gap{}, Open: []Gap{}}
	if err := test(ctx, home, plan); err != nil {
		return r, err
	}
	s := plan.survey(false)
	r.Vacant = append(r.Vacant, slices.Sorted(slices.Values(s.vacant()))...)
	for _, path := range slices.Sorted(maps.Keys(s.paths)) {
		if !slices.Contains(r.Vacant, path) {
			r.add(s, path)
		}
	}
	for _, dir := range plan.tooWide {
		r.Open = append(r.Open, Gap{dir + "/", "programs are started from it, and it holds files that the agent must write"})
	}
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		var patterns []string
		for _, c := range s.folders[dir].cursors {
			part, rest := c.next()
			if spelled := isLiteral(part) && c.rest[0] != anyFolders; !c.except && !spelled && (len(rest) > 0 || s.protectsNew(example(dir, part), s.folders[dir])) && s.leadsToProtected(dir, c) {
				patterns = append(patterns, filepath.Join(c.rest...))
			}
		}
		if patterns = slices.Compact(patterns); len(patterns) > 0 && !r.watches(dir, patterns) {
			r.Watched = append(r.Watched, Gap{filepath.Join(dir, patterns[0]), "a new file of this kind can be made"})
		}
	}
	for _, path := range plan.Stores {
		if plan.Policy.Names(path) {
			r.Watched = append(r.Watched, Gap{path, "the agent's scheduler must write it, so its jobs are watched"})
		}
	}
	for _, root := range plan.Policy.Roots {
		if git.Find(nil, root.Dir) == nil && s.paths[root.Dir] != sandbox.ReadOnly && fspath.IsFolder(root.Dir) {
			r.Open = append(r.Open, Gap{root.Dir + "/.git/", "the agent could make a repository here, with hooks; run git init first"})
		}
	}
	return r, nil
}

// leadsToProtected reports whether a file that the cursor names below dir would be protected.
func (s *survey) leadsToProtected(dir string, c cursor) bool {
	return s.protects(example(dir, filepath.Join(c.rest...)), []*change.Rule{c.rule})
}

// watches reports whether a folder above dir is listed with the same pattern under **.
func (r *Report) watches(dir string, patterns []string) bool {
	return strings.HasPrefix(patterns[0], anyFolders) && slices.ContainsFunc(r.Watched, func(g Gap) bool {
		above, same := strings.CutSuffix(g.Path, "/"+patterns[0])
		return same && change.IsWithin(above, dir)
	})
}

func (r *Report) add(s *survey, path string) {
	access, shown := s.paths[path], path
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		shown += "/"
	}
	gap := func(why string) {
		if s.Policy.Names(path) {
			r.Watched = append(r.Watched, Gap{path, why})
		} else {
			r.Open = append(r.Open, Gap{path, why})
		}
	}
	switch missing := err != nil && !sandbox.SurvivesRenames; {
	case access == sandbox.Pinned || (s.Policy.InHome(path) && access != sandbox.Hidden):
	case missing && access == sandbox.ReadOnly && fspath.IsFolder(filepath.Dir(path)) || missing && s.Policy.Names(path):
		gap("it does not exist yet, so it can be made")
	case missing:
	case access == sandbox.Hidden || access == sandbox.Private:
		r.Hidden = append(r.Hidden, shown)
	case access == sandbox.Writable:
		r.Writable = append(r.Writable, shown)
	case err == nil && hasOtherNames(info):
		gap("it has a hard link, by which it can be written")
	default:
		r.Protected = append(r.Protected, shown)
	}
}

// hasOtherNames reports whether a file of the user's own has a hard link.
func hasOtherNames(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode().IsRegular() && stat.Nlink > 1 && int(stat.Uid) == os.Geteuid()
}

// Probe says whether each guarded agent runs under today's settings, and whether the service's own children have a sandbox.
func (c *Children) Probe(ctx context.Context) (found []doctor.Diagnosis, _ error) {
	settings := c.Settings()
	for _, r := range List(c.Home) {
		switch command := text.Clip(text.Mask(r.Command), 100); {
		case !r.Agent:
		case r.Digest == NewPlan(c.Home, settings, c.Environ).digest:
			found = append(found, doctor.Fine("%s runs guarded", command))
		default:
			found = append(found, doctor.Found(doctor.Fault, "restart it; if aerie.yaml was edited since the last reload, run aerie reload",
				"%s is guarded by other rules than those in force, so it needs a restart", command))
		}
	}
	if agent, sockets := NeedsDocker(settings, c.Environ); agent != nil && len(found) > 0 {
		found = append(found, doctor.Found(doctor.Note, "run aerie init, or add "+sockets[0]+" to guard.allow and run aerie reload; then restart the agent",
			"%s's settings use Docker, which the guard hides, since a container can change any file", agent.Title))
	}
	if len(settings.Executor.Repos) == 0 && (settings.Model == nil || settings.Model.Provider != "command") {
		return found, nil
	}
	if err := c.unavailable(ctx, NewPlan(c.Home, settings, c.Environ)); err != nil && settings.Executor.Unsandboxed {
		found = append(found, doctor.Found(doctor.Note, change.Hint(err), "workers and the command model run without a sandbox: %v", err))
	} else if err != nil {
		found = append(found, doctor.Found(doctor.Fault, remedy(err), "workers and the command model cannot run: %v", err))
	}
	return found, nil
}
