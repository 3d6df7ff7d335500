package chat

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/chat/card"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/postgres"
)

// The next reply waits this long for a decision, so that answers usually come in the order of
// their questions. While another decision is known to be slow, it hardly waits.
const (
	usualWait = 2 * time.Second
	shortWait = 50 * time.Millisecond
)

// drain acts on what was heard, in order. A decision that takes long goes on beside the later
// replies, and only those about the same proposal wait for it.
func (l *link) drain(ctx context.Context) error {
	for {
		l.mu.Lock()
		earlier := maps.Clone(l.handling)
		l.mu.Unlock()
		row, err := postgres.OrZero(l.hub.store.NextUnhandled(ctx, store.NextUnhandledParams{Transport: l.Account(), InHand: slices.AppendSeq([]int64{}, maps.Keys(earlier))}))
		if err != nil || row.ID == 0 {
			return err
		}
		t := &turn{link: l, row: row.ID, meant: row.Meant, foundOpen: row.FoundOpen, done: make(chan struct{})}
		err = t.retry(ctx, func() error {
			t.Event = transport.Event{} // An earlier try may have changed it.
			if err := json.Unmarshal(row.Event, &t.Event); err != nil {
				return err
			}
			if err := l.resolveUnconfirmed(ctx); err != nil {
				return err
			}
			return t.read(ctx)
		})
		if err != nil {
			t.finish(ctx, err)
			continue
		}
		l.mu.Lock()
		l.handling[t.row] = t
		l.mu.Unlock()
		l.loops.Go(func() { t.finish(ctx, t.handleAfter(ctx, earlier)) })

		var impatient <-chan time.Time
		if len(t.about) > 0 && len(earlier) > 0 {
			impatient = time.After(shortWait)
		} else if len(t.about) > 0 {
			impatient = time.After(usualWait)
		}
		select {
		case <-t.done:
		case <-impatient:
		}
	}
}

// handleAfter acts on the event once the earlier ones about the same proposals have ended.
func (t *turn) handleAfter(ctx context.Context, earlier map[int64]*turn) error {
	for _, other := range earlier {
		t.busyProposals = append(t.busyProposals, other.about...)
		if slices.ContainsFunc(t.about, func(id int64) bool { return slices.Contains(other.about, id) }) {
			<-other.done
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return t.retry(ctx, func() error { return t.handle(ctx) })
}

func (t *turn) retry(ctx context.Context, work func() error) error {
	return t.hub.retry(ctx, work, func(outage error) { t.report(ctx, replies, outage) })
}

// finish marks the event as handled, and answers it with its failure if it has one. An event
// that a stop cut off stays in the inbox.
func (t *turn) finish(ctx context.Context, failure error) {
	defer close(t.done)
	if ctx.Err() != nil {
		return
	}
	if failure != nil {
		t.hub.Log.ErrorContext(ctx, "a message kept failing, and was set aside", "chat", t.Name(), "err", text.Safe(failure.Error()))
		m := card.Error(failure)
		m.Line("Aerie has set your message aside. Send it again once that is mended.")
		if t.Approver(t.User) && !t.notForAerie {
			_ = t.retry(ctx, func() error { return t.answer(ctx, "failed", m) }) // the log has it too
		}
	}
	_ = t.retry(ctx, func() error { return t.hub.store.MarkHandled(ctx, t.row) }) // or else it is taken again, which is harmless
	t.mu.Lock()
	delete(t.handling, t.row)
	t.mu.Unlock()
	if ctx.Err() == nil {
		t.report(ctx, replies, nil)
	}
}

// await returns once the event with a key has been acted on, or every event if the key is
// empty. It does not wait out an outage, but returns it.
func (l *link) await(ctx context.Context, key string) error {
	for {
		progressed := *l.progressed.Load()
		l.mu.Lock()
		outage := errors.Join(l.problems[replies], l.problems[handleLoop])
		l.mu.Unlock()
		unhandled, err := l.hub.store.AnyUnhandled(ctx, store.AnyUnhandledParams{Transport: l.Account(), Key: key})
		switch {
		case err != nil:
			return err
		case !unhandled:
			return nil
		case outage != nil:
			return outage
		case !l.connected.Load():
			return errors.New("it is not connected")
		}
		select {
		case <-progressed:
		case <-ctx.Done():
			return ctx.Err()
		case <-l.life.Done():
			return errors.New("chat has stopped")
		}
	}
}
