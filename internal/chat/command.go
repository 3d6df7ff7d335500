package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
)

// asAnswer returns the command that the message completes, if it answers a notice that asked a
// question. It does if that is the last word in its thread, and the message is no question itself.
func (t *turn) asAnswer(ctx context.Context) (command string, err error) {
	if t.Kind != Said || t.Text == "" || strings.HasSuffix(t.Text, "?") {
		return "", nil
	}
	question, err := t.lastInThread(ctx, "notice "+change.QuestionKey+"%")
	if err != nil || question.Position == 0 {
		return "", err
	}
	spoke, spokeErr := t.lastInThread(ctx, "eagle %")
	brief, briefErr := t.lastInThread(ctx, briefKeys)
	cards, err := t.cards(ctx, 0)
	if err := errors.Join(spokeErr, briefErr, err); err != nil {
		return "", err
	}
	newerCard := slices.ContainsFunc(cards, func(card postedCard) bool { return card.in(t.Thread) && card.posts[0].Position > question.Position })
	if newerCard || max(spoke.Position, brief.Position) > question.Position {
		return "", nil
	}
	return t.hub.Answering(ctx, strings.TrimPrefix(question.Key, "notice "))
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
