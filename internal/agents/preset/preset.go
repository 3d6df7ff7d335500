// Package preset has the lists of rules that aerie.yaml can name under `presets`: those of each known
// agent, and personal-os. It works out what a home must add in order to use one, and which of an older
// home's rules are copies of one. Start reading at Missing, and then at Migration.
package preset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
)

// All lists every preset.
func All() []known.Preset {
	all := []known.Preset{{Name: PersonalOS, Root: "os", Rules: personalRules}}
	for _, agent := range known.Agents {
		all = append(all, agent.Presets...)
	}
	return all
}

func init() {
	for _, p := range All() {
		config.RegisterPreset(p.Name, func(entry config.Preset) (rules []config.Rule) {
			for _, rule := range p.Rules() {
				written := config.Rule{Match: rule.Match, Tier: rule.Tier, Except: rule.Except, Watch: rule.Watch, Health: rule.Health, Writers: rule.Writers, Activate: rule.Activate}
				if !strings.Contains(rule.Match, ":") {
					written.Match = p.Root + ":" + rule.Match
				}
				if rule.Memory && entry.Memory == config.Ask {
					written.Watch = change.WatchNotify
				}
				if rule.Hidden {
					written.Hidden = new(true)
				}
				if rule.Label != "" {
					written.Label = &rule.Label
				}
				rules = append(rules, written)
			}
			return rules
		}, p.Asked)
	}
}

func named(name string) known.Preset {
	all := All()
	return all[slices.IndexFunc(all, func(p known.Preset) bool { return p.Name == name })]
}

// entryFor returns the shortest entry that puts a preset in a folder of a root.
func entryFor(name, root, folder string) config.Preset {
	entry := config.Preset{Name: name}
	if root != named(name).Root {
		entry.Root = root
	}
	if folder != "." {
		entry.Folder = folder
	}
	return entry
}

// Described returns an entry's rules, each with the words that say what it is for.
func Described(entry config.Preset) []known.Rule {
	rules := named(entry.Name).Rules()
	for i, placed := range entry.Rules() {
		rules[i].Match, rules[i].Except, rules[i].Watch = placed.Match, placed.Except, placed.Watch
	}
	return rules
}

// Lines returns the rules as entries of `rules`, with their comments.
func Lines(rules []known.Rule) (lines []string) {
	for _, rule := range rules {
		if rule.What != "" {
			lines = append(lines, "# "+rule.What)
		}
		entry := fmt.Sprintf("- {match: %q", rule.Match)
		if rule.Tier != "" {
			entry += ", tier: " + string(rule.Tier)
		}
		if rule.Label != "" {
			entry += ", label: " + rule.Label
		}
		if rule.Watch != "" {
			entry += ", watch: " + string(rule.Watch)
		}
		if rule.Hidden {
			entry += ", hidden: true"
		}
		lines = append(lines, entry+list("except", rule.Except)+list("health", rule.Health)+list("writers", rule.Writers)+list("activate", rule.Activate)+"}")
	}
	return lines
}

func list(key string, items config.Names) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf(", %s: %s", key, items)
}

// Missing returns the roots and presets that the settings lack in order to govern an agent. Its own
// folder, which may start with ~, comes first. The presets leave each tier that the owner's rules
// chose, except to hide a secret.
func Missing(a *known.Agent, place known.Place, settings *config.Settings) (missing amend.Amendment) {
	roots := slices.Clone(settings.Roots)
	cover := func(p known.Preset, written string) {
		dir := fspath.Real(written)
		root, folder := "", "."
		for _, r := range roots {
			// Only a folder inside the agent's own shares a root, since the others are looked for by their root.
			if rel, inside := change.Within(r.Path, dir); inside && (rel == "." || (root == "" && r.Path == place.Dir)) {
				root, folder = r.Name, rel
			}
		}
		if root == "" {
			root = p.Root
			for n := 2; slices.ContainsFunc(roots, func(r config.Root) bool { return r.Name == root }); n++ {
				root = p.Root + strconv.Itoa(n)
			}
			roots, missing.Roots = append(roots, config.Root{Name: root, Path: dir}), append(missing.Roots, config.Root{Name: root, Path: written})
		}
		if !slices.ContainsFunc(settings.Presets, func(has config.Preset) bool {
			return has.Name == p.Name && cmp.Or(has.Root, p.Root) == root && cmp.Or(has.Folder, ".") == folder
		}) {
			missing.Presets = append(missing.Presets, entryFor(p.Name, root, folder))
		}
	}
	written := place.Dir
	place.Dir, _ = fspath.Expand(written, ".")
	folders := a.Folders(place)
	place.Dir, _, _ = fspath.Follow(place.Dir)
	cover(a.Presets[0], written)
	for _, p := range a.Presets[1:] {
		for _, dir := range folders[p.Name] {
			if fspath.IsFolder(dir) || !strings.HasSuffix(p.Name, "-skills") { // An agent makes a workspace by itself.
				cover(p, dir)
			}
		}
	}
	owners := settings.AllRules()
	for i := range missing.Presets {
		keepOwnersSay(&missing.Presets[i], roots, owners, owners, nil)
	}
	return missing
}
