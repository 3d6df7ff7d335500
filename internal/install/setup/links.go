package setup

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/homedir"
)

const (
	linkedRoot = "linked"
	linkWords  = "Where the symlink "
)

// coverLinks makes what a governed file leads to by a symlink, as in a dotfiles repository, part of a root.
// Such a root holds only the linked files, under the rules of their links. It returns the new roots.
func coverLinks(home homedir.Home) (roots []Root, err error) {
	p, err := governed.LoadPolicy(home, nil)
	if err != nil {
		return nil, err
	}
	var added amend.Amendment
	for _, link := range linksOut(p) {
		dir := link.target
		if !link.toFolder {
			dir = filepath.Dir(dir)
		}
		// Aerie would commit in the owner's home, and take it for one repository with every other root.
		if _, holdsHome := change.Within(dir, fspath.Real("~")); holdsHome {
			continue
		}
		root, found := change.RootOf(p.Roots, dir)
		if !found {
			root = change.Root{Name: linkedRoot, Dir: dir}
			for n := 2; p.Dir(change.Rule{Root: root.Name}) != ""; n++ {
				root.Name = fmt.Sprint(linkedRoot, n)
			}
			p.Roots = append(p.Roots, root)
			roots, added.Roots = append(roots, Root{Name: root.Name, Path: dir, Exists: true}), append(added.Roots, config.Root{Name: root.Name, Path: dir, OnlyNamed: new(true)})
		}
		added.Rules = append(added.Rules, preset.Lines(link.rules(p, root))...)
	}
	if len(added.Rules) == 0 {
		return nil, nil
	}
	return roots, amend.Apply(home, added)
}

// narrowLinked adds to an edit what makes a root `linked` of an earlier release like one of today's.
func narrowLinked(edit *amend.Amendment, home homedir.Home, settings *config.Settings, source string) {
	p := governed.From(home, settings).Policy
	for _, root := range settings.Roots {
		if strings.TrimRight(root.Name, "0123456789") != linkedRoot || root.OnlyNamed != nil {
			continue
		}
		without := *p
		without.Roots = slices.DeleteFunc(slices.Clone(p.Roots), func(r change.Root) bool { return r.Name == root.Name })
		isForLinks := strings.Contains(source, "# "+linkWords)
		for _, link := range linksOut(&without) {
			if _, inside := change.Within(root.Path, link.target); inside {
				isForLinks, edit.Rules = true, append(edit.Rules, preset.Lines(link.rules(p, change.Root{Name: root.Name, Dir: root.Path}))...)
			}
		}
		if isForLinks {
			edit.OnlyNamed = append(edit.OnlyNamed, root.Name)
		}
	}
}

// link is a symlink that a rule covers, and that leads out of the roots.
type link struct {
	path, target string
	toFolder     bool
}

// rules returns those that govern the link's target, in the root that holds it, as the link is governed.
func (l link) rules(p *policy.Policy, root change.Root) (rules []known.Rule) {
	target, _ := change.Within(root.Dir, l.target)
	target = globs.Escape(target)
	if v := p.Judge(l.path); !l.toFolder {
		rules = []known.Rule{{Match: root.Name + ":" + target, Tier: v.Tier, Watch: v.Watch}}
	}
	for _, rule := range p.Rules {
		folder, inside := change.Within(p.Dir(rule), l.path)
		if !inside || !l.toFolder {
			continue
		}
		moved := known.Rule{Tier: rule.Tier, Watch: rule.Watch, Hidden: rule.Hidden != nil && *rule.Hidden}
		for _, except := range rule.Except {
			moved.Except = append(moved.Except, behind(except, folder, target)...)
		}
		for _, glob := range behind(rule.Pattern(), folder, target) {
			moved.Match = root.Name + ":" + glob
			rules = append(rules, moved)
		}
	}
	if len(rules) > 0 {
		rules[0].What = fmt.Sprintf("%s%q leads.", linkWords, l.path)
	}
	return rules
}

// behind returns the patterns that match under target what a pattern matches under a folder.
func behind(pattern, folder, target string) (patterns []string) {
	for _, glob := range globs.Alternatives(pattern) {
		parts, names := strings.Split(glob, "/"), strings.Split(folder, "/")
		for len(names) > 0 && len(parts) > 0 && parts[0] != "**" && doublestar.MatchUnvalidated(parts[0], names[0]) {
			parts, names = parts[1:], names[1:]
		}
		if len(parts) == 0 || (len(names) > 0 && parts[0] != "**") {
			continue
		}
		if moved := path.Join(target, path.Join(parts...)); !slices.Contains(patterns, moved) {
			patterns = append(patterns, moved)
		}
	}
	return patterns
}

// linksOut finds the links to files and the links to folders of files, in order. A denied file's link is none of them.
func linksOut(p *policy.Policy) (links []link) {
	for _, rule := range p.Rules {
		dir := p.Dir(rule)
		if dir == "" {
			continue
		}
		for path := range globs.Entries(dir, rule.Pattern()) {
			file, hops, err := fspath.Follow(path) // A link that loops leads nowhere.
			if err != nil || len(hops) == 0 || !p.Names(path) || p.Judge(path).Tier == change.Deny || p.Judge(file).Barred != policy.OutsideRoots {
				continue
			}
			found := link{path: hops[0].Link}
			found.target, _, _ = fspath.Follow(found.path) // It is the first part of the path that was just followed.
			found.toFolder = fspath.IsFolder(found.target)
			if _, dangles := os.Stat(found.target); dangles == nil && !slices.Contains(links, found) {
				links = append(links, found)
			}
		}
	}
	return links
}
