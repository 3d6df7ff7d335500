package chat

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/chat/transport"
	"aerie/internal/platform/logs"
	"aerie/internal/platform/poll"
)

const (
	// A piece of work is set aside after it has failed this often in a row with no outage to blame.
	mostFailures = 4
	failurePause = 300 * time.Millisecond
	// outagePause is the longest pause between two tries during an outage.
	outagePause = 2 * time.Second
	// serverGracePeriod is how long a chat server may fail at one thing before it is asked whether the rest works.
	serverGracePeriod = time.Minute
)

// serverError is a failed call to a chat server.
type serverError struct {
	error
	link *link
}

func (e serverError) Unwrap() error { return e.error }

// serverFailure marks an error, if there is one, as the chat server's.
func (l *link) serverFailure(err error) error {
	if err == nil {
		return nil
	}
	return serverError{err, l}
}

// tries tells work that can never succeed from work that waits out an outage.
type tries struct {
	since    time.Time
	failures int
}

// shouldGiveUp notes a failure, and reports whether the work should be set aside.
func (t *tries) shouldGiveUp(ctx context.Context, h *Hub, err error) bool {
	if t.since.IsZero() {
		t.since = h.Now()
	}
	if t.failures++; h.isOutage(ctx, err, t.since) {
		t.failures = 0
	}
	return t.failures >= mostFailures
}

// isOutage reports whether the database or a chat server may be to blame for work that has been failing since a time.
func (h *Hub) isOutage(ctx context.Context, err error, since time.Time) bool {
	if server, ok := errors.AsType[serverError](err); ok {
		return transport.NeedsOwner(err) || h.Now().Sub(since) < serverGracePeriod || server.link.CatchUp(ctx, server.link.inbox) != nil
	}
	// These classes are a lost connection, a read-only server, a deadlock, a lack of resources, a shutdown and an I/O error.
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"08", "25", "40", "53", "57", "58"}, failure.Code[:2]) {
		return true
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	return unreachable || h.DB.Service.Ping(ctx) != nil
}

// retry runs work until it succeeds, should be given up, or ctx ends, and returns its last error.
// stalled is told of each failure that is put down to an outage.
func (h *Hub) retry(ctx context.Context, work func() error, stalled func(error)) error {
	var t tries
	for pause := newBackoff(); ; {
		err := logs.CatchPanic(h.Log, work)
		if err == nil || ctx.Err() != nil || t.shouldGiveUp(ctx, h, err) {
			return err
		}
		wait := failurePause
		if t.failures == 0 {
			stalled(err)
			wait = min(pause.NextBackOff(), outagePause)
		}
		if poll.Sleep(ctx, wait) != nil {
			return err
		}
	}
}
