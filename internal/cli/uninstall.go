package cli

import (
	"github.com/spf13/cobra"

	"aerie/internal/install/uninstall"
)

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
			p.printf("Your governed folders stay, and so do any start-up files that say \"aerie guard made this file\", which you can delete.")
		})
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "go ahead without asking")
	cmd.Flags().BoolVar(&deleteHome, "delete-home", false, "also delete the home, with its private database")
	return cmd
}
