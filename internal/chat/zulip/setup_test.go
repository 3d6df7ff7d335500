package zulip_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/chat/systems"
	"aerie/internal/chat/transport"
	"aerie/internal/chat/zulip"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
)

func unconnected(t *testing.T, z *chattest.Zulip) (r *apptest.Room, setUp []string) {
	r = &apptest.Room{World: apptest.New(t), Owner: z.As(chattest.ZulipOwner), Stranger: z.As(chattest.ZulipStranger)}
	r.Configure("")
	r.Write("zuliprc", fmt.Sprintf("[api]\nemail=user31@chat.example.test\nkey=%s\nsite=%s\n", chattest.ZulipKey(chattest.ZulipBot), z.URL))
	return r, []string{"chat", "setup", "zulip", "--zuliprc", "zuliprc", "--approver", "Owner"}
}

func TestSetUpLeadsToACardAGoAndACommit(t *testing.T) {
	atEachLevel(t, func(t *testing.T, z *chattest.Zulip) {
		z.EmptyTopicOnly = z.Level == chattest.ZulipNewest
		r, setUp := unconnected(t, z)
		r.Start()
		_, err := r.CLI("", setUp...)
		r.Must(err)
		r.Hears("Aerie is set up")
		id, card := r.Posted(gatetest.Append("os:sync.js", "a"))
		r.Owner.Say(card.Thread, "go")
		r.Hears("#1 applied")
		assert.Equal(t, r.CommitsOf(id), 1)
	})
}

func TestAWebhookBotIsToldToBeGeneric(t *testing.T) {
	t.Parallel()
	for _, kind := range []int{2, 3} {
		z := chattest.NewZulip(t)
		z.BotType = kind
		r, setUp := unconnected(t, z)
		r.Fails(setUp, "is a webhook", "Generic bot")
	}
}

// sender is a dialog in which users send the code as soon as it is shown.
type sender struct {
	dialog.Dialog
	send  func(code string)
	asked *string
}

func (s sender) Say(format string, args ...any) {
	if code := regexp.MustCompile(`\b[A-Z2-7]{8}\b`).FindString(fmt.Sprintf(format, args...)); code != "" {
		s.send(code)
	}
}

func (s sender) Confirm(question string, _ bool) (bool, error) {
	*s.asked = question
	return strings.Contains(question, "Owner"), nil
}

func TestAnApproverWhoseAddressIsHiddenSendsACode(t *testing.T) {
	atEachLevel(t, func(t *testing.T, z *chattest.Zulip) {
		r, _ := unconnected(t, z)
		var asked string
		pair := func(approvers []string, send func(code string)) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := systems.Join(ctx, r.Home, zulip.System, transport.Setup{
				URL: z.URL, Flags: map[string]string{"email": "user31@chat.example.test"}, Token: config.Secret(chattest.ZulipKey(chattest.ZulipBot)),
				Approvers: approvers, Channels: []string{"eagle"}, Dialog: sender{send: send, asked: &asked},
			})
			return err
		}
		assert.Contains(t, fmt.Sprint(pair(nil, func(code string) { r.Stranger.Direct(code) })), "nobody was made an approver")
		assert.Contains(t, asked, "Stranger, with the id 13")
		r.Must(pair([]string{"owner@example.test"}, func(code string) {
			r.Stranger.Direct("GUESSING")
			z.As(chattest.ZulipOtherBot).Direct(code)
			r.Owner.Direct(" `" + strings.ToLower(code) + "`")
		}))
		assert.Contains(t, r.Read("home/aerie.yaml"), "approvers: [12]")
		r.Start()
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Owner.Say(card.Thread, "ok")
		r.Becomes(id, change.Applied)
	})
}
