package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/install/alias"
	"aerie/internal/install/unit"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// guardFiles is the result of `aerie guard install` for a service, and of `aerie guard uninstall`. Its JSON form is public.
type guardFiles struct {
	Files []string `json:"files"`
	// said has a sentence for each.
	said []string
}

func (g *guardFiles) add(file, format string, args ...any) {
	g.Files, g.said = append(g.Files, file), append(g.said, fmt.Sprintf(format, args...))
}

// printGuardFiles says what was done even if something else failed.
func (p *program) printGuardFiles(done guardFiles, err error) error {
	if len(done.Files) == 0 {
		return err
	}
	return errors.Join(err, p.print(done, func() {
		for _, sentence := range done.said {
			p.printf("%s", sentence)
		}
	}))
}

// agentCommand makes a subcommand of guard whose first argument names an agent, and whose second, if any, a profile.
func (p *program) agentCommand(verb string, args cobra.PositionalArgs, run func(_ context.Context, _ *known.Agent, profile string) error) *cobra.Command {
	cmd := command("guard "+verb, args, func(cmd *cobra.Command, args []string) error {
		agent, err := namedAgent(args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), agent, append(args, "")[1])
	})
	cmd.ValidArgs = known.Names()
	return cmd
}

func (p *program) guardInstallCommand() *cobra.Command {
	var kind unit.Kind
	return withKind(p.agentCommand("install", cobra.ExactArgs(1), func(ctx context.Context, agent *known.Agent, _ string) error {
		settings, err := p.ownersSettings()
		if err != nil {
			return err
		}
		if services := unit.AgentServices(agent, kind, p.Home); len(services) > 0 {
			return p.printGuardFiles(p.guardServices(ctx, settings, services))
		}
		card, err := p.proposeAlias(ctx, agent)
		if err != nil {
			return fmt.Errorf("%s has no service, and no shell alias was proposed: %w", agent.Title, err)
		}
		return p.report(card, true)
	}), &kind, unit.Launchd, unit.SystemdUser)
}

// guardServices tests the guard first, since a service that cannot have one would not start.
func (p *program) guardServices(ctx context.Context, settings *config.Settings, services []unit.AgentService) (done guardFiles, failure error) {
	if _, err := guard.Check(ctx, p.Home, settings); err != nil {
		return done, err
	}
	for _, s := range services {
		file, err := s.Guard(ctx)
		if failure = errors.Join(failure, err); err == nil {
			done.add(file, "%s starts guarded from now on. Wrote %s.", s, file)
		}
	}
	return done, failure
}

// proposeAlias files the card of an agent's alias. It does not test the guard, which would make its placeholders before any yes.
func (p *program) proposeAlias(ctx context.Context, agent *known.Agent) (api.Answer, error) {
	self, err := unit.OwnPath()
	if err != nil {
		return api.Answer{}, err
	}
	edit, err := alias.Wanted(p.Home, self, agent)
	if err != nil {
		return api.Answer{}, err
	}
	return client.Post[api.Answer](ctx, p.Client, "/v1/aliases", api.NewAlias{
		File: edit.File, Old: edit.Old, New: edit.New, Title: fmt.Sprintf("start %s guarded from your shell", agent.Title), Reason: aliasAdvice(agent),
	})
}

func aliasAdvice(agent *known.Agent) string {
	return fmt.Sprintf("In a new terminal, %s starts inside the guard. To run it outside, as for changing its settings yourself, type: command %[1]s", agent.Program)
}

func (p *program) guardUninstallCommand() *cobra.Command {
	return p.agentCommand("uninstall", cobra.ExactArgs(1), func(ctx context.Context, agent *known.Agent, _ string) (failure error) {
		var done guardFiles
		for _, s := range unit.GuardedServices(p.Home, agent) {
			file, err := s.Unguard(ctx)
			if failure = errors.Join(failure, err); err == nil {
				done.add(file, "%s starts unguarded from now on. Removed %s.", s, file)
			}
		}
		for _, a := range alias.Installed(p.Home, agent) {
			err := a.Remove()
			if failure = errors.Join(failure, err); err == nil {
				done.add(a.File, "In a new terminal, %s starts unguarded. Took its alias out of %s.", agent.Program, a.File)
			}
		}
		if len(done.Files) == 0 && failure == nil {
			return change.Errorf(change.ErrNotFound, "%s has no service or alias that is guarded from this home", agent.Title).Hintf("aerie guard install %s makes one so", agent.Name)
		}
		return p.printGuardFiles(done, failure)
	})
}

func (p *program) guardStartCommand() *cobra.Command {
	var kind unit.Kind
	return withKind(p.agentCommand("start", cobra.RangeArgs(1, 2), func(_ context.Context, agent *known.Agent, profile string) error {
		argv, err := unit.AgentService{Agent: agent, Profile: profile, Kind: kind, Home: p.Home}.Command()
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		// An agent's own commands know its service by the command line.
		return syscall.Exec(self, append([]string{self, "guard", "--home", string(p.Home), "--"}, argv...), os.Environ())
	}), &kind, unit.Launchd, unit.SystemdUser)
}

func (p *program) guardRenewCommand() *cobra.Command {
	return p.agentCommand("renew", cobra.RangeArgs(1, 2), func(ctx context.Context, agent *known.Agent, profile string) error {
		return unit.AgentService{Agent: agent, Profile: profile, Kind: unit.Launchd, Home: p.Home}.Renew(ctx)
	})
}
