package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/cli/client"
	"aerie/internal/server/api"
)

func (p *program) doCommand() *cobra.Command {
	return command("do", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		said, err := client.Post[api.Words](cmd.Context(), p.Client, "/v1/commands", api.Words{Text: strings.Join(args, " ")})
		return p.printResult(said, err, func() { p.printf("%s", said.Text) })
	})
}
