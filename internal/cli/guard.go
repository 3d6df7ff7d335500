package cli

import (
	"context"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/gate"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
	"aerie/internal/server/api"
)

func (p *program) guardCommand() *cobra.Command {
	var check bool
	commandOrCheck := func(_ *cobra.Command, args []string) error {
		if check == (len(args) > 0) {
			return usage("guard needs either a command or --check")
		}
		return nil
	}
	cmd := command("guard", commandOrCheck, func(cmd *cobra.Command, args []string) error {
		if p.IsShared() {
			return change.Errorf(change.ErrForbidden, "Aerie's settings cannot be read from here, as inside a guard").Hintf("run it from the owner's own shell")
		}
		settings, err := config.Load(p.Home, os.Environ())
		if err != nil {
			return err
		}
		if check {
			report, err := guard.Check(cmd.Context(), p.Home, settings)
			return p.printResult(report, err, func() { p.showGuard(report) })
		}
		status, err := guard.Run(cmd.Context(), p.Home, settings, args, p.placed)
		if err == nil {
			guard.EndAs(status)
		}
		return err
	})
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&check, "check", false, "test the guard, and print what it protects and what is only watched")
	return cmd
}

// placed asks the service about a new file. While that is down, it can have placed none.
func (p *program) placed(ctx context.Context, file string) gate.Placement {
	if !process.Held(p.Home.Lock()) {
		return gate.PlacedOutside
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	answer, err := client.Get[api.Placed](ctx, p.Client, "/v1/placed", url.Values{"file": {file}})
	if err != nil {
		return gate.PlacementUnknown
	}
	return answer.By
}

func (p *program) showGuard(r guard.Report) {
	p.printf("The guard works here: a trial write and a trial read were refused.")
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			p.printf("\n%s:", title)
		}
		for _, line := range lines {
			p.printf("  %s", line)
		}
	}
	explained := func(gaps []guard.Gap) (lines []string) {
		for _, gap := range gaps {
			lines = append(lines, gap.Path+": "+gap.Why)
		}
		return lines
	}
	section("Protected", r.Protected)
	section("Hidden", r.Hidden)
	section("Writable inside those", r.Writable)
	section("Missing, and moved aside if it appears", r.Vacant)
	section("Only watched", explained(r.Watched))
	section("Not protected", explained(r.Open))
}
