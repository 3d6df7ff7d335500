package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/homedir"
)

// Found is a folder on this machine that Aerie could govern.
type Found struct {
	// What names it, as in "Hermes".
	What string
	// Agent is nil for a folder that is no agent's. The first of the roots is the folder itself.
	Agent *known.Agent
	firstSettings
	// rules are all that would govern it, those of its presets too.
	rules []known.Rule
}

// String says what Aerie would do with it.
func (f Found) String() string {
	lines := []string{f.What + ", in " + f.Roots[0].Path}
	for _, root := range f.Roots[1:] {
		lines[0] += " and " + root.Path
	}
	for _, tier := range []struct {
		words string
		has   func(known.Rule) bool
	}{
		{"free tier, where a change needs one tap", func(r known.Rule) bool { return r.Tier == change.Free && r.Watch != change.WatchRecord }},
		{"approval tier, where it needs a deliberate yes", func(r known.Rule) bool { return r.Tier == change.Approval }},
		{"changes are only recorded", func(r known.Rule) bool { return r.Watch == change.WatchRecord }},
		{"never read or changed", func(r known.Rule) bool { return r.Hidden }},
	} {
		var shown []string
		for _, rule := range f.rules {
			if _, glob, _ := strings.Cut(rule.Match, ":"); tier.has(rule) {
				shown = append(shown, globs.Alternatives(glob)...)
			}
		}
		if shown = slices.DeleteFunc(shown, func(glob string) bool { return strings.HasPrefix(glob, "profiles/") }); len(shown) > 4 {
			shown = append(shown[:4], "and more")
		}
		if len(shown) > 0 {
			lines = append(lines, fmt.Sprintf("    %s: %s", tier.words, strings.ReplaceAll(strings.Join(shown, ", "), "**", "…")))
		}
	}
	return strings.Join(lines, "\n")
}

const vaultRoot = "vault"

var vaultSettings = known.Rule{What: "Obsidian's settings, where its plugins keep their keys.", Match: vaultRoot + ":.obsidian/**", Tier: change.Deny, Hidden: true}

// Find looks for agents, a repository of prompts and an Obsidian vault. It leaves out those that the home's settings have already, or that the owner has declined.
func Find(home homedir.Home) (found []Found, _ error) {
	settings, err := config.Load(home, nil)
	if errors.Is(err, change.ErrNotFound) {
		settings, err = &config.Settings{}, nil
	}
	if err != nil {
		return nil, err
	}
	for _, agent := range known.Agents {
		if place, isRoot := agent.Find(settings.Roots, os.Environ()); !isRoot && fspath.IsFolder(place.Dir) {
			f := Found{What: agent.Title, Agent: agent, firstSettings: settingsFor(agent, known.Place{Dir: agent.Folder(os.Environ()), Environ: os.Environ()})}
			for _, entry := range f.Presets {
				f.rules = append(f.rules, preset.Described(entry)...)
			}
			found = append(found, f)
		}
	}
	add := func(what, name, dir string, rules ...known.Rule) {
		resolved, _, _ := fspath.Follow(dir)
		if dir != "" && !slices.ContainsFunc(settings.Roots, func(r config.Root) bool {
			_, within := change.Within(r.Path, resolved)
			return within || r.Name == name
		}) {
			f := Found{What: what, rules: rules}
			f.Roots, f.Rules = []config.Root{{Name: name, Path: dir}}, preset.Lines(rules)
			found = append(found, f)
		}
	}
	add("Your prompts", "os", promptsRepository(),
		known.Rule{What: "Your prompts.", Match: "os:agent/prompts/*.md", Tier: change.Free, Label: "prompt", Watch: change.WatchNotify},
		known.Rule{Match: "os:agent/prompts/executor-bug-fix.md", Tier: change.Approval})
	add("Your Obsidian notes, which agents can then read", vaultRoot, vault(), vaultSettings)
	return slices.DeleteFunc(found, func(f Found) bool { return Declined{home}.Has(f.Name()) }), nil
}

// Name says which folder it is.
func (f Found) Name() string { return f.Roots[0].Path }

// holding returns the first folder, just below one of some in the user's home, that has all the marks.
func holding(parents []string, marks ...string) string {
	for _, parent := range parents {
		entries, _ := os.ReadDir(filepath.Join(fspath.Real("~"), parent)) // Most of them do not exist.
		for _, entry := range entries {
			dir := filepath.Join(fspath.Real("~"), parent, entry.Name())
			if !slices.ContainsFunc(marks, func(mark string) bool { return !fspath.IsFolder(filepath.Join(dir, mark)) }) {
				return dir
			}
		}
	}
	return ""
}

func promptsRepository() string {
	return holding([]string{"Developer", "code", "src", "dev", "Projects", "projects", "."}, ".git", "agent/prompts")
}

// vault prefers the one that Obsidian opened last.
func vault() string {
	type listed struct {
		Path   string `json:"path"`
		Opened int64  `json:"ts"`
	}
	for _, dir := range []string{"Library/Application Support", ".config"} {
		var list struct{ Vaults map[string]listed }
		saved, _ := os.ReadFile(filepath.Join(fspath.Real("~"), dir, "obsidian", "obsidian.json"))
		_ = json.Unmarshal(saved, &list) // Without its list, the usual places are searched.
		for _, v := range slices.SortedFunc(maps.Values(list.Vaults), func(a, b listed) int { return cmp.Compare(b.Opened, a.Opened) }) {
			// A root as wide as the user's home would open all of it to an agent's tools.
			if _, holdsHome := change.Within(v.Path, fspath.Real("~")); fspath.IsFolder(v.Path) && !holdsHome {
				return v.Path
			}
		}
	}
	return holding([]string{".", "Documents"}, ".obsidian")
}

// Govern writes the settings for what was found, or adds it to those that are there. Each step
// leaves settings that load, so after an interruption Find gives what is left.
func Govern(home homedir.Home, found []Found) (made Result, err error) {
	if len(found) > 0 { // Once the settings name a preset, their copies of others would stay.
		if _, err := Upgrade(home); err != nil {
			return made, err
		}
	}
	for _, f := range found {
		settings, err := config.Load(home, nil)
		switch {
		case errors.Is(err, change.ErrNotFound):
			if err = home.Make(); err == nil {
				_, err = finish(home, "agent", f.firstSettings)
			}
		case err != nil:
		case f.Agent != nil:
			place, _ := f.Agent.Find(settings.Roots, os.Environ())
			err = amend.Apply(home, preset.Missing(f.Agent, place, settings))
		default:
			err = amend.Apply(home, f.Amendment)
		}
		if err != nil {
			return made, err
		}
	}
	if len(found) > 0 {
		if _, err := coverLinks(home); err != nil {
			return made, err
		}
	}
	settings, err := config.Load(home, nil)
	if err != nil {
		return made, err
	}
	made = Result{Settings: home.Settings(), Next: []string{"aerie serve --chat"}}
	for _, root := range settings.Roots {
		made.Roots = append(made.Roots, Root{root.Name, root.Path, fspath.IsFolder(root.Path)})
	}
	for _, agent := range Governed(settings) {
		made.Next = append(made.Next, "aerie connect "+agent.Name)
	}
	return made, nil
}

// Governed lists the agents whose folder is a root, and exists.
func Governed(settings *config.Settings) (agents []*known.Agent) {
	for _, agent := range known.Agents {
		if place, isRoot := agent.Find(settings.Roots, os.Environ()); isRoot && fspath.IsFolder(place.Dir) {
			agents = append(agents, agent)
		}
	}
	return agents
}
