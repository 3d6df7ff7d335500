package chat

import (
	"context"
	"errors"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
)

// landingHere returns the landing that the message asks more of, or 0. That is the newest card in
// its thread, unless Eagle has spoken since, or the message is a question.
func (t *turn) landingHere(ctx context.Context) (int64, error) {
	if t.Text == "" || strings.HasSuffix(t.Text, "?") {
		return 0, nil
	}
	cards, err := t.cards(ctx, 0)
	var newest postedCard
	for _, card := range cards {
		if card.in(t.Thread) && card.posts[0].Position < t.Position {
			newest = card
		}
	}
	if err != nil {
		return 0, err
	}
	if newest.proposal == 0 {
		return 0, nil
	}
	spoke, spokeErr := t.lastInThread(ctx, "eagle %")
	p, err := t.hub.Gate.WithoutDiff(ctx, newest.proposal)
	if err := errors.Join(spokeErr, err); err != nil || !p.Wording.Continues || spoke.Position > newest.posts[0].Position {
		return 0, err
	}
	return p.ID, nil
}

// run answers a command. On a server that goes on beside the later replies, since a slow
// sync must not hold up a yes. The terminal waits for each answer.
func (t *turn) run(ctx context.Context, command feature.Command, asked feature.Asked) error {
	asked.From, asked.Key = change.Origin{Actor: t.actor, Chat: t.Account(), Thread: t.Thread, Message: t.Message}, t.key("command")
	work := func() error {
		var said string
		err := t.hub.unpanic(func() (err error) {
			said, err = command.Run(ctx, asked)
			return err
		})
		m := say("%s:", inline(t.Text, 100))
		m.quoted(said)
		switch {
		case ctx.Err() != nil:
			return t.answer(context.WithoutCancel(ctx), "command", say("%s was interrupted. Ask again.", inline(t.Text, 100)))
		case errors.Is(err, change.ErrNotFound):
			return t.talk(ctx)
		case err != nil:
			m.Blocks = append(m.Blocks, trouble(err).Blocks...)
		}
		return t.answer(ctx, "command", m)
	}
	if t.Name() == Terminal || command.Quick {
		return work()
	}
	t.loops.Go(func() {
		if err := work(); err != nil && ctx.Err() == nil {
			t.hub.Log.WarnContext(ctx, "a command in chat got no answer", "err", err)
		}
	})
	return nil
}
