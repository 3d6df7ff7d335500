package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/message"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/postgres"
)

// Assistant takes what is no command.
type Assistant interface {
	// Present reports whether a model is set up.
	Present() bool
	// Hear is given an approver's words, once for each key, and the brief in their thread, if any.
	Hear(ctx context.Context, key string, from change.Origin, said, brief string) (wait func(context.Context) error, err error)
}

// Hold keeps back the cards of the proposals that Eagle makes for one message.
func (h *Hub) Hold(from change.Origin) (release func(context.Context) error) {
	h.held.Store(from, true)
	return func(ctx context.Context) error {
		h.held.Delete(from)
		return h.announcePending(ctx)
	}
}

func (h *Hub) isHeld(p change.Proposal) bool {
	_, held := h.held.Load(p.Origin)
	return held || h.Unfinished(p)
}

// Reply queues Eagle's words as a quote, so that they cannot pass for a card or an outcome.
func (h *Hub) Reply(ctx context.Context, key string, to change.Origin, answer, failure string) error {
	m := message.New("Eagle:")
	if m.Quoted(answer); failure != "" {
		m.Line("⚠️ Eagle could not finish: %s", message.Inline(failure, 1000))
	} else if answer == "" {
		return nil
	}
	return h.onEach(func(l *link) error {
		if l.Account() != to.Chat {
			return nil
		}
		return l.enqueue(ctx, outgoing{key: "eagle " + key, message: m, place: transport.Place{Thread: to.Thread, Message: to.Message}, answer: true})
	})
}

// answersEagle reports whether a yes or no without a number answers Eagle or a brief. A bare
// one does if Eagle has spoken since the last waiting card of its thread. One with a reason,
// or after a brief, does only if no card waits there.
func (t *turn) answersEagle(ctx context.Context) (bool, error) {
	c := t.command
	if !t.plainYesOrNo() {
		return false, nil
	}
	spoke, spokeErr := t.lastInThread(ctx, "eagle %")
	brief, briefErr := t.lastInThread(ctx, briefKeys)
	if err := errors.Join(spokeErr, briefErr); err != nil || spoke.Position+brief.Position == 0 {
		return false, err
	}
	if t.ReplyTo != "" { // A reply to a card has that card's number by now.
		return true, nil
	}
	cards, err := t.cards(ctx, 0)
	return !slices.ContainsFunc(cards, func(card postedCard) bool {
		return card.in(t.Thread) && (c.Reason != "" || card.posts[0].Position > spoke.Position)
	}), err
}

// plainYesOrNo reports whether the message is one that could answer any question, and not only a card.
func (t *turn) plainYesOrNo() bool {
	c := t.command
	return t.Kind == transport.Said && c.ID == 0 && !c.SaidGo && (c.Verb == reply.Confirm || c.Verb == reply.Reject) && t.meant == nil
}

// These match keys in the outbox.
const (
	noticeKeys = "notice %"
	briefKeys  = "notice run %"
)

func (t *turn) lastInThread(ctx context.Context, keys string) (store.LastInThreadRow, error) {
	return postgres.OrZero(t.hub.store.LastInThread(ctx, store.LastInThreadParams{Transport: t.Account(), Thread: t.Thread, Before: t.Position, Keys: keys}))
}

// askEagle hands the message to Eagle. The terminal waits for the answer.
func (t *turn) askEagle(ctx context.Context) error {
	last, err := t.lastInThread(ctx, briefKeys)
	if err != nil {
		return err
	}
	posts, err := t.hub.store.Posts(ctx, last.OutboxID)
	if err != nil {
		return err
	}
	var brief strings.Builder
	for _, post := range posts {
		brief.WriteString(post.Text + "\n")
	}
	said := t.Text
	if t.Quote != "" {
		said = "Quoting:\n" + t.Quote + "\n\n" + said
	}
	from := change.Origin{Actor: change.Actor{ID: change.Eagle}, For: t.actor.ID, Job: last.Subject, Chat: t.Account(), Thread: t.Thread, Message: t.Message}
	wait, err := t.hub.Assistant.Hear(ctx, t.key("talk"), from, said, brief.String())
	if err != nil {
		return err
	}
	if t.Name() != Terminal {
		return nil
	}
	return wait(ctx)
}
