package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"aerie/internal/agents/connect"
	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/install/setup"
	"aerie/internal/install/unit"
	"aerie/internal/platform/config"
)

// uninstalled is the result of `aerie uninstall`. Its JSON form is public.
type uninstalled struct {
	// Changed has the agents' files that were edited or deleted, and ByHand those that could not be.
	Changed     []string `json:"changed"`
	ByHand      []string `json:"by_hand"`
	Unit        string   `json:"unit,omitempty"`
	HomeDeleted bool     `json:"home_deleted"`
}

func (p *program) uninstallAllCommand() *cobra.Command {
	var yes, deleteHome bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Disconnect the agents, and stop and remove the service",
		Long: `Show what would be taken out of each agent's files, and ask once. Then stop the service, remove
its unit, and take Aerie's hook, MCP server and paragraph out. It works while the service is down.
The home, with the settings and the history, stays unless you add --delete-home.`,
		Example: "  aerie uninstall\n  aerie uninstall --delete-home",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return p.uninstall(cmd.Context(), yes, deleteHome) },
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "go ahead without asking")
	cmd.Flags().BoolVar(&deleteHome, "delete-home", false, "also delete the home, with its private database")
	return cmd
}

func (p *program) uninstall(ctx context.Context, yes, deleteHome bool) error {
	settings, err := config.Load(p.home, os.Environ())
	if err != nil {
		return err
	}
	if deleteHome && p.holdsOwnersFiles(settings) {
		return change.Errorf(change.ErrConflict, "%s holds files of your own, so Aerie will not delete it", p.home).Hintf("run aerie uninstall without --delete-home")
	}
	if name := p.home.Foreign(); deleteHome && name != "" {
		return change.Errorf(change.ErrConflict, "%s holds %q, which Aerie did not make, so Aerie will not delete it", p.home, name).
			Hintf("move that out of it, or run aerie uninstall without --delete-home")
	}
	d, result := p.dialog(), uninstalled{Changed: []string{}, ByHand: []string{}, HomeDeleted: deleteHome}
	changes, err := p.showRemoval(settings, &result)
	if err != nil {
		return err
	}
	d.Say("The service will be stopped and removed.")
	if deleteHome {
		d.Say("%s will be deleted, with the history, any tables in its private database and the backups in it. aerie backup FILE would save them first.", p.home)
	}
	if !yes {
		if yes, err = d.Confirm("Go ahead?", false); !yes {
			return errors.Join(err, change.Errorf(change.ErrForbidden, "without a yes, nothing was changed").Hintf("run it again and type y, or pass --yes"))
		}
	}
	// The service goes first, or its watcher would take these edits for an agent's.
	placed, err := unit.Unit{Kind: unit.Native(), Home: p.home}.Uninstall(false)
	if err == nil {
		result.Unit, err = placed.File, placed.Run(ctx)
	}
	if err != nil && !errors.Is(err, change.ErrNotFound) {
		d.Say("warning: %s", text.Safe(err.Error()))
	}
	if err := unit.Stop(ctx, p.home); err != nil {
		return err
	}
	for _, f := range changes {
		if err := connect.Write(f); err != nil {
			return err
		}
		result.Changed = append(result.Changed, f.Path.File)
	}
	rest := "The settings and the history are still in " + string(p.home) + ", and aerie init sets it up again."
	if deleteHome {
		folder, _, _ := config.Follow(string(p.home)) // The home may be a link, and the tokens are where it leads.
		if rest, err = "Its home is deleted.", errors.Join(os.RemoveAll(folder), os.RemoveAll(string(p.home))); err != nil {
			return err
		}
	}
	return p.print(result, func() {
		p.printf("Aerie is stopped, and out of %d of your agents' files. Restart the agents, without aerie guard.\n%s", len(result.Changed), rest)
		p.printf("Your governed folders stay, and so do any start-up files that say \"aerie guard made this file\", which you can delete.")
	})
}

// holdsOwnersFiles reports whether deleting the home would take a governed folder with it, or the user's own home.
func (p *program) holdsOwnersFiles(settings *config.Settings) bool {
	home, _, _ := config.Follow(string(p.home))
	user, _ := config.Expand("~", ".")
	user, _, _ = config.Follow(user)
	return slices.ContainsFunc(append([]config.Root{{Path: user}}, settings.Roots...), func(r config.Root) bool {
		_, inside := change.Within(home, r.Path)
		_, sample := change.Within(config.Home(home).Path("sample"), r.Path)
		return inside && !sample
	})
}

// showRemoval prints the diff of each agent's files, and returns the changes.
func (p *program) showRemoval(settings *config.Settings, result *uninstalled) (all []change.File, _ error) {
	d := p.dialog()
	for _, agent := range setup.Governed(settings) {
		c := connect.Connection{Agent: agent}
		c.Place, _ = agent.Find(settings.Roots, os.Environ())
		if _, gone := os.Stat(c.Project); gone != nil {
			c.Project = "."
		}
		if err := p.place(settings, &c); err != nil {
			return nil, err
		}
		changes, byHand := c.Removal()
		for _, f := range changes {
			d.Say("%s", text.Safe(diff.Unified(f.Path.File[1:], f.Before, f.After).Text))
		}
		for _, f := range byHand {
			d.Say("Aerie cannot edit %s. Take this out by hand, if it is there:\n%s", f.Path, f.Text)
			result.ByHand = append(result.ByHand, f.Path)
		}
		if agent.Link.RemoveServer != "" {
			d.Say("If you added Aerie's MCP server to %s yourself, also run: %s", agent.Title, agent.Link.RemoveServer)
		}
		all = append(all, changes...)
	}
	return all, nil
}
