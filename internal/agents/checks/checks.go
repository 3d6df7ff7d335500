// Package checks says what a change means to the agent whose file it is: what that agent would no
// longer read, and which of its own limits it would loosen. The facts are in the package known.
// Start reading at All.
package checks

import (
	"context"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/platform/config"
)

// All returns the checks. roots and environ say where each agent is.
func All(roots func() []config.Root, environ []string) []gate.Check {
	each := func(check agentCheck) gate.Check {
		return func(ctx context.Context, s change.Subject) (all change.Report) {
			for _, agent := range known.Agents {
				place, _ := agent.Find(roots(), environ)
				report := check(ctx, agent, place, s)
				all.Findings, all.Destructive = append(all.Findings, report.Findings...), all.Destructive || report.Destructive
			}
			return all
		}
	}
	return []gate.Check{each(length), each(imports), each(onWhole(loading)), each(onWhole(safeguards)), paragraph}
}

// agentCheck says what a change means to one agent.
type agentCheck func(context.Context, *known.Agent, known.Place, change.Subject) change.Report

// onWhole has a check see an agent's settings with their includes filled in.
func onWhole(check agentCheck) agentCheck {
	return func(ctx context.Context, agent *known.Agent, place known.Place, s change.Subject) change.Report {
		return check(ctx, agent, place, asSettings(agent, place, s))
	}
}
