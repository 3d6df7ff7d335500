package chattest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// TelegramUser is a person on Telegram's stand-in. Their threads are written "chat/topic", and the empty one is their private chat.
type TelegramUser struct {
	g  *Telegram
	id int64
}

// As returns one of the stand-in's users.
func (g *Telegram) As(id int64) TelegramUser { return TelegramUser{g, id} }

func (m *telegramMessage) post(text string) Post {
	return Post{ID: strconv.Itoa(m.id), Thread: fmt.Sprint(m.Chat, "/", m.Topic), Text: text, File: m.file}
}

func (g *Telegram) find(p Post) *telegramMessage { return g.messages[number(p.ID)-1] }

// Posts implements User, as do the methods down to Quote. It gives each message as it was first sent.
func (u TelegramUser) Posts() (posts []Post) {
	u.g.mu.Lock()
	defer u.g.mu.Unlock()
	for _, m := range u.g.messages {
		if m.from == TelegramBot && m.Text != "" && (m.Chat == u.id || m.Chat < 0) {
			posts = append(posts, m.post(m.first))
		}
	}
	return posts
}

func (u TelegramUser) Say(thread, text string) Post { return u.SayWith(thread, text, nil) }
func (u TelegramUser) Direct(text string) Post      { return u.Say("", text) }
func (TelegramUser) Mention() string                { return "@aerie_bot " }

func (u TelegramUser) Edit(p Post, text string) {
	u.g.change(func() {
		m := u.g.find(p)
		m.Text = text
		edited := m.json()
		edited["edit_date"] = time.Now().Unix()
		u.g.emit("edited_message", edited)
	})
}

// React sends a thumb for each kind of yes, since Telegram has no other.
func (u TelegramUser) React(p Post, emoji Emoji) {
	drawn := map[Emoji]string{Thumb: "👍", DarkThumb: "👍", Tick: "👍", ThumbDown: "👎", Smile: "😁"}[emoji]
	u.g.change(func() {
		m := u.g.find(p)
		u.g.emit("message_reaction", object{
			"chat": m.chat(), "message_id": m.id, "user": telegramUser(u.id), "date": time.Now().Unix(),
			"old_reaction": []object{}, "new_reaction": []object{{"type": "emoji", "emoji": drawn}},
		})
	})
}

// Quote returns a mark that makes what is said a reply to the post.
func (TelegramUser) Quote(p Post) string { return p.ID + "\x00" }

// SayWith is Say, with more fields in the message. Nobody can write in another's private chat, so that goes to their own.
func (u TelegramUser) SayWith(thread, text string, more map[string]string) (p Post) {
	var req telegramRequest
	if _, _ = fmt.Sscanf(thread, "%d/%d", &req.Chat, &req.Topic); req.Chat >= 0 {
		req.Chat = u.id
	}
	quoted, rest, replies := strings.Cut(text, "\x00")
	if req.Text = text; replies {
		req.Text = rest
	}
	u.g.change(func() {
		m := u.g.add(u.id, req)
		sent := m.json()
		if replies {
			sent["reply_to_message"] = u.g.find(Post{ID: quoted}).json()
		}
		for field, kind := range more {
			sent[field] = object{"type": kind}
		}
		u.g.emit("message", sent)
		p = m.post(req.Text)
	})
	return p
}

// Face is how a message of the bot's stands now.
type Face struct {
	Text   string
	Labels string
	Silent bool
	// Data has each button's, by its label.
	Data map[string]string
}

// Face returns a post as it stands now.
func (g *Telegram) Face(p Post) Face {
	g.mu.Lock()
	defer g.mu.Unlock()
	m := g.find(p)
	face := Face{Text: markdownOf(m.telegramRequest), Silent: m.Silent, Data: map[string]string{}}
	for _, button := range slices.Concat(m.Keyboard.Rows...) {
		face.Labels, face.Data[button.Text] = strings.TrimPrefix(face.Labels+" | "+button.Text, " | "), button.Data
	}
	return face
}

// Press sends data as if from a button of the post, which a client can do whatever the post holds. It returns the press's id.
func (u TelegramUser) Press(p Post, data string) (id string) {
	u.g.change(func() {
		id = fmt.Sprint("press-", u.g.lastUpdate)
		u.g.emit("callback_query", object{"id": id, "from": telegramUser(u.id), "message": u.g.find(p).json(), "data": data})
	})
	return id
}

// Toast returns the bot's answer to a press, if it has given one.
func (g *Telegram) Toast(press string) (words string, answered bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	words, answered = g.toasts[press]
	return words, answered
}

// markdownOf writes text with entities as the other chats would have it, so that one test can read them all.
func markdownOf(req telegramRequest) string {
	units := utf16.Encode([]rune(req.Text))
	var write func(from, to int, entities []telegramEntity) string
	write = func(from, to int, entities []telegramEntity) (out string) {
		for len(entities) > 0 {
			e, inner := entities[0], 1
			for inner < len(entities) && entities[inner].Offset < e.Offset+e.Length {
				inner++
			}
			out += string(utf16.Decode(units[from:e.Offset])) + e.around(write(e.Offset, e.Offset+e.Length, entities[1:inner]))
			from, entities = e.Offset+e.Length, entities[inner:]
		}
		return out + string(utf16.Decode(units[from:to]))
	}
	return write(0, len(units), req.Entities)
}

func (e telegramEntity) around(text string) string {
	switch e.Type {
	case "pre":
		fence := "```"
		for strings.Contains(text, fence) {
			fence += "`"
		}
		return fence + e.Language + "\n" + text + "\n" + fence
	case "blockquote":
		return "> " + strings.ReplaceAll(text, "\n", "\n> ")
	case "text_link":
		return "[" + text + "](" + e.URL + ")"
	}
	mark := map[string]string{"bold": "**", "italic": "*", "code": "`"}[e.Type]
	return mark + text + mark
}
