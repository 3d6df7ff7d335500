package setup

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
)

// coverLinks adds a root for each folder outside the roots that a governed file leads to by a symlink,
// as one in a dotfiles repository does. The target gets the link's tier. It returns the new roots.
func coverLinks(home config.Home) (roots []Root, err error) {
	p, err := gate.LoadPolicy(home, nil)
	if err != nil {
		return nil, err
	}
	var added known.Preset
	for _, link := range linksOut(p) {
		dir := link.target
		if !link.toFolder {
			dir = filepath.Dir(dir)
		}
		// A root as wide as the owner's home would open all of it to an agent's tools.
		if _, holdsHome := change.Within(dir, resolvedHome()); holdsHome {
			continue
		}
		i := slices.IndexFunc(p.Roots, func(r change.Root) bool { _, within := change.Within(r.Dir, dir); return within })
		if i < 0 {
			name := "linked"
			if len(roots) > 0 {
				name += fmt.Sprint(len(roots) + 1)
			}
			i, p.Roots = len(p.Roots), append(p.Roots, change.Root{Name: name, Dir: dir})
			roots, added.Roots = append(roots, Root{Name: name, Path: dir, Exists: true}), append(added.Roots, known.Root{Name: name, Path: dir})
		}
		rel, _ := change.Within(p.Roots[i].Dir, link.target)
		if link.toFolder {
			rel = filepath.Join(literal(rel), "**")
		} else {
			rel = literal(rel)
		}
		added.Rules = append(added.Rules, known.Rule{What: fmt.Sprintf("Where the symlink %q leads.", link.path), Match: p.Roots[i].Name + ":" + rel, Tier: link.tier})
	}
	if len(roots) == 0 {
		return nil, nil
	}
	return roots, preset.Add(home, added)
}

// link is a symlink that a rule covers, and that leads out of the roots.
type link struct {
	path, target string
	toFolder     bool
	tier         change.Tier
}

// linksOut finds the links to files and the links to folders of files, in order. A denied file's link is none of them.
func linksOut(p *policy.Policy) (links []link) {
	for _, rule := range p.Rules {
		dir := p.Dir(rule)
		// The walk passes over what it cannot read, and the function never fails.
		_ = doublestar.GlobWalk(os.DirFS(dir), rule.Pattern(), func(rel string, _ fs.DirEntry) error {
			path := filepath.Join(dir, rel)
			file, hops, err := config.Follow(path)
			tier := p.Judge(path).Tier
			if err != nil || len(hops) == 0 || tier == change.Deny || p.Judge(file).Barred != policy.OutsideRoots {
				return nil //nolint:nilerr // A link that loops leads nowhere.
			}
			found := link{path: hops[0].Link, tier: tier}
			found.target, _, _ = config.Follow(found.path) // It is the first part of the path that was just followed.
			info, err := os.Stat(found.target)
			if err != nil {
				return nil //nolint:nilerr // Neither does one that dangles.
			}
			if found.toFolder = info.IsDir(); found.toFolder { // It may come to hold files of any tier.
				found.tier = change.Approval
			}
			if !slices.Contains(links, found) {
				links = append(links, found)
			}
			return nil
		}, doublestar.WithNoFollow())
	}
	return links
}

func resolvedHome() string {
	home, _ := config.Expand("~", ".")
	home, _, _ = config.Follow(home)
	return home
}

// literal returns the glob that matches just this path.
var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace
