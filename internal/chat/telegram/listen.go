package telegram

import (
	"cmp"
	"context"
	"errors"
	"time"

	"aerie/internal/chat/transport"
	"aerie/internal/platform/poll"
)

const (
	longPoll = 25 * time.Second
	// shortestRound keeps a server that answers at once from being asked without pause.
	shortestRound = 100 * time.Millisecond
	// rivalry is how long a clash with another poller is remembered. One alone may be with a poll of Aerie's own that it gave up.
	rivalry = time.Minute
	// begun is the cursor which says that this bot has been listened to before.
	begun = "begun"
)

type updatesRequest struct {
	Offset  int64    `json:"offset,omitempty"`
	Timeout int      `json:"timeout"`
	Allowed []string `json:"allowed_updates"`
}

// updates confirms those below the offset, which Telegram then forgets, and returns the rest.
func (t *Transport) updates(ctx context.Context, offset int64, wait time.Duration) ([]update, error) {
	req := reading("getUpdates", updatesRequest{offset, int(wait.Seconds()), []string{"message", "edited_message", "callback_query", "message_reaction"}})
	req.Timeout = wait + 15*time.Second
	updates, err := call[[]update](ctx, t.listener, req)
	if errors.Is(err, errTaken) { // Telegram gives the same status for a webhook as for a second poller.
		if host, _ := t.webhook(ctx); host != "" {
			err = webhookInTheWay(host)
		}
	}
	return updates, err
}

// receive polls once, and reports whether there was anything. An update is confirmed only by the
// poll after the one that stored it. With no inbox it is dropped. The caller holds polling.
func (t *Transport) receive(ctx, waiting context.Context, in transport.Inbox, wait time.Duration) (bool, error) {
	if t.offset != 0 { // Ids may start anew after a quiet week, so an offset is used once, and at once.
		wait = 0
	}
	updates, err := t.updates(waiting, t.offset, wait)
	if err != nil {
		return false, err
	}
	t.offset = 0
	for _, u := range updates {
		if in != nil {
			if err := in.Hear(ctx, t.events(u)...); err != nil {
				return false, err
			}
		}
		t.offset = u.ID + 1
	}
	return len(updates) > 0, nil
}

// CatchUp takes the place of the long poll until nothing is left.
func (t *Transport) CatchUp(ctx context.Context, in transport.Inbox) error {
	t.mu.Lock()
	t.waiting++
	t.interrupt()
	t.mu.Unlock()
	t.polling.Lock()
	defer t.polling.Unlock()
	t.mu.Lock()
	t.waiting--
	t.mu.Unlock()
	for {
		if more, err := t.receive(ctx, ctx, in, 0); !more {
			return err
		}
	}
}

// await is one long poll, which a catch-up may cut short.
func (t *Transport) await(ctx context.Context, in transport.Inbox) error {
	t.polling.Lock()
	waiting, interrupt := context.WithCancel(ctx)
	defer interrupt()
	t.mu.Lock()
	if t.interrupt = interrupt; t.waiting > 0 {
		interrupt()
	}
	t.mu.Unlock()
	confirming, earliest := t.offset != 0, time.After(shortestRound)
	heard, err := t.receive(ctx, waiting, in, longPoll)
	t.polling.Unlock()
	if waiting.Err() != nil {
		return ctx.Err()
	}
	if !heard && !confirming {
		<-earliest
	}
	return err
}

func (t *Transport) Listen(ctx context.Context, in transport.Inbox) error {
	problem, err := t.connect(ctx, in)
	if err != nil {
		return err
	}
	in.Ready(ctx, problem)
	var clashed time.Time
	var rival error
	for {
		err := t.await(ctx, in)
		lately := time.Since(clashed) < rivalry
		switch {
		case errors.Is(err, errTaken):
			if clashed = time.Now(); lately {
				rival = err
				in.Ready(ctx, rival)
				_ = poll.Sleep(ctx, 5*time.Second)
			}
		case err != nil:
			return cmp.Or(rival, err)
		case rival != nil && !lately:
			rival = nil
			in.Ready(ctx, problem)
		}
	}
}

func (t *Transport) connect(ctx context.Context, in transport.Inbox) (problem, err error) {
	if err := t.login(ctx); err != nil {
		return nil, err
	}
	if problem, err = t.checkChannels(ctx); err != nil {
		return nil, err
	}
	_, known, err := in.Cursor(ctx, begun)
	if err != nil {
		return nil, err
	}
	if known {
		return problem, t.CatchUp(ctx, in)
	}
	// What was said to the bot before it was Aerie's answers none of its cards.
	if err := t.CatchUp(ctx, nil); err != nil {
		return nil, err
	}
	return problem, in.Advance(ctx, begun, 1)
}
