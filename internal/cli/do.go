package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/cli/client"
	"aerie/internal/server/api"
)

func (p *program) doCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "do WORDS...",
		Short:   "Run one of the commands that chat takes",
		Long:    "Run a command as you would type it in chat, and print its answer. An unknown one lists them all.",
		Example: "  aerie do try 12",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			said, err := client.Post[api.Words](cmd.Context(), p.Client, "/v1/commands", api.Words{Text: strings.Join(args, " ")})
			if err != nil {
				return err
			}
			return p.print(said, func() { p.printf("%s", said.Text) })
		},
	}
}
