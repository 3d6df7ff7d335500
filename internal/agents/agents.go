// Package agents is the service's side of other people's agents: the tools that they call, the writes
// that their hooks stop, and the files from which a hook learns the policy. The package connect sets an
// agent up, and hook is the program that it then runs before each tool call.
// Start reading at ToolsFor.
package agents

import (
	"context"

	"aerie/internal/agents/connect"
	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate/intercept"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/required"
)

// Config is what Agents is made of.
type Config struct {
	feature.Core
	// Tools returns every feature's.
	Tools func(change.Origin) []model.Tool
}

// Agents serves other people's agents.
type Agents struct {
	Config
	// Writes files the writes that the hook stopped.
	Writes *intercept.Writes

	// share is the setting of that name as it was at the start.
	share config.Home
}

// New makes the feature.
func New(c Config) (*Agents, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	return &Agents{Config: c, Writes: &intercept.Writes{Gate: c.Gate}, share: config.Home(c.Settings().Share)}, nil
}

// ToolsFor returns what the agent of that name may call.
func (a *Agents) ToolsFor(name string) []model.Tool {
	return append(a.Tools(change.Origin{Actor: change.NamedAgent(name)}), a.waitTool())
}

// Probes has a check for each agent whose folder is a root.
func Probes(m doctor.Machine, environ []string) (probes []doctor.Probe) {
	for _, agent := range connect.Agents {
		if dir, isRoot := agent.Folder(m.Settings.Roots, environ); isRoot {
			probes = append(probes, doctor.Probe{Name: agent.Name, Run: func(context.Context) ([]doctor.Diagnosis, error) {
				return m.Connection(agent.Inspect(dir)), nil
			}})
		}
	}
	return probes
}
