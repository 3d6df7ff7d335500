// Package zulip is the chat transport for a Zulip bot.
//
// A thread is a topic, written "7/name" with the channel's id, or a direct conversation,
// written "dm/12,13" with the others' ids. Topics can be renamed and moved, so a reply
// goes to wherever the message that it answers stands now.
// Start reading at New, and go on to listen.go and send.go.
package zulip

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/rest"
	"aerie/internal/platform/config"
)

// Account is a bot on a server, with its key revealed.
type Account struct {
	Site, Email, Key string
	Approvers        []int64
	Channels         []string
}

// Transport implements chat.Transport.
type Transport struct {
	account Account
	client  *rest.Client
	// catching is held by a catch-up and by the queue's reader, which share one cursor.
	catching sync.Mutex

	mu     sync.Mutex
	server server
}

// server is what connecting finds out.
type server struct {
	self         int64
	name         string
	level        int
	longest      int
	longestTopic int
	// channels has the id of each that the bot is subscribed to, by its name in lower case.
	// home is the first one's, or 0.
	channels map[string]int64
	home     int64
}

// New makes a transport. It contacts nobody.
func New(a Account) *Transport {
	return &Transport{account: a, client: &rest.Client{
		Base: a.Site + "/api/v1", Secret: a.Key,
		Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(a.Email+":"+a.Key)),
	}}
}

// Name implements chat.Transport, as do the other exported methods.
func (*Transport) Name() string      { return "zulip" }
func (t *Transport) Account() string { return "zulip " + t.account.Site + " " + t.account.Email }
func (t *Transport) Limit() int      { return t.known().longest }

var _ chat.History = (*Transport)(nil)

func (t *Transport) Mention() string {
	var mentions []string
	for _, id := range t.account.Approvers {
		mentions = append(mentions, fmt.Sprintf("@**|%d**", id))
	}
	return strings.Join(mentions, " ")
}

func (t *Transport) Approver(user string) bool {
	id, err := strconv.ParseInt(user, 10, 64)
	return err == nil && slices.Contains(t.account.Approvers, id)
}

func (t *Transport) known() server {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.server
}

func (t *Transport) learn(update func(*server)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update(&t.server)
}

// call is rest.Call, with a refused key made an error for the owner.
func call[T any](ctx context.Context, t *Transport, req rest.Request) (T, error) {
	reply, err := rest.Call[T](ctx, t.client, req)
	if answer := rest.Answer(err); answer.Status == http.StatusUnauthorized {
		err = change.Errorf(change.ErrForbidden, "Zulip refuses the key of %s: %s", t.account.Email, answer.Message).
			Hintf("see that the bot is active, and run aerie chat setup zulip with its present zuliprc")
	}
	return reply, err
}

// gone reports whether the server says that the thing asked for is not there for the bot.
// Only its own errors say so: a proxy answers 404 while the server is away.
func gone(err error) bool {
	answer := rest.Answer(err)
	return answer.Message != "" && (answer.Status == http.StatusBadRequest || answer.Status == http.StatusNotFound)
}

type user struct {
	ID       int64  `json:"user_id"`
	Name     string `json:"full_name"`
	Email    string `json:"email"`
	Delivery string `json:"delivery_email"`
	Bot      bool   `json:"is_bot"`
	Active   bool   `json:"is_active"`
}

func (u user) person() chat.Person {
	return chat.Person{Name: u.Name, Bot: u.Bot, Deactivated: !u.Active}
}

func (t *Transport) Person(ctx context.Context, id string) (chat.Person, error) {
	reply, err := call[struct{ User user }](ctx, t, rest.Get("/users/"+id))
	if gone(err) {
		return chat.Person{Deactivated: true}, nil
	}
	return reply.User.person(), err
}

func (t *Transport) login(ctx context.Context) error {
	me, err := call[user](ctx, t, rest.Get("/users/me"))
	if err == nil && t.Approver(decimal(me.ID)) {
		return chat.OwnAccount(me.Name)
	}
	if err == nil {
		t.learn(func(s *server) { s.self, s.name = me.ID, me.Name })
	}
	return err
}

// checkChannels returns a problem for the owner if the bot is not subscribed to one of
// its channels. It could still post there, but would never hear the answers.
func (t *Transport) checkChannels(ctx context.Context) (problem, err error) {
	channels := map[string]int64{}
	for _, name := range t.account.Channels {
		id, err := t.subscribedTo(ctx, name)
		if errors.Is(err, errOutside) {
			problem = change.Errorf(change.ErrForbidden, "the bot %s is not subscribed to the Zulip channel %q, or there is no such channel", t.account.Email, name).
				Hintf("subscribe it in that channel's settings, or correct chat.zulip.channels")
		} else if err != nil {
			return nil, err
		}
		channels[strings.ToLower(name)] = id
	}
	t.learn(func(s *server) { s.channels, s.home = channels, channels[strings.ToLower(t.account.Channels[0])] })
	return problem, nil
}

var errOutside = errors.New("the bot is not in its first channel")

func (t *Transport) subscribedTo(ctx context.Context, channel string) (int64, error) {
	stream, err := call[struct {
		ID int64 `json:"stream_id"`
	}](ctx, t, rest.Get("/get_stream_id", "stream", channel))
	if gone(err) {
		return 0, errOutside
	}
	if err != nil {
		return 0, err
	}
	member, err := call[struct {
		Subscribed bool `json:"is_subscribed"`
	}](ctx, t, rest.Get(fmt.Sprintf("/users/%d/subscriptions/%d", t.known().self, stream.ID)))
	if gone(err) || (err == nil && !member.Subscribed) {
		return 0, errOutside
	}
	return stream.ID, err
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// System is the chat.System of Zulip.
func System(ctx context.Context, home config.Home, settings *config.Settings) (chat.Transport, string, error) {
	z := settings.Chat.Zulip
	if z == nil {
		return nil, "", nil
	}
	key, err := z.Key.Reveal(ctx, home, "chat.zulip.key")
	account := Account{Site: z.Site, Email: z.Email, Key: key, Approvers: z.Approvers, Channels: z.Channels}
	return New(account), fmt.Sprintf("%#v", account), err
}
