package zulip

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// cursor is the id of the last message that the inbox has. A queue's own ids die with it.
const cursor = "message"

type queue struct {
	ID           string `json:"queue_id"`
	LastEvent    int64  `json:"last_event_id"`
	Longest      int    `json:"max_message_length"`
	LongestTopic int    `json:"max_topic_length"`
	PollSeconds  int    `json:"event_queue_longpoll_timeout_seconds"`
}

type event struct {
	ID      int64   `json:"id"`
	Type    string  `json:"type"`
	Op      string  `json:"op"`
	Message message `json:"message"`
	reaction

	MessageID     int64   `json:"message_id"`
	MessageIDs    []int64 `json:"message_ids"`
	RenderingOnly bool    `json:"rendering_only"`
	Content       *string `json:"content"`
	EditedAt      int64   `json:"edit_timestamp"`
	StreamID      int64   `json:"stream_id"`
	UserIDs       []int64 `json:"user_ids"`
	NewStreamID   int64   `json:"new_stream_id"`
	OldTopic      *string `json:"orig_subject"`
	Topic         *string `json:"subject"`
}

// Listen registers a queue before it catches up, so that nothing falls between the two.
// It returns at any failure. The next call starts afresh, which is right for all of them.
func (t *Transport) Listen(ctx context.Context, in transport.Inbox) error {
	if err := t.login(ctx); err != nil {
		return err
	}
	// What is on the server before the queue exists is older than all that the queue brings.
	latest, err := t.newestID(ctx, 0)
	if err != nil {
		return err
	}
	q, err := call[queue](ctx, t, rest.PostForm("/register", "apply_markdown", "false", "fetch_event_types", `["realm"]`,
		"event_types", `["message","update_message","delete_message","reaction","subscription","stream"]`))
	if err != nil {
		return err
	}
	defer t.release(ctx, q)
	t.server.Update(func(s *server) {
		s.longest, s.longestTopic = cmp.Or(q.Longest, 10_000), cmp.Or(q.LongestTopic, 60)
	})
	problem, err := t.inspect(ctx)
	if err != nil {
		return err
	}
	if err := t.CatchUp(ctx, in); err != nil {
		return err
	}
	in.Ready(ctx, problem)

	for {
		events, err := t.poll(ctx, &q)
		if err != nil {
			return err
		}
		subscribed, changed := t.server.Get().subscribed, problem != nil || slices.ContainsFunc(events, t.changesChannels)
		if changed {
			if problem, err = t.inspect(ctx); err != nil {
				return err
			}
		}
		if err := t.take(ctx, in, events, &latest); err != nil {
			return err
		}
		if !maps.Equal(subscribed, t.server.Get().subscribed) || slices.ContainsFunc(events, func(e event) bool { return e.Type == "subscription" && e.Op == "add" }) {
			if err := t.CatchUp(ctx, in); err != nil {
				return err
			}
		}
		if changed {
			in.Ready(ctx, problem)
		}
	}
}

// changesChannels reports whether the bot or an approver may have joined or left a channel.
func (t *Transport) changesChannels(e event) bool {
	if e.Type == "subscription" && strings.HasPrefix(e.Op, "peer_") {
		return slices.ContainsFunc(e.UserIDs, func(id int64) bool { return slices.Contains(t.account.Approvers, id) })
	}
	return e.Type == "subscription" || e.Type == "stream"
}

func (t *Transport) release(ctx context.Context, q queue) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	req := rest.Get("/events", "queue_id", q.ID)
	req.Method = http.MethodDelete
	_, _ = call[struct{}](ctx, t, req) // the server drops it in ten minutes anyway
}

// poll waits for events. The next poll deletes them on the server, so they must have
// been stored by then.
func (t *Transport) poll(ctx context.Context, q *queue) (events []event, err error) {
	req := rest.Get("/events", "queue_id", q.ID, "last_event_id", decimal(q.LastEvent))
	req.Timeout = time.Duration(cmp.Or(q.PollSeconds, 90)) * time.Second
	reply, err := call[struct{ Events []json.RawMessage }](ctx, t, req)
	for _, raw := range reply.Events {
		var e event
		// A field of an unexpected type is skipped, so that one odd event blocks nothing.
		if _ = json.Unmarshal(raw, &e); e.ID > q.LastEvent {
			q.LastEvent, events = e.ID, append(events, e)
		}
	}
	return events, err
}

// take stores a poll's events. latest is the newest message that is known to be older
// than them, which is all that says when a reaction was made.
func (t *Transport) take(ctx context.Context, in transport.Inbox, events []event, latest *int64) error {
	t.catching.Lock()
	defer t.catching.Unlock()
	s, before := t.server.Get(), *latest
	var heard []transport.Event
	for _, e := range events {
		switch e.Type {
		case "message":
			if *latest = max(*latest, e.Message.ID); e.Message.Sender != s.self {
				heard = append(heard, t.said(e.Message))
			}
		case "reaction":
			if reacted, ok := e.event(e.MessageID, *latest+1); ok && e.User != s.self {
				if e.Op == "remove" {
					reacted.Kind = transport.Unreacted
				}
				heard = append(heard, reacted)
			}
		case "update_message":
			updates, err := t.updates(ctx, e)
			if err != nil {
				return err
			}
			heard = append(heard, updates...)
		case "delete_message": // It is also what the bot is told of a move to a private channel.
			heard = append(heard, transport.Event{Kind: transport.Lost, Messages: transport.Decimals(append(e.MessageIDs, e.MessageID))})
		}
	}
	if err := in.Hear(ctx, heard...); err != nil || *latest == before {
		return err
	}
	return in.Advance(ctx, cursor, *latest)
}

func (t *Transport) updates(ctx context.Context, e event) (heard []transport.Event, _ error) {
	s := t.server.Get()
	if e.RenderingOnly { // a link's preview
		return nil, nil
	}
	if e.Content != nil {
		heard = append(heard, transport.Event{Kind: transport.Edited, Messages: []string{decimal(e.MessageID)}})
	}
	if e.Content != nil && slices.Contains(t.account.Approvers, e.User) { // The event does not say where the message stands.
		m, found, err := t.message(ctx, decimal(e.MessageID))
		if err != nil {
			return nil, err
		}
		m.Content = *e.Content
		if edit := t.said(m); found {
			edit.Key, edit.Taint = "edit "+decimal(e.MessageID)+" "+decimal(e.EditedAt), "it was edited"
			heard = append(heard, edit)
		}
	}
	if e.OldTopic != nil {
		moved := transport.Event{Kind: transport.Moved, Messages: transport.Decimals(e.MessageIDs)}
		moved.Thread = topicThread(cmp.Or(e.NewStreamID, e.StreamID), *cmp.Or(e.Topic, e.OldTopic))
		if e.NewStreamID != 0 && !s.subscribed[e.NewStreamID] {
			moved.Kind = transport.Lost
		}
		heard = append(heard, moved)
	}
	return heard, nil
}
