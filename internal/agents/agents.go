// Package agents is the service's side of other people's agents: the tools that they call, the writes
// that their hooks stop, the outcomes that they are told, and the files from which a hook learns the policy.
// The package known describes each agent. From that, preset makes its rules, connect sets it up, hook is
// the program that it runs before each tool call, and jobs governs its own schedule.
// Start reading at Agents.File.
package agents

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"aerie/internal/agents/checks"
	"aerie/internal/agents/envwatch"
	"aerie/internal/agents/guard"
	"aerie/internal/agents/jobs"
	"aerie/internal/agents/known"
	"aerie/internal/agents/provenance"
	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/intercept/filing"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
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
	// Record has the watcher look at a recorded file at once.
	Record func(ctx context.Context, path string) error
}

// Agents serves other people's agents.
type Agents struct {
	Config
	// Jobs governs the agents' own schedules.
	Jobs   *jobs.Target
	writes filing.Writes
	// Provenance keeps what their conversations have read.
	Provenance *provenance.Log
	// Env watches their .env files.
	Env *envwatch.Watcher
	// Watched wakes the watches that no rule sets up.
	Watched feature.FileWatch
	// toldOfMove has the hour in which the owner was last told that a guard had moved a path aside.
	toldOfMove map[string]time.Time
	// guardedGateways has the process id of each agent's latest gateway, if that ran in a guard.
	guardedGateways map[*known.Agent]int

	// share is the setting of that name as it was at the start.
	share homedir.Home
}

// New makes the feature.
func New(c Config) (*Agents, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	schedules, err := jobs.New(c.Core, known.Agents, c.Notify)
	return &Agents{
		Config: c, Jobs: schedules, Provenance: provenance.New(c.DB.Service, c.Now), writes: filing.Writes{Gate: c.Gate}, share: homedir.Home(c.Settings().Share),
		Env: &envwatch.Watcher{Core: c.Core, Notify: c.Notify}, toldOfMove: map[string]time.Time{}, guardedGateways: map[*known.Agent]int{},
	}, err
}

// Offer has the checks of the agents' files, the target for their own schedules, and the watches that no rule sets up.
func (a *Agents) Offer() feature.Offer {
	a.Watched.Paths = a.watchedPaths
	onChange := func(quick time.Duration) feature.Pause { return feature.Paced(&a.Watched.Pace, quick, feature.Rest) }
	return feature.Offer{
		Targets: map[change.Kind]gate.Target{change.KindJob: a.Jobs},
		Checks:  append(checks.All(func() []config.Root { return a.Settings().Roots }, a.Environ), a.Jobs.CheckNeeds),
		Probes:  []doctor.Probe{{Name: "agents' jobs", Run: a.Jobs.Probe}},
		Loops: []func(context.Context){
			a.Watched.Run,
			feature.Repeat(a.Log, "the watch on agents' jobs", a.Jobs.Look, onChange(3*time.Second)),
			feature.Repeat(a.Log, "the watch on agents' .env files", a.Env.Look, onChange(time.Second)),
			feature.Repeat(a.Log, "the upkeep of conversations", a.Provenance.Forget, feature.Every(time.Hour)),
			feature.Repeat(a.Log, "the watch on the guards", func(ctx context.Context) error {
				return errors.Join(a.FileMoved(ctx), a.TellUnguarded(ctx), a.TellUnguardedGateways(ctx))
			}, onChange(time.Second)),
		},
	}
}

// watchedPaths lists what the loops of Offer read.
func (a *Agents) watchedPaths() []string {
	paths := []string{guard.MovedNotes(a.Home)}
	for _, agent := range known.Agents {
		paths = append(paths, a.Home.HookCall(agent.Name))
		place, isRoot := agent.Find(a.Settings().Roots, a.Environ)
		if agent.Start.PIDFile != "" && fspath.IsFolder(place.Dir) {
			paths = append(paths, filepath.Join(place.Dir, agent.Start.PIDFile))
		}
		if !isRoot {
			continue
		}
		if agent.Profiles != "" {
			paths = append(paths, filepath.Join(place.Dir, filepath.Dir(agent.Profiles)))
		}
		names := slices.Clone(agent.EnvFiles)
		if agent.Schedule != nil {
			names = append(names, jobs.StoreFiles(agent.Schedule.Store)...)
		}
		for _, home := range agent.Homes(place) {
			for _, name := range names {
				paths = append(paths, filepath.Join(home.Dir, name))
			}
		}
	}
	return paths
}

// File proposes what the hook stopped, or lets it pass if it is only to be recorded.
func (a *Agents) File(ctx context.Context, write intercept.Write) (intercept.Intercepted, error) {
	from := write.Origin()
	if err := a.Provenance.Note(ctx, write.Conversation); err != nil {
		return intercept.Intercepted{}, err
	}
	if write.Update && write.Job == nil && len(write.Edits) == 0 {
		return a.fileUpdate(ctx, write.Agent, from)
	}
	if write.Update || (write.Job == nil) == (len(write.Edits) == 0) {
		return intercept.Intercepted{}, change.Errorf(change.ErrInvalid, "the write must have either edits or a job, or be an update").Hintf("send each by itself")
	}
	var edits []change.Edit
	for _, e := range write.Edits {
		edits = append(edits, e.Change())
	}
	if passes, err := a.passes(ctx, write, intercept.Request(from, edits)); passes || err != nil {
		return intercept.Intercepted{Passes: passes}, err
	}
	var p change.Proposal
	var fresh bool
	var err error
	if write.Job != nil {
		p, fresh, err = a.Gate.Propose(ctx, change.Request{Kind: change.KindJob, Job: write.Job, Origin: from, Untitled: true, Reason: intercept.Reason})
	} else {
		p, fresh, err = a.writes.File(ctx, intercept.Request(from, edits))
	}
	return intercepted(p, fresh, err)
}

// intercepted reports a proposal that was refused like any other.
func intercepted(p change.Proposal, fresh bool, err error) (intercept.Intercepted, error) {
	if p.ID == 0 {
		return intercept.Intercepted{}, err
	}
	return intercept.Intercepted{ID: p.ID, State: p.State, Outcome: p.Outcome, Repeated: !fresh}, nil
}

// passes reports whether a write is a reminder, or a note that no check warns of.
func (a *Agents) passes(ctx context.Context, write intercept.Write, req change.Request) (bool, error) {
	if write.Job != nil {
		if write.Scheduled {
			return false, nil
		}
		store, err := a.Jobs.LetsPass(ctx, req.Origin, *write.Job)
		if store == "" || err != nil {
			return false, err
		}
		return true, a.Provenance.Expect(ctx, req.Origin, store)
	}
	if !write.Recorded {
		return false, nil
	}
	var files []string
	for _, e := range req.Edits { // The version before must be kept, or one undo would take back both.
		if err := a.Record(ctx, e.Path); err != nil {
			return false, err
		}
		files = append(files, fspath.Real(e.Path))
	}
	if flagged, err := a.Gate.Flags(ctx, req); flagged || err != nil {
		return false, err
	}
	return true, a.Provenance.Expect(ctx, req.Origin, files...)
}

// Waiting returns the files of the skills that a conversation has proposed, and that are still pending.
func (a *Agents) Waiting(ctx context.Context, c intercept.Conversation) ([]intercept.WaitingFile, error) {
	return a.writes.Waiting(ctx, c.Origin())
}

// drafter is who drafts: the agent that is named, or else the caller. Its drafts outside any conversation count as one.
func drafter(c intercept.Conversation, caller change.Actor) change.Origin {
	c.Session = cmp.Or(c.Session, "drafts")
	from := c.Origin()
	if c.Agent == "" {
		from.Actor = caller
	}
	return from
}

// FileDraft proposes what a command changed.
func (a *Agents) FileDraft(ctx context.Context, d intercept.Draft, caller change.Actor) (intercept.Intercepted, error) {
	return intercepted(a.writes.File(ctx, d.Request(drafter(d.Conversation, caller))))
}

// Earlier returns the files that a conversation's next draft starts from.
func (a *Agents) Earlier(ctx context.Context, c intercept.Conversation, caller change.Actor) (intercept.Earlier, error) {
	return a.writes.Earlier(ctx, drafter(c, caller))
}

// Done notes that a conversation's turn has ended.
func (a *Agents) Done(c intercept.Conversation) { a.writes.TurnEnds(c.Origin()) }

// Unfinished reports whether an agent may still add to a proposal, so that its card should wait.
func (a *Agents) Unfinished(p change.Proposal) bool { return a.writes.Holds(p) }

// ToolsFor returns what the agent of that name may call.
func (a *Agents) ToolsFor(name string) []model.Tool {
	return append(a.Tools(change.Origin{Actor: change.NamedAgent(name)}), a.waitTool())
}
