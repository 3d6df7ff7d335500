package mattermost

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

const (
	// A ping finds a socket that died while the laptop slept, and a token that was revoked,
	// which closes no socket. It has until the next one to be answered.
	pingEvery = 10 * time.Second
	// One frame holds a whole post, escaped twice.
	largestFrame = 16 << 20
)

// frame is an event, or the answer to a ping. Its error is never read, since the server
// puts the token in it.
type frame struct {
	Event  string `json:"event"`
	Seq    int64  `json:"seq"`
	Status string `json:"status"`
	Data   struct {
		// Post and Reaction are JSON in a string.
		Post        string `json:"post"`
		Reaction    string `json:"reaction"`
		ChannelType string `json:"channel_type"`
		User        string `json:"user_id"`
		Updated     user   `json:"user"`
	} `json:"data"`
	Broadcast struct {
		User string `json:"user_id"`
	} `json:"broadcast"`
}

// socket is one connection. It is never resumed: each begins afresh, with a catch-up.
type socket struct {
	conn   *websocket.Conn
	frames chan frame
	// failure is set before frames is closed.
	failure error
}

func (t *Transport) dial(ctx context.Context) (*socket, error) {
	if err := t.client.Wait(ctx); err != nil {
		return nil, err
	}
	opening, cancel := context.WithTimeout(ctx, 3*pingEvery)
	defer cancel()
	conn, response, err := websocket.Dial(opening, t.client.Base+"/websocket", &websocket.DialOptions{HTTPClient: rest.Direct, HTTPHeader: t.client.Header()}) //nolint:bodyclose // the library does
	if response != nil {
		t.client.NoteRateLimit(response)
	}
	if err != nil && response != nil && response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
		return nil, change.Errorf(change.ErrForbidden, "Mattermost's WebSocket does not open: the server answered %d", response.StatusCode).
			Hintf("have the proxy before it pass WebSocket upgrades to /api/v4/websocket")
	}
	if err != nil {
		return nil, fmt.Errorf("open the socket: %w", err)
	}
	conn.SetReadLimit(largestFrame)
	// The reader goes on during a catch-up, since it also answers the server's pings.
	s := &socket{conn: conn, frames: make(chan frame, 256)}
	go func() {
		defer close(s.frames)
		for {
			var raw []byte
			if _, raw, s.failure = conn.Read(ctx); s.failure != nil {
				return
			}
			var f frame
			_ = json.Unmarshal(raw, &f) // another event's data may have other types, and its seq still counts
			select {
			case s.frames <- f:
			case <-ctx.Done():
			}
		}
	}()
	select {
	case hello := <-s.frames:
		if hello.Event == "hello" {
			return s, nil
		}
	case <-opening.Done():
	}
	return nil, errors.Join(errors.New("the socket opened, but the server did not say hello"), conn.CloseNow())
}

// Listen opens the socket before it catches up, so that nothing falls between the two.
func (t *Transport) Listen(ctx context.Context, in transport.Inbox) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := t.login(ctx); err != nil {
		return err
	}
	s, err := t.dial(ctx)
	if err != nil {
		return err
	}
	defer s.conn.CloseNow() //nolint:errcheck // it may be closed already
	troubled, err := t.review(ctx, in)
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	var seq, pinged int64
	for answered := true; err == nil; {
		select {
		case f, open := <-s.frames:
			switch answered = true; {
			case !open:
				return fmt.Errorf("the socket closed: %w", s.failure)
			case f.Status == "FAIL":
				return errors.New("the socket's session is no longer valid")
			case f.Event == "" || (f.Event != "hello" && f.Seq <= seq):
			case f.Seq != seq+1 || f.Event == "hello":
				return errors.New("the socket lost some events")
			case t.changesSetUp(f):
				if seq, err = f.Seq, t.login(ctx); err == nil {
					troubled, err = t.review(ctx, in)
				}
			default:
				seq, err = f.Seq, t.take(ctx, in, f)
			}
		case <-pings.C:
			if !answered && len(s.frames) == 0 {
				return errors.New("the socket fell silent")
			}
			if troubled {
				troubled, err = t.review(ctx, in)
			}
			pinged, answered = pinged+1, false
			err = errors.Join(err, s.conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"seq":%d,"action":"ping"}`, pinged)))
			pings.Reset(pingEvery)
		}
	}
	return err
}

// changesSetUp reports whether the bot or an approver may have joined or left a channel, or have a new name.
func (t *Transport) changesSetUp(f frame) bool {
	ours := func(id string) bool { return id == t.server.Get().self.ID || slices.Contains(t.account.Approvers, id) }
	switch f.Event {
	case "user_added", "user_removed", "leave_team", "added_to_team":
		return ours(cmp.Or(f.Data.User, f.Broadcast.User))
	case "user_updated":
		return ours(f.Data.Updated.ID)
	case "channel_deleted", "channel_restored":
		return true
	}
	return false
}

// review checks the channels and catches up.
func (t *Transport) review(ctx context.Context, in transport.Inbox) (troubled bool, err error) {
	channels, problem, err := t.inspect(ctx)
	if err == nil {
		t.server.Update(func(s *server) { s.channels, s.heard = channels, s.heard && maps.Equal(channels, s.channels) })
		err = t.CatchUp(ctx, in)
	}
	if err == nil {
		t.server.Update(func(s *server) { s.heard = true })
		in.Ready(ctx, problem)
	}
	return problem != nil, err
}

func (t *Transport) take(ctx context.Context, in transport.Inbox, f frame) error {
	t.catching.Lock()
	defer t.catching.Unlock()
	self := t.server.Get().self
	var p post
	var r reaction
	_ = errors.Join(json.Unmarshal([]byte(f.Data.Post), &p), json.Unmarshal([]byte(f.Data.Reaction), &r)) // at most one is there
	if f.Event == "posted" {
		t.types[p.Channel] = f.Data.ChannelType
	}
	said, spoken := t.said(p)
	switch f.Event {
	case "posted":
		if spoken {
			if err := in.Hear(ctx, said); err != nil {
				return err
			}
		}
		return in.Advance(ctx, p.Channel, p.CreatedAt-overlap)
	case "post_edited": // also sent for a pin, with no edit_at. An edited card shows in Intact
		if said.Key = fmt.Sprint("edit ", p.ID, " ", p.EditedAt); spoken && p.EditedAt != 0 {
			return in.Hear(ctx, said)
		}
	case "reaction_added":
		if e, ok := r.event(self); ok {
			return in.Hear(ctx, e)
		}
	}
	return nil
}
