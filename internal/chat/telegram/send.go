package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// place is a chat, with one of its topics or messages.
type place struct {
	Chat    int64 `json:"chat_id"`
	Topic   int64 `json:"message_thread_id,omitempty"`
	Message int64 `json:"message_id,omitempty"`
}

type replyTo struct {
	Message int64 `json:"message_id"`
	Anyway  bool  `json:"allow_sending_without_reply"`
}

type preview struct {
	Off bool `json:"is_disabled"`
}

// content is a new message, or a new version of one.
type content struct {
	place
	Text     string    `json:"text,omitempty"`
	Entities []entity  `json:"entities,omitempty"`
	Preview  preview   `json:"link_preview_options,omitzero"`
	Silent   bool      `json:"disable_notification,omitempty"`
	ReplyTo  replyTo   `json:"reply_parameters,omitzero"`
	Keyboard *keyboard `json:"reply_markup,omitempty"`
}

func contentOf(post transport.Post) (c content) {
	if post.Text != "" {
		c.Text, c.Entities = render(post.Text)
		c.Preview.Off = true
	}
	var row []button
	for _, b := range post.Buttons {
		row = append(row, button{b.Label, b.Data})
	}
	if row != nil {
		c.Keyboard = &keyboard{[][]button{row}}
	}
	return c
}

func messageAt(written string) (at place) {
	_, _ = fmt.Sscanf(written, "%d:%d", &at.Chat, &at.Message) // It is empty, or as a receipt wrote it.
	return at
}

func (t *Transport) Send(ctx context.Context, post transport.Post) (transport.Receipt, error) {
	private := place{Chat: t.account.Approvers[0]}
	to := private
	for _, c := range t.account.Channels {
		if strings.EqualFold(c.Name, post.Channel) {
			to = place{Chat: c.Chat, Topic: c.Topic}
		}
	}
	if post.Thread != "" {
		_, _ = fmt.Sscanf(post.Thread, "%d/%d", &to.Chat, &to.Topic) // A receipt wrote it.
	}
	sent, err := t.post(ctx, to, post)
	if unwelcome(err) && to != private {
		sent, err = t.post(ctx, private, post)
	}
	if unwelcome(err) {
		err = change.Errorf(change.ErrForbidden, "the bot may not write to the Telegram user %d: %s", private.Chat, rest.Answer(err).Message).
			Hintf("open https://t.me/%s as that user, and press Start", t.bot.Get().Username)
	}
	return sent.receipt(), rest.Refusal(err)
}

func (t *Transport) post(ctx context.Context, to place, post transport.Post) (message, error) {
	c := contentOf(post)
	c.place, c.Silent = to, post.Silent
	if before := messageAt(post.Message); before.Chat == to.Chat {
		c.ReplyTo = replyTo{before.Message, true}
	}
	if post.FileName != "" { // A caption is too short for a card, so the card replies to its file.
		params := []string{"chat_id", strconv.FormatInt(to.Chat, 10), "disable_notification", "true"}
		if to.Topic != 0 {
			params = append(params, "message_thread_id", strconv.FormatInt(to.Topic, 10))
		}
		file, err := call[message](ctx, t.sender, rest.Upload("/sendDocument", "document", post.FileName, post.File, params...))
		if err != nil {
			return file, err
		}
		c.ReplyTo = replyTo{file.ID, true}
	}
	if post.Rings && to.Chat < 0 { // A group may be muted, which a mention gets through.
		c.Text += "\n"
		for _, id := range t.account.Approvers {
			c.Entities = append(c.Entities, entity{Type: "text_link", Offset: transport.Length(c.Text), Length: transport.Length(bell), URL: fmt.Sprint("tg://user?id=", id)})
			c.Text += bell
		}
	}
	return call[message](ctx, t.sender, rest.PostJSON("/sendMessage", c))
}

const bell = "🔔"

func (t *Transport) Rewrite(ctx context.Context, message string, post transport.Post) error {
	c, method := contentOf(post), "editMessageText"
	if c.place = messageAt(message); c.Keyboard == nil {
		c.Keyboard = &keyboard{[][]button{}}
	}
	if c.Text == "" {
		method = "editMessageReplyMarkup"
	}
	_, err := call[json.RawMessage](ctx, t.sender, reading(method, c))
	if answer := rest.Answer(err); unwelcome(err) || (answer.Status == http.StatusBadRequest && answer.Message != "") {
		return nil // It is gone, or reads that way already.
	}
	return err
}

type toast struct {
	Press string `json:"callback_query_id"`
	Text  string `json:"text,omitempty"`
}

func (t *Transport) Acknowledge(ctx context.Context, press, words string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // The decision waits for it.
	defer cancel()
	_, _ = call[json.RawMessage](ctx, t.listener, reading("answerCallbackQuery", toast{press, words}))
}
