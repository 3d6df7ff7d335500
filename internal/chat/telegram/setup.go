package telegram

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mdp/qrterminal/v3"

	"aerie/internal/change"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// Settings is a bot there. Cards go to the private chat of the first approver.
type Settings struct {
	Token     config.Secret `koanf:"token"`
	Approvers []int64       `koanf:"approvers"`
	URL       string        `koanf:"url"`
	Channels  []Channel     `koanf:"channels"`
}

// ownURL is the address of Telegram's own Bot API.
const ownURL = "https://api.telegram.org"

// Channel gives a group, or one of its topics, the name by which jobs and routes know it.
type Channel struct {
	Name  string `koanf:"name"`
	Chat  int64  `koanf:"chat"`
	Topic int64  `koanf:"topic"`
}

// Complete implements transport.Settings, as do the methods below.
func (s *Settings) Complete(f *config.Faults) {
	s.URL = cmp.Or(s.URL, ownURL)
	f.Required("chat.telegram", "token", string(s.Token))
	config.CompleteServer(f, "chat.telegram", "url", &s.URL, len(s.Approvers))
	for i := range s.Channels {
		c := &s.Channels[i]
		c.Name = strings.TrimLeft(c.Name, "#~")
		f.Check(c.Name != "" && c.Chat != 0, fmt.Sprintf("chat.telegram.channels[%d]", i), "needs a name and the id of a group, as in {name: daily, chat: -1001234567890}")
	}
}

func (s *Settings) Secret() (string, config.Secret) { return "chat.telegram.token", s.Token }
func (s *Settings) ApproverIDs() []string           { return transport.Decimals(s.Approvers) }

func (s *Settings) ChannelNames() (names []string) {
	for _, channel := range s.Channels {
		names = append(names, channel.Name)
	}
	return names
}

func (s *Settings) Connect(token string) (transport.Transport, error) {
	return New(*s, strings.TrimSpace(token))
}

const botFatherQuestion = "In Telegram, send /newbot to @BotFather. Paste the token that it gives you"

// System is Telegram.
var System = transport.System{
	Name: "telegram", Title: "Telegram", Settings: &Settings{}, URL: ownURL, TokenQuestion: botFatherQuestion, CheckFlags: checkFlags, Ask: ask, Join: join,
	Help: "On Telegram, ask for the bot's token, show a link, and make whoever opens it the approver,\nonce you have said that it was you.",
}

func checkFlags(s *transport.Setup) error {
	if s.HasFlagBut("token", "url") {
		return change.Errorf(transport.ErrFlags, "telegram takes only --token and --url")
	}
	return nil
}

func ask(s *transport.Setup) error {
	return dialog.Fill(s.Dialog, dialog.Field{Question: botFatherQuestion, Answer: (*string)(&s.Token), Secret: true})
}

// join makes whoever opens a link the approver, once the owner has said that it was them.
// Approvers and channels that the settings have for this bot are kept.
func join(ctx context.Context, s transport.Setup, token string) (string, []transport.Member, error) {
	t, err := New(Settings{URL: s.URL}, token)
	if err == nil {
		err = t.login(ctx)
	}
	if err != nil {
		return "", nil, err
	}
	hadWebhook, err := t.offerToRemoveWebhook(ctx, s.Dialog)
	if err != nil {
		return "", nil, err
	}
	before, _ := s.Before.(*Settings)
	before = cmp.Or(before, &Settings{})
	if old, _ := before.Token.Reveal(ctx, s.Home, "chat.telegram.token"); strings.TrimSpace(old) == token && process.Held(s.Home.Lock()) {
		if hadWebhook { // That was all there was to mend.
			return "", []transport.Member{}, nil
		}
		return "", nil, change.Errorf(change.ErrConflict, "Aerie is running, and is receiving this bot's messages already").
			Hintf("to add an approver, put their user id in chat.telegram.approvers in %s, and run aerie reload", s.Home.Settings())
	}
	code := rand.Text()
	link := "https://t.me/" + t.bot.Get().Username + "?start=" + code
	var picture strings.Builder
	qrterminal.GenerateHalfBlock(link, qrterminal.L, &picture)
	s.Dialog.Say("\n%s\nScan this with your phone, or open the link, and press Start:\n%s", picture.String(), link)
	member, err := s.AwaitApprover(ctx, "opened the link", func(ctx context.Context) (transport.Member, error) { return t.awaitStart(ctx, code) })
	if err != nil {
		return "", nil, err
	}
	id, _ := strconv.ParseInt(member.ID, 10, 64) // It was written from a number.
	_, err = t.post(ctx, place{Chat: id}, transport.Post{Text: "Aerie is set up. Proposals will appear here. Say `help` for the answers."})
	return before.writtenWith(s, member.ID), []transport.Member{member}, err
}

// writtenWith returns the section on one line, with a new token and address, and with this approver first.
func (s *Settings) writtenWith(given transport.Setup, approver string) string {
	others := slices.DeleteFunc(s.ApproverIDs(), func(id string) bool { return id == approver })
	section := fmt.Sprintf("token: %q, approvers: [%s]", string(given.Token), strings.Join(append([]string{approver}, others...), ", "))
	if given.URL != ownURL {
		section += fmt.Sprintf(", url: %q", given.URL)
	}
	var channels []string
	for _, c := range s.Channels {
		channels = append(channels, fmt.Sprintf("{name: %q, chat: %d, topic: %d}", c.Name, c.Chat, c.Topic))
	}
	if channels != nil {
		section += ", channels: [" + strings.Join(channels, ", ") + "]"
	}
	return "{" + section + "}"
}

// offerToRemoveWebhook reports whether another program had set one. Nothing reaches Aerie until it is removed.
func (t *Transport) offerToRemoveWebhook(ctx context.Context, d dialog.Dialog) (had bool, _ error) {
	host, err := t.webhook(ctx)
	if host == "" {
		return false, err
	}
	remove, err := d.Confirm(fmt.Sprintf("Another program has this bot's messages sent to a webhook at %s. Remove it? That program then gets none of them.", host), false)
	if err != nil || !remove {
		return true, webhookInTheWay(host)
	}
	_, err = call[bool](ctx, t.listener, reading("deleteWebhook", struct{}{})) // The messages that wait are kept.
	return true, err
}

// awaitStart returns the person who opens the link with this code. The bot may be the agent's own, whose
// messages must not be lost, so it confirms no update unless they fill a whole page.
func (t *Transport) awaitStart(ctx context.Context, code string) (transport.Member, error) {
	const page = 100
	for offset := int64(0); ; {
		updates, err := t.updates(ctx, offset, longPoll)
		if err != nil {
			return transport.Member{}, err
		}
		for _, u := range updates {
			if m := u.Message; m != nil && m.Text == "/start "+code && m.Chat.Type == "private" && !m.From.Bot && t.said(*m, false).Taint == "" {
				member := transport.Member{ID: strconv.FormatInt(m.From.ID, 10), Person: transport.Person{Name: m.From.name()}}
				if m.From.Username != "" {
					member.Name += " (@" + m.From.Username + ")"
				}
				return member, nil
			}
		}
		if offset = 0; len(updates) == page {
			offset = updates[page-1].ID + 1
		}
		_ = poll.Sleep(ctx, 600*time.Millisecond) // Asked again within half a second, Telegram gives only the oldest update.
	}
}
