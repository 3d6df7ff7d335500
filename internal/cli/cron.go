package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/schedule"
	"aerie/internal/server/api"
)

func (p *program) cronCommand() *cobra.Command {
	return commandGroup("cron", "a subcommand: list, run, runs or next", p.cronListCommand(), p.cronRunCommand(), p.cronRunsCommand(), p.cronNextCommand())
}

// nextRuns is the result of cron next.
type nextRuns struct {
	Schedule string   `json:"schedule"`
	Words    string   `json:"words"`
	Timezone string   `json:"timezone"`
	Times    []string `json:"times"`
}

func (p *program) cronNextCommand() *cobra.Command {
	const mostRuns = 100_000
	var from, timezone string
	var count int
	oneSchedule := func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usage("cron next takes one schedule, in quotes: aerie cron next '30 9 * * 1-5'")
		}
		return nil
	}
	cmd := command("cron next", oneSchedule, func(cmd *cobra.Command, args []string) (err error) {
		after, zone := time.Now(), time.Local
		if from != "" {
			if after, err = time.Parse(time.RFC3339, from); err != nil {
				return usage("--from %q is not an RFC 3339 time, such as 2027-01-04T09:00:00+01:00", from)
			}
		}
		if p.Home, err = homedir.Find(string(p.Home)); err == nil { // With no home, the machine's zone holds.
			zone = p.zone()
		}
		if timezone != "" {
			if zone, err = time.LoadLocation(timezone); err != nil {
				return usage("--timezone %q is not a zone, such as Europe/Berlin", timezone)
			}
		}
		if count < 1 || count > mostRuns {
			return usage("-n must be from 1 to %d", mostRuns)
		}
		spec, err := cronspec.Parse(args[0])
		if err != nil {
			return err
		}
		result := nextRuns{Schedule: args[0], Words: spec.Words(), Timezone: zone.String()}
		for _, run := range spec.Runs(after, zone, count) {
			result.Times = append(result.Times, run.Format(time.RFC3339))
		}
		if len(result.Times) == 0 {
			return change.Errorf(change.ErrInvalid, "the schedule %q never fires in %s, whose clock skips that time", args[0], zone).
				Hintf("choose another hour")
		}
		return p.print(result, func() { fmt.Fprintln(p.out, strings.Join(result.Times, "\n")) })
	})
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	// In place of the root's, which needs a home.
	cmd.PersistentPreRun = func(*cobra.Command, []string) { p.began = true }
	cmd.Flags().StringVar(&from, "from", "", "list the runs after this RFC 3339 time (default: now)")
	cmd.Flags().StringVar(&timezone, "timezone", "", "the zone whose clock the schedule follows (default: that of aerie.yaml, else the machine's)")
	cmd.Flags().IntVarP(&count, "count", "n", 5, "how many runs to list")
	return cmd
}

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
		for _, job := range listing.AgentJobs {
			rows = append(rows, []string{job.Agent + ": " + job.Name, job.Schedule, job.NextWords(), job.LastWords()})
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
