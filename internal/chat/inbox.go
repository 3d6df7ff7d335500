package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/poll"
)

// A message's time is believed only if it is heard this soon after, which shows that the
// server's clock agrees with Aerie's.
const longestLag = 5 * time.Second

// inbox is the transport.Inbox of one link.
type inbox struct{ link *link }

func (in inbox) Ready(ctx context.Context, problem error) {
	l := in.link
	l.connected.Store(true)
	if problem == nil { // What was put off for want of a channel need wait no longer. After an error it keeps its time.
		_ = l.hub.store.RetryNow(ctx, store.RetryNowParams{Transport: l.Account(), Now: l.hub.Now()})
	}
	l.report(ctx, listenLoop, problem)
	poll.Wake(l.heard)
	poll.Wake(l.queued)
}

func (in inbox) Hear(ctx context.Context, events ...transport.Event) error {
	l := in.link
	defer poll.Wake(l.heard)
	for _, e := range events {
		var err error
		switch {
		case e.Kind == transport.Unreacted: // so that the same reaction counts again
			err = l.hub.store.ForgetKey(ctx, store.ForgetKeyParams{Transport: l.Account(), Key: e.Key})
		case e.Kind == transport.Said && !l.Approver(e.User) && !reply.Parse(e.Text).Decides():
			// Other people's talk is none of Aerie's business.
		case slices.Contains([]transport.EventKind{transport.Said, transport.Reacted, transport.Pressed}, e.Kind) && !l.Approver(e.User) && !l.strangerLimit.Allow():
			// Anyone can write to a bot, and must not fill the record by that.
		default:
			if lag := l.hub.Now().Sub(e.At); lag < 0 || lag > longestLag {
				e.At = time.Time{}
			}
			if e.Kind == transport.Pressed { // It has no time of its own.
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

func (in inbox) Cursor(ctx context.Context, name string) (position int64, found bool, err error) {
	position, err = in.link.hub.store.Cursor(ctx, store.CursorParams{Transport: in.link.Account(), Name: name})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return position, err == nil, err
}

func (in inbox) Advance(ctx context.Context, name string, position int64) error {
	return in.link.hub.store.AdvanceCursor(ctx, store.AdvanceCursorParams{Transport: in.link.Account(), Name: name, Position: position})
}

func (in inbox) KeepCursors(ctx context.Context, names []string) error {
	return in.link.hub.store.KeepCursors(ctx, store.KeepCursorsParams{Transport: in.link.Account(), Names: names})
}

func (in inbox) Waiting(ctx context.Context) (posts []transport.Receipt, err error) {
	if err := in.link.resolveUnconfirmed(ctx); err != nil {
		return nil, err
	}
	rows, err := in.link.hub.store.CardPosts(ctx, store.CardPostsParams{Transport: in.link.Account()})
	for _, row := range rows {
		if row.Sent {
			posts = append(posts, transport.Receipt{Place: transport.Place{Thread: row.Thread, Message: row.MessageID}, Position: row.Position})
		}
	}
	return posts, err
}
