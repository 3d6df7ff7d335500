// Package telegram is the chat transport for a Telegram bot.
//
// A thread is a chat or one topic of a forum, written "chat/topic" with 0 for no topic, and a message
// is written "chat:id". A bot cannot read back what was said, so this is no transport.History.
// The token is part of every address, and so no error may hold one.
// Start reading at New, and go on to listen.go and send.go.
package telegram

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// Transport implements transport.Transport and transport.Buttons.
type Transport struct {
	account Settings
	botID   string
	bot     transport.Learned[user]
	// The limit on sending must not hold up listening, so each has a client.
	sender, listener *rest.Client

	// polling is held during a poll, since a bot may have only one. It guards offset, which confirms the updates below it.
	polling sync.Mutex
	offset  int64

	mu sync.Mutex
	// interrupt ends the long poll, and waiting counts the catch-ups that want its place.
	interrupt context.CancelFunc
	waiting   int
}

var _ transport.Buttons = (*Transport)(nil)

var tokenForm = text.LazyRegexp(`^\d+:[\w-]+$`)

// New makes a transport. It contacts nobody.
func New(a Settings, token string) (*Transport, error) {
	if !tokenForm().MatchString(token) {
		return nil, change.Errorf(change.ErrInvalid, "the Telegram token does not look like one").Hintf("copy all of it from @BotFather: digits, a colon, and then letters and digits")
	}
	botID, secret, _ := strings.Cut(token, ":") // An address may spell the colon in another way.
	base := a.URL + "/bot" + token
	return &Transport{account: a, botID: botID, sender: &rest.Client{Base: base, Secret: secret}, listener: &rest.Client{Base: base, Secret: secret}, interrupt: func() {}}, nil
}

// Name implements transport.Transport, as do the other exported methods.
func (*Transport) Name() string    { return "telegram" }
func (*Transport) Limit() int      { return 4096 }
func (*Transport) Mention() string { return "" }

func (t *Transport) Account() string {
	return "telegram " + t.botID
}

func (t *Transport) Approvers() []string { return t.account.ApproverIDs() }

func (*Transport) Direct(_ context.Context, user string) (string, error) { return user + "/0", nil }

// Defuse leaves URLs as they are, since Telegram finds no mention inside one.
func (t *Transport) Defuse(markdown string) string {
	return transport.DefuseNames(markdown, t.bot.Get().Username, func(url string, _ bool) string { return url })
}

// call is rest.Call, with what only the owner can mend made an error for them.
func call[T any](ctx context.Context, c *rest.Client, req rest.Request) (T, error) {
	reply, err := rest.Call[struct{ Result T }](ctx, c, req)
	switch rest.Answer(err).Status {
	case http.StatusUnauthorized:
		err = change.Errorf(change.ErrForbidden, "Telegram refuses the bot's token: it is wrong or revoked").Hintf("get the token from @BotFather, and run aerie chat setup telegram with it")
	case http.StatusConflict:
		err = errTaken
	}
	return reply.Result, err
}

var errTaken = change.Errorf(change.ErrForbidden, "another program, such as your agent, is receiving this Telegram bot's messages").
	Hintf("a bot serves one program, so make a second bot for Aerie with @BotFather, and run aerie chat setup telegram with its token")

// webhook returns the host to which Telegram sends the bot's messages, or "" if it has no webhook.
// The rest of that address is often a secret.
func (t *Transport) webhook(ctx context.Context) (host string, err error) {
	info, err := call[struct{ URL string }](ctx, t.listener, reading("getWebhookInfo", struct{}{}))
	if address, bad := url.Parse(info.URL); bad == nil && address.Host != "" {
		return text.Line(address.Host, 100), nil
	}
	return "", err
}

// webhookInTheWay is the error for a bot whose messages go to a webhook.
func webhookInTheWay(host string) error {
	return change.Errorf(change.ErrForbidden, "Telegram sends this bot's messages to a webhook at %s, which another program has set", host).
		Hintf("run aerie chat setup telegram, which offers to remove it; if that program still needs it, make a second bot for Aerie with @BotFather")
}

// reading makes a request that may be repeated.
func reading[T any](method string, params T) rest.Request {
	req := rest.PostJSON("/"+method, params)
	req.Reads = true
	return req
}

// unwelcome reports whether Telegram says that the bot cannot write in a chat, or that the chat is not there.
func unwelcome(err error) bool {
	answer := rest.Answer(err)
	lost := slices.ContainsFunc([]string{"not found", "upgraded", "rights", "TOPIC_"}, func(words string) bool { return strings.Contains(answer.Message, words) })
	return (answer.Status == http.StatusForbidden && answer.Message != "") || (answer.Status == http.StatusBadRequest && lost)
}

func (t *Transport) login(ctx context.Context) error {
	self, err := call[user](ctx, t.listener, reading("getMe", struct{}{}))
	if err != nil {
		return err
	}
	t.bot.Update(func(bot *user) { *bot = self })
	return nil
}

// checkChannels returns a problem for the owner if the bot is not in one of its groups.
func (t *Transport) checkChannels(ctx context.Context) (problem, err error) {
	for _, c := range t.account.Channels {
		_, err := call[struct{}](ctx, t.listener, reading("getChat", place{Chat: c.Chat}))
		if unwelcome(err) {
			problem = change.Errorf(change.ErrForbidden, "the bot cannot use the Telegram group of the channel %q (%s), so its messages go to the private chat", c.Name, rest.Answer(err).Message).
				Hintf("add the bot to that group, or correct chat.telegram.channels, and restart Aerie")
		} else if err != nil {
			return nil, err
		}
	}
	return problem, nil
}
