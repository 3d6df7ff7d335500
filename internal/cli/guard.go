package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"syscall"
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
	cmd.AddCommand(
		p.agentServiceCommand("install", func(ctx context.Context, s unit.AgentService) error {
			placed, err := p.guardService(ctx, s)
			return p.printResult(placed, err, func() {
				p.printf("%s's service is restarted, and starts guarded from now on. Wrote %s.", s.Agent.Title, placed.File)
			})
		}),
		p.agentServiceCommand("uninstall", func(ctx context.Context, s unit.AgentService) error {
			placed, err := s.Unguard(ctx)
			return p.printResult(placed, err, func() { p.printf("%s's service runs unguarded. Removed %s.", s.Agent.Title, placed.File) })
		}),
		p.agentServiceCommand("start", func(_ context.Context, s unit.AgentService) error {
			argv, err := s.Command()
			self, unknown := os.Executable()
			if err := errors.Join(err, unknown); err != nil {
				return err
			}
			// An agent's own commands know its service by the command line.
			return syscall.Exec(self, append([]string{self, "guard", "--home", string(p.Home), "--"}, argv...), os.Environ())
		}),
	)
	return cmd
}

func (p *program) ownersSettings() (*config.Settings, error) {
	if p.IsShared() {
		return nil, change.Errorf(change.ErrForbidden, "Aerie's settings cannot be read from here, as inside a guard").Hintf("run it from the owner's own shell")
	}
	return config.Load(p.Home, os.Environ())
}

func (p *program) agentServiceCommand(verb string, run func(context.Context, unit.AgentService) error) *cobra.Command {
	return command("guard "+verb, cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		agent := known.Named(args[0])
		if agent == nil {
			return usage("%q is not an agent; use one of %s", args[0], strings.Join(known.Names(), ", "))
		}
		if agent.Start.SystemdUnit == "" || unit.Native() != unit.SystemdUser {
			return change.Errorf(change.ErrInvalid, "%s has no systemd service on this machine", agent.Title).Hintf("aerie connect %s says how to start it guarded", agent.Name)
		}
		if _, err := p.ownersSettings(); err != nil && verb != "uninstall" {
			return err
		}
		return run(cmd.Context(), unit.AgentService{Agent: agent, Home: p.Home})
	})
}

// guardService tests the guard first, since a service that cannot have one would not start.
func (p *program) guardService(ctx context.Context, s unit.AgentService) (unit.Placed, error) {
	settings, err := p.ownersSettings()
	if err == nil {
		_, err = s.Command()
	}
	if err == nil {
		_, err = guard.Check(ctx, p.Home, settings)
	}
	if err != nil {
		return unit.Placed{}, err
	}
	return s.Guard(ctx)
}

// reload has the service read its settings again, and restarts each guarded service that has older rules.
func (p *program) reload(ctx context.Context) (api.Reloaded, error) {
	result, err := client.Post[api.Reloaded](ctx, p.Client, "/v1/reload", nil)
	settings, unread := p.ownersSettings()
	if err != nil || unread != nil || !guard.NewPlan(p.Home, settings, os.Environ()).Outdated() {
		return result, err
	}
	for _, s := range unit.GuardedServices(p.Home) {
		fmt.Fprintf(p.err, "Restarting %s, so that its guard has the new rules.\n", s.Agent.Title)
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
