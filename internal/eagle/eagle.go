// Package eagle is the assistant, Eagle: it answers an approver in a thread, with the model and its tools.
//
// A conversation is a thread, and each thing said there is a turn, which a job answers once.
// Eagle decides nothing. Its proposals wait for a yes like anyone's. Start reading at Hear,
// and go on to turn.go and prompt.go.
package eagle

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/eagle/memory"
	memorystore "aerie/internal/eagle/memory/store"
	"aerie/internal/eagle/review"
	"aerie/internal/eagle/store"
	"aerie/internal/eagle/tool"
	"aerie/internal/eagle/wiki"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/model"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/required"
)

const queue = "eagle"

// The states of a turn.
const (
	queued   = "queued"
	running  = "running"
	answered = "answered"
)

// Config is what Eagle is made of.
type Config struct {
	feature.Core
	Chat    Chat
	Thinker *Thinker
	// Workspaces is the executor.
	Workspaces tool.Workspaces
	// Tools returns every feature's, Eagle's own among them.
	Tools func(change.Origin) []model.Tool
	// Servers returns the MCP servers that are approved for the agents.
	Servers func(context.Context) []feature.MCPServer
	// Reload takes up aerie.yaml, once Eagle has switched the memory in it.
	Reload func(context.Context) error
}

// Chat is where Eagle speaks.
type Chat interface {
	// Hold keeps back the cards of a turn's proposals until release is called.
	Hold(change.Origin) (release func(context.Context) error)
	// Reply queues Eagle's words, or the reason why there are none, once for each key.
	Reply(ctx context.Context, key string, to change.Origin, answer, failure string) error
	Notify(context.Context, change.Notice) error
}

// Eagle holds the conversations.
type Eagle struct {
	Config
	// Memories holds what is remembered, whichever backend is in use.
	Memories *memory.Storage

	// switching keeps two edits of aerie.yaml apart.
	switching sync.Mutex
}

// New makes Eagle.
func New(c Config) (*Eagle, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	return &Eagle{Config: c, Memories: &memory.Storage{Queries: memorystore.New(c.DB.Service), Dir: c.Home.Path("memory"), Log: c.Log, Now: c.LocalNow}}, nil
}

// Offer is Eagle's part of the service.
func (e *Eagle) Offer() feature.Offer {
	return feature.Offer{
		Subscribers: []gate.Subscriber{{Name: "outcomes", Wants: endsProposal, Handle: e.noteOutcome}},
		Tasks:       map[string]feature.Task{"curiosity": e.curiosity, review.Task: e.review, wiki.Task: e.wikiIngest},
		Tools:       []func(change.Origin) []model.Tool{e.OwnTools, feature.InConversation(e.explaining)},
		Commands:    e.memoryCommands(),
		Workers:     []func(*river.Workers) map[string]int{e.register},
		Probes:      []doctor.Probe{{Name: "model", Run: e.probeWindow, OnRequest: true}, {Name: "model name", Run: e.probeName, OnRequest: true}},
		Checks:      []gate.Check{e.checkChoice},
		Loops:       []func(context.Context){feature.Repeat(e.Log, "memory's upkeep", e.MaintainMemory, feature.Every(time.Minute))},
	}
}

// OwnTools are those on files and proposals.
func (e *Eagle) OwnTools(from change.Origin) []model.Tool {
	return tool.Set{Core: e.Core, From: from, Workspaces: e.Workspaces}.Tools(e.Gate.Policy().Scheduled)
}

func (e *Eagle) explaining(from change.Origin) []model.Tool {
	return []model.Tool{tool.Set{Core: e.Core, From: from}.Explaining()}
}

func (e *Eagle) register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, worker{Eagle: e})
	return map[string]int{queue: 8}
}

// Present reports whether a model is set up.
func (e *Eagle) Present() bool { return e.Settings().Model != nil }

// Hear stores a turn, once for each key, and has it answered. from is Eagle's, with For naming the approver.
// brief, if any, is the one that stands in its thread. wait returns when the answer has been queued.
func (e *Eagle) Hear(ctx context.Context, key string, from change.Origin, said, brief string) (wait func(context.Context) error, err error) {
	if brief != "" {
		note := notePrefix + "This brief was posted in this thread:\n" + brief
		if _, err := e.add(ctx, fmt.Sprintf("brief %x", sha256.Sum256([]byte(from.Conversation()+brief))), from, note, answered); err != nil {
			return nil, err
		}
	}
	job, err := e.add(ctx, key, from, said, queued)
	return func(ctx context.Context) error {
		return poll.Until(ctx, func() bool {
			row, err := e.Queue.JobGet(ctx, job)
			return err != nil || row.FinalizedAt != nil || len(row.Errors) > 0
		})
	}, err
}

// add returns the id of the job that answers the turn, or 0 if there is no new one.
func (e *Eagle) add(ctx context.Context, key string, from change.Origin, said, state string) (job int64, err error) {
	err = pgx.BeginFunc(ctx, e.DB.Service, func(tx pgx.Tx) error {
		id, err := store.New(tx).AddTurn(ctx, store.AddTurnParams{
			Key: key, Conversation: from.Conversation(), Origin: from, Said: text.Safe(said), State: state, Now: e.Now(),
		})
		if err != nil {
			return err
		}
		if state != queued {
			return nil
		}
		inserted, err := e.Queue.InsertTx(ctx, tx, turnArgs{id}, &river.InsertOpts{Queue: queue})
		if err == nil {
			job = inserted.Job.ID
		}
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	}
	return job, err
}

func endsProposal(event change.Event) bool {
	state := change.State(event.Type)
	return event.Type == gate.EventRejectedAll || (slices.Contains(change.States, state) && !state.Open())
}

// noteOutcome tells Eagle how one of its proposals ended. After the owner's yes or no, Eagle may go on with the request.
func (e *Eagle) noteOutcome(ctx context.Context, event change.Event) error {
	if event.Type == gate.EventRejectedAll {
		return e.noteRejections(ctx, event)
	}
	p, err := e.Gate.WithoutDiff(ctx, event.Proposal)
	if err != nil {
		return err
	}
	if p.Origin.Actor.ID != change.Eagle || p.Origin.Chat == "" || p.DecidedBy == "" || p.DecidedBy == change.Eagle {
		return nil
	}
	said, state := fmt.Sprintf("%sYour proposal %d (%s) is %s. %s", notePrefix, p.ID, p.Title, p.State, p.Outcome), answered
	var goesOn bool
	if p.State == change.Applied {
		if goesOn, err = e.leftWork(ctx, p.Origin); err != nil {
			return err
		}
	}
	if p.Amended() {
		edits, err := e.Gate.OwnersEdits(ctx, p.ID)
		if err != nil {
			return err
		}
		said = fmt.Sprintf("%s%sTheir version is proposal %d, and they decide on it themselves.", notePrefix, feature.Edited(p.ID, edits), p.SupersededBy)
	}
	// A summary that lacked this would take every proposal for a change that was made.
	if err := e.remember(ctx, e.person(ctx, p.Origin.For), p.Origin.Conversation(), said, ""); err != nil {
		e.Log.WarnContext(ctx, "the end of a proposal could not be remembered", "err", err)
	}
	switch {
	case p.State == change.Rejected && p.Outcome != "":
		said = fmt.Sprintf("%sThe owner rejected your proposal %d (%s), and that is already logged as a correction. The reason: %s\n"+
			"Propose a revision if the reason allows one.", notePrefix, p.ID, p.Title, p.Outcome)
		state = queued
	case p.DecidedVia == change.ViaPerson && p.State == change.Applied && !goesOn:
	case p.DecidedVia == change.ViaPerson && p.State != change.Withdrawn && p.State != change.Superseded && p.State != change.Rejected:
		said += "\nThe owner has been told. If their request has a further step that waited on this, go on with it. " +
			"Do not propose this change again. If there is nothing more to do, answer only [SILENT]."
		state = queued
	}
	_, err = e.add(ctx, fmt.Sprint(outcomeKey, p.ID), p.Origin, said, state)
	return err
}

// noteRejections leaves one note in each conversation whose proposals were rejected all at once.
// No model is asked: an owner who clears the inbox wants no revisions.
func (e *Eagle) noteRejections(ctx context.Context, event change.Event) error {
	all, err := e.Gate.RejectedWith(ctx, event)
	if err != nil {
		return err
	}
	noted := map[string]bool{}
	for _, p := range all {
		if p.Origin.Actor.ID != change.Eagle || p.Origin.Chat == "" || noted[p.Origin.Conversation()] {
			continue
		}
		noted[p.Origin.Conversation()] = true
		said := fmt.Sprintf("%sThe owner rejected the pending proposals all at once, and yours in this conversation with them. %s", notePrefix, p.Outcome)
		if _, err := e.add(ctx, fmt.Sprint(outcomeKey, p.ID), p.Origin, said, answered); err != nil {
			return err
		}
	}
	return nil
}

// outcomeKey begins the key of a turn that no person said.
const outcomeKey = "outcome "

// notePrefix marks what Aerie tells Eagle, as against what the owner says.
const notePrefix = "[Aerie] "
