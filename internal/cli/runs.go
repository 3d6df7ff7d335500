package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/app"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/executor"
	"aerie/internal/platform/logs"
	"aerie/internal/server/api"
)

func (p *program) runCommand() *cobra.Command {
	var body api.NewRuns
	var wait bool
	cmd := command("run", cobra.MinimumNArgs(2), nil)
	option := func(name, usage string) func() *bool {
		value := cmd.Flags().Bool(name, true, usage)
		return func() *bool {
			if !cmd.Flags().Changed(name) {
				return nil
			}
			return value
		}
	}
	isolated := option("isolated", "work in a worktree; with false, in the checkout itself")
	apply := option("apply", "propose the result; with false, keep the worktree and only say where the patch or branch is")
	merge := option("merge", "with false, land one commit even where isolation.merge is branch")
	cmd.Flags().StringVar(&body.TaskGid, "asana", "", "the `ID` of the Asana task that it is about")
	cmd.Flags().BoolVar(&wait, "wait", false, "return when each run has its card, or has ended")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body.Repo, body.Tasks, body.Isolated, body.Apply, body.Merge = args[0], args[1:], isolated(), apply(), merge()
		started, err := client.Post[executor.Started](cmd.Context(), p.Client, "/v1/runs", body)
		for i := 0; wait && err == nil && i < len(started.Runs); {
			if started.Runs[i], err = client.Get[executor.Run](cmd.Context(), p.Client, fmt.Sprint("/v1/runs/", started.Runs[i].ID), nil); started.Runs[i].Busy() {
				time.Sleep(50 * time.Millisecond)
			} else {
				i++
			}
		}
		return p.reportStarted(started, err)
	}
	return cmd
}

func (p *program) reportStarted(started executor.Started, err error) error {
	err = p.printResult(started, err, func() {
		for _, run := range started.Runs {
			p.printf("%s", run)
		}
		for _, proposal := range started.Proposals {
			p.printf("Proposal %d is %s: the run starts after the owner's yes", proposal.ID, proposal.State)
		}
	})
	if i := slices.IndexFunc(started.Runs, func(r executor.Run) bool { return r.Error != "" }); err == nil && i >= 0 {
		return change.Errorf(change.ErrConflict, "run %d is %s", started.Runs[i].ID, started.Runs[i].State).Hintf("read its log: aerie runs follow %d", started.Runs[i].ID)
	}
	return err
}

func (p *program) runsCommand() *cobra.Command {
	var pg paging
	cmd := command("runs", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		page, err := client.Get[api.Runs](cmd.Context(), p.Client, "/v1/runs", pg.query("", ""))
		zone := p.zone()
		rows := [][]string{{"ID", "STATE", "REPO", "CHANGED", "PROPOSAL", "TASK"}}
		for _, r := range page.Runs {
			rows = append(rows, []string{fmt.Sprint(r.ID), r.State, r.Repository, r.UpdatedAt.In(zone).Format(minute), strings.TrimPrefix(fmt.Sprint(r.Proposal), "0"), r.Task})
		}
		return p.printResult(page, err, func() { p.table(rows, "There are none.", page.Next) })
	})
	pg.flags(cmd)
	one := func(verb string, words int, do func(ctx context.Context, path string, rest []string) error) {
		cmd.AddCommand(command("runs "+verb, cobra.ExactArgs(words), func(cmd *cobra.Command, args []string) error {
			id, err := parseID(args[0])
			if err != nil {
				return usage("%q is not a run's number", args[0])
			}
			return do(cmd.Context(), fmt.Sprint("/v1/runs/", id), args[1:])
		}))
	}
	cancel := func(ctx context.Context, path string, _ []string) error {
		return p.reportRun(client.Post[executor.Run](ctx, p.Client, path+"/cancel", nil))
	}
	one("show", 1, func(ctx context.Context, path string, _ []string) error {
		return p.reportRun(client.Get[executor.Run](ctx, p.Client, path, nil))
	})
	one("follow", 1, p.follow)
	one("cancel", 1, cancel)
	one("discard", 1, cancel)
	one("retry", 1, func(ctx context.Context, path string, _ []string) error {
		return p.reportStarted(client.Post[executor.Started](ctx, p.Client, path+"/retry", nil))
	})
	one("continue", 2, func(ctx context.Context, path string, rest []string) error {
		return p.reportRun(client.Post[executor.Run](ctx, p.Client, path+"/continue", api.More{Text: rest[0]}))
	})
	return cmd
}

func (p *program) reportRun(run executor.Run, err error) error {
	return p.printResult(run, err, func() { p.printf("%s", run) })
}

func (p *program) follow(ctx context.Context, path string, _ []string) error {
	for offset := int64(0); ; {
		out, err := client.Get[executor.Output](ctx, p.Client, path+"/log", url.Values{"offset": {strconv.FormatInt(offset, 10)}})
		if err == nil && out.Text != "" {
			err = p.print(out, func() { p.printf("%s", strings.TrimSuffix(out.Text, "\n")) })
		}
		switch {
		case err != nil || (out.Text == "" && !out.Run.Busy()):
			return p.reportRun(out.Run, err)
		case out.Text == "":
			time.Sleep(250 * time.Millisecond)
		}
		offset = out.Next
	}
}

func (p *program) workerCommand() *cobra.Command {
	return command("worker", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second interrupt ends it at once
		return app.Work(ctx, app.Options{Home: p.Home, Environ: os.Environ(), Now: time.Now, Log: logs.New(p.Home, p.err, slog.LevelInfo)})
	})
}
