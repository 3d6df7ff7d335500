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
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// addLinkedSkills governs the real folder of each skill that is linked into a preset's folder of skills, as installers do.
func (r *Reach) addLinkedSkills() {
	for _, rule := range slices.Clone(r.Policy.Rules) {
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
}

// findLinks looks through the categories in a folder of skills, and into no skill.
func (r *Reach) findLinks(dir string, depth int) {
	const deepest = 2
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

// addLink passes over a link to a folder with no skill in it, which may be any folder of the owner's.
func (r *Reach) addLink(link string) {
	target := fspath.Real(link)
	if r.Policy.Names(filepath.Join(target, "SKILL.md")) || !r.Policy.Judge(filepath.Join(link, "SKILL.md")).Watched() {
		return
	}
	r.consult(target)
	inside, _ := fs.Glob(os.DirFS(target), "*/SKILL.md") // The pattern is well formed.
	if len(inside) == 0 && !fspath.Exists(filepath.Join(target, "SKILL.md")) {
		return
	}
	if root, folder, ok := r.rootFor(target, target); ok {
		rule := config.Rule{Match: root + ":**", Except: known.NoPartOfASkill, Tier: change.Approval, Watch: change.WatchNotify}
		r.add(config.Preset{Folder: globs.Escape(folder)}.Place([]config.Rule{rule})...)
		r.Policy.Links[target] = link
	}
}
