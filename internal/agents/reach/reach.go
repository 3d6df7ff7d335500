// Package reach works out what the agents load beyond what their presets name: included and imported files,
// further workspaces and folders of skills, and skills that are linked in. It adds those to a policy, so that the
// hook, the guard and the watcher cover them alike. Start reading at Extend.
//
// What it adds follows from files that an agent can propose. So it only ever adds rules, it leaves alone what a rule
// names already, and it never commits in a folder that the owner has not made a root.
package reach

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known"
	_ "aerie/internal/agents/preset" // It registers the rules of each preset.
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/homedir"
)

// Reach is the gate's settings with all that the agents load.
type Reach struct {
	governed.Settings
	// Ungoverned has what an agent loads, and Aerie will not take into its care by itself.
	Ungoverned []string
	// consulted has each file and folder that the result follows from, with its state at the time.
	consulted map[string]fspath.Stamp
	// entry is the preset of the agent that is being followed.
	entry config.Preset
	// private has what the owner hides from guarded agents.
	private []string
	// unlinked is the policy before any linked skill was added, and linked has the folders of those. Their rules are added all at once.
	unlinked    policy.Policy
	linked      map[string]bool
	linkedRules []config.Rule
}

// Extend returns the gate's settings, with rules for what each agent that has its preset loads now.
func Extend(home homedir.Home, settings *config.Settings, environ []string) *Reach {
	r := &Reach{Settings: governed.From(home, settings), consulted: map[string]fspath.Stamp{}, private: settings.Guard.Hide, linked: map[string]bool{}}
	r.Policy.Links = map[string]policy.Link{}
	for _, agent := range known.Agents {
		place, isRoot := agent.Find(settings.Roots, environ)
		i := slices.IndexFunc(settings.Presets, func(p config.Preset) bool { return p.Name == agent.Name })
		if !isRoot || i < 0 {
			continue
		}
		r.entry = settings.Presets[i]
		if agent.Profiles != "" {
			r.consult(filepath.Join(place.Dir, filepath.Dir(agent.Profiles)))
		}
		for _, home := range agent.Homes(place) {
			r.consult(filepath.Join(home.Dir, agent.Link.Settings))
			r.addImports(agent, home)
			r.addFolders(agent, home)
		}
	}
	r.addLinkedSkills()
	return r
}

// Outdated reports whether anything has changed that the result follows from.
func (r *Reach) Outdated() bool {
	for path, was := range r.consulted {
		if fspath.StampOf(path) != was {
			return true
		}
	}
	return false
}

// Consulted lists the files and folders that the result follows from.
func (r *Reach) Consulted() []string { return slices.Collect(maps.Keys(r.consulted)) }

// SameAs reports whether another result adds the same to the same settings.
func (r *Reach) SameAs(other *Reach) bool {
	a, b := r.Policy, other.Policy
	return reflect.DeepEqual(a.Rules, b.Rules) && slices.Equal(a.Awaited, b.Awaited) && maps.Equal(a.Links, b.Links)
}

// consult is called before a path is read, so that no change is missed.
func (r *Reach) consult(path string) {
	if _, seen := r.consulted[path]; !seen {
		r.consulted[path] = fspath.StampOf(path)
	}
}

func (r *Reach) addImports(agent *known.Agent, home known.Place) {
	if agent.Imports == nil {
		return
	}
	imports := agent.Imports(home, func(path string) string {
		if r.consult(path); r.Policy.Judge(fspath.Real(path)).Hidden {
			return ""
		}
		return known.OnDisk(path)
	})
	for _, imported := range imports {
		file, from := fspath.Real(imported.File), r.Policy.Judge(imported.From)
		if r.consult(file); r.Policy.Names(file) || !from.Watched() || r.excepted(file) {
			continue
		}
		// A file that no rule names needs a typed go, and an import must not loosen that.
		rule := config.Rule{Tier: change.Approval, Watch: change.WatchNotify}
		// A card would show the file in chat, and a line of instructions can name any, such as a key.
		if !r.Policy.Holds(file) && !slices.Contains([]string{".md", ".markdown", ".txt", ".json5"}, filepath.Ext(file)) {
			r.Ungoverned = append(r.Ungoverned, file)
			continue
		}
		if root, folder, ok := r.rootFor(filepath.Dir(file), file); ok {
			rule.Match = root + ":" + globs.Escape(filepath.Join(folder, filepath.Base(file)))
			r.add(rule)
		}
	}
}

func (r *Reach) addFolders(agent *known.Agent, home known.Place) {
	folders := agent.Folders(home)
	for _, preset := range agent.Presets[1:] {
		for _, written := range folders[preset.Name] {
			dir := fspath.Real(written)
			isNamed := r.Policy.Names(filepath.Join(dir, "skills", "any", "SKILL.md"))
			if preset.Root == known.ProjectRoot || isNamed || r.excepted(filepath.Join(dir, "SOUL.md")) {
				continue
			}
			if root, folder, ok := r.rootFor(dir, dir); ok {
				r.add(config.Preset{Name: preset.Name, Root: root, Folder: globs.Escape(folder), Memory: r.entry.Memory}.Rules()...)
			}
		}
	}
}

// excepted reports whether the owner has taken a file out of the agent's preset.
func (r *Reach) excepted(file string) bool {
	root, _ := change.RootOf(r.Policy.Roots, file)
	rel, inside := change.Within(root.Dir, file)
	return inside && slices.ContainsFunc(r.entry.Except, func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, root.Name+":"), rel)
	})
}

var notInAName = text.LazyRegexp(`[^A-Za-z0-9_-]+`)

// rootFor returns the root that holds a folder, which it makes if there is none. loaded is what the agent loads there.
func (r *Reach) rootFor(dir, loaded string) (name, folder string, ok bool) {
	p := r.Policy
	isPrivate := slices.ContainsFunc(r.private, func(path string) bool { return change.IsWithin(fspath.Real(path), loaded) })
	if root, found := change.RootOf(p.Roots, dir); found && !p.InHome(dir) && !isPrivate {
		folder, _ = change.Within(root.Dir, dir)
		return root.Name, folder, true
	}
	home := fspath.Real("~")
	switch {
	case change.IsWithin(dir, home) || p.InHome(dir) || isPrivate:
		r.Ungoverned = append(r.Ungoverned, loaded)
		return "", "", false
	case !fspath.IsFolder(dir):
		r.consult(dir)
		p.Awaited = append(p.Awaited, dir)
		return "", "", false
	}
	// A name must never pass to another folder, or the gate would take that for a move. It stays when the whole home moves.
	sum := sha256.Sum256([]byte(strings.TrimPrefix(dir, home+"/")))
	name = fmt.Sprintf("%s-%.3x", strings.Trim(notInAName().ReplaceAllString(filepath.Base(dir), "-"), "-"), sum)
	p.Roots, p.OnlyNamed = append(p.Roots, change.Root{Name: name, Dir: dir, NoCommit: true}), append(p.OnlyNamed, name)
	return name, ".", true
}

// add puts rules before all others, so that the owner's own have the last word on their other keys.
func (r *Reach) add(rules ...config.Rule) {
	var added []change.Rule
	for _, rule := range rules {
		added = append(added, rule.Rule())
	}
	r.Policy.Rules = append(added, r.Policy.Rules...)
}

// Load is the policy of a home, for a command that works with no service.
func Load(home homedir.Home, environ []string) (*policy.Policy, error) {
	settings, err := config.Load(home, environ)
	if err != nil {
		return nil, err
	}
	return Extend(home, settings, environ).Policy, nil
}
