// Package mattermost is the chat transport for a Mattermost bot.
//
// A thread is written "channel/root", with both ids. A direct conversation is one thread
// as a whole, written "channel/". Positions are the server's times, in milliseconds.
// Start reading at New, and go on to listen.go and send.go.
package mattermost

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// Transport implements transport.Transport.
type Transport struct {
	account Settings
	client  *rest.Client
	// catching is held by a catch-up and by the socket's reader, which share the cursors.
	catching sync.Mutex
	// types has that of each channel, by its id, since the event of an edit does not give it. catching guards it.
	types map[string]string

	server transport.Learned[server]
}

// server is what connecting finds out.
type server struct {
	self    user
	team    string
	longest int
	// mention names each approver.
	mention string
	// channels has the id of each that the bot is in, by its name in lower case. Posts go
	// there only once they are heard, with a cursor from which their answers will be found.
	channels map[string]string
	heard    bool
}

// New makes a transport. It contacts nobody.
func New(a Settings, token string) *Transport {
	return &Transport{account: a, types: map[string]string{}, client: &rest.Client{Base: a.URL + "/api/v4", Authorization: "Bearer " + token, Secret: token}}
}

// Name implements transport.Transport, as do the other exported methods.
func (*Transport) Name() string          { return "mattermost" }
func (t *Transport) Account() string     { return "mattermost " + t.account.URL }
func (t *Transport) Limit() int          { return t.server.Get().longest }
func (t *Transport) Mention() string     { return t.server.Get().mention }
func (t *Transport) Approvers() []string { return t.account.Approvers }

var _ transport.History = (*Transport)(nil)

// call is rest.Call, with a refused token made an error for the owner.
func call[T any](ctx context.Context, t *Transport, req rest.Request) (T, error) {
	reply, err := rest.Call[T](ctx, t.client, req)
	if rest.Answer(err).Status == http.StatusUnauthorized {
		err = change.Errorf(change.ErrForbidden, "Mattermost refuses the bot's token: it is wrong, revoked or expired, or the bot is disabled").
			Hintf("make a new token for the bot, and run aerie chat setup mattermost with it")
	}
	return reply, err
}

// gone reports whether the server says that the thing asked for is not there for the bot.
// Only its own errors say so: a proxy answers 404 while the server is away.
func gone(err error) bool {
	answer := rest.Answer(err)
	return answer.Code != "" && slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}, answer.Status)
}

type user struct {
	ID        string `json:"id"`
	Name      string `json:"username"`
	Bot       bool   `json:"is_bot"`
	DeletedAt int64  `json:"delete_at"`
}

type channel struct {
	ID   string `json:"id"`
	Team string `json:"team_id"`
	Type string `json:"type"`
	Name string `json:"name"`
}

// A channel of one of these types is a conversation between users.
func direct(channelType string) bool { return channelType == "D" || channelType == "G" }

func (u user) member() transport.Member {
	return transport.Member{ID: u.ID, Person: transport.Person{Name: u.Name, Bot: u.Bot, Deactivated: u.DeletedAt > 0}}
}

// members leaves out the ids that the server does not know.
func (t *Transport) members(ctx context.Context, ids ...string) (members []transport.Member, _ error) {
	req := rest.PostJSON("/users/ids", ids)
	req.Reads = true
	users, err := call[[]user](ctx, t, req)
	for _, u := range users {
		members = append(members, u.member())
	}
	return members, err
}

func (t *Transport) Person(ctx context.Context, id string) (transport.Person, error) {
	members, err := t.members(ctx, id)
	if len(members) == 0 {
		return transport.Person{Deactivated: true}, err
	}
	return members[0].Person, nil
}

// login comes before the socket, which opens even on a bad token.
func (t *Transport) login(ctx context.Context) error {
	self, err := call[user](ctx, t, rest.Get("/users/me"))
	if err != nil {
		return err
	}
	limits, err := call[struct{ MaxPostSize string }](ctx, t, rest.Get("/config/client", "format", "old"))
	if err != nil && !gone(err) {
		return err
	}
	longest, _ := strconv.Atoi(limits.MaxPostSize)
	t.server.Update(func(s *server) { s.self, s.longest = self, cmp.Or(longest, 16_383) })
	return nil
}

// channelFor returns the id of the channel for a new thread, or "" if the bot is not in it.
func (t *Transport) channelFor(name string) string {
	channels := t.server.Get().channels
	return cmp.Or(channels[name], channels[strings.ToLower(t.account.Channels[0])])
}

// inspect returns the channels that the bot is in, and a problem for the owner
// if some answers could never reach Aerie or never count.
func (t *Transport) inspect(ctx context.Context) (channels map[string]string, problem, err error) {
	channels = map[string]string{}
	if self := t.server.Get().self; slices.Contains(t.account.Approvers, self.ID) {
		return nil, nil, transport.OwnAccount(self.Name)
	}
	approvers, err := t.members(ctx, t.account.Approvers...)
	if err != nil {
		return nil, nil, err
	}
	var mentions []string
	for _, u := range approvers {
		if !u.Bot {
			mentions = append(mentions, "@"+u.Name)
		}
	}
	t.server.Update(func(s *server) { s.mention = strings.Join(mentions, " ") })
	for _, id := range t.account.Approvers {
		if !slices.ContainsFunc(approvers, func(m transport.Member) bool { return m.ID == id }) {
			problem = change.Errorf(change.ErrForbidden, "Mattermost has no user with the id %q, which is listed as an approver", id).
				Hintf("approvers are user ids, not names; aerie chat setup mattermost looks them up")
		}
	}
	for _, name := range t.account.Channels {
		c, err := call[channel](ctx, t, rest.Get("/teams/name/"+url.PathEscape(t.account.Team)+"/channels/name/"+url.PathEscape(strings.ToLower(name))))
		if err == nil { // finding a channel does not prove membership
			t.server.Update(func(s *server) { s.team = c.Team })
			_, err = call[struct{}](ctx, t, rest.Get("/channels/"+c.ID+"/members/me"))
		}
		switch {
		case gone(err):
			problem = change.Errorf(change.ErrForbidden, "the bot %s is not in the Mattermost channel %q of the team %q, or there is no such channel", t.server.Get().self.Name, name, t.account.Team).
				Hintf("add it to the team, type /invite @%s in the channel, and name the channel as its URL does; after an edit of aerie.yaml, run aerie reload", t.server.Get().self.Name)
		case err != nil:
			return nil, nil, err
		default:
			channels[strings.ToLower(name)] = c.ID
		}
	}
	if problem != nil {
		return channels, problem, nil
	}
	problem, err = transport.CheckAttendance(t.account.Channels, approvers, func(channel string, who transport.Member) (bool, error) {
		_, err := call[struct{}](ctx, t, rest.Get("/channels/"+channels[strings.ToLower(channel)]+"/members/"+who.ID))
		if gone(err) && rest.Answer(err).Status == http.StatusNotFound { // A 403 is about the bot.
			return false, nil
		}
		return true, err
	})
	return channels, problem, err
}
