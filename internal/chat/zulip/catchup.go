package zulip

import (
	"context"
	"slices"
	"strings"

	"aerie/internal/chat"
	"aerie/internal/chat/rest"
)

// CatchUp reads on from the cursor. A reaction has no time, so it takes the safe order:
// each 👎 comes before the messages, and each 👍 after them.
func (t *Transport) CatchUp(ctx context.Context, in *chat.Inbox) error {
	t.catching.Lock()
	defer t.catching.Unlock()
	from, found, err := in.Cursor(ctx, cursor)
	if err != nil {
		return err
	}
	if !found { // nothing from before the first start is an answer
		if from, err = t.newestID(ctx); err != nil {
			return err
		}
		return in.Advance(ctx, cursor, from)
	}
	first, last, movedAt, err := t.reviewCards(ctx, in, from+1)
	if err != nil {
		return err
	}
	if err := in.Hear(ctx, first...); err != nil {
		return err
	}
	s, reached := t.known(), from
	err = t.since(ctx, from, func(messages []message) error {
		var heard []chat.Event
		for _, m := range messages {
			if reached = m.ID; m.Sender != s.self {
				e := m.said(s)
				e.MaybeMoved = e.MaybeMoved || m.SentAt < movedAt[e.Thread]
				heard = append(heard, e)
			}
		}
		return in.Hear(ctx, heard...)
	})
	if err == nil {
		err = in.Hear(ctx, last...)
	}
	if err != nil {
		return err
	}
	return in.Advance(ctx, cursor, reached)
}

// reviewCards finds the reactions to the waiting cards, and their moves. movedAt has the
// time at which a card came into each thread.
func (t *Transport) reviewCards(ctx context.Context, in *chat.Inbox, position int64) (first, last []chat.Event, movedAt map[string]int64, err error) {
	waiting, err := in.Waiting(ctx)
	self, movedAt := t.known().self, map[string]int64{}
	for posts := range slices.Chunk(waiting, 200) {
		var messages []message
		if err == nil {
			messages, err = t.messages(ctx, posts)
		}
		for _, m := range messages {
			if now := m.receipt(self); !slices.Contains(posts, now) {
				first = append(first, chat.Event{Kind: chat.Moved, Receipt: now, Messages: []string{now.Message}})
				movedAt[now.Thread] = max(movedAt[now.Thread], m.MovedAt, m.EditedAt)
			}
			var present []string
			for _, r := range m.Reactions {
				e, ok := r.event(m.ID, position)
				if !ok || r.User == self {
					continue
				}
				if present = append(present, e.Key); e.Text == chat.ThumbDown {
					first = append(first, e)
				} else {
					last = append(last, e)
				}
			}
			first = append(first, t.takenOff(m, present)...)
		}
	}
	return first, last, movedAt, err
}

// takenOff forgets each approver's reactions that m does not have, so that they can count again.
func (t *Transport) takenOff(m message, present []string) (events []chat.Event) {
	for _, user := range t.account.Approvers {
		for code := range meanings {
			if e, _ := (reaction{Code: code, User: user}).event(m.ID, 0); !slices.Contains(present, e.Key) {
				events = append(events, chat.Event{Kind: chat.Unreacted, Key: e.Key})
			}
		}
	}
	return events
}

// messages fetches those of the posts that still exist, in one request where it can.
func (t *Transport) messages(ctx context.Context, posts []chat.Receipt) (messages []message, err error) {
	const batchesFrom = 300
	var ids []string
	for _, post := range posts {
		ids = append(ids, post.Message)
	}
	if len(ids) > 1 && t.known().level >= batchesFrom {
		reply, err := call[page](ctx, t, rest.Get("/messages", "message_ids", "["+strings.Join(ids, ",")+"]", "apply_markdown", "false"))
		if !gone(err) {
			return reply.Messages, err
		}
	}
	for _, id := range ids {
		m, found, err := t.message(ctx, id)
		if err != nil {
			return nil, err
		}
		if found {
			messages = append(messages, m)
		}
	}
	return messages, nil
}
