package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/feature"
	"aerie/internal/platform/logs"
	"aerie/internal/platform/postgres"
)

// asAnswer returns the command that the message completes, if it answers a notice that asked a
// question, and is no question itself.
func (t *turn) asAnswer(ctx context.Context) (command string, err error) {
	if t.Kind != transport.Said || t.Text == "" || strings.HasSuffix(t.Text, "?") {
		return "", nil
	}
	key, err := t.respondsTo(ctx)
	if err != nil || !strings.HasPrefix(key, "notice "+change.QuestionKey) {
		return "", err
	}
	return t.hub.Answering(ctx, strings.TrimPrefix(key, "notice "))
}

// respondsTo returns the key of the post that the message was written as a reply to. If it is no
// reply, that is the thread's last notice, unless Eagle or a waiting card has followed it.
func (t *turn) respondsTo(ctx context.Context) (key string, err error) {
	if t.ReplyTo != "" {
		return postgres.OrZero(t.hub.store.KeyOfMessage(ctx, store.KeyOfMessageParams{Transport: t.Account(), MessageID: t.ReplyTo}))
	}
	notice, err := t.lastInThread(ctx, noticeKeys)
	if err != nil || notice.Position == 0 {
		return "", err
	}
	spoke, spokeErr := t.lastInThread(ctx, "eagle %")
	cards, err := t.cards(ctx, 0)
	if err := errors.Join(spokeErr, err); err != nil {
		return "", err
	}
	newerCard := slices.ContainsFunc(cards, func(card postedCard) bool { return card.in(t.Thread) && card.posts[0].Position > notice.Position })
	if newerCard || spoke.Position > notice.Position {
		return "", nil
	}
	return notice.Key, nil
}

// answerQuestion passes the message on, if it answers a notice's question.
func (t *turn) answerQuestion(ctx context.Context) (passed bool, err error) {
	begun, err := t.asAnswer(ctx)
	if begun == "" {
		return false, err
	}
	command, asked, ok := feature.Match(t.hub.Commands, begun+" "+t.Text)
	if !ok {
		return false, nil
	}
	return true, t.run(ctx, command, asked)
}

// run answers a command. On a server that goes on beside the later replies, since a slow
// sync must not hold up a yes. The terminal waits for each answer.
func (t *turn) run(ctx context.Context, command feature.Command, asked feature.Asked) error {
	asked.From, asked.Key = change.Origin{Actor: t.actor, Chat: t.Account(), Thread: t.Thread, Message: t.Message}, t.key("command")
	work := func() error {
		var said string
		err := logs.CatchPanic(t.hub.Log, func() (err error) {
			said, err = command.Run(ctx, asked)
			return err
		})
		m := message.New("%s:", message.Inline(t.Text, 100))
		m.Quoted(said)
		switch {
		case ctx.Err() != nil:
			return t.answer(context.WithoutCancel(ctx), "command", message.New("%s was interrupted. Ask again.", message.Inline(t.Text, 100)))
		case errors.Is(err, change.ErrNotFound): // It only began like a command.
			if passed, err := t.answerQuestion(ctx); passed || err != nil {
				return err
			}
			return t.talk(ctx)
		case err != nil:
			m.Blocks = append(m.Blocks, card.Error(err).Blocks...)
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
