package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/logs"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
)

// outgoing is a message for the outbox. It goes to place if that is set, else to the
// thread of the proposal that it is about, else to a new thread.
type outgoing struct {
	key     string
	message message.Message
	place   transport.Place
	about   change.Proposal
	// isCard says that it is the proposal's card, which is made when its turn comes. An answer
	// to it can confirm the proposal.
	isCard  bool
	subject string
	// channel takes it if it begins a thread, and mayWait holds it through a focus window.
	channel string
	mayWait bool
	// answer says that the owner asked for it, so that it goes first.
	answer bool
	// rings says that it tells of a failure, or of a card that waits.
	rings bool
	// silent says that it makes no sound. A message about a proposal makes none anyway, unless it rings.
	silent bool
	// news is set if it may be left to a summary, when many like it come together.
	news news
}

// retryPause is how long a message that a server would not take waits for its next try.
const retryPause = 10 * time.Minute

func (l *link) enqueue(ctx context.Context, o outgoing) error {
	defer poll.Wake(l.queued)
	return l.enqueueIn(ctx, l.hub.store, o)
}

func (l *link) enqueueIn(ctx context.Context, q *store.Queries, o outgoing) (err error) {
	row := store.EnqueueParams{
		Transport: l.Account(), Key: o.key, Thread: o.place.Thread, ReplyTo: o.place.Message,
		Follows: o.about.ID, Subject: cmp.Or(o.subject, "Aerie"), Channel: o.channel, MayWait: o.mayWait,
		Answer: o.answer, Rings: o.rings, Silent: o.silent, News: string(o.news), Proposer: o.about.Origin.Actor.ID, Now: l.hub.Now(),
	}
	if o.about.ID != 0 {
		row.Subject = fmt.Sprintf("#%d %s", o.about.ID, o.about.Title)
	}
	if o.isCard {
		row.CardOf, row.CardState, row.Waiting = o.about.ID, string(o.about.State), o.about.State.Open()
		row.Follows = cmp.Or(o.about.Replaces, o.about.Retries, o.about.Undoes, o.about.Follows)
	} else if row.Message, err = json.Marshal(o.message); err != nil {
		return err
	}
	return q.Enqueue(ctx, row)
}

// flush sends what is queued and not held. It stops at the first failure, unless that has its
// message set aside. The answers that can pass that message are sent first.
func (l *link) flush(ctx context.Context) error {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	for {
		row, err := l.sendNext(ctx, nil)
		if err != nil && row.ID != 0 {
			if err = l.setAside(ctx, row, err); err != nil {
				l.sendAnswersBehind(ctx, row.ID)
			}
		}
		if err != nil {
			return err
		}
		l.sendTries = tries{}
		if !l.status().Connected {
			return nil
		}
		if row.ID == 0 {
			if outdated, err := l.closeNextCard(ctx); !outdated || err != nil {
				return cmp.Or(err, l.endRefusal(ctx))
			}
		}
	}
}

// sendAnswersBehind sends the answers that wait behind a message which has just failed. One that
// fails too is left for its own turn, which deals with the error.
func (l *link) sendAnswersBehind(ctx context.Context, stuck ...int64) {
	for ctx.Err() == nil {
		row, err := l.sendNext(ctx, stuck)
		if row.ID == 0 {
			return
		}
		if err != nil {
			stuck = append(stuck, row.ID)
		}
	}
}

// setAside takes a message that keeps failing out of the way. While there is hope, it returns the cause.
func (l *link) setAside(ctx context.Context, row store.AerieChatOutbox, cause error) error {
	_, fromServer := errors.AsType[serverError](cause)
	postponedBefore := fromServer && row.RetryAt != nil
	switch {
	case !postponedBefore && !l.sendTries.shouldGiveUp(ctx, l.hub, cause):
		return cause
	case fromServer:
		return l.postpone(ctx, row, cause)
	}
	return l.giveUp(ctx, row, cause)
}

// resolveUnconfirmed returns once the tables know of every post that the server has. A reply can
// arrive before the answer to the very request that posted its card.
func (l *link) resolveUnconfirmed(ctx context.Context) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	rows, err := l.hub.store.Unsettled(ctx, store.UnsettledParams{Transport: l.Account(), Now: l.hub.Now()})
	for _, row := range rows {
		if err == nil {
			err = l.advance(ctx, row, false)
		}
	}
	return err
}

// sendNext takes the next queued message one post further, and returns it. Where some are stuck, it takes only an answer that may pass them.
func (l *link) sendNext(ctx context.Context, stuck []int64) (row store.AerieChatOutbox, err error) {
	l.sending.Lock()
	defer l.sending.Unlock()
	next := store.NextQueuedParams{Transport: l.Account(), Focused: l.hub.Delivery(ctx).Focused, Now: l.hub.Now(), Stuck: stuck}
	if next.Released, err = l.releaseNews(ctx, next.Focused, false); err != nil {
		return row, err
	}
	row, err = postgres.OrZero(l.hub.store.NextQueued(ctx, next))
	if err != nil || row.ID == 0 {
		return row, err
	}
	return row, logs.CatchPanic(l.hub.Log, func() error { return l.advance(ctx, row, true) })
}

// advance sends a message's next post. After a send whose result is unknown, it looks before it
// sends again; without send, it only looks. The caller holds sending.
func (l *link) advance(ctx context.Context, row store.AerieChatOutbox, send bool) error {
	if !row.Begun {
		begun, err := l.begin(ctx, row, message.Message.Split)
		if err != nil {
			return err
		}
		if !begun {
			return l.hub.store.DropMessage(ctx, row.ID)
		}
		if row.News != "" {
			l.countPosted(topic{row.Proposer, news(row.News)})
		}
	}
	rows, err := l.hub.store.Posts(ctx, row.ID)
	if err != nil {
		return err
	}
	next := slices.IndexFunc(rows, func(p store.AerieChatPost) bool { return p.State != "sent" })
	if next < 0 {
		return l.hub.store.FinishMessage(ctx, store.FinishMessageParams{ID: row.ID, State: "sent"})
	}
	post := storedPost(rows[next])
	post.Subject, post.Channel = row.Subject, strings.ToLower(strings.TrimLeft(row.Channel, "#~"))
	if post.Place, err = l.placeOf(ctx, row, rows[:next]); err != nil {
		return err
	}
	post.Silent = !post.Rings && (row.Silent || row.CardOf != 0 || row.Follows != 0 || (!row.Answer && l.hub.quiet()))
	if rows[next].Buttons != "" {
		p, err := l.hub.Gate.WithoutDiff(ctx, row.CardOf)
		if err != nil {
			return err
		}
		post.Buttons = l.hub.buttons(ctx, p, post.ID, false)
	}

	// A card that was stuck while its proposal ended must not ask for an answer now, so it is made anew.
	_, hasHistory := l.Transport.(transport.History)
	outdated := hasHistory && row.Begun && next == 0 && !row.Waiting && change.State(row.CardState).Open() && rows[0].State == "tried"
	receipt, sent, err := l.deliver(ctx, post, rows[next], send && !outdated)
	if outdated && !sent && err == nil {
		_, err := l.begin(ctx, row, message.Message.Split)
		return err
	}
	// An upload can fail for ever while all else works, as behind a proxy with a size limit.
	const uploadTries = 5
	if send && post.FileName != "" {
		if l.failedUploads++; err == nil || transport.NeedsOwner(err) || errors.Is(err, transport.ErrOutside) {
			l.failedUploads = 0
		}
	}
	if errors.Is(err, transport.ErrRefused) || l.failedUploads >= uploadTries {
		l.failedUploads = 0
		return l.refused(ctx, row, post, err)
	}
	if err != nil || !sent {
		return err
	}
	return l.markSent(context.WithoutCancel(ctx), row.ID, post.ID, receipt, next == len(rows)-1)
}

func storedPost(row store.AerieChatPost) transport.Post {
	return transport.Post{ID: row.ID, Key: row.Key, Text: row.Text, FileName: row.FileName, File: row.File, Rings: row.Rings}
}

func (l *link) deliver(ctx context.Context, post transport.Post, row store.AerieChatPost, send bool) (receipt transport.Receipt, sent bool, err error) {
	last, err := l.hub.store.LastPosition(ctx, l.Account())
	if err != nil {
		return receipt, false, err
	}
	if row.State == "tried" {
		if history, ok := l.Transport.(transport.History); ok {
			receipt, sent, err = history.Find(ctx, post, cmp.Or(row.TriedAfter, last))
		}
		if sent || err != nil || !send {
			return receipt, sent, l.serverFailure(err)
		}
	} else if err := l.hub.store.MarkTried(ctx, store.MarkTriedParams{ID: post.ID, After: last}); err != nil {
		return receipt, false, err
	}
	receipt, err = l.Send(ctx, post)
	return receipt, err == nil, l.serverFailure(err)
}

func (l *link) markSent(ctx context.Context, message, post int64, r transport.Receipt, last bool) error {
	defer l.progress()
	return pgx.BeginFunc(ctx, l.hub.DB.Service, func(tx pgx.Tx) error {
		q := l.hub.store.WithTx(tx)
		if err := q.MarkSent(ctx, store.MarkSentParams{ID: post, MessageID: r.Message, Thread: r.Thread, Position: r.Position}); err != nil || !last {
			return err
		}
		return q.FinishMessage(ctx, store.FinishMessageParams{ID: message, State: "sent"})
	})
}

// begin stores the posts that cut makes of a message, in place of any that are unsent. It
// reports false if the message is no longer worth posting.
func (l *link) begin(ctx context.Context, row store.AerieChatOutbox, cut func(message.Message, int) []transport.Post) (begun bool, err error) {
	var m message.Message
	var p change.Proposal
	if row.CardOf != 0 {
		l.hub.rendering.Lock()
		defer l.hub.rendering.Unlock()
		get := l.hub.Gate.Get
		if row.Answer { // The owner may ask for a card long after it was filed.
			get = l.hub.Gate.GetChecked
		}
		if p, err = get(ctx, row.CardOf); err != nil {
			return false, err
		}
		if !row.Begun && !row.Answer && !needsCard(p) {
			return false, nil
		}
		m = l.hub.cardOf(ctx, p)
	} else if err := json.Unmarshal(row.Message, &m); err != nil {
		return false, err
	}
	if row.Key == outcomeKey(row.Follows) {
		if due, err := l.outcomeDue(ctx, row.Follows); !due {
			return false, err
		}
	}
	posts, buttons := l.defused(m, cut), l.buttonsFor(p)
	last := &posts[len(posts)-1]
	due := row.Rings && l.Name() != Terminal && (row.CardOf == 0 || p.State.Open() || p.State == change.Failed)
	if last.Rings = due && !l.hub.quiet(); last.Rings && l.Mention() != "" {
		last.Text += "\n\n" + l.Mention()
	}
	err = pgx.BeginFunc(ctx, l.hub.DB.Service, func(tx pgx.Tx) error {
		q := l.hub.store.WithTx(tx)
		queued, err := q.BeginMessage(ctx, store.BeginMessageParams{ID: row.ID, CardState: string(p.State), Open: p.State.Open(), Unrung: due && !last.Rings})
		if begun = queued > 0; !begun {
			return err
		}
		if err := q.DropUnsentPosts(ctx, row.ID); err != nil {
			return err
		}
		for i, post := range posts {
			stored := store.InsertPostParams{OutboxID: row.ID, Transport: row.Transport, Text: post.Text, FileName: post.FileName, File: post.File, Rings: post.Rings}
			if i == len(posts)-1 {
				stored.Buttons = buttons
			}
			if err := q.InsertPost(ctx, stored); err != nil {
				return err
			}
		}
		return nil
	})
	return begun, err
}

// defused cuts a message into posts that mention nobody. That is done to each post, since a cut can bring
// text out of its code block. It makes a post longer, so one that no longer fits has the message cut smaller.
func (l *link) defused(m message.Message, cut func(message.Message, int) []transport.Post) []transport.Post {
	limit := max(l.Limit()-len(l.Mention()), 0)
	for room := limit; ; room /= 2 {
		posts, fit := cut(m, room), true
		for i := range posts {
			posts[i].Text = l.Defuse(posts[i].Text)
			fit = fit && transport.Length(posts[i].Text) <= limit-message.Reserve/2
		}
		if fit || room <= message.Reserve {
			return posts
		}
	}
}

func (l *link) placeOf(ctx context.Context, row store.AerieChatOutbox, sent []store.AerieChatPost) (transport.Place, error) {
	if len(sent) > 0 {
		last := sent[len(sent)-1]
		return transport.Place{Thread: last.Thread, Message: last.MessageID}, nil
	}
	if row.Thread != "" || row.ReplyTo != "" || row.Follows == 0 {
		return transport.Place{Thread: row.Thread, Message: row.ReplyTo}, nil
	}
	return l.cardPlace(ctx, row.Follows)
}

// cardPlace returns where the proposal's first card stands, if it has been posted.
func (l *link) cardPlace(ctx context.Context, proposal int64) (transport.Place, error) {
	card, err := postgres.OrZero(l.hub.store.CardPlace(ctx, store.CardPlaceParams{Transport: l.Account(), Proposal: proposal}))
	return transport.Place{Thread: card.Thread, Message: card.MessageID}, err
}
