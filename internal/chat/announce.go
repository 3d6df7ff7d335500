package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/gate"
	"aerie/internal/platform/logs"
	"aerie/internal/platform/postgres"
)

func cardKey(proposal int64) string    { return fmt.Sprint("card ", proposal) }
func outcomeKey(proposal int64) string { return fmt.Sprint("outcome ", proposal) }

// Wants reports whether an event has anything to say in chat.
func (*Hub) Wants(e change.Event) bool {
	return e.Type == gate.EventRejectedAll || (e.Proposal != 0 && e.Type != change.EventApproved && e.Type != change.EventIgnored)
}

// Handle queues what an event has to say. If that keeps failing, it says so instead.
func (h *Hub) Handle(ctx context.Context, e change.Event) error {
	var held bool
	err := h.retry(ctx, func() error {
		if e.Type == gate.EventRejectedAll {
			return h.announceRejections(ctx, e)
		}
		p, err := h.Gate.WithoutDiff(ctx, e.Proposal)
		if err != nil {
			return err
		}
		if held = h.isHeld(p); held {
			return nil
		}
		return h.announceEvent(ctx, e, p)
	}, func(error) {})
	switch {
	case held:
		return river.JobSnooze(250 * time.Millisecond)
	case err == nil || ctx.Err() != nil:
		return err
	}
	h.Log.ErrorContext(ctx, "an event could not be told in chat, and was set aside", "event", e.Seq, "err", err)
	return h.Notify(ctx, change.Notice{
		Key: fmt.Sprint("event ", e.Seq), Topic: change.Failures,
		Text: fmt.Sprintf("Event %d (%s, #%d) could not be told here: %v. On Aerie's machine, see it with: aerie log", e.Seq, e.Type, e.Proposal, err),
	})
}

func (h *Hub) announceEvent(ctx context.Context, e change.Event, p change.Proposal) error {
	switch {
	case e.Type == change.EventStuck:
		stuck := message.New("⚠️ #%d can be neither finished nor put back for now: %s\nAerie keeps trying, and says here how it ends.", p.ID, message.Inline(e.Detail, 1000))
		return h.onEach(func(l *link) error {
			return l.enqueue(ctx, outgoing{key: fmt.Sprint("stuck ", e.Seq), about: p, message: stuck, answer: true, rings: true})
		})
	case e.Type == change.EventReminded && p.State == change.Pending:
		return h.onEach(func(l *link) error {
			return l.enqueue(ctx, outgoing{key: fmt.Sprint("reminder ", p.ID), about: p, message: card.Reminder(p, h.Now()), mayWait: true, rings: true, news: newsReminded})
		})
	case e.Type == change.EventHeld && p.Auto && p.State == change.Pending:
		held := message.New("#%d could not be applied by itself, and waits for a yes: %s", p.ID, message.Inline(e.Detail, 1000))
		return h.onEach(func(l *link) error {
			return errors.Join(l.announce(ctx, p), l.enqueue(ctx, outgoing{key: fmt.Sprint("held ", p.ID), about: p, message: held, news: newsHeld}))
		})
	case e.Type == change.EventType(change.Rejected) || (e.Type == change.EventType(change.Applied) && !p.Auto):
		h.ownerAnswered()
	}
	return h.announce(ctx, p)
}

// announce brings every transport up to date on a proposal, however often it is called.
func (h *Hub) announce(ctx context.Context, p change.Proposal) error {
	neverPending := p.State == change.Refused && p.DecidedBy == "" && !p.Quiet
	if neverPending || (p.Auto && p.State.Open()) || h.isHeld(p) {
		return nil
	}
	if err := h.onEach(func(l *link) error { return l.announce(ctx, p) }); err != nil {
		return err
	}
	if p.State.Open() {
		return nil
	}
	closed := store.CloseCardsParams{Proposals: []int64{p.ID}, State: string(p.State)}
	if p.State == change.Withdrawn && p.DecidedBy == p.Origin.Actor.String() && (p.Origin.Chat == "" || p.Origin.For != "") && p.Origin.Actor.ID != Owner {
		closed.PulledAt = &p.DecidedAt
	}
	if err := h.closeCards(ctx, closed, !needsCard(p)); err != nil {
		return err
	}
	if p.SupersededBy == 0 {
		return nil
	}
	return h.announceID(ctx, p.SupersededBy)
}

// closeCards notes that proposals wait no longer. It drops their unposted reminders, and with drop their unposted cards too.
func (h *Hub) closeCards(ctx context.Context, closed store.CloseCardsParams, drop bool) error {
	if err := h.store.DropUnposted(ctx, store.DropUnpostedParams{Proposals: closed.Proposals, Cards: drop}); err != nil {
		return err
	}
	defer h.wakeAll() // Their buttons are to go.
	return h.store.CloseCards(ctx, closed)
}

func (h *Hub) announceID(ctx context.Context, id int64) error {
	p, err := h.Gate.WithoutDiff(ctx, id)
	if err != nil {
		return err
	}
	return h.announce(ctx, p)
}

// announcePending passes over a proposal that cannot be announced, so that it stops neither the rest nor a start.
func (h *Hub) announcePending(ctx context.Context) error {
	waiting, err := h.Gate.Pending(ctx)
	if err != nil {
		return err
	}
	for _, p := range waiting {
		err := logs.CatchPanic(h.Log, func() error { return h.announceID(ctx, p.ID) })
		if err == nil {
			continue
		}
		if h.isOutage(ctx, err, h.Now()) {
			return err
		}
		h.Log.ErrorContext(ctx, "a card could not be queued", "id", p.ID, "err", err)
	}
	return nil
}

// needsCard reports whether a proposal's card is posted unasked. One that was closed without
// an attempt to apply it asks nothing and has changed nothing. A recorded version is left to the digest.
// A quiet one is a line in another's outcome, so it is news only if that line does not come true.
func needsCard(p change.Proposal) bool {
	if p.Quiet {
		return p.State != change.Applied && p.State != change.Superseded
	}
	return p.State.Open() || (p.State == change.Applied && !p.Recorded()) || p.State == change.Failed
}

// announce queues the proposal's card, and its outcome unless the card already has it.
func (l *link) announce(ctx context.Context, p change.Proposal) error {
	first, err := l.hub.store.FirstCard(ctx, store.FirstCardParams{Transport: l.Account(), Key: cardKey(p.ID)})
	switch noCard := errors.Is(err, pgx.ErrNoRows); {
	case noCard && p.State == change.Applied && p.YesFrom != 0: // The card that had the yes hears of it.
		asked := p
		asked.ID = p.YesFrom
		return l.enqueue(ctx, outgoing{key: outcomeKey(asked.ID), message: card.Outcome(p), about: asked, answer: true})
	case noCard && p.State == change.Applied && p.Recorded() && p.Wording.Announced:
		return l.enqueue(ctx, outgoing{key: fmt.Sprint("recorded ", p.ID), message: card.Recorded(p), about: p, news: news(p.State), channel: l.hub.Delivery(ctx).Routes[change.Cards]})
	case noCard:
		return l.enqueueCard(ctx, p)
	case err != nil:
		return err
	case p.State.Open() || p.CarriedOver() || !change.State(first.CardState).Open():
		return nil
	}
	// The card may be on its way this instant, so begin has the last word on whether this is posted.
	o := outgoing{key: outcomeKey(p.ID), message: card.Outcome(p), about: p, answer: true, rings: p.State == change.Failed}
	if p.State == change.Expired || p.State == change.Withdrawn || p.State == change.Superseded {
		o.answer, o.news = false, news(p.State)
	}
	return l.enqueue(ctx, o)
}

func (l *link) enqueueCard(ctx context.Context, p change.Proposal) error {
	card := outgoing{key: cardKey(p.ID), about: p, isCard: true, rings: true, channel: l.hub.Delivery(ctx).Routes[change.Cards]}
	if p.Origin.Chat == l.Account() {
		card.place = transport.Place{Thread: p.Origin.Thread, Message: p.Origin.Message}
		card.answer = p.Origin.Actor.ID != change.Eagle && p.Origin.Actor.ID != change.Executor // an undo or a retry
	}
	if !card.answer && !needsCard(p) {
		return nil
	}
	if !card.answer {
		card.news = news(p.State)
	}
	rang, err := l.rangLately(ctx, p)
	if err != nil {
		return err
	}
	card.rings = !rang
	return l.enqueue(ctx, card)
}

// rangLately reports whether a card only brings up to date one that an agent or the watcher filed a
// moment ago, and that the owner has been rung for and has not answered. A new warning rings anew.
func (l *link) rangLately(ctx context.Context, p change.Proposal) (bool, error) {
	const oneRequest = 10 * time.Minute
	if p.Replaces == 0 || p.State != change.Pending || (p.Origin.Session == "" && !p.Observed) {
		return false, nil
	}
	earlier, err := l.hub.Gate.WithoutDiff(ctx, p.Replaces)
	if err != nil || earlier.Outcome != "" || p.Tier.Above(earlier.Tier) || p.CreatedAt.Sub(earlier.CreatedAt) > oneRequest {
		return false, err
	}
	if slices.ContainsFunc(p.Findings, func(f change.Finding) bool {
		return f.Level != change.LevelNote && !slices.Contains(earlier.Findings, f)
	}) {
		return false, nil
	}
	return l.hub.store.PostedOpen(ctx, store.PostedOpenParams{Transport: l.Account(), Proposal: earlier.ID})
}

// outcomeDue reports whether the owner needs to hear how a proposal ended: its card asked for an
// answer, or a summary did and it has since expired or been acted on. The caller holds sending.
func (l *link) outcomeDue(ctx context.Context, id int64) (bool, error) {
	asked, err := l.hub.store.PostedOpen(ctx, store.PostedOpenParams{Transport: l.Account(), Proposal: id})
	if err != nil {
		return false, err
	}
	if asked {
		return true, nil
	}
	first, err := postgres.OrZero(l.hub.store.FirstCard(ctx, store.FirstCardParams{Transport: l.Account(), Key: cardKey(id)}))
	if err != nil || first.ToldIn == 0 {
		return false, err
	}
	p, err := l.hub.Gate.WithoutDiff(ctx, id)
	return p.State == change.Expired || needsCard(p), err
}

// cachedSummary is a proposal's Summary, which never changes.
type cachedSummary struct {
	proposal int64
	outdated string
	message  message.Message
}

// summaryOf is Summary, made once for all the transports, since masking a large diff takes seconds.
func (h *Hub) summaryOf(p change.Proposal) message.Message {
	if last := h.lastSummary.Load(); last != nil && last.proposal == p.ID && last.outdated == p.Outdated {
		return last.message
	}
	m := card.Summary(p)
	h.lastSummary.Store(&cachedSummary{p.ID, p.Outdated, m})
	return m
}

// cardOf is card.Whole, with the offer of a preview where there can be one.
func (h *Hub) cardOf(ctx context.Context, p change.Proposal) message.Message {
	m := card.WithEnding(h.summaryOf(p), p)
	if last := &m.Blocks[len(m.Blocks)-1]; p.State.Open() && h.Tryable(ctx, p) {
		last.Text = strings.Replace(last.Text, " · ", fmt.Sprintf(" · `try %d` previews the brief · ", p.ID), 1)
	}
	return m
}
