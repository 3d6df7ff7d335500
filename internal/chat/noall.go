package chat

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/gate"
)

func rejectionsKey(seq int64) string { return fmt.Sprint("rejected all ", seq) }

// rejectAll acts on `no all`. It covers what is surely older than the reply, however late that is
// heard: what came before a message of Aerie's that stands above it, or before its own time.
func (t *turn) rejectAll(ctx context.Context) error {
	upTo, err := t.hub.store.NewestPostedBefore(ctx, store.NewestPostedBeforeParams{Transport: t.Account(), Position: t.Position})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if t.At.After(upTo) {
		upTo = t.At
	}
	t.hub.clearing.Lock()
	defer t.hub.clearing.Unlock()
	d := change.Decision{By: t.actor, Reason: text.Clip(t.command.Reason, change.MaxReason)}
	done, err := t.hub.Gate.RejectAll(ctx, d, gate.Selection{UpTo: &upTo, Except: t.busyProposals})
	if err != nil {
		return t.reportResult(ctx, change.Proposal{}, err)
	}
	o := outgoing{key: t.key("no all"), message: message.New("Nothing was rejected."), place: t.Place, answer: true}
	if len(done.Rejected) > 0 {
		o.key, o.message = rejectionsKey(done.Event), rejections(done.Rejected, t.actor.String())
	}
	if len(done.Observed) > 0 {
		o.message.Line("Left for an answer of their own, since a no would undo edits made outside Aerie: %s.", card.Numbers(done.Observed))
	}
	if len(done.Newer) > 0 {
		o.message.Line("Left, since they may be newer than your message: %s. Another `no all` takes them too.", card.Numbers(done.Newer))
	}
	return t.enqueue(ctx, o)
}

// announceRejections tells each transport, in one message, of the proposals that were rejected together.
func (h *Hub) announceRejections(ctx context.Context, e change.Event) error {
	proposals, err := h.Gate.RejectedWith(ctx, e)
	if err != nil {
		return err
	}
	var ids []int64
	for _, p := range proposals {
		ids = append(ids, p.ID)
	}
	h.clearing.Lock()
	defer h.clearing.Unlock()
	o := outgoing{key: rejectionsKey(e.Seq), subject: "Many proposals", message: rejections(ids, e.Actor), channel: h.Delivery(ctx).Routes[change.Cards], answer: true}
	if err := h.onEach(func(l *link) error { return l.enqueue(ctx, o) }); err != nil {
		return err
	}
	if err := h.closeCards(ctx, store.CloseCardsParams{Proposals: ids, State: string(change.Rejected)}, true); err != nil {
		return err
	}
	h.ownerAnswered()
	return h.store.TellOutcomesIn(ctx, store.TellOutcomesInParams{Key: o.key, Proposals: ids})
}

func rejections(ids []int64, by string) message.Message {
	return message.New("%d rejected by %s: %s. `retry %d` proposes one again.", len(ids), message.Inline(by, 100), card.Numbers(ids), ids[0])
}
