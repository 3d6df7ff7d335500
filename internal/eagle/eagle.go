// Package eagle is the assistant, Eagle: it answers an approver in a thread, with the model and its tools.
//
// A conversation is a thread, and each thing said there is a turn, which a job answers once.
// Eagle decides nothing. Its proposals wait for a yes like anyone's.
package eagle

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/eagle/store"
	"aerie/internal/gate"
	"aerie/internal/model"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
)

const queue = "eagle"

// The states of a turn.
const (
	queued   = "queued"
	running  = "running"
	answered = "answered"
)

// Turn is something that an approver says, and where.
type Turn struct {
	// Origin is Eagle's, with For naming the approver.
	Origin change.Origin
	Said   string
}

// Conversation names the turn's thread.
func (t Turn) Conversation() string { return t.Origin.Conversation() }

// Eagle holds the conversations. Its fields are set once, before use.
type Eagle struct {
	Pool  *pgxpool.Pool
	Queue *postgres.Jobs
	// Think answers a turn that follows history, with the system prompt and tools of the moment.
	Think func(ctx context.Context, turn Turn, messages []model.Message) (model.Outcome, error)
	// Hold keeps back the cards of a turn's proposals until release is called.
	Hold func(change.Origin) (release func(context.Context) error)
	// Reply queues Eagle's words, or the reason why there are none, once for each key.
	Reply    func(ctx context.Context, key string, to change.Origin, answer, failure string) error
	Remember func(ctx context.Context, turn Turn, answer string) error
	Proposal func(context.Context, int64) (change.Proposal, error)
	// RejectedWith returns the proposals that were rejected all at once.
	RejectedWith func(context.Context, change.Event) ([]change.Proposal, error)
	Now          func() time.Time
	Log          *slog.Logger
}

// Register adds Eagle's worker, and returns the queue that it needs.
func (e *Eagle) Register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, &worker{eagle: e})
	return map[string]int{queue: 8}
}

// Hear stores a turn, once for each key, and has it answered. brief, if any, is the one that
// stands in its thread. wait returns when the answer has been queued.
func (e *Eagle) Hear(ctx context.Context, key string, turn Turn, brief string) (wait func(context.Context) error, err error) {
	if brief != "" {
		note := Turn{turn.Origin, notePrefix + "This brief was posted in this thread:\n" + brief}
		if _, err := e.add(ctx, fmt.Sprintf("brief %x", sha256.Sum256([]byte(turn.Conversation()+brief))), note, answered); err != nil {
			return nil, err
		}
	}
	job, err := e.add(ctx, key, turn, queued)
	return func(ctx context.Context) error {
		return process.Until(ctx, func() bool {
			row, err := e.Queue.JobGet(ctx, job)
			return err != nil || row.FinalizedAt != nil || len(row.Errors) > 0
		})
	}, err
}

// add returns the id of the job that answers the turn, or 0 if there is no new one.
func (e *Eagle) add(ctx context.Context, key string, turn Turn, state string) (job int64, err error) {
	origin, err := json.Marshal(turn.Origin)
	if err != nil {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, e.Pool, func(tx pgx.Tx) error {
		id, err := store.New(tx).AddTurn(ctx, store.AddTurnParams{
			Key: key, Conversation: turn.Conversation(), Origin: origin, Said: text.Safe(turn.Said), State: state, Now: e.Now(),
		})
		if err != nil || state != queued {
			return err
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

// Wants reports whether an event ends a proposal.
func (*Eagle) Wants(event change.Event) bool {
	state := change.State(event.Type)
	return event.Type == gate.EventRejectedAll || (slices.Contains(change.States, state) && !state.Open())
}

// Handle tells Eagle how one of its proposals ended. A rejection with a reason is answered.
func (e *Eagle) Handle(ctx context.Context, event change.Event) error {
	if event.Type == gate.EventRejectedAll {
		return e.noteRejections(ctx, event)
	}
	p, err := e.Proposal(ctx, event.Proposal)
	if err != nil || p.Origin.Actor.ID != change.Eagle || p.Origin.Chat == "" || p.DecidedBy == "" || p.DecidedBy == change.Eagle {
		return err
	}
	turn, state := Turn{p.Origin, fmt.Sprintf("%sYour proposal %d (%s) is %s. %s", notePrefix, p.ID, p.Title, p.State, p.Outcome)}, answered
	if p.State == change.Rejected && p.Outcome != "" {
		turn.Said = fmt.Sprintf("%sThe owner rejected your proposal %d (%s), and that is already logged as a correction. The reason: %s\n"+
			"Propose a revision if the reason allows one.", notePrefix, p.ID, p.Title, p.Outcome)
		state = queued
	}
	_, err = e.add(ctx, fmt.Sprint(outcomeKey, p.ID), turn, state)
	return err
}

// noteRejections leaves one note in each conversation whose proposals were rejected all at once.
// No model is asked: an owner who clears the inbox wants no revisions.
func (e *Eagle) noteRejections(ctx context.Context, event change.Event) error {
	all, err := e.RejectedWith(ctx, event)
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
		if _, err := e.add(ctx, fmt.Sprint(outcomeKey, p.ID), Turn{p.Origin, said}, answered); err != nil {
			return err
		}
	}
	return nil
}

// outcomeKey begins the key of a turn that no person said.
const outcomeKey = "outcome "

// notePrefix marks what Aerie tells Eagle, as against what the owner says.
const notePrefix = "[Aerie] "
