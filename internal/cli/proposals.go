package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/card"
	"aerie/internal/chat/terminal"
	"aerie/internal/cli/client"
	"aerie/internal/gate"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

const minute = "2006-01-02 15:04"

// paging holds the flags of a command that reads pages.
type paging struct{ limit, before int64 }

func (pg *paging) flags(cmd *cobra.Command) {
	cmd.Flags().Int64VarP(&pg.limit, "limit", "n", 50, "show at most `N`, up to 1000")
	cmd.Flags().Int64Var(&pg.before, "before", 0, "show those before number `N`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if pg.limit < 1 || pg.limit > 1000 || pg.before < 0 {
			return usage("--limit takes 1 to 1000, and --before a number that is not negative")
		}
		return nil
	}
}

func (pg *paging) query(key, value string) url.Values {
	return url.Values{key: {value}, "limit": {strconv.FormatInt(pg.limit, 10)}, "before": {strconv.FormatInt(pg.before, 10)}}
}

// table prints rows in columns, and how to get the next page. If none is set, it stands in for a heading with no rows under it.
func (p *program) table(rows [][]string, none string, next *int64) {
	if none != "" && len(rows) == 1 {
		rows = [][]string{{none}}
	}
	w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			end := "\t"
			if i == len(row)-1 {
				end = "\n"
			}
			fmt.Fprint(w, text.Line(cell, 300), end)
		}
	}
	_ = w.Flush()
	if next != nil {
		p.printf("There are more: add --before %d", *next)
	}
}

func (p *program) listCommand() *cobra.Command {
	var state string
	var pg paging
	cmd := command("list", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		if state != "" && !slices.Contains(change.States, change.State(state)) {
			return usage("%q is not a state: use one of %v", state, change.States)
		}
		page, err := client.Get[api.Proposals](cmd.Context(), p.Client, "/v1/proposals", pg.query("state", state))
		zone := p.zone()
		rows := [][]string{{"ID", "STATE", "TIER", "PROPOSED", "BY", "TITLE"}}
		for _, pr := range page.Proposals {
			if pr.Sequel() != "" {
				pr.Title += " · " + pr.Sequel()
			}
			rows = append(rows, []string{fmt.Sprint(pr.ID), string(pr.State), string(pr.Tier), pr.CreatedAt.In(zone).Format(minute), pr.Proposer, pr.Title})
		}
		return p.printResult(page, err, func() { p.table(rows, "There are none.", page.Next) })
	})
	cmd.Flags().StringVar(&state, "state", "", fmt.Sprintf("show only one of %v", change.States))
	pg.flags(cmd)
	var states []string
	for _, s := range change.States {
		states = append(states, string(s))
	}
	_ = cmd.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (p *program) showCommand() *cobra.Command {
	var reveal bool
	cmd := command("show", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		answer, err := client.Get[api.Answer](cmd.Context(), p.Client, fmt.Sprint("/v1/proposals/", id), url.Values{"check": {"true"}})
		if err != nil {
			return err
		}
		if err := p.report(answer, true); err != nil {
			return err
		}
		if lines := answer.MaskedLines(); reveal && !p.json && len(lines) > 0 {
			fmt.Fprintf(p.out, "\nThe masked lines, in full:\n%s\n", strings.Join(lines, "\n"))
		}
		return nil
	})
	cmd.ValidArgsFunction = p.completeID("")
	cmd.Flags().BoolVar(&reveal, "reveal", false, "also print the masked lines in full; only the owner's token can")
	return cmd
}

func (p *program) decisionCommands() (commands []*cobra.Command) {
	for _, c := range []struct {
		verb        string
		from        change.State
		takesReason bool
	}{
		{"approve", change.Pending, false},
		{"reject", change.Pending, true},
		{"withdraw", change.Pending, true},
		{"undo", change.Applied, true},
		{"retry", change.Failed, false},
	} {
		var decision api.Decision
		numbers := cobra.ExactArgs(1)
		if c.verb == "retry" {
			numbers = cobra.MinimumNArgs(1)
		}
		cmd := command(c.verb, numbers, func(cmd *cobra.Command, args []string) error {
			return p.decide(cmd.Context(), c.verb, args, decision)
		})
		cmd.ValidArgsFunction = p.completeID(c.from)
		cmd.Flags().StringVar(&decision.Digest, "digest", "", "refuse unless the proposal has this `DIGEST`")
		if c.takesReason {
			cmd.Flags().StringVarP(&decision.Reason, "message", "m", "", "the `REASON`")
		}
		if c.verb == "reject" {
			p.addRejectAll(cmd, &decision)
		}
		commands = append(commands, cmd)
	}
	return commands
}

// decide gives each of the numbered proposals the decision. One that fails holds up no other.
func (p *program) decide(ctx context.Context, verb string, numbers []string, decision api.Decision) (failures error) {
	var ids []int64
	for _, written := range numbers {
		id, err := parseID(written)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	for _, id := range ids {
		answer, err := client.Post[api.Answer](ctx, p.Client, fmt.Sprintf("/v1/proposals/%d/%s", id, verb), decision)
		if err == nil {
			err = p.report(answer, answer.ID != id && answer.YesFrom != id)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// addRejectAll lets the reject command take --all in place of a number.
func (p *program) addRejectAll(cmd *cobra.Command, decision *api.Decision) {
	all := cmd.Flags().Bool("all", false, "reject all that is pending, except the watcher's cards for edits that are still on disk")
	from := cmd.Flags().String("from", "", "with --all, reject only the proposals of `AGENT`, as aerie list names it")
	oneNumber, rejectOne := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case *all && (len(args) > 0 || decision.Digest != ""):
			return usage("--all takes neither a number nor --digest")
		case cmd.Flags().Changed("from") && (!*all || *from == ""):
			return usage("--from takes a name, and goes with --all")
		case *all:
			return nil
		}
		return oneNumber(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*all {
			return rejectOne(cmd, args)
		}
		done, err := client.Post[gate.Rejections](cmd.Context(), p.Client, "/v1/proposals/reject-all", api.RejectAll{From: *from, Reason: decision.Reason})
		return p.printResult(done, err, func() {
			p.printf("Proposals rejected: %d", len(done.Rejected))
			for _, id := range done.Observed {
				p.printf("Proposal %d is left, since a no would undo an edit made outside Aerie: aerie show %[1]d", id)
			}
		})
	}
}

// report prints how a proposal stands, after its card if asked, and returns the answer's error.
func (p *program) report(a api.Answer, withCard bool) error {
	err := p.print(a, func() {
		if a.Error != "" {
			return
		}
		if withCard {
			terminal.NewScreen(p.out).Show(card.Summary(a.Proposal).Markdown())
		}
		if a.YesFrom != 0 {
			p.printf("The yes to proposal %d carried over to proposal %d, which is the same change on the present files", a.YesFrom, a.ID)
		}
		switch {
		case a.State == change.Pending && p.asks:
		case a.State == change.Pending && !p.mayApprove():
			p.printf("Proposal %d is pending: answer its card in chat, as with go %[1]d", a.ID)
		case a.State == change.Pending:
			p.printf("Proposal %d is pending: answer its card, or run aerie approve %[1]d or aerie reject %[1]d", a.ID)
		case a.Commit != "":
			p.printf("Proposal %d is %s, and committed as %s", a.ID, a.Standing(), a.Commit)
			if a.Outcome != "" {
				p.printf("%s", a.Outcome)
			}
		case a.SupersededBy != 0 && !a.ApprovedAsPart() && !a.CarriedOver():
			p.printf("Proposal %d is superseded by proposal %d", a.ID, a.SupersededBy)
		case a.Outcome != "" && a.DecidedBy != "":
			p.printf("Proposal %d is %s: %s", a.ID, a.Standing(), a.Outcome)
		default:
			p.printf("Proposal %d is %s", a.ID, a.Standing())
		}
	})
	if err == nil && a.Error != "" {
		return &change.Error{Message: a.Error, Hint: a.Hint}
	}
	return err
}

// mayApprove reports whether `aerie approve` would be heeded, as far as the settings can be read.
func (p *program) mayApprove() bool {
	settings, err := config.Load(p.Home, os.Environ())
	return err == nil && settings.MayApproveLocally()
}
