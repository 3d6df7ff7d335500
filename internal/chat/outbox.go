package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/store"
)

// outgoing is a message for the outbox. It goes to place if that is set, else to the
// thread of the proposal that it is about, else to a new thread.
type outgoing struct {
	key     string
	message Message
	place   Place
	about   change.Proposal
	// isCard says that an answer to it can confirm the proposal.
	isCard  bool
	subject string
	// channel takes it if it begins a thread, and mayWait holds it through a focus window.
	channel string
	mayWait bool
}

func (l *link) enqueue(ctx context.Context, o outgoing) error {
	message, err := json.Marshal(o.message)
	if err != nil {
		return err
	}
	row := store.EnqueueParams{
		Transport: l.Account(), Key: o.key, Message: message, Thread: o.place.Thread, ReplyTo: o.place.Message,
		Follows: o.about.ID, Subject: cmp.Or(o.subject, "Aerie"), Channel: o.channel, MayWait: o.mayWait, Now: l.hub.now(),
	}
	if o.about.ID != 0 {
		row.Subject = fmt.Sprintf("#%d %s", o.about.ID, o.about.Title)
	}
	if o.isCard {
		row.CardOf, row.CardState, row.Waiting = o.about.ID, string(o.about.State), o.about.State.Open()
		row.Follows = cmp.Or(o.about.Replaces, o.about.Retries, o.about.Undoes, o.about.Follows)
	}
	err = l.hub.store.Enqueue(ctx, row)
	wake(l.queued)
	return err
}

// announce queues the proposal's card, and its outcome unless the card already has it.
func (l *link) announce(ctx context.Context, p change.Proposal) error {
	key := fmt.Sprint("card ", p.ID)
	shown, err := l.hub.store.FirstCard(ctx, store.FirstCardParams{Transport: l.Account(), Key: key})
	if errors.Is(err, pgx.ErrNoRows) {
		card := outgoing{key: key, message: l.hub.card(ctx, p), about: p, isCard: true, channel: l.hub.Manners(ctx).Routes[change.Cards]}
		if p.Origin.Chat == l.Account() {
			card.place = Place{Thread: p.Origin.Thread, Message: p.Origin.Message}
		}
		return l.enqueue(ctx, card)
	}
	if err != nil || p.State.Open() || !change.State(shown).Open() {
		return err
	}
	return l.enqueue(ctx, outgoing{key: fmt.Sprint("outcome ", p.ID), message: outcome(p), about: p})
}

// flush sends what is queued, in order, and stops at the first failure.
func (l *link) flush(ctx context.Context) error {
	for {
		if idle, err := l.sendNext(ctx, true); idle || err != nil || !l.status().Connected {
			return err
		}
	}
}

// settle returns once the tables know of every post that the server has. A reply can
// arrive before the answer to the very request that posted its card.
func (l *link) settle(ctx context.Context) error {
	_, err := l.sendNext(ctx, false)
	return err
}

// sendNext takes the oldest queued message one post further. After a send whose result
// is unknown, it looks before it sends again; without send, it only looks.
func (l *link) sendNext(ctx context.Context, send bool) (idle bool, err error) {
	l.sending.Lock()
	defer l.sending.Unlock()
	q := l.hub.store
	row, err := q.NextQueued(ctx, store.NextQueuedParams{Transport: l.Account(), Focused: l.hub.Manners(ctx).Focused})
	if errors.Is(err, pgx.ErrNoRows) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	rows, err := q.Posts(ctx, row.ID)
	if err == nil && len(rows) == 0 && send {
		rows, err = l.lay(ctx, row, Message.split)
	}
	next := slices.IndexFunc(rows, func(p store.AerieChatPost) bool { return p.State != "sent" })
	if err != nil || next < 0 || (!send && rows[next].State == "new") {
		return true, err
	}
	post := storedPost(rows[next])
	post.Subject, post.Channel = row.Subject, strings.ToLower(strings.TrimLeft(row.Channel, "#~"))
	if post.Place, err = l.placeOf(ctx, row, rows[:next]); err != nil {
		return false, err
	}

	receipt, sent, err := l.deliver(ctx, post, rows[next].State == "tried", send)
	// An upload can fail for ever while all else works, as behind a proxy with a size limit.
	const uploadTries = 5
	if l.failures++; err == nil {
		l.failures = 0
	}
	if errors.Is(err, ErrRefused) || (send && post.FileName != "" && l.failures >= uploadTries && !NeedsOwner(err)) {
		l.failures = 0
		return false, l.refused(ctx, row, post, err)
	}
	if err != nil || !sent {
		return false, err
	}
	return false, l.markSent(context.WithoutCancel(ctx), row.ID, post.ID, receipt, next == len(rows)-1)
}

func storedPost(row store.AerieChatPost) Post {
	return Post{ID: row.ID, Key: row.Key, Text: row.Text, FileName: row.FileName, File: row.File}
}

func (l *link) deliver(ctx context.Context, post Post, tried, send bool) (receipt Receipt, sent bool, err error) {
	if tried {
		last, err := l.hub.store.LastPosition(ctx, l.Account())
		if err != nil {
			return receipt, false, err
		}
		if receipt, sent, err = l.Find(ctx, post, last); sent || err != nil || !send {
			return receipt, sent, err
		}
	} else if err := l.hub.store.MarkTried(ctx, post.ID); err != nil {
		return receipt, false, err
	}
	receipt, err = l.Send(ctx, post)
	return receipt, err == nil, err
}

func (l *link) markSent(ctx context.Context, message, post int64, r Receipt, last bool) error {
	err := pgx.BeginFunc(ctx, l.hub.pool, func(tx pgx.Tx) error {
		q := l.hub.store.WithTx(tx)
		if err := q.MarkSent(ctx, store.MarkSentParams{ID: post, MessageID: r.Message, Thread: r.Thread, Position: r.Position}); err != nil || !last {
			return err
		}
		return q.FinishMessage(ctx, store.FinishMessageParams{ID: message, State: "sent"})
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.posted)
	l.posted = make(chan struct{})
	return err
}

// lay stores the posts that cut makes of a message, in place of any that are unsent.
func (l *link) lay(ctx context.Context, row store.AerieChatOutbox, cut func(Message, int) []Post) (rows []store.AerieChatPost, err error) {
	var m Message
	if err := json.Unmarshal(row.Message, &m); err != nil {
		return nil, err
	}
	err = pgx.BeginFunc(ctx, l.hub.pool, func(tx pgx.Tx) error {
		q := l.hub.store.WithTx(tx)
		err := q.DropUnsentPosts(ctx, row.ID)
		for _, p := range cut(m, l.Limit()) {
			if err == nil {
				err = q.InsertPost(ctx, store.InsertPostParams{OutboxID: row.ID, Transport: row.Transport, Text: p.Text, FileName: p.FileName, File: p.File})
			}
		}
		if err == nil {
			rows, err = q.Posts(ctx, row.ID)
		}
		return err
	})
	return rows, err
}

func (l *link) placeOf(ctx context.Context, row store.AerieChatOutbox, sent []store.AerieChatPost) (Place, error) {
	if len(sent) > 0 {
		last := sent[len(sent)-1]
		return Place{Thread: last.Thread, Message: last.MessageID}, nil
	}
	if row.Thread != "" || row.ReplyTo != "" || row.Follows == 0 {
		return Place{Thread: row.Thread, Message: row.ReplyTo}, nil
	}
	return l.cardPlace(ctx, row.Follows)
}

// cardPlace returns where the proposal's first card stands, if it has been posted.
func (l *link) cardPlace(ctx context.Context, proposal int64) (Place, error) {
	card, err := l.hub.store.CardPlace(ctx, store.CardPlaceParams{Transport: l.Account(), Proposal: proposal})
	if errors.Is(err, pgx.ErrNoRows) {
		return Place{}, nil
	}
	return Place{Thread: card.Thread, Message: card.MessageID}, err
}

// refused deals with content that the server will not take, so that it blocks nothing
// behind it: the message is tried as a file, and then given up, loudly.
func (l *link) refused(ctx context.Context, row store.AerieChatOutbox, post Post, cause error) error {
	if post.FileName == "" {
		_, err := l.lay(ctx, row, Message.attached)
		return err
	}
	l.hub.log.ErrorContext(ctx, "a message could not be posted", "chat", l.Name(), "about", row.Subject, "err", text.Safe(cause.Error()))
	if row.CardOf != 0 {
		apology := say("The card of #%d could not be posted, so it cannot be confirmed here: %s\nSee it with `aerie show %[1]d`.", row.CardOf, inline(cause.Error(), 300))
		place := Place{Thread: row.Thread, Message: row.ReplyTo}
		if err := l.enqueue(ctx, outgoing{key: fmt.Sprint("refused ", row.CardOf), message: apology, place: place, subject: row.Subject}); err != nil {
			return err
		}
	}
	if err := l.hub.store.FinishMessage(ctx, store.FinishMessageParams{ID: row.ID, State: "refused"}); err != nil {
		return err
	}
	l.mu.Lock()
	l.refusedAt = l.hub.now()
	l.mu.Unlock()
	l.report(ctx, refusals, change.Errorf(change.ErrForbidden, "%v", cause).
		Hintf("let the bot post messages and files in its channel; a card is tried again every ten minutes"))
	return nil
}
