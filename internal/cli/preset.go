package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// presetGap is the result of `aerie preset`. Its JSON form is public.
type presetGap struct {
	Agent string `json:"agent"`
	// Roots has the folder of each new root, by its name. Rules has the `match` of each new rule.
	Roots map[string]string `json:"roots"`
	Rules []string          `json:"rules"`
	Added bool              `json:"added"`
}

func (p *program) presetCommand() *cobra.Command {
	var add bool
	cmd := &cobra.Command{
		Use:   "preset " + strings.Join(known.Names(), "|"),
		Short: "Show or add what an agent's preset has and your settings lack",
		Long: `Show the roots and rules that an agent's preset has and aerie.yaml lacks. With --add, put them
before your own, which keep their say, and reload the service. It also brings a second agent into a home.`,
		Example: `  aerie preset hermes
  aerie preset openclaw --add`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: known.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, err := namedAgent(args[0])
			if err != nil {
				return err
			}
			settings, err := config.Load(p.home, os.Environ())
			if err != nil {
				return err
			}
			missing := preset.Missing(agent, settings, os.Environ())
			gap := presetGap{Agent: agent.Name, Roots: map[string]string{}, Rules: []string{}, Added: add && len(missing.Rules) > 0}
			for _, root := range missing.Roots {
				gap.Roots[root.Name] = root.Path
			}
			for _, rule := range missing.Rules {
				gap.Rules = append(gap.Rules, rule.Match)
			}
			if gap.Added {
				if err := preset.Add(p.home, missing); err != nil {
					return err
				}
				if _, down := p.address(cmd.Context()); down == nil {
					if _, err := post[api.Reloaded](cmd.Context(), p, "/v1/reload", nil); err != nil {
						return err
					}
				}
			}
			return p.print(gap, func() { p.showPreset(gap, missing) })
		},
	}
	cmd.Flags().BoolVar(&add, "add", false, "add them to aerie.yaml")
	return cmd
}

func (p *program) showPreset(gap presetGap, missing known.Preset) {
	if len(missing.Rules) == 0 {
		p.printf("Your settings have all that the preset %s has.", gap.Agent)
		return
	}
	for _, root := range missing.Roots {
		p.printf("The root %s: %s", root.Name, root.Path)
	}
	p.printf("%s\n", strings.Join(preset.Lines(missing.Rules), "\n"))
	if gap.Added {
		p.printf("These are now in %s. Next: aerie connect %s", p.home.Settings(), gap.Agent)
	} else {
		p.printf("To add these: aerie preset %s --add", gap.Agent)
	}
}

func namedAgent(name string) (*known.Agent, error) {
	if agent := known.Named(name); agent != nil {
		return agent, nil
	}
	return nil, usage("%q is not an agent that Aerie knows: use one of %v", name, known.Names())
}
