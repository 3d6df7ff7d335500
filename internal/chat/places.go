package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/poll"
)

// forAerie reports whether Aerie listens where the message was said: in one of its channels, in the
// thread of a card that waits or that it names, or directly. An approver who mentions it anywhere else is heard too, and the turn
// moves to their direct conversation, so that the answer is not shown to everyone there.
func (t *turn) forAerie(ctx context.Context) (bool, error) {
	if !t.Elsewhere {
		return true, nil
	}
	hasCard, err := t.hub.store.ThreadHasCard(ctx, store.ThreadHasCardParams{Transport: t.Account(), Thread: t.Thread, Proposal: reply.Parse(t.Text).ID})
	if t.Elsewhere = !hasCard; err != nil || hasCard || !t.Addressed || !t.Approver(t.User) {
		return hasCard, err
	}
	t.Thread, err = t.Direct(ctx, t.User)
	return err == nil, t.serverFailure(err)
}

// repostLost tells the approvers of each waiting card among the event's messages, and posts it again unless
// it has a copy. The old card waits no longer, so that nothing which was said or done there is found at a later start.
func (t *turn) repostLost(ctx context.Context) error {
	cards, err := t.cards(ctx, 0)
	if err != nil {
		return err
	}
	var lost, proposals, standing []int64
	for _, card := range cards {
		if slices.ContainsFunc(card.posts, func(p store.CardPostsRow) bool { return slices.Contains(t.Messages, p.MessageID) }) {
			lost, proposals = append(lost, card.id), append(proposals, card.proposal)
		} else {
			standing = append(standing, card.proposal)
		}
	}
	if lost == nil {
		return nil
	}
	slices.Sort(proposals)
	proposals = slices.Compact(proposals)
	notice := message.New("The card of %s was moved to where Aerie cannot hear, or deleted, so an answer there is not heard. Answer the one in Aerie's own channel.", card.Numbers(proposals))
	var messages []outgoing
	for _, user := range t.Approvers() {
		thread, err := t.Direct(ctx, user)
		if err != nil {
			return t.serverFailure(err)
		}
		messages = append(messages, outgoing{key: t.key("lost " + user), message: notice, place: transport.Place{Thread: thread}, answer: true})
	}
	for _, id := range slices.DeleteFunc(proposals, func(id int64) bool { return slices.Contains(standing, id) }) {
		p, err := t.hub.Gate.WithoutDiff(ctx, id)
		if err != nil {
			return err
		}
		messages = append(messages, outgoing{key: cardKey(id), about: p, isCard: true, channel: t.hub.Delivery(ctx).Routes[change.Cards]})
	}
	defer poll.Wake(t.queued)
	return pgx.BeginFunc(ctx, t.hub.DB.Service, func(tx pgx.Tx) error {
		q := t.hub.store.WithTx(tx)
		for _, o := range messages {
			if err := q.FreeKey(ctx, store.FreeKeyParams{Transport: t.Account(), Key: o.key}); err != nil {
				return err
			}
			if err := t.enqueueIn(ctx, q, o); err != nil {
				return err
			}
		}
		return q.LoseCards(ctx, lost)
	})
}

// alert tells each approver directly, outside the channels and the outbox.
func (l *link) alert(ctx context.Context, m message.Message) (err error) {
	for _, user := range l.Approvers() {
		thread, failure := l.Direct(ctx, user)
		if failure == nil {
			_, failure = l.Send(ctx, transport.Post{Key: rand.Text(), Place: transport.Place{Thread: thread}, Text: l.Defuse(m.Markdown())})
		}
		err = errors.Join(err, failure)
	}
	return err
}
