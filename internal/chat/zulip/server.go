package zulip

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

type user struct {
	ID       int64  `json:"user_id"`
	Name     string `json:"full_name"`
	Email    string `json:"email"`
	Delivery string `json:"delivery_email"`
	Bot      bool   `json:"is_bot"`
	BotType  int    `json:"bot_type"`
	Active   bool   `json:"is_active"`
}

func (u user) member() transport.Member {
	return transport.Member{ID: decimal(u.ID), Person: transport.Person{Name: u.Name, Bot: u.Bot, Deactivated: !u.Active}}
}

// Person takes no refusal for an answer, since the server still knows a user who is deactivated.
func (t *Transport) Person(ctx context.Context, id string) (transport.Person, error) {
	reply, err := call[struct{ User user }](ctx, t, rest.Get("/users/"+id))
	return reply.User.member().Person, err
}

var errWebhook = change.Errorf(change.ErrForbidden, "the Zulip bot is a webhook, which cannot hear answers").
	Hintf("make a Generic bot in Zulip's settings, and run aerie chat setup zulip with its zuliprc")

// login learns who the bot is, and what the server can do.
func (t *Transport) login(ctx context.Context) error {
	const generic = 1
	me, err := call[user](ctx, t, rest.Get("/users/me"))
	switch {
	case err != nil:
		return err
	case me.BotType > generic:
		return errWebhook
	case slices.Contains(t.account.Approvers, me.ID):
		return transport.OwnAccount(me.Name)
	}
	settings, err := call[struct {
		Level int `json:"zulip_feature_level"`
	}](ctx, t, rest.Get("/server_settings"))
	if err == nil {
		t.server.Update(func(s *server) { s.self, s.name, s.level = me.ID, me.Name, settings.Level })
	}
	return err
}

// inspect learns the bot's channels. It returns a problem for the owner if the bot is not subscribed to
// one that the settings name, where it could post but would never hear, or if the approvers are not.
func (t *Transport) inspect(ctx context.Context) (problem, err error) {
	// The route for any one user's subscription refuses a bot's id before feature level 458.
	reply, err := call[struct {
		Subscriptions []struct {
			ID   int64  `json:"stream_id"`
			Name string `json:"name"`
		}
	}](ctx, t, rest.Get("/users/me/subscriptions"))
	if err != nil {
		return nil, err
	}
	channels, subscribed := map[string]int64{}, map[int64]bool{}
	for _, c := range reply.Subscriptions {
		if subscribed[c.ID] = true; t.listed(c.Name) {
			channels[strings.ToLower(c.Name)] = c.ID
		}
	}
	t.server.Update(func(s *server) {
		s.channels, s.subscribed, s.home = channels, subscribed, channels[strings.ToLower(t.account.Channels[0])]
	})
	for _, name := range t.account.Channels {
		if channels[strings.ToLower(name)] == 0 {
			return change.Errorf(change.ErrForbidden, "the bot %s is not subscribed to the Zulip channel %q, or there is no such channel", t.account.Email, name).
				Hintf("subscribe it in that channel's settings, or correct chat.zulip.channels and run aerie reload"), nil
		}
	}
	var approvers []transport.Member
	for _, id := range t.Approvers() {
		person, err := t.Person(ctx, id)
		if answer := rest.Answer(err); answer.Status == http.StatusBadRequest {
			return change.Errorf(change.ErrForbidden, "Zulip does not tell the bot about the approver with the id %s: %s", id, answer.Message).
				Hintf("approvers are user ids; aerie chat setup zulip looks them up"), nil
		}
		if err != nil {
			return nil, err
		}
		approvers = append(approvers, transport.Member{ID: id, Person: person})
	}
	return transport.CheckAttendance(t.account.Channels, approvers, func(channel string, who transport.Member) (bool, error) {
		reply, err := call[struct {
			Subscribed bool `json:"is_subscribed"`
		}](ctx, t, rest.Get(fmt.Sprintf("/users/%s/subscriptions/%d", who.ID, channels[strings.ToLower(channel)])))
		return reply.Subscribed, err
	})
}

// listed reports whether the settings name a channel.
func (t *Transport) listed(channel string) bool {
	return slices.ContainsFunc(t.account.Channels, func(name string) bool { return strings.EqualFold(name, channel) })
}
