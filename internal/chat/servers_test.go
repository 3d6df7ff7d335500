package chat_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func onEachServer(t *testing.T, test func(*testing.T, apptest.Server)) {
	t.Parallel()
	chattest.AtEachZulipLevel(t, func(t *testing.T, newZulip func(testing.TB) *chattest.Zulip) {
		z := newZulip(t)
		test(t, apptest.ZulipServer(apptest.ZulipRoom(t, z), z))
	})
	t.Run("Mattermost", func(t *testing.T) {
		t.Parallel()
		m := chattest.NewMattermost(t)
		test(t, apptest.MattermostServer(apptest.MattermostRoom(t, m), m))
	})
}

func TestForgedAnswersAreRecordedAndNeverConfirm(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		id, card := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		s.OtherBot.Say(card.Thread, "go") // it is even listed as an approver
		s.OtherBot.React(card, chattest.Thumb)
		s.Mirror(card.Thread, "go")
		s.Hears("does not count", "mirrored")
		s.Stays(id)
		assert.Contains(t, ignored(s.World), "a bot", "mirrored")

		s.Stop()
		s.Owner.Say(card.Thread, "go")
		s.Deactivate(true)
		s.Start()
		assert.Eventually(t, "the answer to be ignored", func() bool { return strings.Contains(ignored(s.World), "deactivated") })
		s.Deactivate(false)
		s.Stays(id)
	})
}

func TestAnEditedCardConfirmsNothing(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		id, card := s.Posted(gatetest.Append(gatetest.BriefPath, "harmful"))
		s.Stop()
		s.Tamper(card, "harmless")
		s.Tamper(card, card.Text) // putting it back does not hide it
		s.Owner.Say(card.Thread, "go")
		s.Start()
		s.Connected()
		s.Owner.React(card, chattest.Thumb)
		s.Owner.Direct("go 1")
		s.Stays(id)
		assert.Equal(t, len(s.Heard("the card of #1 was edited")), 3)

		s.Owner.Say(card.Thread, "show 1")
		s.Settled()
		s.Owner.React(card, chattest.Tick)
		s.Stays(id)
		s.Owner.Say(card.Thread, "go")
		s.Becomes(id, change.Applied)
	})
}

func TestItCatchesUpAfterAServerRestart(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		said, first := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		reacted, second := s.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		s.Network.Down(true)
		s.Restart()
		s.Owner.Say(first.Thread, "go")
		s.Owner.React(second, chattest.DarkThumb)
		s.Pass(1000 * time.Hour)
		if s.Service.Sweep(t.Context()) == nil {
			t.Error("proposals were expired while chat was cut off")
		}
		s.Network.Down(false)
		s.Becomes(said, change.Applied)
		s.Becomes(reacted, change.Applied)
	})
}

func TestADeafBotIsReportedLoudly(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		terminal := &apptest.Room{World: s.World, Owner: s.Terminal()}
		s.Subscribe(false)
		assert.Equal(t, s.Hears("Aerie has a problem", "eagle").Thread, "dm")
		terminal.Hears("Aerie has a problem", "eagle")
		s.Fails([]string{"chat", "status"}, "eagle")
		out, _ := s.CLI("", "list")
		assert.Contains(t, out, "warning: the bot")
		id := s.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
		s.Subscribe(true)
		terminal.Hears("works again")
		s.Owner.Say(s.Card(id)[0].Thread, "go")
		s.Becomes(id, change.Applied)

		s.Revoke(true)
		id = s.Propose(gatetest.Append(gatetest.BriefPath, "b")).ID
		terminal.Hears("Aerie has a problem", "refuses the")
		s.Revoke(false)
		s.Card(id)
		assert.Contains(t, s.Log.String(), "level=ERROR msg=\"chat needs your attention\"")
		assert.Lacks(t, s.Log.String()+fmt.Sprint(terminal.Owner.Posts()), chattest.ZulipKey(chattest.ZulipBot), chattest.MattermostToken(chattest.MattermostBot))
	})
}

func TestBothAtOnce(t *testing.T) {
	t.Parallel()
	z, m := apptest.BothRooms(t)
	id, onZulip := z.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	onMattermost := m.Card(id)[0]
	m.Owner.Say(onMattermost.Thread, "go")
	assert.Equal(t, z.Hears("#1 applied", "mattermost").Thread, onZulip.Thread)
	assert.Equal(t, m.Hears("#1 applied").Thread, onMattermost.Thread)
	z.Owner.Say(onZulip.Thread, "no 1")
	z.Hears("#1 is already applied")

	z.Network.Down(true)
	id, onMattermost = m.Posted(gatetest.Append(gatetest.BriefPath, "b"))
	m.Owner.React(onMattermost, chattest.Thumb)
	m.Hears("#2 applied")
	z.Network.Down(false)
	z.Hears("#2 applied")
	assert.Equal(t, z.CommitsOf(id), 1)

	t.Log("a server that only the owner can mend does not hold up expiry")
	z.Revoke(true)
	id, _ = m.Posted(gatetest.Append(gatetest.BriefPath, "c"))
	m.Hears("problem on zulip")
	m.Pass(100 * time.Hour)
	m.Must(m.Service.Sweep(t.Context()))
	assert.Equal(t, m.State(id), change.Expired)
}

func TestANewServerGetsTheWaitingCardsAndNoOldAnswers(t *testing.T) {
	t.Parallel()
	r, m := apptest.TerminalRoom(t), chattest.NewMattermost(t)
	applied, waiting := r.Apply(gatetest.Append(gatetest.BriefPath, "a")).ID, r.Propose(gatetest.Append(gatetest.BriefPath, "b")).ID
	r.Owner = m.As(chattest.MattermostOwner)
	r.Owner.Say("", "no 2")
	r.Owner.Direct("undo 1")
	r.Reload("chat:\n" + m.Settings())
	r.Card(waiting)
	r.Stop()
	r.Start()
	r.Stays(waiting)
	assert.Equal(t, r.Get(applied+2).Status, 404)
}

func TestChatSetup(t *testing.T) {
	t.Parallel()
	z, m, r := chattest.NewZulip(t), chattest.NewMattermost(t), &apptest.Room{World: apptest.New(t)}
	m.HiddenAddresses = true
	r.Configure("# my own words\n")
	before := r.Read("home/aerie.yaml")
	r.Start()
	onZulip, onMattermost := &apptest.Room{World: r.World, Owner: z.As(chattest.ZulipOwner)}, &apptest.Room{World: r.World, Owner: m.As(chattest.MattermostOwner)}
	key, token := chattest.ZulipKey(chattest.ZulipBot), chattest.MattermostToken(chattest.MattermostBot)
	r.Write("zuliprc", "\uFEFF[api]\r\nemail=user31@chat.example.test\r\n\r\nkey = "+key+"\r\nsite="+z.URL+"/api/\r\n")
	zulip := []string{"chat", "setup", "zulip", "--zuliprc", "zuliprc", "--approver"}
	mattermost := []string{"chat", "setup", "mattermost", "--url", m.URL + "/", "--token", token, "--approver"}

	for _, args := range [][]string{zulip, mattermost} {
		r.Fails(append(args, "nobody"), `no user "nobody"`)
		r.Fails(append(args, "aerie"), "is a bot")
		r.Fails(append(args, "owner", "--channel", "elsewhere"), `"elsewhere"`)
		r.Fails(append(args, "owner", "--token", "wrong"), "refuses the")
	}
	r.Fails(append(mattermost, "owner", "--token", chattest.MattermostToken(chattest.MattermostOwner)), "who is an approver")
	r.Fails(append(zulip, "owner", "--email", "user12@chat.example.test", "--token", chattest.ZulipKey(chattest.ZulipOwner)), "who is an approver")
	m.Subscribe(false)
	r.Fails(append(mattermost, "owner"), "/invite @aerie")
	m.Subscribe(true)
	z.SubscribeOwner(false)
	m.SubscribeOwner(false)
	for _, args := range [][]string{zulip, mattermost} {
		r.Fails(append(args, "owner"), `is not in the channel "eagle"`)
	}
	z.SubscribeOwner(true)
	m.SubscribeOwner(true)
	r.Fails(append(mattermost, "owner@chat.example.test"), "hides e-mail addresses", "username")
	assert.Equal(t, r.Read("home/aerie.yaml"), before)

	for _, args := range [][]string{append(zulip, "Owner"), append(mattermost, "stranger"), append(mattermost, "@Owner", "--token", "-", "--channel", "#eagle")} {
		out, err := r.CLI(token+"\n", args...)
		assert.Contains(t, out, "Approver: ", "has taken it up")
		r.Must(err)
	}
	settings := r.Read("home/aerie.yaml")
	assert.Contains(t, settings, before, "approvers: [12]", chattest.MattermostOwner)
	assert.Lacks(t, settings, key, token, chattest.MattermostStranger)
	r.Connected()
	for _, there := range []*apptest.Room{onZulip, onMattermost} {
		there.Hears("Aerie is set up")
		id, card := there.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		there.Owner.Say(card.Thread, "ok")
		r.Becomes(id, change.Applied)
	}
}
