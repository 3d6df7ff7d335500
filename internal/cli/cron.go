package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/platform/homedir"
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
