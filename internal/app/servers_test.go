package app_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
)

// server is a stand-in with the powers that no ordinary user has.
type server struct {
	*room
	otherBot   chattest.User
	tamper     func(chattest.Post, string)
	mirror     func(thread, text string)
	deactivate func(bool)
	revoke     func(bool)
	subscribe  func(bool)
	restart    func()
}

func zulipServer(r *room, z *chattest.Zulip) server {
	return server{r, z.As(chattest.ZulipOtherBot), z.Tamper, z.Mirror,
		func(off bool) { z.Deactivate(chattest.ZulipOwner, off) }, func(off bool) { z.Deactivate(chattest.ZulipBot, off) }, z.Subscribe, z.Restart}
}

func mattermostServer(r *room, m *chattest.Mattermost) server {
	return server{r, m.As(chattest.MattermostOtherBot), m.Tamper, m.Mirror,
		func(off bool) { m.Deactivate(chattest.MattermostOwner, off) }, m.Revoke, m.Subscribe, m.Restart}
}

func onEachServer(t *testing.T, test func(*testing.T, server)) {
	t.Parallel()
	t.Run("Zulip", func(t *testing.T) {
		t.Parallel()
		z := chattest.NewZulip(t)
		test(t, zulipServer(zulipRoom(t, z), z))
	})
	t.Run("Mattermost", func(t *testing.T) {
		t.Parallel()
		m := chattest.NewMattermost(t)
		test(t, mattermostServer(mattermostRoom(t, m), m))
	})
}

func TestForgedAnswersAreRecordedAndNeverConfirm(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		id, card := s.posted(add(briefPath, "a"))
		s.otherBot.Say(card.Thread, "go") // it is even listed as an approver
		s.otherBot.React(card, chattest.Thumb)
		s.mirror(card.Thread, "go")
		s.hears("does not count", "mirrored")
		s.stays(id)
		contains(t, s.ignored(), "a bot", "mirrored")

		s.stop()
		s.owner.Say(card.Thread, "go")
		s.deactivate(true)
		s.start()
		await(t, "the answer to be ignored", func() bool { return strings.Contains(s.ignored(), "deactivated") })
		s.deactivate(false)
		s.stays(id)
	})
}

func TestAnEditedCardConfirmsNothing(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		id, card := s.posted(add(briefPath, "harmful"))
		s.stop()
		s.tamper(card, "harmless")
		s.tamper(card, card.Text) // putting it back does not hide it
		s.owner.Say(card.Thread, "go")
		s.start()
		s.connected()
		s.owner.React(card, chattest.Thumb)
		s.owner.Direct("go 1")
		s.stays(id)
		equal(t, len(s.heard("the card of #1 was edited")), 3)

		s.owner.Say(card.Thread, "show 1")
		s.settled()
		s.owner.React(card, chattest.Tick)
		s.stays(id)
		s.owner.Say(card.Thread, "go")
		s.becomes(id, change.Applied)
	})
}

func TestItCatchesUpAfterAServerRestart(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		said, first := s.posted(add(briefPath, "a"))
		reacted, second := s.posted(add("hermes:SOUL.md", "b"))
		s.network.Down(true)
		s.restart()
		s.owner.Say(first.Thread, "go")
		s.owner.React(second, chattest.DarkThumb)
		s.pass(1000 * time.Hour)
		if s.service.Sweep(t.Context()) == nil {
			t.Error("proposals were expired while chat was cut off")
		}
		s.network.Down(false)
		s.becomes(said, change.Applied)
		s.becomes(reacted, change.Applied)
	})
}

func (w *world) cli(stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(w.t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stdin, cmd.Dir = append(os.Environ(), "BE_AERIE=1", "AERIE_HOME="+string(w.home)), strings.NewReader(stdin), w.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (w *world) fails(args []string, words ...string) {
	w.t.Helper()
	out, err := w.cli("", args...)
	if contains(w.t, out, append(words, "hint: ")...); err == nil {
		w.t.Fatalf("aerie %v did not fail", args)
	}
}

func TestADeafBotIsReportedLoudly(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		terminal := &room{world: s.world, owner: &terminalUser{w: s.world}}
		s.subscribe(false)
		equal(t, s.hears("Aerie has a problem", "eagle").Thread, "dm")
		terminal.hears("Aerie has a problem", "eagle")
		s.fails([]string{"chat", "status"}, "eagle")
		out, _ := s.cli("", "list")
		contains(t, out, "warning: the bot")
		id := s.propose(add(briefPath, "a")).ID
		s.subscribe(true)
		terminal.hears("works again")
		s.owner.Say(s.card(id)[0].Thread, "go")
		s.becomes(id, change.Applied)

		s.revoke(true)
		id = s.propose(add(briefPath, "b")).ID
		terminal.hears("Aerie has a problem", "refuses the")
		s.revoke(false)
		s.card(id)
		contains(t, s.logged.String(), "level=ERROR msg=\"chat needs your attention\"")
		lacks(t, s.logged.String()+fmt.Sprint(terminal.owner.Posts()), chattest.ZulipKey(chattest.ZulipBot), chattest.MattermostToken(chattest.MattermostBot))
	})
}

// bothRooms are two views of one world that is on both servers.
func bothRooms(t *testing.T) (onZulip, onMattermost server) {
	z, m := chattest.NewZulip(t), chattest.NewMattermost(t)
	w := enter(t, z.Settings()+m.Settings()).world
	return zulipServer(&room{world: w, owner: z.As(chattest.ZulipOwner), stranger: z.As(chattest.ZulipStranger), network: z.Network}, z),
		mattermostServer(&room{world: w, owner: m.As(chattest.MattermostOwner), stranger: m.As(chattest.MattermostStranger), network: m.Network}, m)
}

func TestBothAtOnce(t *testing.T) {
	t.Parallel()
	z, m := bothRooms(t)
	id, onZulip := z.posted(add(briefPath, "a"))
	onMattermost := m.card(id)[0]
	m.owner.Say(onMattermost.Thread, "go")
	equal(t, z.hears("#1 applied", "mattermost").Thread, onZulip.Thread)
	equal(t, m.hears("#1 applied").Thread, onMattermost.Thread)
	z.owner.Say(onZulip.Thread, "no 1")
	z.hears("#1 is already applied")

	z.network.Down(true)
	id, onMattermost = m.posted(add(briefPath, "b"))
	m.owner.React(onMattermost, chattest.Thumb)
	m.hears("#2 applied")
	z.network.Down(false)
	z.hears("#2 applied")
	equal(t, z.commitsOf(id), 1)

	t.Log("a server that only the owner can mend does not hold up expiry")
	z.revoke(true)
	id, _ = m.posted(add(briefPath, "c"))
	m.hears("problem on zulip")
	m.pass(100 * time.Hour)
	m.must(m.service.Sweep(t.Context()))
	equal(t, m.state(id), change.Expired)
}

func TestANewServerGetsTheWaitingCardsAndNoOldAnswers(t *testing.T) {
	t.Parallel()
	r, m := terminalRoom(t), chattest.NewMattermost(t)
	applied, waiting := r.apply(add(briefPath, "a")).ID, r.propose(add(briefPath, "b")).ID
	r.owner = m.As(chattest.MattermostOwner)
	r.owner.Say("", "no 2")
	r.owner.Direct("undo 1")
	r.reload("chat:\n" + m.Settings())
	r.card(waiting)
	r.stop()
	r.start()
	r.stays(waiting)
	equal(t, r.get(applied+2).Status, 404)
}

func TestZulipTopicsCanBeResolvedRenamedAndMoved(t *testing.T) {
	for _, level := range []int{420, 250} {
		t.Run(fmt.Sprint("feature level ", level), func(t *testing.T) {
			t.Parallel()
			z := chattest.NewZulip(t)
			z.Level = level
			r := zulipRoom(t, z)
			for _, down := range []bool{false, true} {
				for _, move := range []func(chattest.Post) string{
					func(card chattest.Post) string { return z.Move(card, 7, "✔ "+strings.TrimPrefix(card.Thread, "7/")) },
					func(card chattest.Post) string { return z.Move(card, 7, "Renamed "+card.ID) },
					func(card chattest.Post) string { return z.Move(card, 8, strings.TrimPrefix(card.Thread, "7/")) },
				} {
					id, card := r.posted(add(briefPath, "a"))
					if down {
						r.stop()
					}
					thread := move(card)
					if r.owner.Say(thread, "go"); down {
						r.start()
					}
					equal(t, r.hears(fmt.Sprintf("#%d applied", id)).Thread, thread)
				}
			}

			t.Log("a go that was written elsewhere and moved here")
			id, card := r.posted(add(briefPath, "a"))
			r.stop()
			z.Move(r.owner.Say("", "go"), 7, strings.TrimPrefix(card.Thread, "7/"))
			r.start()
			r.hears("does not count", "moved")
			r.stays(id)

			t.Log("a yes to something else, to which the card was then moved")
			r.stop()
			r.owner.Say("7/lunch", "yes")
			z.Move(card, 7, "lunch")
			r.start()
			r.stays(id)
		})
	}
}

func TestZulipsOwnTraps(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	z.Longest = 1500
	r, owner := zulipRoom(t, z), z.As(chattest.ZulipOwner)

	t.Log("the server's own limits on a message and a topic")
	p := r.call("agent", "POST", "/v1/proposals", fmt.Sprintf(`{"title":%q,"edits":[{"path":"os:prompts/a.md","content":%q}]}`, strings.Repeat("long ", 30), strings.Repeat("a line\n", 400)))
	card := r.card(p.ID)
	equal(t, diffIn(card), p.Diff)
	equal(t, len([]rune(card[0].Thread)), len("7/")+58)

	t.Log("a custom emoji with a thumb's name or code, a mention of someone else, and a quote of another card")
	owner.Reaction(http.MethodPost, card[0], "realm_emoji", "+1", "1f44d")
	r.owner.Say(card[0].Thread, "@**Stranger** go")
	_, other := r.posted(add(briefPath, "b"))
	r.owner.Say(card[0].Thread, r.owner.Quote(other)+"go")
	r.hears("quotes the card of another")
	r.stays(p.ID)

	t.Log("a thumb that was held up counts when it is given again")
	r.git("switch", "-q", "--detach")
	r.owner.React(other, chattest.Thumb)
	r.hears("detached HEAD")
	r.git("switch", "-q", "main")
	r.stop()
	r.start()
	r.stays(2)
	r.stop()
	owner.Reaction(http.MethodDelete, other, "unicode_emoji", "+1", "1f44d")
	r.start()
	r.connected()
	r.owner.React(other, chattest.Thumb)
	r.becomes(2, change.Applied)

	t.Log("a card that the server cannot render goes as a file, and one that it will not take blocks nothing")
	z.Refuse(func(content string) bool {
		return strings.Contains(content, "+unrenderable") || strings.HasPrefix(content, "**#4") || strings.HasPrefix(content, "This is")
	})
	_, attached := r.posted(add(briefPath, "unrenderable"))
	contains(t, attached.File, "+unrenderable")
	r.propose(add(briefPath, "c"))
	r.hears("The card of #4 could not be posted")
	r.owner.Say("", "go 4")
	r.stays(4)
	r.fails([]string{"chat", "status"}, "refused")
	z.Refuse(nil)
	r.pass(11 * time.Minute)
	r.must(r.service.Sweep(t.Context()))
	r.card(4)
}

func TestMattermostsOwnTraps(t *testing.T) {
	t.Parallel()
	m := chattest.NewMattermost(t)
	m.Longest = 4000
	r := mattermostRoom(t, m)

	t.Log("the server's own limit, and a webhook under the owner's id")
	p := r.propose(put("os:prompts/a.md", strings.Repeat("a line\n", 1000)))
	card := r.card(p.ID)
	equal(t, diffIn(card), p.Diff)
	m.Webhook(card[0].Thread, "go")
	r.hears("does not count", "webhook")
	r.stays(p.ID)

	t.Log("an answer among more posts than since= returns")
	r.stop()
	m.Chatter(500)
	r.owner.Say(card[0].Thread, "go")
	m.Chatter(700)
	r.start()
	r.becomes(p.ID, change.Applied)

	t.Log("an event that the socket lost")
	id, second := r.posted(add(briefPath, "b"))
	r.settled()
	m.SkipEvent()
	r.owner.Say(second.Thread, "go")
	m.Chatter(1)
	r.becomes(id, change.Applied)

	t.Log("a card that was deleted")
	id, third := r.posted(add(briefPath, "c"))
	m.Delete(third)
	r.owner.Direct("go 3")
	r.hears("edited or deleted")
	r.decide("reject", id)
	r.hears("#3 rejected")
}

func TestChatSetup(t *testing.T) {
	t.Parallel()
	z, m, r := chattest.NewZulip(t), chattest.NewMattermost(t), &room{world: newWorld(t)}
	r.configure("# my own words\n")
	before := r.read("home/aerie.yaml")
	r.start()
	onZulip, onMattermost := &room{world: r.world, owner: z.As(chattest.ZulipOwner)}, &room{world: r.world, owner: m.As(chattest.MattermostOwner)}
	key, token := chattest.ZulipKey(chattest.ZulipBot), chattest.MattermostToken(chattest.MattermostBot)
	r.write("zuliprc", "\uFEFF[api]\r\nemail=user31@chat.example.test\r\n\r\nkey = "+key+"\r\nsite="+z.URL+"/api/\r\n")
	zulip := []string{"chat", "setup", "zulip", "--zuliprc", "zuliprc", "--approver"}
	mattermost := []string{"chat", "setup", "mattermost", "--url", m.URL + "/", "--token", token, "--approver"}

	for _, args := range [][]string{zulip, mattermost} {
		r.fails(append(args, "nobody"), `no user "nobody"`)
		r.fails(append(args, "aerie"), "is a bot")
		r.fails(append(args, "owner", "--channel", "elsewhere"), `"elsewhere"`)
		r.fails(append(args, "owner", "--token", "wrong"), "refuses the")
	}
	r.fails(append(mattermost, "owner", "--token", chattest.MattermostToken(chattest.MattermostOwner)), "who is an approver")
	r.fails(append(zulip, "owner", "--email", "user12@chat.example.test", "--token", chattest.ZulipKey(chattest.ZulipOwner)), "who is an approver")
	m.Subscribe(false)
	r.fails(append(mattermost, "owner"), "/invite @aerie")
	m.Subscribe(true)
	equal(t, r.read("home/aerie.yaml"), before)

	for _, args := range [][]string{append(zulip, "Owner"), append(mattermost, "stranger"), append(mattermost, "@Owner", "--token", "-", "--channel", "#eagle")} {
		out, err := r.cli(token+"\n", args...)
		contains(t, out, "Approver: ", "has taken it up")
		r.must(err)
	}
	settings := r.read("home/aerie.yaml")
	contains(t, settings, before, "approvers: [12]", chattest.MattermostOwner)
	lacks(t, settings, key, token, chattest.MattermostStranger)
	r.connected()
	for _, there := range []*room{onZulip, onMattermost} {
		there.hears("Aerie is set up")
		id, card := there.posted(add(briefPath, "a"))
		there.owner.Say(card.Thread, "ok")
		r.becomes(id, change.Applied)
	}
}
