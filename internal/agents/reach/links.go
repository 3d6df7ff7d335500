package reach

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// deepest is how many levels of categories a folder of skills is taken to have.
const deepest = 2

// addLinkedSkills governs the real folder of each skill that is linked into a preset's folder of skills, as installers do.
func (r *Reach) addLinkedSkills() {
	r.unlinked = *r.Policy
	for _, rule := range r.unlinked.Rules {
		if rule.Preset == "" || !rule.Watch.On() {
			continue
		}
		for _, glob := range globs.Alternatives(rule.Pattern()) {
			folder, isWhole := strings.CutSuffix("./"+glob, "/**")
			if !isWhole || (!strings.HasSuffix(folder, "skills") && !strings.HasSuffix(rule.Preset, "-skills")) {
				continue
			}
			root := r.Policy.Dir(rule)
			dirs := []string{folder}
			if strings.Contains(folder, "*") {
				dirs, _ = doublestar.Glob(os.DirFS(root), filepath.Clean(folder)) // A folder that cannot be listed has none.
			}
			for _, dir := range dirs {
				r.findLinks(filepath.Join(root, strings.ReplaceAll(dir, `\`, "")), 0)
			}
		}
	}
	slices.Reverse(r.linkedRules) // As with any other, a rule goes before those that were found earlier.
	r.add(r.linkedRules...)
}

// findLinks looks through the categories in a folder of skills, and into no skill.
func (r *Reach) findLinks(dir string, depth int) {
	r.consult(dir)
	if depth == 0 && fspath.Real(dir) != dir {
		r.addLink(dir)
		return
	}
	entries, _ := os.ReadDir(dir) // A folder that is missing has no links.
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type() == fs.ModeSymlink:
			r.addLink(path)
		case entry.IsDir() && depth < deepest && !fspath.Exists(filepath.Join(path, "SKILL.md")):
			r.findLinks(path, depth+1)
		}
	}
}

// addLink governs the skill that a link leads to. A folder of skills may be any folder of the owner's, so
// of that it governs only the skills.
func (r *Reach) addLink(link string) {
	target := fspath.Real(link)
	if !r.unlinked.Judge(filepath.Join(link, "SKILL.md")).Watched() {
		return
	}
	skills := r.skillsIn(target, 0)
	if len(skills) == 0 {
		return
	}
	isShared := r.unlinked.Names(filepath.Join(skills[0], "SKILL.md"))
	if isShared || r.addSkills(target, skills) {
		r.Policy.Links[link] = policy.Link{Target: target, Shared: isShared}
	}
}

// skillsIn returns a folder if it is a skill, and else the skills in it and in its categories.
func (r *Reach) skillsIn(dir string, depth int) (skills []string) {
	if r.consult(dir); fspath.Exists(filepath.Join(dir, "SKILL.md")) {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // What is no folder has no skills.
	for _, entry := range entries {
		if entry.IsDir() && depth < deepest && !strings.HasPrefix(entry.Name(), ".") {
			skills = append(skills, r.skillsIn(filepath.Join(dir, entry.Name()), depth+1)...)
		}
	}
	return skills
}

// addSkills reports whether the skills in a link's target could be given a root.
func (r *Reach) addSkills(target string, skills []string) bool {
	dir := target
	if above := filepath.Dir(target); skills[0] == target && !change.IsWithin(above, fspath.Real("~")) {
		if _, inRoot := change.RootOf(r.unlinked.Roots, target); !inRoot {
			dir = above // Skills that lie side by side share a root, since each root slows every verdict.
		}
	}
	root, folder, ok := r.rootFor(dir, target)
	for _, skill := range skills {
		if rel, _ := change.Within(dir, skill); ok && !r.linked[skill] {
			rule := config.Rule{Match: root + ":**", Except: known.NoPartOfASkill, Tier: change.Approval, Watch: change.WatchNotify}
			r.linkedRules = append(r.linkedRules, config.Preset{Folder: globs.Escape(filepath.Join(folder, rel))}.Place([]config.Rule{rule})...)
			r.linked[skill] = true
		}
	}
	return ok
}
