// Package gatetest gives a test a real gate, on real Postgres and git, without the rest of the service:
//
//	w := gatetest.Started(t, "")
//	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "ten")), nil, change.Applied)
//
// Start with World, and then Workspace, which is the folders and the database under it.
// The test package's TestMain must call pgtest.Main.
package gatetest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/amend"
	"aerie/internal/gate/check"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/history"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/target/command"
	"aerie/internal/target/files"
	"aerie/internal/target/schema"
	"aerie/internal/target/set"
)

// World is a workspace and a gate on it, with the targets for files, commands and SQL.
// Nothing runs in the background.
type World struct {
	*Workspace
	Gate   *gate.Gate
	Files  *files.Target
	Runner *process.Runner
	DB     *postgres.DB
	// Guarded has files written as while a guard runs.
	Guarded bool
	// MoreTargets, if set, is called at each start, for the targets of a test's own.
	MoreTargets func() map[change.Kind]gate.Target
	// Provenance, if set, is the part of that name.
	Provenance func(context.Context, change.Origin, []string) (change.Provenance, error)
}

// New returns a world whose gate is not started yet.
func New(t *testing.T) *World {
	t.Helper()
	w := &World{Workspace: NewWorkspace(t)}
	t.Cleanup(w.Stop)
	return w
}

// Started makes the test parallel, and returns a running world. Configure says what more is.
func Started(t *testing.T, more string) *World {
	t.Helper()
	t.Parallel()
	w := New(t)
	w.Configure(more)
	w.Start()
	return w
}

// Start opens a new gate on what the workspace holds, as a start of the service does.
func (w *World) Start() {
	w.T.Helper()
	ctx, log, current := w.T.Context(), slog.New(slog.NewTextHandler(w.T.Output(), nil)), new(policy.Current)
	w.Runner = &process.Runner{Dir: w.Home.Path("children"), Env: os.Environ}
	w.Must(w.Runner.AwaitOrphans(ctx))
	var err error
	w.DB, err = postgres.Open(ctx, w.Database, log)
	w.Must(err)
	disk, err := files.New(files.Config{Roots: current.Roots, Judge: current.Judge, Runner: w.Runner, Now: w.Now, Guarded: func() bool { return w.Guarded }})
	w.Must(err)
	commands, err := command.New(command.Config{Runner: w.Runner, AsWritten: disk.AsWritten})
	w.Must(err)
	scripts, err := schema.New(schema.Config{
		DB: w.DB, Used: postgres.UsedColumns(), SaveDir: w.Home.Path("saved"), MostCopied: schema.MostCopied, Now: w.Now,
		Client:   func(_ context.Context, program string) (string, error) { return program, nil }, // pgtest puts them on PATH.
		Settings: func() schema.Settings { return schema.Settings{Timeout: process.Limit} },
		Notify:   func(context.Context, change.Notice) error { return nil },
	})
	w.Must(err)
	w.Gate, err = gate.New(gate.Config{Pool: w.DB.Service, Current: current, Disk: disk, HeadFile: w.Home.Path("audit.head"), Now: w.Now, Log: log})
	w.Must(err)
	targets := map[change.Kind]gate.Target{change.KindFiles: disk, change.KindCommand: commands, change.KindSQL: scripts, change.KindSet: set.Target{Files: disk, Schema: scripts}}
	if w.Files = disk; w.MoreTargets != nil {
		maps.Copy(targets, w.MoreTargets())
	}
	w.Must(w.Gate.Open(ctx, w.settings(), gate.Parts{Provenance: w.Provenance, Targets: targets, Checks: []gate.Check{command.CheckPlist, check.Validate(w.Runner)}}))
}

func (w *World) settings() governed.Settings {
	settings, err := config.Load(w.Home, nil)
	w.Must(err)
	return governed.From(w.Home, settings)
}

// Stop closes the database. It is harmless to repeat.
func (w *World) Stop() {
	if w.DB != nil {
		w.DB.Close()
	}
}

// Reload writes new settings as Configure does, and puts them in force.
func (w *World) Reload(more string) {
	w.T.Helper()
	w.Configure(more)
	w.Must(w.Gate.Configure(w.T.Context(), w.settings()))
}

// Sweep settles what is unfinished, and expires what is due.
func (w *World) Sweep() error {
	return w.Gate.Sweep(w.T.Context(), func(context.Context) error { return nil })
}

// Result is what the gate returned. Created says that the proposal is a new one.
type Result struct {
	change.Proposal
	Created bool
	Err     error
}

// Expect fails unless the result has that class of error, or none, and that state.
// The error or its hint must have the words.
func (w *World) Expect(r Result, class error, state change.State, words ...string) {
	w.T.Helper()
	if !errors.Is(r.Err, class) || r.State != state {
		w.T.Fatalf("got %q (%s) and the error %v; want %q and the error %v", r.State, r.Outcome, r.Err, state, class)
	}
	assert.Contains(w.T, fmt.Sprint(r.Err, "\n", change.Hint(r.Err)), words...)
}

// Submit proposes as the agent.
func (w *World) Submit(request change.Request) (r Result) {
	request.Origin.Actor.ID = change.Agent
	r.Proposal, r.Created, r.Err = w.Gate.Propose(w.T.Context(), request)
	return r
}

// Offer submits edits, whatever comes of them.
func (w *World) Offer(edits ...intercept.Edit) Result { return w.OfferSet("", "", edits...) }

// OfferSet submits edits together with a script and its down.
func (w *World) OfferSet(up, down string, edits ...intercept.Edit) Result {
	request := change.Request{Kind: change.KindSet, Title: "a change", SQL: up, Down: down}
	for _, edit := range edits {
		request.Edits = append(request.Edits, edit.Change())
	}
	return w.Submit(request)
}

// Propose submits edits that must become a new proposal.
func (w *World) Propose(edits ...intercept.Edit) Result {
	w.T.Helper()
	r := w.Offer(edits...)
	if !r.Created || r.State == change.Refused {
		w.T.Fatalf("proposing gave %q (%s) and the error %v", r.State, r.Outcome, r.Err)
	}
	return r
}

// Decide gives the owner's decision: "approve", "reject", "withdraw", "undo" or "retry".
func (w *World) Decide(verb string, id int64) (r Result) {
	ctx, d := w.T.Context(), change.Decision{By: change.Actor{ID: "owner", Owner: true, Approver: true}, Go: true, Named: true}
	switch verb {
	case "approve":
		r.Proposal, r.Err = w.Gate.Approve(ctx, id, d)
	case "reject":
		r.Proposal, r.Err = w.Gate.Reject(ctx, id, d)
	case "withdraw":
		r.Proposal, r.Err = w.Gate.Withdraw(ctx, id, d)
	case "undo":
		r.Proposal, r.Err = w.Gate.Undo(ctx, id, d, change.Origin{})
	case "retry":
		r.Proposal, r.Err = w.Gate.Retry(ctx, id, d, change.Origin{})
	default:
		w.T.Fatalf("there is no decision %q", verb)
	}
	return r
}

// Amend edits a proposal as the owner.
func (w *World) Amend(id int64, a amend.Amendment) (r Result) {
	r.Proposal, r.Err = w.Gate.Amend(w.T.Context(), id, change.Decision{By: change.Actor{ID: "owner", Owner: true, Approver: true}}, a, change.Origin{})
	return r
}

// Rewind asks for one as the owner.
func (w *World) Rewind(to string, paths ...string) (r Result) {
	w.T.Helper()
	when, err := history.ParseWhen(to, w.Now())
	w.Must(err)
	r.Proposal, r.Created, r.Err = w.Gate.Rewind(w.T.Context(), when, paths, "", change.Origin{Actor: change.Actor{ID: "owner", Owner: true, Approver: true}})
	return r
}

// Confirm approves a proposal that must be pending, and must then be applied.
func (w *World) Confirm(r Result) Result {
	w.T.Helper()
	w.Expect(r, nil, change.Pending)
	r = w.Decide("approve", r.ID)
	w.Expect(r, nil, change.Applied)
	return r
}

// Observe files what a watched file holds, as the watcher does, in place of an earlier card if that is not 0.
func (w *World) Observe(name string, how change.Watch, replaces int64) (r Result) {
	lock, _ := w.Files.Place(w.Path(name))
	r.Proposal, r.Err = w.Gate.Observe(w.T.Context(), lock, change.Request{Title: "an outside edit", Outside: how, Replaces: replaces, Changes: []change.FileChange{{Path: change.Path{File: w.Path(name)}}}})
	return r
}

// Apply proposes edits and approves them.
func (w *World) Apply(edits ...intercept.Edit) Result {
	w.T.Helper()
	return w.Decide("approve", w.Propose(edits...).ID)
}

// Get reads a proposal.
func (w *World) Get(id int64) (r Result) {
	r.Proposal, r.Err = w.Gate.Get(w.T.Context(), id)
	return r
}

// All returns every proposal, newest first.
func (w *World) All() []change.Proposal {
	w.T.Helper()
	all, _, err := w.Gate.List(w.T.Context(), "", 0, 1000)
	w.Must(err)
	return all
}
