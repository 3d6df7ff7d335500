package zulip

import (
	"context"
	"slices"
	"strings"

	"aerie/internal/chat"
	"aerie/internal/chat/rest"
)

// Introduce looks up the approvers, who are given by full name, e-mail address
// or id. It checks the channels, and posts greeting in the first.
func Introduce(ctx context.Context, a Account, names []string, greeting string) ([]chat.Member, error) {
	t := New(a)
	if err := t.login(ctx); err != nil {
		return nil, err
	}
	everyone, err := call[struct{ Members []user }](ctx, t, rest.Get("/users"))
	if err != nil {
		return nil, err
	}
	var members []chat.Member
	for _, name := range names {
		var matches []chat.Member
		for _, u := range everyone.Members {
			if slices.ContainsFunc([]string{u.Name, u.Email, u.Delivery, decimal(u.ID)}, func(s string) bool { return s != "" && strings.EqualFold(s, strings.Trim(name, "@*")) }) {
				matches = append(matches, chat.Member{ID: decimal(u.ID), Person: u.person()})
			}
		}
		m, err := chat.OnlyHuman(name, matches)
		if err != nil {
			return nil, err
		}
		if members = append(members, m); m.ID == decimal(t.known().self) {
			return nil, chat.OwnAccount(m.Name)
		}
	}
	problem, err := t.checkChannels(ctx)
	if err == nil {
		err = problem
	}
	if err == nil {
		_, err = t.post(ctx, destination{stream: t.known().home, topic: "Aerie"}, greeting)
	}
	return members, err
}
