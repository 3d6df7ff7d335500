package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/chat/store"
)

// A message's time is believed only if it is heard this soon after, which shows that the
// server's clock agrees with Aerie's.
const longestLag = 5 * time.Second

// Inbox is where a transport leaves what it hears, and keeps its place.
type Inbox struct{ link *link }

// Ready says that the transport is connected and has caught up. A problem that does not
// stop it from listening, such as one channel that the bot is not in, comes with it.
// It may be called again when that changes.
func (in *Inbox) Ready(ctx context.Context, problem error) {
	l := in.link
	l.mu.Lock()
	l.connected = true
	l.mu.Unlock()
	if problem == nil { // What was put off for want of a channel need wait no longer. After an error it keeps its time.
		_ = l.hub.store.RetryNow(ctx, store.RetryNowParams{Transport: l.Account(), Now: l.hub.Now()})
	}
	l.report(ctx, listenLoop, problem)
	wake(l.heard)
	wake(l.queued)
}

// Hear stores events in order. Once it returns they will be acted on, so only then may
// a cursor move past them. One whose key has been heard before is dropped.
func (in *Inbox) Hear(ctx context.Context, events ...Event) error {
	l := in.link
	defer wake(l.heard)
	for _, e := range events {
		var err error
		switch {
		case e.Kind == Unreacted: // so that the same reaction counts again
			err = l.hub.store.ForgetKey(ctx, store.ForgetKeyParams{Transport: l.Account(), Key: e.Key})
		case e.Kind == Said && !l.Approver(e.User) && !parse(e.Text).decides():
			// Other people's talk is none of Aerie's business.
		case slices.Contains([]EventKind{Said, Reacted, Pressed}, e.Kind) && !l.Approver(e.User) && !l.strangers.Allow():
			// Anyone can write to a bot, and must not fill the record by that.
		default:
			if lag := l.hub.Now().Sub(e.At); lag < 0 || lag > longestLag {
				e.At = time.Time{}
			}
			if e.Kind == Pressed { // It has no time of its own.
				e.At = l.hub.Now()
			}
			row := store.HearParams{Transport: l.Account()}
			row.Key.String, row.Key.Valid = e.Key, e.Key != ""
			if row.Event, err = json.Marshal(e); err == nil {
				err = l.hub.store.Hear(ctx, row)
			}
		}
		if err != nil {
			return fmt.Errorf("store what was heard: %w", err)
		}
	}
	return nil
}

// Cursor returns the position that was stored under name, if any.
func (in *Inbox) Cursor(ctx context.Context, name string) (position int64, found bool, err error) {
	position, err = in.link.hub.store.Cursor(ctx, store.CursorParams{Transport: in.link.Account(), Name: name})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return position, err == nil, err
}

// Advance moves a cursor. It never moves back.
func (in *Inbox) Advance(ctx context.Context, name string, position int64) error {
	return in.link.hub.store.AdvanceCursor(ctx, store.AdvanceCursorParams{Transport: in.link.Account(), Name: name, Position: position})
}

// KeepCursors forgets every cursor but these.
func (in *Inbox) KeepCursors(ctx context.Context, names []string) error {
	return in.link.hub.store.KeepCursors(ctx, store.KeepCursorsParams{Transport: in.link.Account(), Names: names})
}

// Waiting returns the posts of the cards that wait for an answer. A reaction to one of
// them, or a move, is not found by reading on from a cursor.
func (in *Inbox) Waiting(ctx context.Context) (posts []Receipt, err error) {
	if err := in.link.settle(ctx); err != nil {
		return nil, err
	}
	rows, err := in.link.hub.store.CardPosts(ctx, store.CardPostsParams{Transport: in.link.Account()})
	for _, row := range rows {
		if row.Sent {
			posts = append(posts, Receipt{Place{row.Thread, row.MessageID}, row.Position})
		}
	}
	return posts, err
}
