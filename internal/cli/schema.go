package cli

import (
	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/chat/terminal"
	"aerie/internal/cli/client"
	"aerie/internal/daily"
	"aerie/internal/server/api"
)

func (p *program) schemaPageCommand() *cobra.Command {
	return command("schema-page", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, err := client.Post[daily.SchemaPage](cmd.Context(), p.Client, "/v1/schema-page", nil)
		err = p.printResult(result, err, func() {
			if result.Outside != "" {
				p.printf("The schema was changed outside Aerie:")
				terminal.NewScreen(p.out).Show("```diff\n" + result.Outside + "```")
			}
			if result.Proposal == nil {
				p.printf("There is no page to write: it is up to date, or schema.page has no root.")
			} else {
				_ = p.report(api.Answer{Proposal: *result.Proposal}, false)
			}
		})
		if page := result.Proposal; err == nil && page != nil && !page.State.Open() {
			return page.Unmet(change.Applied)
		}
		return err
	})
}
