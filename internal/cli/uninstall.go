package cli

import (
	"github.com/spf13/cobra"

	"aerie/internal/install/uninstall"
)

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
		RunE: func(cmd *cobra.Command, _ []string) error {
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
				p.printf("Your governed folders stay, and so do any start-up files that say \"aerie guard made this file\", which you can delete.")
			})
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "go ahead without asking")
	cmd.Flags().BoolVar(&deleteHome, "delete-home", false, "also delete the home, with its private database")
	return cmd
}
