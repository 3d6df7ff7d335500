package chat

import (
	"context"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
)

// refused deals with content that the server will not take, so that it blocks nothing
// behind it: the message is tried as a file, and then given up, loudly.
func (l *link) refused(ctx context.Context, row store.AerieChatOutbox, post transport.Post, cause error) error {
	if post.FileName == "" {
		_, err := l.begin(ctx, row, message.Message.Attached)
		return err
	}
	if err := l.giveUp(ctx, row, cause); err != nil {
		return err
	}
	l.mu.Lock()
	l.refusedAt, l.refusedCard = l.hub.Now(), row.CardOf != 0
	l.mu.Unlock()
	l.report(ctx, refusals, change.Errorf(change.ErrForbidden, "%v", cause).
		Hintf("let the bot post messages and files in its channel; a card is tried again every ten minutes"))
	return nil
}

// endRefusal drops the problem of a refused card once each such card has been posted, or its proposal has ended.
func (l *link) endRefusal(ctx context.Context) error {
	l.mu.Lock()
	standing := l.problems[refusals] != nil && l.refusedCard
	l.mu.Unlock()
	if !standing {
		return nil
	}
	owed, err := l.hub.store.RefusedCardIsOwed(ctx, l.Account())
	if err == nil && !owed {
		l.report(ctx, refusals, nil)
	}
	return err
}

// giveUp ends a message that cannot be posted, and says so.
func (l *link) giveUp(ctx context.Context, row store.AerieChatOutbox, cause error) error {
	if err := l.reportUnposted(ctx, row, cause); err != nil {
		return err
	}
	return l.hub.store.FinishMessage(ctx, store.FinishMessageParams{ID: row.ID, State: "refused"})
}

// postpone lets the other messages pass one on which the server keeps failing. It is kept,
// since the server may be unable to post anything for now.
func (l *link) postpone(ctx context.Context, row store.AerieChatOutbox, cause error) error {
	if err := l.reportUnposted(ctx, row, cause); err != nil {
		return err
	}
	return l.hub.store.Postpone(ctx, store.PostponeParams{ID: row.ID, RetryAt: l.hub.Now().Add(retryPause)})
}

// reportUnposted says once that a message could not be posted, unless that message is itself an apology.
func (l *link) reportUnposted(ctx context.Context, row store.AerieChatOutbox, cause error) error {
	const prefix = "refused "
	l.hub.Log.ErrorContext(ctx, "a message could not be posted", "chat", l.Name(), "about", row.Subject, "err", text.Safe(cause.Error()))
	if strings.HasPrefix(row.Key, prefix) {
		return nil
	}
	o := outgoing{key: fmt.Sprint(prefix, "message ", row.ID), place: transport.Place{Thread: row.Thread, Message: row.ReplyTo}, subject: row.Subject, rings: true}
	o.message = message.New("A message about %s could not be posted: %s", message.Inline(row.Subject, 100), message.Inline(cause.Error(), 300))
	if row.CardOf != 0 {
		o.key = fmt.Sprint(prefix, row.CardOf)
		o.message = message.New("The card of #%d could not be posted, so it cannot be confirmed here: %s\nSee it with `aerie show %[1]d`.", row.CardOf, message.Inline(cause.Error(), 300))
	}
	return l.enqueue(ctx, o)
}
