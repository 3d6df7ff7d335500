package chat_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// listensOnlyWhereItShould talks in a thread of a channel that the bot is in, and that the settings do not name.
func listensOnlyWhereItShould(t *testing.T, r *apptest.Room, elsewhere string) {
	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	direct := r.Owner.Direct("show 1").Thread
	r.Settled()
	talk := func() {
		for _, words := range []string{"morning everyone, lunch at 12?", "doctor", "no 1 is far too many people for lunch", "go 1"} {
			r.Owner.Say(elsewhere, words)
		}
		r.Owner.Edit(r.Owner.Say(elsewhere, "hm"), "go 1")
		r.Stranger.Say(elsewhere, r.Stranger.Mention()+"pending")
		r.Stranger.Say(elsewhere, "no 1")
	}
	before := len(r.Owner.Posts())
	talk()
	r.Stays(id)
	r.Stop()
	talk()
	r.Start()
	r.Stays(id)
	assert.Equal(t, len(r.Owner.Posts()), before+2) // the answers that Stays asks for
	assert.Equal(t, ignored(r.World), "")

	t.Log("an approver who mentions it there is answered directly")
	r.Owner.Say(elsewhere, r.Owner.Mention()+"pending")
	assert.Equal(t, r.Hears("1 pending").Thread, direct)
	r.Owner.Say(elsewhere, "what do you say, "+r.Owner.Mention()+"?")
	assert.Equal(t, r.Hears("That decides nothing").Thread, direct)
	r.Owner.Say(elsewhere, r.Owner.Mention()+"ok")
	assert.Equal(t, r.Hears("does not count", "`go 1`").Thread, direct)
	r.Stays(id)
	r.Owner.Say(elsewhere, r.Owner.Mention()+"go 1")
	r.Becomes(id, change.Applied)
}

func TestItListensOnlyInItsOwnPlaces(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) { listensOnlyWhereItShould(t, s.Room, s.Elsewhere) })
	t.Run("Telegram", func(t *testing.T) {
		t.Parallel()
		listensOnlyWhereItShould(t, apptest.TelegramRoom(t, chattest.NewTelegram(t)), "-5/0")
	})
}

func TestAnAnswerThatTheBotMissedCountsOnItsReturn(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		terminal := &apptest.Room{World: s.World, Owner: s.Terminal()}
		for i, shutOut := range []func(bool){func(out bool) { s.Subscribe(!out) }, s.Revoke} {
			said, first := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
			reacted, second := s.Posted(gatetest.Append("hermes:SOUL.md", "b"))
			shutOut(true)
			s.Restart()
			assert.Eventually(t, "the problem", func() bool { return len(terminal.Heard("Aerie has a problem")) > i })
			s.Owner.Say(first.Thread, "ok")
			s.Owner.React(second, chattest.Thumb)
			if s.Owner.Direct("pending"); i == 0 { // What it hears meanwhile must not carry it past what it missed.
				s.Hears("2 pending")
			}
			shutOut(false)
			s.Becomes(said, change.Applied)
			s.Becomes(reacted, change.Applied)
			assert.Eventually(t, "word of its return", func() bool { return len(s.Heard("works again", "send it again")) > i })
		}
	})
}

func TestAPostIsNotTakenForOneWithTheSameWordsElsewhere(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Network.Faults(func(req *http.Request) chattest.Fault {
		if posting(req) && req.FormValue("type") == "stream" {
			return chattest.FailBefore
		}
		return chattest.None
	})
	r.Owner.Say(card.Thread, "pending")
	assert.Eventually(t, "the answer to be tried", func() bool { return r.SQL("SELECT count(*) FROM aerie.chat_posts WHERE state = 'tried'") == "1" })
	r.Owner.Direct("pending")
	assert.Equal(t, r.Hears("1 pending").Thread, "dm")
	r.Network.Faults(nil)
	assert.Eventually(t, "the answer in the card's topic", func() bool { return len(r.Heard("1 pending")) == 2 })
	r.Stays(id)
}

func TestACardThatCannotBePostedHoldsUpNoAnswer(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		s.Subscribe(false)
		s.Hears("Aerie has a problem")
		id := s.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
		assert.Eventually(t, "the card to be tried", func() bool { return s.SQL("SELECT count(*) FROM aerie.chat_posts WHERE state = 'tried'") == "1" })
		s.Owner.Direct("pending")
		s.Hears("1 pending")
		s.Owner.Direct("show 1")
		s.Card(id)
		s.Owner.Direct("ok")
		assert.Equal(t, s.Hears("#1 applied").Thread, "dm")
		s.Subscribe(true)
		s.Hears("works again", "send it again")
		s.Posted(gatetest.Append(gatetest.BriefPath, "b"))
		assert.Lacks(t, s.Card(id)[1].Text, "rejects it") // The one that was stuck asks for nothing now.
	})
	t.Run("a server that fails on one card", func(t *testing.T) {
		t.Parallel()
		r := apptest.ZulipRoom(t, chattest.NewZulip(t))
		r.Network.Faults(func(req *http.Request) chattest.Fault {
			if posting(req) && strings.HasPrefix(req.FormValue("content"), "**#1 ") {
				return chattest.FailBefore
			}
			return chattest.None
		})
		id := r.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
		assert.Eventually(t, "the card to be tried", func() bool { return r.SQL("SELECT count(*) FROM aerie.chat_posts WHERE state = 'tried'") == "1" })
		r.Owner.Direct("pending")
		r.Hears("1 pending")
		r.Network.Faults(nil)
		assert.Equal(t, len(r.Card(id)), 1)
	})
}

func TestAnApproverOutsideTheChannelIsAFault(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		s.SubscribeOwner(false)
		assert.Eventually(t, "the doctor's finding", func() bool {
			return strings.Contains(strings.ToLower(fmt.Sprint(s.Examine())), `the approver owner is not in the channel "eagle"`)
		})
		s.SubscribeOwner(true)
		assert.Eventually(t, "it to be mended", func() bool { return !strings.Contains(fmt.Sprint(s.Examine()), "does not work") })
	})
}

func TestAChatThatIsStillConnectingIsNoFault(t *testing.T) {
	t.Parallel()
	r, z := apptest.TerminalRoom(t), chattest.NewZulip(t)
	answer := make(chan struct{})
	z.Faults(func(*http.Request) chattest.Fault {
		<-answer
		return chattest.None
	})
	r.Reload("chat:\n" + z.Settings())
	found := fmt.Sprint(r.Examine())
	close(answer)
	assert.Contains(t, found, "zulip is still connecting")
	assert.Lacks(t, found, "does not work")
	assert.Contains(t, fmt.Sprint(r.Examine()), "zulip is connected")
}

func TestWhatRingsNobodyCanBePasted(t *testing.T) {
	const prose = "Write to ann@example.test, or run ssh me@host and `npm i @scope/name`. See https://social.test/@owner/1 and [this](https://social.test/@here), or [https://a.test/@b](https://a.test/@b)."
	pastes := func(t *testing.T, r *apptest.Room) {
		r.Must(r.Service.Chat.Notify(t.Context(), change.Notice{Key: "k", Text: "Type /invite @aerie", Prose: prose}))
		said := r.Hears("Type /invite").Text
		assert.Contains(t, said, "/invite @aerie", "ann@example.test", "ssh me@host", "npm i @scope/name", "https://social.test/@owner/1", "https://social.test/@here")
		assert.Lacks(t, said, "\u200B")
	}
	onEachServer(t, func(t *testing.T, s apptest.Server) { pastes(t, s.Room) })
	t.Run("Telegram", func(t *testing.T) {
		t.Parallel()
		pastes(t, apptest.TelegramRoom(t, chattest.NewTelegram(t)))
	})
}

func TestAGroupThatOnceHeldACardIsNotListenedToForEver(t *testing.T) {
	t.Parallel()
	g := chattest.NewTelegram(t)
	r, group := apptest.TelegramRoom(t, g), fmt.Sprint(chattest.TelegramGroup, "/7")
	first, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Say(group, "show 1")
	r.Settled()
	r.Owner.Direct("go 1")
	r.Hears("#1 applied")
	unlisted, _, _ := strings.Cut(g.Settings(), ", channels:")
	r.Reload("chat:\n" + unlisted + "}\n")
	second, _ := r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
	r.Owner.Say(group, "no 2 is far too many people for lunch")
	r.Stays(second)
	r.Owner.Say(group, "undo 1")
	assert.Eventually(t, "the undo of its own card", func() bool { return r.Get(first).UndoneBy != 0 })
}
