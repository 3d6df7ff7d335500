package mattermost

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/rest"
)

// Introduce completes an account whose approvers are given by name and whose team may be
// missing. It checks the channels and the socket, and posts greeting in the first.
func Introduce(ctx context.Context, a Account, names []string, greeting string) (Account, []chat.Member, error) {
	t := New(a)
	err := t.login(ctx)
	if err == nil && a.Team == "" {
		t.account.Team, err = t.onlyTeam(ctx)
	}
	var members []chat.Member
	for _, name := range names {
		if err != nil {
			break
		}
		var m chat.Member
		m, err = t.member(ctx, name)
		members, t.account.Approvers = append(members, m), append(t.account.Approvers, m.ID)
	}
	if err != nil {
		return a, nil, err
	}
	channels, problem, err := t.inspect(ctx)
	if err == nil {
		err = problem
	}
	var s *socket
	if err == nil {
		s, err = t.dial(ctx)
	}
	if err == nil {
		_ = s.conn.CloseNow() // it opened, which is all that was asked
		t.learn(func(s *server) { s.channels, s.heard = channels, true })
		_, err = t.Send(ctx, chat.Post{Key: rand.Text(), Text: greeting})
	}
	return t.account, members, err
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
func (t *Transport) member(ctx context.Context, name string) (chat.Member, error) {
	path, key := "/users/username/", strings.ToLower(strings.TrimPrefix(name, "@"))
	if strings.Contains(key, "@") {
		path = "/users/email/"
	}
	found, err := call[user](ctx, t, rest.Get(path+url.PathEscape(key)))
	users := []user{found}
	if gone(err) && rest.Answer(err).Status == http.StatusForbidden && strings.Contains(key, "@") {
		return chat.Member{}, change.Errorf(change.ErrInvalid, "the server hides e-mail addresses from the bot, so it cannot look up %q", name).Hintf("give the username instead")
	}
	if gone(err) {
		users, err = t.users(ctx, name)
	}
	if err != nil {
		return chat.Member{}, err
	}
	var matches []chat.Member
	for _, u := range users {
		matches = append(matches, chat.Member{ID: u.ID, Person: u.person()})
	}
	return chat.OnlyHuman(name, matches)
}
