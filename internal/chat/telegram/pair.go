package telegram

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"aerie/internal/chat"
)

// Pairing finds out who the owner is, by a link that only they are shown.
type Pairing struct {
	// Link opens the bot's chat, with a code that works once.
	Link string
	// Webhook is the host of one that another program has set, or "". Nothing reaches Aerie until it is removed.
	Webhook string

	transport *Transport
	code      string
}

// Pair checks the token, and makes the link.
func Pair(ctx context.Context, a Account) (*Pairing, error) {
	t, err := New(a)
	if err != nil {
		return nil, err
	}
	if err := t.login(ctx); err != nil {
		return nil, err
	}
	code := rand.Text()
	webhook, err := t.webhook(ctx)
	return &Pairing{Link: "https://t.me/" + t.bot().Username + "?start=" + code, Webhook: webhook, transport: t, code: code}, err
}

// RemoveWebhook keeps the messages that wait.
func (p *Pairing) RemoveWebhook(ctx context.Context) error {
	_, err := call[bool](ctx, p.transport.listener, reading("deleteWebhook", struct{}{}))
	return err
}

// Wait returns the person who opens the link. The bot may be the agent's own, whose
// messages must not be lost, so it confirms no update unless they fill a whole page.
func (p *Pairing) Wait(ctx context.Context) (chat.Member, error) {
	const page = 100
	for offset := int64(0); ; {
		updates, err := p.transport.updates(ctx, offset, longPoll)
		if err != nil {
			return chat.Member{}, err
		}
		for _, u := range updates {
			if m := u.Message; m != nil && m.Text == "/start "+p.code && m.Chat.Type == "private" && !m.From.Bot && p.transport.said(*m, false).Taint == "" {
				member := chat.Member{ID: strconv.FormatInt(m.From.ID, 10), Person: chat.Person{Name: m.From.name()}}
				if m.From.Username != "" {
					member.Name += " (@" + m.From.Username + ")"
				}
				return member, nil
			}
		}
		if offset = 0; len(updates) == page {
			offset = updates[page-1].ID + 1
		}
		pause(ctx, 600*time.Millisecond) // Asked again within half a second, Telegram gives only the oldest update.
	}
}

// Greet writes to the person who opened the link.
func (p *Pairing) Greet(ctx context.Context, to chat.Member, greeting string) error {
	id, err := strconv.ParseInt(to.ID, 10, 64)
	if err != nil {
		return err
	}
	_, err = p.transport.post(ctx, place{Chat: id}, chat.Post{Text: greeting})
	return err
}
