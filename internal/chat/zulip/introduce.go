package zulip

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/chat"
	"aerie/internal/chat/rest"
)

// Proof has the owner send a code to the bot, and returns who sent it. wait returns once someone has.
type Proof func(code, bot string, wait func(context.Context) (chat.Member, error)) (chat.Member, error)

// Introduce looks up the approvers, who are given by full name, e-mail address or id. With no name, or for
// an address that the server may be hiding, it asks for proof. It checks the channels, and posts greeting in the first.
func Introduce(ctx context.Context, a Account, names []string, prove Proof, greeting string) ([]chat.Member, error) {
	t := New(a)
	if err := t.login(ctx); err != nil {
		return nil, err
	}
	everyone, err := call[struct{ Members []user }](ctx, t, rest.Get("/users"))
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = []string{""}
	}
	var members []chat.Member
	for _, name := range names {
		m, err := t.identify(ctx, name, everyone.Members, prove)
		if err != nil {
			return nil, err
		}
		id, _ := strconv.ParseInt(m.ID, 10, 64) // It was written from a number.
		if members, t.account.Approvers = append(members, m), append(t.account.Approvers, id); id == t.known().self {
			return nil, chat.OwnAccount(m.Name)
		}
	}
	problem, err := t.inspect(ctx)
	if err == nil {
		err = problem
	}
	if err == nil {
		_, err = t.post(ctx, destination{stream: t.known().home, topic: "Aerie"}, greeting)
	}
	return members, err
}

func (t *Transport) identify(ctx context.Context, name string, everyone []user, prove Proof) (chat.Member, error) {
	var matches []chat.Member
	bare := strings.Trim(name, "@*")
	for _, u := range everyone {
		if slices.ContainsFunc([]string{u.Name, u.Email, u.Delivery, decimal(u.ID)}, func(s string) bool { return s != "" && strings.EqualFold(s, bare) }) {
			matches = append(matches, u.member())
		}
	}
	hidden := strings.Contains(bare, "@") && slices.ContainsFunc(everyone, func(u user) bool { return !u.Bot && u.Delivery == "" })
	if matches != nil || (name != "" && !hidden) {
		return chat.OnlyHuman(name, matches)
	}
	after, err := t.newestID(ctx, 0)
	if err != nil {
		return chat.Member{}, err
	}
	code := rand.Text()[:8]
	return prove(code, t.known().name, func(ctx context.Context) (chat.Member, error) { return t.senderOf(ctx, code, after) })
}

// senderOf waits for a person to send the bot a code, in a direct message that is newer than another.
func (t *Transport) senderOf(ctx context.Context, code string, after int64) (chat.Member, error) {
	for {
		messages, err := t.since(ctx, after, 0)
		if err != nil {
			return chat.Member{}, err
		}
		for _, m := range messages {
			if after = m.ID; !m.direct() || !strings.Contains(strings.ToUpper(m.Content), code) || t.said(m).Taint != "" {
				continue
			}
			if person, err := t.Person(ctx, decimal(m.Sender)); err != nil || !person.Bot {
				return chat.Member{ID: decimal(m.Sender), Person: person}, err
			}
		}
		select {
		case <-ctx.Done():
			return chat.Member{}, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}
