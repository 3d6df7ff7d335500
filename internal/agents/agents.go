// Package agents is the service's side of other people's agents: the tools that they call, the writes
// that their hooks stop, the outcomes that they are told, and the files from which a hook learns the policy.
// The package known describes each agent. From that, preset makes its rules, connect sets it up, hook is
// the program that it runs before each tool call, and jobs governs its own schedule.
// Start reading at Agents.File.
package agents

import (
	"context"
	"time"

	"aerie/internal/agents/checks"
	"aerie/internal/agents/envwatch"
	"aerie/internal/agents/jobs"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/intercept"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/required"
)

// Config is what Agents is made of.
type Config struct {
	feature.Core
	// Tools returns every feature's.
	Tools func(change.Origin) []model.Tool
	// Notify tells the owner of what no card can show.
	Notify func(context.Context, change.Notice) error
}

// Agents serves other people's agents.
type Agents struct {
	Config
	// Jobs governs the agents' own schedules.
	Jobs   *jobs.Target
	writes *intercept.Writes
	// Env watches their .env files.
	Env *envwatch.Watcher
	// toldOfMove has the hour in which the owner was last told that a guard had moved a path aside.
	toldOfMove map[string]time.Time

	// share is the setting of that name as it was at the start.
	share homedir.Home
}

// New makes the feature.
func New(c Config) (*Agents, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	schedules, err := jobs.New(c.Core, known.Agents)
	return &Agents{
		Config: c, Jobs: schedules, writes: &intercept.Writes{Gate: c.Gate}, share: homedir.Home(c.Settings().Share),
		Env: &envwatch.Watcher{Core: c.Core, Notify: c.Notify}, toldOfMove: map[string]time.Time{},
	}, err
}

// Offer has the checks of the agents' files, the target for their own schedules, and the watches that no rule sets up.
func (a *Agents) Offer() feature.Offer {
	return feature.Offer{
		Targets: map[change.Kind]gate.Target{change.KindJob: a.Jobs},
		Checks:  checks.All(func() []config.Root { return a.Settings().Roots }, a.Environ),
		Probes:  []doctor.Probe{{Name: "agents' jobs", Run: a.Jobs.Probe}},
		Loops: []func(context.Context){
			feature.Repeat(a.Log, "the watch on agents' jobs", a.Jobs.Look, feature.Every(3*time.Second)),
			feature.Repeat(a.Log, "the watch on agents' .env files", a.Env.Look, feature.Every(time.Second)),
			feature.Repeat(a.Log, "the filing of what a guard has moved aside", a.FileMoved, feature.Every(time.Second)),
		},
	}
}

func origin(agent, session string) change.Origin {
	return change.Origin{Actor: change.NamedAgent(agent), Session: text.Line(session, 200)}
}

// File proposes what the hook stopped. For a repeat it returns the earlier proposal, and fresh is false.
func (a *Agents) File(ctx context.Context, write intercept.Write) (_ change.Proposal, fresh bool, _ error) {
	from := origin(write.Agent, write.Session)
	if (write.Job == nil) == (len(write.Edits) == 0) {
		return change.Proposal{}, false, change.Errorf(change.ErrInvalid, "the write must have either edits or a job").Hintf("send each by itself")
	}
	if write.Job != nil {
		title := text.Line(jobs.Title(*write.Job), change.MaxTitle)
		return a.Gate.Propose(ctx, change.Request{Kind: change.KindJob, Job: write.Job, Origin: from, Title: title, Reason: intercept.Reason})
	}
	var edits []change.Edit
	for _, e := range write.Edits {
		edits = append(edits, e.Change())
	}
	return a.writes.File(ctx, from, edits)
}

// ToolsFor returns what the agent of that name may call.
func (a *Agents) ToolsFor(name string) []model.Tool {
	return append(a.Tools(change.Origin{Actor: change.NamedAgent(name)}), a.waitTool())
}
