package cli

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/chat/terminal"
	"aerie/internal/cli/client"
	"aerie/internal/daily"
	"aerie/internal/daily/calendar"
	"aerie/internal/daily/corrections"
	"aerie/internal/server/api"
)

func (p *program) statusCommand() *cobra.Command {
	return command("status", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		page, err := client.Post[api.StatusPage](cmd.Context(), p.Client, "/v1/status", nil)
		return p.printResult(page, err, func() { p.printf("%s", strings.TrimSuffix(page.Text, "\n")) })
	})
}

func (p *program) agendaCommand() *cobra.Command {
	return command("agenda", cobra.MaximumNArgs(1), func(cmd *cobra.Command, args []string) error {
		agenda, err := client.Get[calendar.Agenda](cmd.Context(), p.Client, "/v1/agenda", url.Values{"date": args})
		rows := [][]string{{agenda.Date, "EVENT", "WHERE", "CALENDAR"}}
		for _, e := range agenda.Events {
			rows = append(rows, []string{e.Hours, e.Title, e.Location, e.Calendar})
		}
		return p.printResult(agenda, err, func() {
			p.table(rows, "No event is known on "+agenda.Date+".", nil)
			for _, problem := range agenda.Problems {
				p.printf("Warning: %s", problem)
			}
		})
	})
}

func (p *program) correctCommand() *cobra.Command {
	var c corrections.Correction
	cmd := command("correct", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		c.Correction = strings.Join(args, " ")
		// JSON would replace the bytes unsaid.
		if !utf8.ValidString(c.Correction + c.OriginalPlan + c.ReasonTag + c.Source + strings.Join(c.DeferredGids, ",")) {
			return usage("the correction is not UTF-8 text")
		}
		row, err := client.Post[corrections.Row](cmd.Context(), p.Client, "/v1/corrections", c)
		return p.printResult(row, err, func() {})
	})
	cmd.Flags().StringVar(&c.OriginalPlan, "plan", "", "what had been planned")
	cmd.Flags().StringVar(&c.ReasonTag, "reason", "", "a tag to group by, such as no_time")
	cmd.Flags().StringVar(&c.Source, "source", "manual", "what is corrected, such as brief")
	cmd.Flags().StringSliceVar(&c.DeferredGids, "defer", nil, "the gids of the tasks that are put off")
	return cmd
}

func (p *program) doCommand() *cobra.Command {
	return command("do", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		said, err := client.Post[api.Words](cmd.Context(), p.Client, "/v1/commands", api.Words{Text: strings.Join(args, " ")})
		return p.printResult(said, err, func() { p.printf("%s", said.Text) })
	})
}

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
