package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/homedir"
)

// TellUnguarded rings when an agent that was guarded has just called from outside a guard.
// An owner who starts it in both ways hears that at most once a month.
func (a *Agents) TellUnguarded(ctx context.Context) (err error) {
	for _, agent := range known.Agents {
		if outside := calledAt(a.Home, agent.Name); time.Since(outside) < 10*time.Second {
			if inside := calledAt(a.Home.Inside(), agent.Name); !inside.IsZero() && outside.After(inside) {
				err = errors.Join(err, a.Notify(ctx, change.Notice{
					Key: "unguarded " + agent.Name + inside.Format(" 2006-01"), Topic: change.Failures, Subject: "the guard",
					Text: fmt.Sprintf("%s ran guarded, and has now called from outside a guard, where its shell can go around the gate. Start it with aerie guard, or run aerie guard install %s.", agent.Title, agent.Name),
				}))
			}
		}
	}
	return err
}

// calledAt is when an agent last called by way of a home, or zero.
func calledAt(home homedir.Home, agent string) time.Time {
	info, err := os.Stat(home.HookCall(agent))
	if home == "" || err != nil || info.Size() == 0 {
		return time.Time{}
	}
	return info.ModTime()
}

// TellUnguardedGateways rings when a gateway that ran in a guard has been followed by one that does not.
// An agent's own restart command does that to a gateway that was started by hand.
func (a *Agents) TellUnguardedGateways(ctx context.Context) (err error) {
	for _, agent := range known.Agents {
		if agent.Start.PIDFile == "" {
			continue
		}
		place, _ := agent.Find(a.Settings().Roots, a.Environ)
		switch pid, earlier := agent.GatewayPID(place), a.guardedGateways[agent]; {
		case pid <= 0 || pid == earlier || syscall.Kill(pid, 0) != nil:
		case slices.ContainsFunc(guard.List(a.Home), func(r guard.Running) bool { return runsGateway(r, agent) }):
			a.guardedGateways[agent] = pid
		case earlier != 0:
			failed := a.Notify(ctx, change.Notice{
				Key: fmt.Sprint("unguarded gateway ", agent.Name, " ", pid), Topic: change.Failures, Subject: "the guard",
				Text: fmt.Sprintf("The gateway of %s ran guarded, and has been started again outside a guard, where its shell can go around the gate. "+
					"Stop it and start it with aerie guard, or run aerie guard install %s.", agent.Title, agent.Name),
			})
			if err = errors.Join(err, failed); failed == nil {
				delete(a.guardedGateways, agent)
			}
		}
	}
	return err
}

func runsGateway(r guard.Running, agent *known.Agent) bool {
	return r.Agent && strings.Contains(r.Command, agent.Program) && strings.Contains(r.Command, " "+strings.Join(agent.Start.Args, " "))
}
