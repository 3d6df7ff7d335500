package setup

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// PersonalOS is the preset for the home that Aerie is built for. The others are named for an agent.
const PersonalOS = preset.PersonalOS

// Presets lists the homes that Aerie knows.
var Presets = append([]string{PersonalOS}, known.Names()...)

// Preset writes settings for the owner's folders, and touches none of them. paths puts
// some of the roots elsewhere than the preset expects.
func Preset(home homedir.Home, name string, paths map[string]string) (Result, error) {
	agent, template := known.Named(name), "agent"
	if name == PersonalOS {
		agent, template = known.Hermes, PersonalOS
	}
	if agent == nil {
		return Result{}, change.Errorf(change.ErrInvalid, "there is no preset named %q", name).Hintf("use one of %v", Presets)
	}
	given := map[string]string{}
	for root, path := range paths {
		var err error
		if given[root], err = fspath.Expand(path, "."); err != nil {
			return Result{}, err
		}
	}
	rules := settingsFor(agent, known.Place{Dir: cmp.Or(given[agent.Root], agent.Folder(os.Environ())), Project: given[known.ProjectRoot], Environ: os.Environ()})
	if name == PersonalOS {
		rules.Roots = slices.Concat([]config.Root{{Name: "os", Path: "~/Developer/personal-os"}}, rules.Roots,
			[]config.Root{{Name: "vault", Path: "~/obsidian"}, {Name: "launchd", Path: "~/Library/LaunchAgents"}})
		rules.Presets = slices.Insert(rules.Presets, 0, config.Preset{Name: PersonalOS})
	}
	var names []string
	for i, root := range rules.Roots {
		names, rules.Roots[i].Path = append(names, root.Name), cmp.Or(given[root.Name], root.Path)
	}
	if agent.Link.ProjectServers != "" && !slices.Contains(names, known.ProjectRoot) {
		names = append(names, known.ProjectRoot)
	}
	for root := range given {
		if !slices.Contains(names, root) {
			return Result{}, change.Errorf(change.ErrInvalid, "the preset has no root named %q", root).Hintf("its roots are: %s", strings.Join(names, ", "))
		}
	}
	if err := begin(home); err != nil {
		return Result{}, err
	}
	made, err := finish(home, template, rules)
	if err != nil {
		return made, err
	}
	linked, err := coverLinks(home)
	made.Roots = append(made.Roots, linked...)
	// The personal-os preset connects Hermes only if it is there.
	if name != PersonalOS || slices.ContainsFunc(made.Roots, func(r Root) bool { return r.Name == agent.Root && r.Exists }) {
		command := []string{"aerie", "connect", agent.Name}
		if project := given[known.ProjectRoot]; project != "" {
			command = append(command, "--project", project)
		}
		made.Next = append(made.Next, connect.CommandLine(command...))
	}
	return made, err
}
