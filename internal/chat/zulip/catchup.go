package zulip

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aerie/internal/chat/transport"
)

// CatchUp reads on from the cursors. A reaction has no time, so it takes the safe order:
// each 👎 comes before the messages, and each 👍 after them.
func (t *Transport) CatchUp(ctx context.Context, in transport.Inbox) error {
	t.catching.Lock()
	defer t.catching.Unlock()
	from, _, err := in.Cursor(ctx, cursor)
	if err != nil {
		return err
	}
	heard, last, movedAt, err := t.reviewCards(ctx, in, from+1)
	if err != nil {
		return err
	}
	messages, reached, err := t.unread(ctx, in)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if m.Sender != t.server.Get().self {
			e := t.said(m)
			e.MaybeMoved = e.MaybeMoved || m.SentAt < movedAt[e.Thread]
			heard = append(heard, e)
		}
	}
	if err := in.Hear(ctx, append(heard, last...)...); err != nil {
		return err
	}
	for name, position := range reached {
		if err := in.Advance(ctx, name, position); err != nil {
			return err
		}
	}
	return nil
}

// unread returns the messages after the cursors, in order, and where each cursor then stands. What was
// said while the bot was unsubscribed or deactivated is not among those that it received, so each of
// its channels has a cursor too. What is older than a cursor's first use is no answer.
func (t *Transport) unread(ctx context.Context, in transport.Inbox) (unread []message, reached map[string]int64, err error) {
	names, lists := []string{cursor}, map[string]int64{cursor: 0}
	for _, name := range t.account.Channels {
		name = strings.ToLower(name)
		if names = append(names, "channel "+name); t.server.Get().channels[name] != 0 {
			lists["channel "+name] = t.server.Get().channels[name]
		}
	}
	reached = map[string]int64{}
	for name, channel := range lists {
		from, found, err := in.Cursor(ctx, name)
		var messages []message
		if err == nil && found {
			messages, err = t.since(ctx, from, channel)
		} else if err == nil {
			reached[name], err = t.newestID(ctx, channel)
		}
		if err != nil {
			return nil, nil, err
		}
		for _, m := range messages {
			if reached[name] = m.ID; channel == 0 || m.missed() {
				unread = append(unread, m)
			}
		}
	}
	slices.SortFunc(unread, func(a, b message) int { return cmp.Compare(a.ID, b.ID) })
	return unread, reached, in.KeepCursors(ctx, names)
}

// reviewCards finds the reactions to the waiting cards, their moves, and those that are lost. movedAt
// has the time at which a card came into each thread.
func (t *Transport) reviewCards(ctx context.Context, in transport.Inbox, position int64) (first, last []transport.Event, movedAt map[string]int64, err error) {
	waiting, err := in.Waiting(ctx)
	s, movedAt := t.server.Get(), map[string]int64{}
	// A card that cannot be read may be in a private channel to which the bot has yet to return.
	awaitsReturn := slices.ContainsFunc(t.account.Channels, func(name string) bool { return s.channels[strings.ToLower(name)] == 0 })
	var lost []string
	for posts := range slices.Chunk(waiting, 200) {
		var messages []message
		if err == nil {
			messages, err = t.messages(ctx, posts)
		}
		for _, post := range posts {
			i := slices.IndexFunc(messages, func(m message) bool { return decimal(m.ID) == post.Message })
			if i < 0 || !s.hears(messages[i]) {
				if (i < 0 && !awaitsReturn) || (i >= 0 && !t.listed(messages[i].channel())) {
					lost = append(lost, post.Message)
				}
				continue
			}
			m := messages[i]
			if now := m.receipt(s.self); now != post {
				first = append(first, transport.Event{Kind: transport.Moved, Receipt: now, Messages: []string{now.Message}})
				movedAt[now.Thread] = max(movedAt[now.Thread], m.MovedAt, m.EditedAt)
			}
			var present []string
			for _, r := range m.Reactions {
				e, ok := r.event(m.ID, position)
				if !ok || r.User == s.self {
					continue
				}
				if present = append(present, e.Key); e.Text == transport.ThumbDown {
					first = append(first, e)
				} else {
					last = append(last, e)
				}
			}
			first = append(first, t.takenOff(m, present)...)
		}
	}
	if lost != nil {
		first = append(first, transport.Event{Kind: transport.Lost, Messages: lost})
	}
	return first, last, movedAt, err
}

// takenOff forgets each approver's reactions that m does not have, so that they can count again.
func (t *Transport) takenOff(m message, present []string) (events []transport.Event) {
	for _, user := range t.account.Approvers {
		for code := range meanings {
			if e, _ := (reaction{Code: code, User: user}).event(m.ID, 0); !slices.Contains(present, e.Key) {
				events = append(events, transport.Event{Kind: transport.Unreacted, Key: e.Key})
			}
		}
	}
	return events
}

// messages fetches those of the posts that still exist, in one request where it can.
func (t *Transport) messages(ctx context.Context, posts []transport.Receipt) (messages []message, err error) {
	const batchesFrom = 300
	var ids []string
	for _, post := range posts {
		ids = append(ids, post.Message)
	}
	if len(ids) > 1 && t.server.Get().level >= batchesFrom {
		reply, err := t.list(ctx, 0, "message_ids", "["+strings.Join(ids, ",")+"]")
		return reply.Messages, err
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
