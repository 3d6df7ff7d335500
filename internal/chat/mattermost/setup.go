package mattermost

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
)

// Settings is a bot's account on a Mattermost server. Team and Channels are named as in a URL.
type Settings struct {
	URL       string        `koanf:"url"`
	Token     config.Secret `koanf:"token"`
	Team      string        `koanf:"team"`
	Approvers config.Names  `koanf:"approvers"`
	Channels  config.Names  `koanf:"channels"`
}

// Complete implements transport.Settings, as do the methods below.
func (s *Settings) Complete(f *config.Faults) {
	f.Required("chat.mattermost", "url", s.URL, "token", string(s.Token), "team", s.Team)
	config.CompleteServer(f, "chat.mattermost", "url", &s.URL, len(s.Approvers))
	config.CompleteChannels(f, "chat.mattermost", s.Channels)
}

func (s *Settings) Secret() (string, config.Secret)                   { return "chat.mattermost.token", s.Token }
func (s *Settings) ApproverIDs() []string                             { return s.Approvers }
func (s *Settings) ChannelNames() []string                            { return s.Channels }
func (s *Settings) Connect(token string) (transport.Transport, error) { return New(*s, token), nil }

// System is Mattermost.
var System = transport.System{
	Name: "mattermost", Title: "Mattermost", Settings: &Settings{}, CheckFlags: checkFlags, Ask: ask, Join: join,
	Help:    "On Mattermost, --approver is required.",
	Example: "--url https://mm.example.test --token - --approver me --channel eagle",
	Flags:   map[string]string{"team": "the Mattermost team, as its URL names it"},
}

func checkFlags(s *transport.Setup) error {
	switch {
	case len(s.Approvers) == 0:
		return change.Errorf(transport.ErrFlags, `required flag(s) "approver" not set`)
	case s.URL == "" || s.Token == "" || s.HasFlagBut("url", "token", "team", "approver", "channel"):
		return change.Errorf(transport.ErrFlags, "mattermost takes --url and --token, and --team if the bot is on several")
	}
	return nil
}

func ask(s *transport.Setup) error {
	return s.AskForChannel(dialog.Field{Question: "The server's address", Answer: &s.URL}, dialog.Field{Question: "A bot account's token", Answer: (*string)(&s.Token), Secret: true})
}

// join looks up the approvers by name, and the team if none is given. It checks the channels and the socket.
func join(ctx context.Context, given transport.Setup, token string) (string, []transport.Member, error) {
	t := New(Settings{URL: given.URL, Team: given.Flags["team"], Channels: given.Channels}, token)
	err := t.login(ctx)
	if err == nil && t.account.Team == "" {
		t.account.Team, err = t.onlyTeam(ctx)
	}
	var members []transport.Member
	for _, name := range given.Approvers {
		if err != nil {
			break
		}
		var m transport.Member
		m, err = t.member(ctx, name)
		members, t.account.Approvers = append(members, m), append(t.account.Approvers, m.ID)
	}
	if err != nil {
		return "", nil, err
	}
	channels, problem, err := t.inspect(ctx)
	if err := cmp.Or(err, problem); err != nil {
		return "", nil, err
	}
	socket, err := t.dial(ctx)
	if err != nil {
		return "", nil, err
	}
	_ = socket.conn.CloseNow() // it opened, which is all that was asked
	t.server.Update(func(s *server) { s.channels, s.heard = channels, true })
	_, err = t.Send(ctx, transport.Post{Key: rand.Text(), Text: transport.Greeting})
	a := t.account
	return fmt.Sprintf("{url: %q, token: %q, team: %q, approvers: %s, channels: %s}", a.URL, string(given.Token), a.Team, a.Approvers, a.Channels), members, err
}

func (t *Transport) onlyTeam(ctx context.Context) (string, error) {
	teams, err := call[[]struct{ Name string }](ctx, t, rest.Get("/users/me/teams"))
	switch {
	case err != nil:
		return "", err
	case len(teams) != 1:
		return "", change.Errorf(change.ErrInvalid, "the bot is on %d teams %v", len(teams), teams).Hintf("add it to your team, and name that with --team")
	}
	return teams[0].Name, nil
}

// member finds a user by username, e-mail address or id.
func (t *Transport) member(ctx context.Context, name string) (transport.Member, error) {
	path, key := "/users/username/", strings.ToLower(strings.TrimPrefix(name, "@"))
	if strings.Contains(key, "@") {
		path = "/users/email/"
	}
	found, err := call[user](ctx, t, rest.Get(path+url.PathEscape(key)))
	matches := []transport.Member{found.member()}
	if gone(err) && rest.Answer(err).Status == http.StatusForbidden && strings.Contains(key, "@") {
		return transport.Member{}, change.Errorf(change.ErrInvalid, "the server hides e-mail addresses from the bot, so it cannot look up %q", name).Hintf("give the username instead")
	}
	if gone(err) {
		matches, err = t.members(ctx, name)
	}
	if err != nil {
		return transport.Member{}, err
	}
	return transport.OnlyHuman(name, matches)
}
