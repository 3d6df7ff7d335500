package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
	"aerie/internal/schedule"
	"aerie/internal/server/api"
)

func (p *program) cronListCommand() *cobra.Command {
	return command("cron list", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		listing, err := client.Get[schedule.Listing](cmd.Context(), p.Client, "/v1/cron", nil)
		rows := [][]string{{"JOB", "SCHEDULE", "NEXT", "LAST"}}
		for _, job := range listing.Jobs {
			last := "never"
			if r := job.Last; r != nil {
				last = strings.TrimSuffix(r.Due.Format(minute)+" "+r.Outcome()+map[bool]string{true: ", late"}[r.Late]+": "+r.Cause, ": ")
			}
			// Local is Go's name for the machine's zone, which goes without saying.
			next := strings.TrimSuffix(job.Next.Format(minute)+" "+job.Timezone, " Local")
			rows = append(rows, []string{job.ID, job.Schedule, next, last})
		}
		return p.printResult(listing, err, func() {
			p.table(rows, "No job runs. Set schedule.file or schedule.tasks in aerie.yaml.", nil)
			for _, fault := range listing.Faults {
				p.printf("Does not run: %s", fault)
			}
		})
	})
}

func (p *program) cronRunCommand() *cobra.Command {
	cmd := command("cron run", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		run, err := client.Post[schedule.Run](cmd.Context(), p.Client, "/v1/cron/runs", api.JobName{Job: args[0]})
		err = p.printResult(run, err, func() { p.printf("%s", strings.TrimSpace(cmp.Or(run.Output, run.Summary()))) })
		if err == nil && run.State == schedule.Waiting && run.Cause == "" {
			fmt.Fprintln(p.err, run.Summary())
		}
		if err == nil && run.Cause != "" {
			return change.Errorf(change.ErrConflict, "%s", run.Summary()).Hintf("mend that and run it again; aerie doctor checks the rest")
		}
		return err
	})
	cmd.ValidArgsFunction = p.completeJobs
	return cmd
}

func (p *program) completeJobs(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	listing, _ := client.Get[schedule.Listing](cmd.Context(), p.Client, "/v1/cron", nil)
	for _, job := range listing.Jobs {
		if !job.Task {
			ids = append(ids, text.Line(job.ID, 200))
		}
	}
	return append(ids, config.Tasks...), cobra.ShellCompDirectiveNoFileComp
}

func (p *program) cronRunsCommand() *cobra.Command {
	var limit int
	cmd := command("cron runs", cobra.MaximumNArgs(1), func(cmd *cobra.Command, args []string) error {
		page, err := client.Get[api.JobRuns](cmd.Context(), p.Client, "/v1/cron/runs", url.Values{"job": args, "limit": {strconv.Itoa(limit)}})
		return p.printResult(page, err, func() {
			if len(page.Runs) == 0 {
				p.printf("Nothing has run yet.")
			}
			for _, run := range page.Runs {
				if p.printf("%s", run); len(args) > 0 && run.Output != "" {
					p.printf("\n    %s\n", strings.ReplaceAll(strings.TrimSpace(run.Output), "\n", "\n    "))
				}
			}
		})
	})
	cmd.ValidArgsFunction = p.completeJobs
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "how many runs to list")
	return cmd
}

func (p *program) syncCommand() *cobra.Command {
	return command("sync", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, err := client.Post[api.Synced](cmd.Context(), p.Client, "/v1/sync", nil)
		err = p.printResult(result, err, func() { p.printf("%s", strings.TrimSpace(result.Summary)) })
		if err == nil && result.Error != "" {
			return change.Errorf(change.ErrUnavailable, "%s", result.Error).Hintf("the tables keep what they had; aerie doctor gives the fix")
		}
		return err
	})
}
