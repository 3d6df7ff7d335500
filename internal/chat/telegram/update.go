package telegram

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/transport"
)

type user struct {
	ID        int64  `json:"id"`
	Bot       bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string `json:"username"`
}

func (u user) name() string { return strings.TrimSpace(u.FirstName + " " + u.LastName) }

type room struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

type keyboard struct {
	Rows [][]button `json:"inline_keyboard"`
}

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

type message struct {
	ID       int64           `json:"message_id"`
	Date     int64           `json:"date"`
	EditDate int64           `json:"edit_date"`
	Chat     room            `json:"chat"`
	Topic    int64           `json:"message_thread_id"`
	InTopic  bool            `json:"is_topic_message"`
	From     user            `json:"from"`
	Text     string          `json:"text"`
	Caption  string          `json:"caption"`
	ReplyTo  *message        `json:"reply_to_message"`
	Keyboard keyboard        `json:"reply_markup"`
	Voice    json.RawMessage `json:"voice"`
	Photo    json.RawMessage `json:"photo"`
	Document json.RawMessage `json:"document"`
	// If any of these is there, the message is not its sender's own words.
	Forwarded   json.RawMessage `json:"forward_origin"`
	ViaBot      json.RawMessage `json:"via_bot"`
	AsChat      json.RawMessage `json:"sender_chat"`
	BusinessBot json.RawMessage `json:"sender_business_bot"`
}

type reaction struct {
	Chat    room                     `json:"chat"`
	Message int64                    `json:"message_id"`
	User    user                     `json:"user"`
	Date    int64                    `json:"date"`
	Old     []struct{ Emoji string } `json:"old_reaction"`
	New     []struct{ Emoji string } `json:"new_reaction"`
}

type press struct {
	ID      string  `json:"id"`
	From    user    `json:"from"`
	Message message `json:"message"`
	Data    string  `json:"data"`
}

type update struct {
	ID       int64     `json:"update_id"`
	Message  *message  `json:"message"`
	Edited   *message  `json:"edited_message"`
	Reaction *reaction `json:"message_reaction"`
	Press    *press    `json:"callback_query"`
}

// perSecond leaves room in a position for the message's id. Ids give the order within a chat, and only times give it between two.
const perSecond = 1 << 24

func (m message) receipt() transport.Receipt {
	if !m.InTopic { // Elsewhere, the field names a chain of replies.
		m.Topic = 0
	}
	return transport.Receipt{Place: transport.Place{Thread: fmt.Sprint(m.Chat.ID, "/", m.Topic), Message: fmt.Sprint(m.Chat.ID, ":", m.ID)}, Position: m.Date*perSecond + m.ID%perSecond}
}

// events returns what an update means to Aerie.
func (t *Transport) events(u update) (events []transport.Event) {
	add := func(in room, from user, e transport.Event) {
		if e.Elsewhere = !t.listensIn(in); e.Elsewhere && e.Kind != transport.Said {
			return
		}
		if e.User, e.UserName = strconv.FormatInt(from.ID, 10), from.name(); from.Bot {
			e.Taint = "the sender is a bot"
		}
		events = append(events, e)
	}
	switch m := cmp.Or(u.Message, u.Edited); {
	case m != nil:
		add(m.Chat, m.From, t.said(*m, u.Edited != nil))
	case u.Press != nil:
		p := u.Press
		has := func(row []button) bool {
			return slices.ContainsFunc(row, func(b button) bool { return b.Data == p.Data })
		}
		offered := p.Message.From.ID == t.bot.Get().ID && p.Message.Forwarded == nil && slices.ContainsFunc(p.Message.Keyboard.Rows, has)
		add(p.Message.Chat, p.From, transport.Event{Kind: transport.Pressed, Key: "press " + p.ID, Receipt: p.Message.receipt(), Press: p.ID, Text: p.Data, Offered: offered})
	case u.Reaction != nil:
		r := u.Reaction
		for _, added := range r.New {
			if (added.Emoji == transport.Thumb || added.Emoji == transport.ThumbDown) && !slices.Contains(r.Old, added) {
				on := message{ID: r.Message, Chat: r.Chat}.receipt()
				on.Position = (r.Date+1)*perSecond - 1
				add(r.Chat, r.User, transport.Event{Kind: transport.Reacted, Key: fmt.Sprint("reaction ", u.ID, " ", r.Date, added.Emoji), Receipt: on, Text: added.Emoji})
			}
		}
	}
	return events
}

func (t *Transport) listensIn(in room) bool {
	return in.Type == "private" || slices.ContainsFunc(t.account.Channels, func(c Channel) bool { return c.Chat == in.ID })
}

func (t *Transport) said(m message, edited bool) transport.Event {
	e := transport.Event{Kind: transport.Said, Receipt: m.receipt(), At: time.Unix(m.Date, 0), Addressed: m.Chat.Type == "private"}
	e.Key = fmt.Sprint("message ", e.Message, " ", m.EditDate)
	words, name := strings.TrimSpace(m.Text+m.Caption), "@"+t.bot.Get().Username
	e.Wordless = words == "" && (m.Voice != nil || m.Photo != nil || m.Document != nil)
	named := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(name) + `\b`).MatchString(words)
	if len(words) > len(name) && strings.EqualFold(words[:len(name)+1], name+" ") {
		words = words[len(name):]
	}
	// In a group, a bot hears only replies and commands, such as "/go@name 12".
	if command := asCommand().FindStringSubmatch(words); command != nil && (command[2] == "" || strings.EqualFold(command[2], name)) {
		if words, e.Addressed = command[1]+command[3], true; command[1] == "start" {
			words = "help"
		}
	}
	e.Quote, e.Text = reply.Unquote(words)
	// Each message of a topic counts as a reply to the topic's first.
	if to := m.ReplyTo; to != nil && (!m.InTopic || to.ID != m.Topic) {
		e.ReplyTo, e.Addressed = fmt.Sprint(m.Chat.ID, ":", to.ID), e.Addressed || to.From.ID == t.bot.Get().ID
		if e.Text != "" {
			e.Quote = text.Clip(to.Text, 1000) + "\n" + e.Quote
		}
	}
	// In any other group, a bare command may be meant for another bot.
	e.Addressed = named || (e.Addressed && t.listensIn(m.Chat))
	switch {
	case edited:
		e.Taint = "it was edited"
	case m.Forwarded != nil:
		e.Taint = "it was forwarded"
	case m.ViaBot != nil || m.AsChat != nil || m.BusinessBot != nil:
		e.Taint = "it was sent through a bot or in a group's name"
	}
	return e
}

var asCommand = text.LazyRegexp(`(?s)^/([A-Za-z]+)(@\w+)?((?:[\s,].*)?)$`)
