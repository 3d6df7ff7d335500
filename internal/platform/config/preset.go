package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/platform/homedir"

	"github.com/bmatcuk/doublestar/v4"
)

// Preset is one entry of `presets`. It names a list of rules that is kept in the program, so that a
// later release's rules reach a home that exists.
type Preset struct {
	Name string `koanf:"name"`
	// Root takes the place of the root that the preset's first rule names, and Folder is a folder inside that.
	Root   string `koanf:"root"`
	Folder string `koanf:"folder"`
	// Except has the patterns that the preset leaves to the owner's own rules.
	Except Names `koanf:"except"`
	// Memory and Reminders say whether those get a card. Each is Record unless it is Ask.
	Memory    string `koanf:"memory"`
	Reminders string `koanf:"reminders"`
}

// The values of a preset's memory and reminders.
const (
	Record = "record"
	Ask    = "ask"
)

// Asks has a value for a preset's memory and reminders, or none.
type Asks struct{ Memory, Reminders string }

type knownPreset struct {
	rules func(Preset) []Rule
	asked Asks
}

var presets = map[string]knownPreset{}

// RegisterPreset makes a name usable under `presets`. The package that knows the rules calls it from
// an init function. Settings that name any other preset do not load.
// asked is what holds in a home of an earlier release, where the entry does not say.
func RegisterPreset(name string, rules func(Preset) []Rule, asked Asks) {
	presets[name] = knownPreset{rules, asked}
}

// AsReleased returns the entry with the cards that an earlier release posted, where it does not say otherwise.
func (p Preset) AsReleased() Preset {
	asked := presets[p.Name].asked
	p.Memory, p.Reminders = cmp.Or(p.Memory, asked.Memory), cmp.Or(p.Reminders, asked.Reminders)
	return p
}

// AllRules returns the presets' rules, and then the owner's, whose keys therefore win.
func (s *Settings) AllRules() []Rule { return slices.Concat(s.PresetRules, s.Rules) }

// Rules returns the preset's rules as this entry has them.
func (p Preset) Rules() []Rule { return p.Place(presets[p.Name].rules(p)) }

// Place moves rules to the entry's root and folder, and gives them its exceptions.
func (p Preset) Place(rules []Rule) (placed []Rule) {
	for _, rule := range rules {
		root, glob, _ := strings.Cut(rule.Match, ":")
		if root == rules[0].Rule().Root {
			if p.Root != "" {
				root = p.Root
			}
			glob = path.Join(p.Folder, glob)
		}
		rule.Match, rule.Preset = root+":"+glob, p.Name
		for _, written := range p.Except {
			pattern := tidyGlob(strings.TrimPrefix(written, root+":"))
			otherRoot := strings.Contains(pattern, ":") && !strings.HasPrefix(written, root+":")
			// A wide exception, such as one for a whole profile, must not bring the secrets in it to light.
			if !otherRoot && (rule.Hidden == nil || doublestar.MatchUnvalidated(glob, pattern)) {
				rule.Except = append(slices.Clip(rule.Except), pattern)
			}
		}
		placed = append(placed, rule)
	}
	return placed
}

func (s *Settings) completePresets(f *Faults, home homedir.Home) {
	for i, p := range s.Presets {
		key := fmt.Sprintf("presets[%d]", i)
		if !f.Check(presets[p.Name].rules != nil, key, "%q is not a preset; use one of %s", p.Name, strings.Join(slices.Sorted(maps.Keys(presets)), ", ")) {
			continue
		}
		f.Check(p.Folder == "" || usableGlob(path.Clean(p.Folder)), key+".folder", "%q is not a folder inside the root", p.Folder)
		f.Check(slices.Contains([]string{"", Record, Ask}, p.Memory), key+".memory", "must be record or ask")
		f.Check(slices.Contains([]string{"", Record, Ask}, p.Reminders), key+".reminders", "must be record or ask")
		if home.IsOfEarlierRelease() { // An upgrade loosens nothing, even before it has written that down.
			p = p.AsReleased()
			s.Presets[i] = p
		}
		all := p.Rules()
		usable := slices.DeleteFunc(slices.Clone(all), func(r Rule) bool { return !s.hasRoot(r.Rule().Root, len(s.Roots)) })
		if !f.Check(len(usable) > 0, key, "needs a root named %s; to use another, write {name: %s, root: %s}", all[0].Rule().Root, p.Name, s.firstRoot()) {
			continue
		}
		for n, written := range p.Except {
			root, glob, named := strings.Cut(written, ":")
			if !named {
				glob = written
			}
			inItsRoots := !named || slices.ContainsFunc(all, func(r Rule) bool { return r.Rule().Root == root })
			f.Check(usableGlob(tidyGlob(glob)) && inItsRoots, fmt.Sprintf("%s.except[%d]", key, n), "%q is not a pattern inside the root %s", written, usable[0].Rule().Root)
		}
		s.PresetRules = append(s.PresetRules, usable...)
	}
}

// String returns the entry as it is written.
func (p Preset) String() string {
	keys := ""
	if p.Root != "" {
		keys += ", root: " + p.Root
	}
	if p.Folder != "" {
		keys += ", folder: " + strconv.Quote(p.Folder)
	}
	if len(p.Except) > 0 {
		keys += ", except: " + p.Except.String()
	}
	if p.Memory != "" {
		keys += ", memory: " + p.Memory
	}
	if p.Reminders != "" {
		keys += ", reminders: " + p.Reminders
	}
	if keys == "" {
		return p.Name
	}
	return "{name: " + p.Name + keys + "}"
}
