package chattest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"
)

func cut(s string, limit int, mark string) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-len(mark)]) + mark
	}
	return s
}

func (z *Zulip) send(user int, r *http.Request) object {
	content := strings.TrimLeft(strings.TrimRight(r.FormValue("content"), " \t\r\n"), "\n")
	if content == "" || strings.Contains(content, "\x00") || (z.refusing != nil && z.refusing(content)) {
		return zulipError("BAD_REQUEST", "Unable to render message")
	}
	m := &zulipMessage{sender: user, content: cut(content, z.Longest, "\n[message truncated]"), client: "website"}
	if r.FormValue("type") == "stream" {
		if m.stream, m.topic = number(r.FormValue("to")), cut(strings.TrimSpace(r.FormValue("topic")), 60, "..."); zulipStreams[m.stream] == "" {
			return zulipError("STREAM_DOES_NOT_EXIST", "Channel does not exist")
		}
		if m.topic == "" { // A client that has not asked for the empty name gets this one.
			m.topic = "general chat"
		}
		if z.EmptyTopicOnly && m.topic != "general chat" {
			return zulipError("BAD_REQUEST", "Only the general chat topic is allowed in this channel.")
		}
	} else {
		if json.Unmarshal([]byte(r.FormValue("to")), &m.users) != nil {
			return zulipError("BAD_REQUEST", "Invalid data type for recipients")
		}
		if z.noDirect && user == ZulipBot {
			return zulipError("DIRECT_MESSAGE_PERMISSION", "Direct messages are disabled in this organization.")
		}
		m.users = append(m.users, user)
	}
	z.add(m)
	return object{"id": m.id}
}

// A mention reaches the bot in a channel that it is not in, unless that is private.
func (z *Zulip) add(m *zulipMessage) {
	m.sent = z.tick()
	m.id = 100 + 3*len(z.messages) // ids rise, with gaps
	inChannel := m.stream != 0 && (z.subscribed(ZulipBot, m.stream) || (m.botMayRead() && strings.Contains(m.content, "@**Aerie**")))
	m.received = !z.deactivated[ZulipBot] && (m.sender == ZulipBot || slices.Contains(m.users, ZulipBot) || inChannel)
	if z.messages = append(z.messages, m); m.received {
		z.emit("message", func(q *zulipQueue) object { return object{"flags": []string{}, "message": m.json(q.markdown)} })
	}
}

func (m *zulipMessage) botMayRead() bool { return m.stream != ZulipPrivate }

// botFollows reports whether the bot is told of the message's edits and reactions.
func (z *Zulip) botFollows(m *zulipMessage) bool {
	return (m.stream == 0 && m.received) || (m.stream != 0 && z.subscribed(ZulipBot, m.stream))
}

func (m *zulipMessage) json(markdown bool) object {
	o := object{
		"id": m.id, "type": "stream", "stream_id": m.stream, "display_recipient": zulipStreams[m.stream], "subject": m.topic,
		"sender_id": m.sender, "sender_email": zulipEmail(m.sender), "sender_full_name": zulipNames[m.sender], "client": m.client,
		"timestamp": m.sent, "content": m.content, "reactions": append([]object{}, m.reactions...),
	}
	if markdown {
		o["content"] = "<p>" + html.EscapeString(m.content) + "</p>"
	}
	if m.stream == 0 {
		var users []object
		for _, id := range m.users {
			users = append(users, object{"id": id, "full_name": zulipNames[id]})
		}
		o["type"], o["display_recipient"] = "private", users
		delete(o, "stream_id")
	}
	if m.history != nil {
		o["edit_history"] = m.history
	}
	for name, at := range map[string]int64{"last_edit_timestamp": m.edited, "last_moved_timestamp": m.moved} {
		if at != 0 {
			o[name] = at
		}
	}
	return o
}

func (z *Zulip) find(id string) *zulipMessage {
	if i := slices.IndexFunc(z.messages, func(m *zulipMessage) bool { return m.id == number(id) }); i >= 0 {
		return z.messages[i]
	}
	return nil
}

func (z *Zulip) get(user int, r *http.Request) object {
	if m := z.find(r.PathValue("id")); m != nil && (user != ZulipBot || m.botMayRead()) {
		return object{"message": m.json(r.FormValue("apply_markdown") != "false")}
	}
	return zulipError("BAD_REQUEST", "Invalid message(s)")
}

func (z *Zulip) list(user int, r *http.Request) object {
	var ids []int
	if json.Unmarshal([]byte(r.FormValue("message_ids")), &ids) == nil && z.Level < 300 {
		return zulipError("REQUEST_VARIABLE_MISSING", "Missing 'anchor' argument")
	}
	var narrow []struct{ Operand int } // Only a channel is understood.
	_ = json.Unmarshal([]byte(r.FormValue("narrow")), &narrow)
	anchor := number(r.FormValue("anchor"))
	found := slices.DeleteFunc(slices.Clone(z.messages), func(m *zulipMessage) bool {
		return (user == ZulipBot && (!m.botMayRead() || (!m.received && narrow == nil))) ||
			(narrow != nil && m.stream != narrow[0].Operand) || (m.stream == 0 && !slices.Contains(m.users, user)) ||
			(ids != nil && !slices.Contains(ids, m.id)) || m.id < anchor || (m.id == anchor && r.FormValue("include_anchor") == "false")
	})
	atEnd := true
	if r.FormValue("anchor") == "newest" {
		found = found[max(len(found)-number(r.FormValue("num_before")), 0):]
	} else if most := number(r.FormValue("num_after")); ids == nil && len(found) > most {
		found, atEnd = found[:most], false
	}
	messages := []object{}
	for _, m := range found {
		o := m.json(r.FormValue("apply_markdown") != "false")
		if o["flags"] = []string{}; user == ZulipBot && !m.received {
			o["flags"] = []string{"read", "historical"}
		}
		messages = append(messages, o)
	}
	return object{"messages": messages, "found_newest": atEnd}
}

func (z *Zulip) edit(user int, r *http.Request) object {
	m := z.find(r.PathValue("id"))
	if stream := number(r.FormValue("stream_id")); m != nil && stream != 0 {
		z.move(*m, stream, m.topic)
		return object{}
	}
	if m == nil || m.sender != user {
		return zulipError("BAD_REQUEST", "You don't have permission to edit this message")
	}
	z.rewrite(m, user, r.FormValue("content"))
	return object{}
}

func (z *Zulip) rewrite(m *zulipMessage, user int, content string) {
	before := m.content
	m.history = append(m.history, object{"user_id": user, "prev_content": before})
	if m.content, m.edited = content, z.tick(); !z.botFollows(m) {
		return
	}
	z.emit("update_message", func(*zulipQueue) object {
		e := object{"user_id": user, "rendering_only": false, "message_id": m.id, "message_ids": []int{m.id}, "flags": []string{},
			"edit_timestamp": m.edited, "orig_content": before, "content": content}
		if m.stream != 0 {
			e["stream_id"], e["stream_name"] = m.stream, zulipStreams[m.stream]
		}
		return e
	})
}

// move takes the whole topic of a message. To one who may not read them there, its messages are deleted.
func (z *Zulip) move(from zulipMessage, stream int, topic string) {
	var ids []int
	for _, m := range z.messages {
		if m.stream != from.stream || !strings.EqualFold(m.topic, from.topic) {
			continue
		}
		m.history = append(m.history, object{"user_id": ZulipOwner, "prev_topic": m.topic, "topic": topic})
		if stream != from.stream {
			m.history[len(m.history)-1]["prev_stream"] = from.stream
		}
		m.stream, m.topic, ids = stream, topic, append(ids, m.id)
		if z.Level < 365 {
			m.edited = z.tick()
		} else if topic != "✔ "+from.topic {
			m.moved = z.tick()
		}
	}
	if stream == ZulipPrivate {
		for _, id := range ids {
			z.emit("delete_message", func(*zulipQueue) object { return object{"message_id": id, "message_type": "stream"} })
		}
		return
	}
	z.emit("update_message", func(*zulipQueue) object {
		e := object{"user_id": ZulipOwner, "rendering_only": false, "message_id": from.id, "message_ids": ids, "flags": []string{"read"}, "edit_timestamp": z.tick(),
			"stream_id": from.stream, "stream_name": zulipStreams[from.stream], "orig_subject": from.topic, "propagate_mode": "change_all"}
		if topic != from.topic {
			e["subject"] = topic
		}
		if stream != from.stream {
			e["new_stream_id"] = stream
		}
		return e
	})
}

func (z *Zulip) react(user int, r *http.Request) object {
	m, op := z.find(r.PathValue("id")), "add"
	mine := object{"emoji_name": r.FormValue("emoji_name"), "emoji_code": cmp.Or(r.FormValue("emoji_code"), "1f44d"),
		"reaction_type": cmp.Or(r.FormValue("reaction_type"), "unicode_emoji"), "user_id": user}
	i := slices.IndexFunc(m.reactions, func(o object) bool { return o["user_id"] == user && o["emoji_code"] == mine["emoji_code"] })
	switch {
	case r.Method == http.MethodDelete && i >= 0:
		m.reactions, op = slices.Delete(m.reactions, i, i+1), "remove"
	case r.Method == http.MethodDelete:
		return zulipError("REACTION_DOES_NOT_EXIST", "Reaction doesn't exist.")
	case i >= 0:
		return zulipError("REACTION_ALREADY_EXISTS", "Reaction already exists.")
	default:
		m.reactions = append(m.reactions, mine)
	}
	if z.botFollows(m) {
		z.emit("reaction", func(*zulipQueue) object {
			return object{"op": op, "message_id": m.id, "user_id": user, "emoji_name": mine["emoji_name"], "emoji_code": mine["emoji_code"], "reaction_type": mine["reaction_type"]}
		})
	}
	return object{}
}

func (z *Zulip) upload(_ int, r *http.Request) object {
	file, header, err := r.FormFile("filename")
	if err != nil {
		return zulipError("BAD_REQUEST", "You must specify a file to upload")
	}
	content, _ := io.ReadAll(file)
	z.uploads = append(z.uploads, string(content))
	return object{map[bool]string{true: "url", false: "uri"}[z.Level >= 272]: fmt.Sprintf("/user_uploads/%d/%s", len(z.uploads)-1, header.Filename)}
}
