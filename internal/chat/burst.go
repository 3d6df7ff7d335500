package chat

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/platform/poll"
)

const (
	// So many messages on one topic are posted at once within burstWindow. Any more are held.
	freeNews    = 15
	burstWindow = 10 * time.Minute
	// A burst has ended when nothing is added for burstLull, which is longer than the pause between two sweeps.
	burstLull = 8 * time.Second
	// mostCards is how many cards that ask for an answer are still posted one by one when their burst has ended.
	mostCards = 50
	// longestHold is how long a burst that does not end is held, and the least time between its summaries.
	longestHold = 3 * time.Minute
)

// news is what a message says of its proposal: the name of a state, or one of the constants.
type news string

const (
	newsPending       = news(change.Pending)
	newsReminded news = "reminded"
	newsHeld     news = "held"
)

// topic is what the messages of a burst have in common. One proposer's burst holds back nothing of another's.
type topic struct {
	proposer string
	news     news
}

// burst is what has lately been posted on a topic.
type burst struct {
	posted     []time.Time
	summarised time.Time
	// released is the last message that is to be posted by itself, though it was held.
	released int64
}

func (l *link) burstOn(on topic) *burst {
	b := l.bursts[on]
	if b == nil {
		b = &burst{}
		l.bursts[on] = b
	}
	b.posted = slices.DeleteFunc(b.posted, func(at time.Time) bool { return l.hub.Now().Sub(at) > burstWindow })
	return b
}

func (l *link) countPosted(on topic) {
	b := l.burstOn(on)
	b.posted = append(b.posted, l.hub.Now())
}

// ownerAnswered starts the count of cards afresh, since cards that get answers are no flood.
func (h *Hub) ownerAnswered() {
	for _, l := range *h.links.Load() {
		l.answered.Store(true)
		poll.Wake(l.queued)
	}
}

// endBursts has what is held posted or summarised now.
func (l *link) endBursts(ctx context.Context) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	_, err := l.releaseNews(ctx, l.hub.Delivery(ctx).Focused, true)
	return err
}

// releaseNews returns the queued news that may be taken up now, and queues a summary in place
// of each burst that has ended. The rest is held. The caller holds sending.
func (l *link) releaseNews(ctx context.Context, focused, endAll bool) (released []int64, err error) {
	if l.answered.Swap(false) {
		for on := range l.bursts {
			if on.news == newsPending {
				delete(l.bursts, on)
			}
		}
	}
	rows, err := l.hub.store.QueuedNews(ctx, store.QueuedNewsParams{Transport: l.Account(), Focused: focused})
	if err != nil {
		return nil, err
	}
	queued := map[topic][]store.QueuedNewsRow{}
	for _, row := range rows {
		if on := (topic{row.Proposer, news(row.News)}); row.Needless || row.ID <= l.burstOn(on).released {
			released = append(released, row.ID)
		} else {
			queued[on] = append(queued[on], row)
		}
	}
	for on, rows := range queued {
		b, now, last := l.burstOn(on), l.hub.Now(), rows[len(rows)-1]
		total := len(b.posted) + len(rows)
		ended := endAll || now.Sub(last.CreatedAt) >= burstLull || now.Sub(rows[0].CreatedAt) >= longestHold
		switch {
		case total <= freeNews:
			released = append(released, rows[0].ID)
		case ended && on.news == newsPending && total <= mostCards:
			released, b.released = append(released, rows[0].ID), last.ID
		case !ended || (!endAll && now.Sub(b.summarised) < longestHold):
			l.hub.Pace.Stir() // It is the sweep that ends a burst.
		case len(rows) == 1: // it is its own summary
			released, b.released, b.summarised = append(released, last.ID), last.ID, now
		default:
			if err := l.summarise(ctx, on, rows); err != nil {
				return nil, fmt.Errorf("summarise a burst: %w", err)
			}
			b.summarised = now
		}
	}
	return released, nil
}

// summarise queues one message in place of many.
func (l *link) summarise(ctx context.Context, on topic, rows []store.QueuedNewsRow) error {
	instead := store.TellInParams{Transport: l.Account(), Key: fmt.Sprint("summary ", rows[0].ID)}
	var proposals []int64
	for _, row := range rows {
		instead.Ids = append(instead.Ids, row.ID)
		if row.CardOf != 0 {
			proposals = append(proposals, row.CardOf)
		} else {
			proposals = append(proposals, row.Follows)
		}
	}
	slices.Sort(proposals)
	o := outgoing{key: instead.Key, subject: "Many proposals", message: summary(on, proposals), channel: l.hub.Delivery(ctx).Routes[change.Cards]}
	o.rings = slices.Contains([]news{newsPending, newsReminded, news(change.Failed)}, on.news)
	return pgx.BeginFunc(ctx, l.hub.DB.Service, func(tx pgx.Tx) error {
		q := l.hub.store.WithTx(tx)
		if err := l.enqueueIn(ctx, q, o); err != nil {
			return err
		}
		return q.TellIn(ctx, instead)
	})
}

func summary(on topic, proposals []int64) message.Message {
	const listAll, clearAll = " `pending` lists them.", " `no all` rejects all that is pending."
	what, next := "are "+string(on.news), ""
	switch on.news {
	case newsPending:
		what, next = "wait for an answer", listAll+" None can be confirmed here until its card is posted."+clearAll
	case newsReminded:
		what, next = "still wait, and expire soon", listAll+clearAll
	case newsHeld:
		what, next = "could not be applied by themselves, and wait for a yes", listAll+clearAll
	case news(change.Applied):
		what, next = "were applied", fmt.Sprintf(" `undo %d` takes one back.", proposals[0])
	case news(change.Expired):
		what, next = "expired unanswered", fmt.Sprintf(" `retry %d` proposes one again.", proposals[0])
	}
	m := message.New("%d proposals from %s %s: %s.", len(proposals), message.Inline(on.proposer, 100), what, card.Numbers(proposals))
	m.Line("`show %d` posts the card of one.%s", proposals[0], next)
	return m
}
