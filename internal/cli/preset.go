package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
)

// presetReport is the result of `aerie preset`. Its JSON form is public.
type presetReport struct {
	Agent string `json:"agent"`
	// InForce has the `match` of each of the preset's rules that the settings use.
	InForce []string `json:"in_force"`
	// Roots has the folder of each new root, by its name. Rules has the `match` of each new rule.
	Roots map[string]string `json:"roots"`
	Rules []string          `json:"rules"`
	Added bool              `json:"added"`
}

func (p *program) presetCommand() *cobra.Command {
	var add bool
	var names []string
	for _, one := range preset.All() {
		names = append(names, one.Name)
	}
	cmd := command("preset", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		if !slices.Contains(names, args[0]) {
			return usage("%q is not a preset: use one of %v", args[0], names)
		}
		if add {
			if _, err := namedAgent(args[0]); err != nil {
				return err
			}
			if _, err := setup.Upgrade(p.Home); err != nil {
				return err
			}
		}
		settings, err := config.Load(p.Home, os.Environ())
		if err != nil {
			return err
		}
		used, missing := presetsFor(args[0], settings)
		report := presetReport{Agent: args[0], InForce: matches(used), Roots: map[string]string{}, Rules: matches(missing.Presets), Added: add && len(missing.Presets) > 0}
		for _, root := range missing.Roots {
			report.Roots[root.Name] = root.Path
		}
		if report.Added {
			if err := amend.Apply(p.Home, missing); err != nil {
				return err
			}
		}
		if _, down := p.Address(cmd.Context()); add && down == nil {
			if _, err := p.reload(cmd.Context()); err != nil {
				return err
			}
		}
		return p.print(report, func() { p.showPreset(report, used, missing) })
	})
	cmd.ValidArgs = names
	cmd.Flags().BoolVar(&add, "add", false, "add them to aerie.yaml")
	return cmd
}

// presetsFor returns the settings' entries for a preset or for all of an agent's, and what the settings lack.
func presetsFor(name string, settings *config.Settings) (used []config.Preset, missing amend.Amendment) {
	agent := known.Named(name)
	for _, entry := range settings.Presets {
		if entry.Name == name || (agent != nil && slices.ContainsFunc(agent.Presets, func(p known.Preset) bool { return p.Name == entry.Name })) {
			used = append(used, entry)
		}
	}
	if agent != nil {
		place, _ := agent.Find(settings.Roots, os.Environ())
		return used, preset.Missing(agent, place, settings)
	}
	if used == nil {
		missing.Presets = []config.Preset{{Name: name}}
	}
	return used, missing
}

func matches(entries []config.Preset) []string {
	all := []string{}
	for _, entry := range entries {
		for _, rule := range entry.Rules() {
			all = append(all, rule.Match)
		}
	}
	return all
}

func (p *program) showPreset(report presetReport, used []config.Preset, missing amend.Amendment) {
	show := func(heading string, entries []config.Preset) {
		for _, entry := range entries {
			p.printf("%s %s:\n%s\n", heading, entry, strings.Join(preset.Lines(preset.Described(entry)), "\n"))
		}
	}
	show("Your settings have the preset", used)
	for _, root := range missing.Roots {
		p.printf("The root %s: %s", root.Name, root.Path)
	}
	show("The preset", missing.Presets)
	switch {
	case len(missing.Presets) == 0:
		p.printf("Your settings have all that the preset %s has.", report.Agent)
	case report.Added:
		p.printf("These are now in %s. Next: aerie connect %s", p.Home.Settings(), report.Agent)
	case known.Named(report.Agent) == nil:
		p.printf("To use it, name it under presets in %s.", p.Home.Settings())
	default:
		p.printf("To add these: aerie preset %s --add", report.Agent)
	}
}

func namedAgent(name string) (*known.Agent, error) {
	if agent := known.Named(name); agent != nil {
		return agent, nil
	}
	return nil, usage("%q is not an agent that Aerie knows: use one of %v", name, known.Names())
}
