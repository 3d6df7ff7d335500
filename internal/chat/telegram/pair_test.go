package telegram_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/chat/systems"
	"aerie/internal/chat/telegram"
	"aerie/internal/chat/transport"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/dialog"
)

// opener is a dialog in which users open the link as soon as it is shown.
type opener struct {
	dialog.Dialog
	open  func(code string)
	yes   bool
	asked *string
}

func (o opener) Say(format string, args ...any) {
	if m := regexp.MustCompile(`(?s)█.*https://t\.me/aerie_bot\?start=(\w+)`).FindStringSubmatch(fmt.Sprintf(format, args...)); m != nil {
		o.open(m[1])
	}
}

func (o opener) Confirm(question string, _ bool) (bool, error) {
	*o.asked = question
	return o.yes, nil
}

func TestPairing(t *testing.T) {
	t.Parallel()
	g := chattest.NewTelegram(t)
	r := &apptest.Room{World: apptest.New(t), Owner: g.As(chattest.TelegramOwner), Stranger: g.As(chattest.TelegramStranger)}
	r.Configure("# my own words\n")
	before := r.Read("home/aerie.yaml")
	var asked string
	pair := func(ctx context.Context, yes bool, open func(code string)) error {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		_, err := systems.Join(ctx, r.Home, telegram.System, transport.Setup{URL: g.URL, Token: chattest.TelegramToken, Dialog: opener{open: open, yes: yes, asked: &asked}})
		return err
	}

	g.Take(true)
	r.Fails([]string{"chat", "setup", "telegram", "--url", g.URL, "--token", chattest.TelegramToken}, "make a second bot")
	g.Take(false)
	r.Owner.Say("", "hello?") // People write to a new bot before they pair it.
	for token, want := range map[string]string{"123:wrong": "refuses the bot's token", "my bot": "does not look like one"} {
		out, _ := r.CLI(token+"\n", "chat", "setup", "telegram", "--url", g.URL)
		assert.Contains(t, out, "@BotFather", want)
	}
	assert.Contains(t, fmt.Sprint(pair(t.Context(), false, func(code string) { r.Stranger.Say("", "/start "+code) })), "nobody was made an approver")
	assert.Contains(t, asked, "Stranger (@stranger)")
	assert.Equal(t, r.Read("home/aerie.yaml"), before)
	assert.Equal(t, g.Unconfirmed(), 2)

	g.SetWebhook("https://agent.example.test/hook/s3cret")
	assert.Contains(t, fmt.Sprint(pair(t.Context(), false, nil)), "agent.example.test")
	assert.Contains(t, asked, "agent.example.test", "Remove")
	assert.Lacks(t, asked, "s3cret")
	r.Must(pair(t.Context(), true, func(code string) {
		r.Stranger.Say("", "/start GUESSED")
		r.Owner.Say("", "/start "+code)
	}))
	assert.Contains(t, r.Read("home/aerie.yaml"), before, `token: "file:telegram.token", approvers: [6000000012]`)
	info, err := os.Stat(r.Home.Path("telegram.token"))
	r.Must(err)
	assert.Equal(t, info.Mode().Perm(), 0o600)
	r.Hears("Aerie is set up")
	r.Start()
	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	g.As(chattest.TelegramOwner).Press(card, g.Face(card).Data["Apply"])
	r.Becomes(id, change.Applied)

	t.Log("a webhook that comes later is named too, and set-up removes it while Aerie runs")
	paired := r.Read("home/aerie.yaml")
	g.SetWebhook("https://other.example.test/s3cret")
	assert.Lacks(t, r.Hears("Aerie has a problem", "webhook", "other.example.test").Text, "s3cret")
	r.Must(pair(t.Context(), true, nil))
	assert.Equal(t, r.Read("home/aerie.yaml"), paired)
	r.Settled()
}
