//go:build live

package chat_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// The environment is read before TestMain clears it.
var liveEnviron = os.Environ()

// live returns the named variables, or nil if the first is not set.
func live(t *testing.T, names ...string) (values []string) {
	for _, name := range names {
		i := slices.IndexFunc(liveEnviron, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if i < 0 && values == nil {
			return nil
		}
		if i < 0 {
			t.Fatalf("%s is set, so %s must be too", names[0], name)
		}
		values = append(values, strings.TrimPrefix(liveEnviron[i], name+"="))
	}
	return values
}

// TestLive holds the conversations on real servers, one at a time since they share a bot.
func TestLive(t *testing.T) {
	m := live(t, "LIVE_MATTERMOST_URL", "LIVE_MATTERMOST_BOT_TOKEN", "LIVE_MATTERMOST_USER_TOKEN", "LIVE_MATTERMOST_TEAM", "LIVE_MATTERMOST_CHANNEL")
	z := live(t, "LIVE_ZULIP_SITE", "LIVE_ZULIP_BOT_EMAIL", "LIVE_ZULIP_BOT_KEY", "LIVE_ZULIP_USER_EMAIL", "LIVE_ZULIP_USER_KEY", "LIVE_ZULIP_CHANNEL")
	g := live(t, "LIVE_TELEGRAM_TOKEN", "LIVE_TELEGRAM_USER")
	if g != nil {
		t.Run("Telegram", func(t *testing.T) {
			liveTelegram(t, apptest.Enter(t, fmt.Sprintf("  telegram: {token: %q, approvers: [%s]}\n", g[0], g[1])), func(int64) {})
		})
	}
	if m == nil && z == nil && g == nil {
		t.Fatal("no server is set: docs/contributing.md lists the LIVE_ variables")
	}
	if m != nil {
		t.Run("Mattermost", func(t *testing.T) {
			converse(t, aServer|threads|history, func(t *testing.T) *apptest.Room { return liveMattermost(t, m[0], m[1], m[2], m[3], m[4]) })
		})
	}
	if z != nil {
		t.Run("Zulip", func(t *testing.T) {
			converse(t, aServer|threads|history, func(t *testing.T) *apptest.Room { return liveZulip(t, z[0], z[1], z[2], z[3], z[4], z[5]) })
		})
	}
}

// liveTelegram needs a person at the phone, since the Bot API cannot act as a user. Each card's title says what to do.
func liveTelegram(t *testing.T, r *apptest.Room, posted func(id int64)) {
	for _, step := range []struct {
		title string
		edit  api.Edit
		want  change.State
	}{
		{"Test: press Apply", gatetest.Append(gatetest.BriefPath, "🦅 `a` <b> *c*"), change.Applied},
		{"Test: press Apply, and then Yes", gatetest.Append("os:sync.js", "a"), change.Applied},
		{"Test: reply to this with go", gatetest.Put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 300)), change.Applied},
		{"Test: see that the diff is attached, and press Reject", gatetest.Put("os:prompts/longer.md", strings.Repeat("one line ", 4000)), change.Rejected},
	} {
		id := r.Submit(api.NewProposal{Title: step.title, Edits: []api.Edit{step.edit}}).ID
		t.Log(step.title)
		posted(id)
		for deadline := time.Now().Add(5 * time.Minute); r.State(id).Open() && time.Now().Before(deadline); {
			time.Sleep(200 * time.Millisecond)
		}
		assert.Equal(t, r.State(id), step.want)
	}
	assert.Eventually(t, "each card to show its outcome", func() bool { return r.SQL("SELECT count(*) FROM aerie.chat_posts WHERE buttons = 'answer'") == "0" })
}

func TestTheLiveStepsOnTelegramsStandIn(t *testing.T) {
	g := chattest.NewTelegram(t)
	r := apptest.TelegramRoom(t, g)
	liveTelegram(t, r, func(id int64) {
		card := r.Card(id)
		last := card[len(card)-1]
		if id == 3 {
			r.Owner.Say("", r.Owner.Quote(last)+"go")
		}
		for _, label := range map[int64][]string{1: {"Apply"}, 2: {"Apply", "Yes, apply #2"}, 4: {"Reject"}}[id] {
			r.Settled()
			r.Pass(time.Minute)
			g.As(chattest.TelegramOwner).Press(last, g.Face(last).Data[label])
		}
	})
}

func liveMattermost(t *testing.T, url, botToken, userToken, team, channel string) *apptest.Room {
	owner := chattest.NewMattermostUser(t, url, userToken, team, channel, chattest.MattermostID(t, url, botToken))
	r := apptest.Enter(t, fmt.Sprintf("  mattermost: {url: %q, token: %q, team: %q, approvers: [%q], channels: [%q]}\n", url, botToken, team, owner.ID(), channel))
	r.Owner = owner
	return r
}

func liveZulip(t *testing.T, site, botEmail, botKey, userEmail, userKey, channel string) *apptest.Room {
	owner := chattest.NewZulipUser(t, site, userEmail, userKey, channel, botEmail)
	r := apptest.Enter(t, fmt.Sprintf("  zulip: {site: %q, email: %q, key: %q, approvers: [%d], channels: [%q]}\n", site, botEmail, botKey, owner.ID(), channel))
	r.Owner = owner
	return r
}

// TestTheLiveSuiteOnStandIns shows that the suite copes with one server for all its conversations.
func TestTheLiveSuiteOnStandIns(t *testing.T) {
	m, z := chattest.NewMattermost(t), chattest.NewZulip(t)
	liveEnviron = []string{
		"LIVE_MATTERMOST_URL=" + m.URL, "LIVE_MATTERMOST_TEAM=home", "LIVE_MATTERMOST_CHANNEL=eagle",
		"LIVE_MATTERMOST_BOT_TOKEN=" + chattest.MattermostToken(chattest.MattermostBot),
		"LIVE_MATTERMOST_USER_TOKEN=" + chattest.MattermostToken(chattest.MattermostOwner),
		"LIVE_ZULIP_SITE=" + z.URL, "LIVE_ZULIP_CHANNEL=eagle",
		"LIVE_ZULIP_BOT_EMAIL=user31@chat.example.test", "LIVE_ZULIP_BOT_KEY=" + chattest.ZulipKey(chattest.ZulipBot),
		"LIVE_ZULIP_USER_EMAIL=user12@chat.example.test", "LIVE_ZULIP_USER_KEY=" + chattest.ZulipKey(chattest.ZulipOwner),
	}
	TestLive(t)
}
