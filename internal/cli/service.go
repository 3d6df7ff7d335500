package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/change/text"
	"aerie/internal/install/uninstall"
	"aerie/internal/install/unit"
)

// installed is the result of `aerie service install`. Its JSON form is public.
type installed struct {
	File     string       `json:"file,omitempty"`
	Next     []string     `json:"next,omitempty"`
	Text     string       `json:"text"`
	Commands []unit.Found `json:"commands"`
	Warnings []string     `json:"warnings"`
}

// unitChoice holds the flags that install and uninstall share.
type unitChoice struct {
	kind  unit.Kind
	force bool
}

func (c *unitChoice) addTo(cmd *cobra.Command, kinds ...unit.Kind) *cobra.Command {
	cmd.Flags().BoolVar(&c.force, "force", false, "go on though the file there is not Aerie's own for this home")
	return withKind(cmd, &c.kind, kinds...)
}

// withKind gives a command the flag --kind, which takes one of kinds.
func withKind(cmd *cobra.Command, kind *unit.Kind, kinds ...unit.Kind) *cobra.Command {
	cmd.Flags().StringVar((*string)(kind), "kind", string(unit.Native()), fmt.Sprintf("the `KIND` of unit, one of %v", kinds))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(kinds, *kind) {
			return usage("--kind takes one of %v", kinds)
		}
		return nil
	}
	return cmd
}

func (p *program) serviceCommand() *cobra.Command {
	return commandGroup("service", "install or uninstall", p.installCommand(), p.uninstallCommand())
}

func (p *program) installCommand() *cobra.Command {
	var choice unitChoice
	var printOnly bool
	cmd := command("service install", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		plan, err := unit.Prepare(cmd.Context(), choice.kind, p.Home)
		if err != nil {
			return err
		}
		result := installed{Commands: plan.Commands, Warnings: plan.Warnings}
		if result.Text, err = plan.Text(); err != nil {
			return err
		}
		for _, warning := range plan.Warnings {
			fmt.Fprintln(p.err, "warning:", text.Safe(warning))
		}
		if printOnly {
			return p.print(result, func() { fmt.Fprint(p.out, result.Text) })
		}
		placed, err := plan.Install(choice.force)
		if err != nil {
			return err
		}
		result.File, result.Next = placed.File, placed.Next
		return p.print(result, func() {
			p.printf("Wrote %s. The service will find:", result.File)
			for _, found := range result.Commands {
				p.printf("  %s, for %s", found.Path, found.For)
			}
			p.printf("Next: stop any aerie serve that you started by hand, then run\n  %s\nOnce it is up, aerie doctor checks it from inside, and aerie chat or aerie open shows its cards.", strings.Join(result.Next, "\n  "))
		})
	})
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the unit, and write nothing")
	return choice.addTo(cmd, unit.Kinds...)
}

func (p *program) uninstallCommand() *cobra.Command {
	var choice unitChoice
	return choice.addTo(command("service uninstall", cobra.NoArgs, func(*cobra.Command, []string) error {
		placed, err := unit.Unit{Kind: choice.kind, Home: p.Home}.Uninstall(choice.force)
		return p.printResult(placed, err, func() {
			p.printf("Removed %s. If the service is running, stop it:\n  %s", placed.File, strings.Join(placed.Next, "\n  "))
		})
	}), unit.Launchd, unit.SystemdUser)
}

func (p *program) uninstallAllCommand() *cobra.Command {
	var yes, deleteHome bool
	cmd := command("uninstall", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, err := uninstall.Run(cmd.Context(), p.Home, p.dialog(), yes, deleteHome)
		if err != nil {
			return err
		}
		rest := "The settings and the history are still in " + string(p.Home) + ", and aerie init sets it up again."
		if deleteHome {
			rest = "Its home is deleted."
		}
		return p.print(result, func() {
			p.printf("Aerie is stopped, and out of %d of your agents' files. Restart the agents, without aerie guard.\n%s", len(result.Changed), rest)
		})
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "go ahead without asking")
	cmd.Flags().BoolVar(&deleteHome, "delete-home", false, "also delete the home, with its private database")
	return cmd
}
