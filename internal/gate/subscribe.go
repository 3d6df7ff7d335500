package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/change"
)

// Subscriber is told of events, at least once each, so Handle must be idempotent.
type Subscriber struct {
	// Name is stored in its jobs, and names their queue.
	Name   string
	Wants  func(change.Event) bool
	Handle func(context.Context, change.Event) error
}

type delivery struct {
	Subscriber string       `json:"subscriber"`
	Event      change.Event `json:"event"`
}

func (delivery) Kind() string { return "gate_event" }

type deliverer struct {
	river.WorkerDefaults[delivery]
	gate *Gate
}

// Register adds the gate's worker, and returns the queues that it needs. Each
// subscriber has its own, with one worker, so that it hears of events in order.
func (g *Gate) Register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, &deliverer{gate: g})
	queues := map[string]int{}
	for _, s := range g.parts.Subscribers {
		queues[s.Name] = 1
	}
	return queues
}

func (g *Gate) publish(ctx context.Context, tx pgx.Tx, e change.Event) error {
	for _, s := range g.parts.Subscribers {
		if !s.Wants(e) {
			continue
		}
		if _, err := g.Queue.InsertTx(ctx, tx, delivery{s.Name, e}, &river.InsertOpts{Queue: s.Name, MaxAttempts: 10_000}); err != nil {
			return fmt.Errorf("queue the event for %s: %w", s.Name, err)
		}
	}
	return nil
}

func (d *deliverer) Work(ctx context.Context, job *river.Job[delivery]) error {
	i := slices.IndexFunc(d.gate.parts.Subscribers, func(s Subscriber) bool { return s.Name == job.Args.Subscriber })
	if i < 0 {
		return river.JobCancel(fmt.Errorf("no subscriber is named %s", job.Args.Subscriber))
	}
	err := d.gate.parts.Subscribers[i].Handle(ctx, job.Args.Event)
	if _, later := errors.AsType[*river.JobSnoozeError](err); err != nil && !later && ctx.Err() == nil {
		d.gate.Log.WarnContext(ctx, "an event could not be handled; it will be tried again", "subscriber", job.Args.Subscriber, "event", job.Args.Event.Seq, "err", err)
	}
	return err
}

// NextRetry keeps retries minutes apart at most, where River's own would grow to days.
func (*deliverer) NextRetry(job *river.Job[delivery]) time.Time {
	return time.Now().Add(min(time.Duration(job.Attempt*job.Attempt)*time.Second, 5*time.Minute))
}
