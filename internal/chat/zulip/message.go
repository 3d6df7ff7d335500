package zulip

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"aerie/internal/chat/reply"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

type message struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	StreamID int64  `json:"stream_id"`
	Topic    string `json:"subject"`
	// Recipients is a list of users for a direct message, and a string for the rest.
	Recipients json.RawMessage `json:"display_recipient"`
	Sender     int64           `json:"sender_id"`
	Client     string          `json:"client"`
	Content    string          `json:"content"`
	SentAt     int64           `json:"timestamp"`
	EditedAt   int64           `json:"last_edit_timestamp"`
	MovedAt    int64           `json:"last_moved_timestamp"`
	Reactions  []reaction      `json:"reactions"`
	Flags      []string        `json:"flags"`
	// History has each edit and move, unless the organisation keeps none.
	History []revision `json:"edit_history"`
}

type revision struct {
	Before  *string `json:"prev_content"`
	Channel int64   `json:"prev_stream"`
}

type reaction struct {
	Type string `json:"reaction_type"`
	Code string `json:"emoji_code"`
	User int64  `json:"user_id"`
}

// From this feature level, a move no longer counts as an edit.
const movesApart = 365

func (m message) direct() bool { return m.Type == "private" }

// channel is the name of the message's channel, or "" for a direct message.
func (m message) channel() (name string) {
	_ = json.Unmarshal(m.Recipients, &name)
	return name
}

// missed reports whether the bot did not receive the message when it was sent.
func (m message) missed() bool { return slices.Contains(m.Flags, "historical") }

func (m message) receipt(self int64) transport.Receipt {
	return transport.Receipt{Place: transport.Place{Thread: m.thread(self), Message: decimal(m.ID)}, Position: m.ID}
}

func (m message) thread(self int64) string {
	if !m.direct() {
		return topicThread(m.StreamID, m.Topic)
	}
	var users []struct{ ID int64 }
	_ = json.Unmarshal(m.Recipients, &users) // without them, it is between the sender and the bot
	ids := []string{decimal(m.Sender)}
	for _, u := range users {
		ids = append(ids, decimal(u.ID))
	}
	slices.Sort(ids)
	return "dm/" + strings.Join(slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == decimal(self) }), ",")
}

var resolved = regexp.MustCompile(`^✔ [ ✔]*`)

// topicThread is the same for a topic in any letter case, resolved or not.
func topicThread(stream int64, topic string) string {
	return decimal(stream) + "/" + strings.ToLower(resolved.ReplaceAllString(strings.TrimSpace(topic), ""))
}

// said is the event for a message as it stands.
func (t *Transport) said(m message) transport.Event {
	s := t.server.Get()
	e := transport.Event{Kind: transport.Said, Key: "message " + decimal(m.ID), Receipt: m.receipt(s.self), User: decimal(m.Sender), MaybeMoved: m.MovedAt != 0}
	e.At = time.Unix(m.SentAt, 0)
	e.Text, e.Quote, e.Addressed = words(m.Content, s)
	alone := m.direct() && !strings.Contains(e.Thread, ",")
	e.Addressed, e.Elsewhere = e.Addressed || alone, !alone && !t.listed(m.channel())
	switch {
	case strings.HasSuffix(strings.ToLower(m.Client), "mirror"):
		e.Taint = "it was mirrored from another service"
	case m.EditedAt != 0 && s.level >= movesApart:
		e.Taint = "it was edited"
	case m.EditedAt != 0:
		e.Taint = "it was edited or moved"
	case m.MovedAt != 0 && (m.missed() || m.History == nil || slices.ContainsFunc(m.History, s.cameFromElsewhere)):
		e.Taint = "it was moved here, and may have been written where Aerie does not listen"
	}
	return e
}

func (s server) cameFromElsewhere(r revision) bool {
	return r.Channel != 0 && !slices.Contains(slices.Collect(maps.Values(s.channels)), r.Channel)
}

var (
	mention     = regexp.MustCompile(`^@_?\*\*([^*|]*)(?:\|(\d+))?\*\*[\s,:]*`)
	quoteOpener = regexp.MustCompile("^(?:@_\\*\\*[^\n]*\\*\\* \\[[^\n]*\\]\\([^\n]*\\):\n)?(```+|~~~+) ?quoted?\n")
)

// words takes a leading quote, and a leading mention of the bot, off a message. A later mention stays.
func words(content string, s server) (rest, quote string, mentioned bool) {
	rest = strings.TrimSpace(strings.ReplaceAll(content, "\r\n", "\n"))
	for range 2 { // the two may come in either order
		if m := quoteOpener.FindStringSubmatch(rest); m != nil && quote == "" {
			// Only the very same run closes a fence, and an unclosed one runs to the end.
			quote, rest, _ = strings.Cut("\n"+rest[len(m[0]):]+"\n", "\n"+m[1]+"\n")
		} else if quote == "" {
			quote, rest = reply.Unquote(rest)
		}
		rest = strings.TrimSpace(rest)
		if m := mention.FindStringSubmatch(rest); m != nil && (m[2] == decimal(s.self) || (m[2] == "" && strings.EqualFold(m[1], s.name))) {
			rest, mentioned = rest[len(m[0]):], true
		}
	}
	return rest, quote, mentioned || strings.Contains(rest, "@**"+s.name+"**") || strings.Contains(rest, "|"+decimal(s.self)+"**")
}

var meanings = map[string]string{"1f44d": transport.Thumb, "2705": transport.Thumb, "1f44e": transport.ThumbDown}

// event is the event for a reaction that means something. Its name cannot be trusted:
// later reactors inherit the first one's, and a custom emoji can be called anything.
func (r reaction) event(messageID, position int64) (transport.Event, bool) {
	emoji, _, _ := strings.Cut(r.Code, "-") // less its skin tone
	e := transport.Event{
		Kind: transport.Reacted, Key: "reaction " + decimal(messageID) + " " + decimal(r.User) + " " + emoji, User: decimal(r.User),
		Text: meanings[emoji],
	}
	e.Message, e.Position = decimal(messageID), position
	return e, r.Type == "unicode_emoji" && e.Text != ""
}

// message returns a message as it stands now. It is not found once it is deleted, or
// moved to where the bot cannot read.
func (t *Transport) message(ctx context.Context, id string) (_ message, found bool, _ error) {
	reply, err := call[struct{ Message message }](ctx, t, rest.Get("/messages/"+id, "apply_markdown", "false"))
	if badRequest(err) {
		return message{}, false, nil
	}
	return reply.Message, err == nil, err
}

type page struct {
	Messages []message `json:"messages"`
	AtEnd    bool      `json:"found_newest"`
}

// list reads a page of the messages that the bot has received or, given a channel, of all that it may read there.
func (t *Transport) list(ctx context.Context, channel int64, params ...string) (page, error) {
	if params = append(params, "apply_markdown", "false"); channel != 0 {
		params = append(params, "narrow", `[{"operator":"stream","operand":`+decimal(channel)+`}]`)
	}
	return call[page](ctx, t, rest.Get("/messages", params...))
}

// newest returns the latest messages of a list, oldest first.
func (t *Transport) newest(ctx context.Context, channel int64, count string) ([]message, error) {
	reply, err := t.list(ctx, channel, "anchor", "newest", "num_before", count, "num_after", "0")
	return reply.Messages, err
}

func (t *Transport) newestID(ctx context.Context, channel int64) (int64, error) {
	latest, err := t.newest(ctx, channel, "1")
	if len(latest) == 0 {
		return 0, err
	}
	return latest[len(latest)-1].ID, nil
}

// since returns the messages of a list that come after an id, oldest first.
func (t *Transport) since(ctx context.Context, id, channel int64) (messages []message, err error) {
	for {
		reply, err := t.list(ctx, channel, "anchor", decimal(id), "include_anchor", "false", "num_before", "0", "num_after", "1000")
		if messages = append(messages, reply.Messages...); err != nil || reply.AtEnd || len(reply.Messages) == 0 {
			return messages, err
		}
		id = messages[len(messages)-1].ID
	}
}
