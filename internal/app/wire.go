package app

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/agents"
	"aerie/internal/agents/connect"
	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/agents/reach"
	"aerie/internal/change"
	"aerie/internal/chat"
	_ "aerie/internal/chat/systems" // It registers the settings of each chat system.
	"aerie/internal/daily"
	"aerie/internal/doctor"
	"aerie/internal/eagle"
	"aerie/internal/eagle/soul"
	"aerie/internal/eagle/tool"
	"aerie/internal/executor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/check"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/watch"
	"aerie/internal/install/alias"
	"aerie/internal/install/unit"
	"aerie/internal/model"
	"aerie/internal/platform/build"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
	"aerie/internal/schedule"
	"aerie/internal/server/mcp"
	"aerie/internal/target/command"
	"aerie/internal/target/files"
)

// makeCore makes what every feature is given.
func (s *Service) makeCore(ctx context.Context) (err error) {
	runner := &process.Runner{Dir: s.Home.Path("children"), Env: s.ChildEnv}
	if err := runner.AwaitOrphans(ctx); err != nil {
		return fmt.Errorf("wait for what an earlier run left at work: %w", err)
	}
	if s.Queue, err = s.DB.NewQueue(s.Log, s.Pace.Stir); err != nil {
		return err
	}
	current := new(policy.Current)
	guarded := func() bool { return guard.NeedsInPlace(s.Home) }
	if s.Files, err = files.New(files.Config{Roots: current.Roots, Judge: current.Judge, Runner: runner, Now: s.LocalNow, Guarded: guarded}); err != nil {
		return err
	}
	s.Gate, err = gate.New(gate.Config{Pool: s.DB.Service, Queue: s.Queue, Current: current, Disk: s.Files, HeadFile: s.Home.Path("audit.head"), Now: s.Now, Log: s.Log})
	return err
}

// makeFeatures makes each feature after those that it needs, and opens the gate with all that they offer.
func (s *Service) makeFeatures(ctx context.Context) error {
	rules, err := soul.NewEnforcer(s.Core)
	if err != nil {
		return err
	}
	children := &guard.Children{Live: s.Live}
	modelKeys, providerKeys := known.ModelKeys()
	thinker, err := eagle.NewThinker(eagle.ThinkerConfig{
		Live: s.Live, Pool: s.DB.Service, Log: s.Log, Sandbox: children.Starter, Approved: s.Gate.Approved.InForce, ModelKeys: modelKeys, ProviderKeys: providerKeys,
	})
	if err != nil {
		return err
	}
	commands, err := command.New(command.Config{Runner: s.Files.Runner, AsWritten: s.Files.AsWritten})
	if err != nil {
		return err
	}
	if s.Chat, err = chat.New(chat.Config{Core: s.Core, Delivery: rules.Delivery}); err != nil {
		return err
	}
	agentJobs := func(ctx context.Context) []change.JobStatus { return s.Agents.Jobs.Statuses(ctx) }
	if s.Daily, err = daily.New(ctx, daily.Config{Core: s.Core, Notify: s.Chat.Notify, Client: s.binaries().Clients(s.DB.Major, s.Log), TryRuns: executor.TryWrites, AgentJobs: agentJobs}); err != nil {
		return err
	}
	if s.Executor, err = executor.New(executor.Config{Core: s.Core, Notify: s.Chat.Notify, Eagle: thinker.DoRun, Sandbox: children.Starter, Background: s.Daily.TaskBackground}); err != nil {
		return err
	}
	reload := func(ctx context.Context) error { _, err := s.Reload(ctx); return err }
	servers := func(ctx context.Context) []feature.MCPServer { return s.Agents.Servers(ctx) }
	if s.Eagle, err = eagle.New(eagle.Config{Core: s.Core, Chat: s.Chat, Thinker: thinker, Workspaces: s.Executor, Tools: s.Tools, Servers: servers, Reload: reload}); err != nil {
		return err
	}
	record := func(ctx context.Context, path string) error { return s.Watcher.Record(ctx, path) }
	if s.Agents, err = agents.New(agents.Config{Core: s.Core, Tools: s.Tools, Notify: s.Chat.Notify, Record: record}); err != nil {
		return err
	}
	if s.Watcher, err = watch.New(watch.Config{Gate: s.Gate, Notify: s.Chat.Notify, Authors: s.Agents.OwnEdits, Writer: s.Agents.Provenance.Writer, Prepare: s.followAgents, Runner: s.Files.Runner, Now: s.LocalNow, Log: s.Log}); err != nil {
		return err
	}

	s.offer = feature.Join(
		feature.Offer{
			Targets: map[change.Kind]gate.Target{change.KindFiles: s.Files, change.KindCommand: commands, change.KindAlias: alias.Target{Home: s.Home}},
			Checks:  []gate.Check{command.CheckPlist, check.Validate(s.Files.Runner), check.Scripts(s.Files.Runner)},
			Probes:  []doctor.Probe{{Name: "guard", Run: children.Probe}, unit.Lingering(s.Home)},
		},
		s.Eagle.Offer(),
		s.Chat.Offer(),
		s.Daily.Offer(),
		s.Executor.Offer(),
		s.Agents.Offer(),
		rules.Offer(),
		s.Backups.Offer(s.Daily.HoldScripts),
	)

	// The scheduler runs the others' tasks, and the doctor their probes.
	if s.Scheduler, err = schedule.New(schedule.Config{Core: s.Core, Tasks: s.offer.Tasks, Sources: s.Daily, Writer: s.Eagle, Chat: s.Chat, AgentJobs: agentJobs}); err != nil {
		return err
	}
	s.onStop(s.Scheduler.Close)
	s.offer = feature.Join(s.offer, s.Scheduler.Offer())
	s.Doctor, err = doctor.New(doctor.Config{Live: s.Live, DB: s.DB, Runner: s.Files.Runner, Record: s.Gate, Notify: s.Chat.Notify, Probes: s.offer.Probes, AgentProbes: agents.Probes})
	if err != nil {
		return err
	}
	s.offer = feature.Join(s.offer, s.coreOffer())
	ownEntry := func(f change.FileChange) string { return connect.OwnEntry(s.Home, s.Settings(), s.Environ, f) }
	s.reach, s.loaded.Paths = reach.Extend(s.Home, s.started, s.Environ), s.consulted
	return s.Gate.Open(ctx, s.reach.Settings,
		gate.Parts{Targets: s.offer.Targets, Checks: s.offer.Checks, Subscribers: s.offer.Subscribers, ForbidsPath: rules.ForbidsPath, OwnEntry: ownEntry, Provenance: s.Agents.Provenance.Of})
}

// coreOffer has the loops and the command of the parts that are below the features, and so make no offer themselves.
func (s *Service) coreOffer() feature.Offer {
	examine := func(ctx context.Context, asked feature.Asked) (string, error) {
		report := s.Doctor.Examine(ctx)
		if asked.From.Chat != "" && asked.From.Chat != chat.Terminal {
			return report.InChat(), ctx.Err()
		}
		return report.String(), ctx.Err()
	}
	whole := func(ctx context.Context) (string, error) { return examine(ctx, feature.Asked{}) }
	return feature.Offer{
		Commands: []feature.Command{{Usage: "doctor", Help: "says what is wrong", Run: examine}},
		Tools: []func(change.Origin) []model.Tool{feature.InConversation(func(change.Origin) []model.Tool {
			return []model.Tool{feature.Reading("doctor", "Get the doctor's report: what is wrong with Aerie, its jobs, sources and chat, and the fix for each.", whole)}
		})},
		Loops: []func(context.Context){
			feature.Repeat(s.Log, "the job queue", s.runJobs, feature.Paced(s.Pace, time.Second, feature.Rest)),
			feature.Repeat(s.Log, "the sweep", s.Sweep, s.pauseSweep),
			s.watchHealth,
			s.loaded.Run,
			// The watcher also calls it before each look, which is the safety net.
			feature.Repeat(s.Log, "the watch on what the agents load", s.followAgents, feature.Paced(&s.loaded.Pace, time.Second, time.Hour)),
			s.Watcher.Run,
			feature.Repeat(s.Log, "the digest", s.Watcher.Digest, feature.Every(time.Minute)),
		},
	}
}

// pauseSweep is shorter if proposals expire soon. At rest, the end of a focus window or of the quiet hours cuts it short.
func (s *Service) pauseSweep(ctx context.Context, failed bool) error {
	const restingSweep = 5 * time.Minute
	longest, holds := s.Gate.SweepPause(), s.Chat.Holds(ctx)
	for began := time.Now().Round(0); ; { // The wall clock goes on while a laptop sleeps.
		err := feature.Paced(s.Pace, min(longest, 5*time.Second), min(longest, feature.Rest))(ctx, failed)
		if err != nil || failed || s.Pace.Lively() || time.Since(began).Abs() > min(longest/2, restingSweep) || s.Chat.Holds(ctx) != holds {
			return err
		}
	}
}

// watchHealth keeps its first look, which runs every probe, out of the way of a start.
func (s *Service) watchHealth(ctx context.Context) {
	pause := func(ctx context.Context, _ bool) error {
		if !s.Pace.Lively() { // This also tidies up after a backup, or a visit to the page.
			s.shrink()
		}
		return poll.Sleep(ctx, s.Doctor.Pause())
	}
	if poll.Sleep(ctx, 45*time.Second) == nil {
		feature.Repeat(s.Log, "the health check", s.Doctor.Watch, pause)(ctx)
	}
}

// Tools returns every feature's tools, acting for from.
func (s *Service) Tools(from change.Origin) []model.Tool { return s.offer.ToolsFor(from) }

// NewMCP makes the MCP server of `aerie mcp`, which lists the tools with no service behind it.
// scheduled says that Aerie runs a list of jobs of its own.
func NewMCP(scheduled bool, call mcp.Caller) *sdk.Server {
	listed := feature.Offer{Tools: []func(change.Origin) []model.Tool{func(change.Origin) []model.Tool { return tool.Set{}.Tools(scheduled) }, new(daily.Daily).Tools, new(executor.Executor).Tools}}
	return mcp.New(build.Version(), (&agents.Agents{Config: agents.Config{Tools: listed.ToolsFor}}).ToolsFor(""), call)
}
