package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/gate"
	"aerie/internal/install/unit"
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
		settings, err := p.ownersSettings()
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
	cmd.AddCommand(p.guardInstallCommand(), p.guardUninstallCommand(), p.guardStartCommand(), p.guardRenewCommand())
	return cmd
}

func (p *program) ownersSettings() (*config.Settings, error) {
	if p.IsShared() {
		return nil, change.Errorf(change.ErrForbidden, "Aerie's settings cannot be read from here, as inside a guard").Hintf("run it from the owner's own shell")
	}
	return config.Load(p.Home, os.Environ())
}

// reload has the service read its settings again, and restarts each guarded service that has older rules.
func (p *program) reload(ctx context.Context) (api.Reloaded, error) {
	result, err := client.Post[api.Reloaded](ctx, p.Client, "/v1/reload", nil)
	settings, unread := p.ownersSettings()
	if err != nil || unread != nil || !guard.NewPlan(p.Home, settings, os.Environ()).Outdated() {
		return result, err
	}
	for _, s := range unit.GuardedServices(p.Home, known.Agents...) {
		fmt.Fprintf(p.err, "Restarting %s, so that its guard has the new rules.\n", s)
		err = errors.Join(err, s.Restart(ctx))
	}
	return result, err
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
