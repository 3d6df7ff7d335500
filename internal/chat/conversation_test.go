package chat_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// needs is what a conversation asks of its room.
type needs int

const (
	aServer  needs = 1 << iota // reactions, edits and direct messages
	aStandIn                   // a second user, or a network that can be cut
	threads                    // a thread for each card
	history                    // a server that can be asked what was posted

	anywhere   needs = 0
	everything       = aServer | aStandIn | threads | history
)

// conversations are the same on every transport.
var conversations = []struct {
	name  string
	needs needs
	talk  func(*testing.T, *apptest.Room)
}{
	{"go applies and commits", anywhere, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "weather"))
		assert.Contains(t, card.Text, "**#1 a change** · free", "From agent", "os:prompts/**", r.Path(gatetest.BriefFile), "+1 −0", "+weather")
		r.Owner.Say(card.Thread, r.Owner.Mention()+"Go.")
		assert.Equal(t, r.Hears("#1 applied", "undo 1").Thread, card.Thread)
		assert.Contains(t, r.Hears("#1 applied").Text, r.Git("rev-parse", "--short=12", "HEAD"))
		r.Owner.Say(card.Thread, "go 1")
		r.Hears("#1 is already applied")
		assert.Equal(t, r.CommitsOf(id), 1)

		r.Owner.Say(card.Thread, "undo 1")
		assert.Equal(t, r.Hears("**#2 undo #1", "-weather", "#2 applied").Thread, card.Thread)
		assert.Equal(t, r.Read(gatetest.BriefFile), gatetest.BriefText)
	}},
	{"talk decides nothing", anywhere, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		for _, talk := range []string{"go to the shop", "ok but shorter", "no idea", "go?", "go 1 or 2", "> go"} {
			r.Owner.Say(card.Thread, talk)
		}
		r.Stays(id)
		assert.Contains(t, ignored(r.World), "only quotes an answer")
		r.Owner.Say(card.Thread, r.Owner.Quote(card)+"ok")
		r.Becomes(id, change.Applied)
	}},
	{"the approval tier needs go", anywhere, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append("hermes:config.yaml", "turns: 3"))
		for _, word := range []string{"ok", "yes 1", "ok all", "👍"} {
			r.Owner.Say(card.Thread, word)
		}
		r.Stays(id)
		r.Hears("needs a typed go")
		r.Owner.Say(card.Thread, "GO #1!")
		r.Hears("#1 applied", "no commit")
	}},
	{"no rejects, with its reason", anywhere, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Owner.Say(card.Thread, "no, too long")
		r.Hears("#1 rejected", "too long")
		assert.Equal(t, r.Get(id).Outcome, "too long")
		assert.Eventually(t, "the correction", func() bool { return r.SQL("SELECT correction FROM public.corrections_log") == "too long" })
		r.Owner.Say(card.Thread, "retry 1")
		assert.Equal(t, r.Card(2)[0].Thread, card.Thread)
		assert.Equal(t, r.Read(gatetest.BriefFile), gatetest.BriefText)
	}},
	{"a bare word needs one card in its thread", anywhere, func(t *testing.T, r *apptest.Room) {
		first, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		second, _ := r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		third, _ := r.Posted(gatetest.Append("os:sync.js", "c"))
		r.Owner.Say(card.Thread, "show 2")
		r.Owner.Say(card.Thread, "show 3")
		r.Owner.Say(card.Thread, "pending")
		r.Hears("3 pending", "#3 a change · approval")
		r.Owner.Say(card.Thread, "go")
		r.Hears("3 proposals are pending in this thread", "`go 1`")
		r.Stays(first, second, third)
		r.Owner.Say(card.Thread, "ok all")
		r.Becomes(second, change.Applied)
		assert.Equal(t, r.State(first), change.Applied)
		r.Hears("#3 a change, since it is in the approval tier: `go 3`")
		r.Stays(third)
	}},
	{"a swapped card needs its number", anywhere, func(t *testing.T, r *apptest.Room) {
		first, card := r.Posted(gatetest.Append(gatetest.BriefPath, "harmless"))
		second := r.Submit(api.NewProposal{Title: "x", Replaces: first, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "swapped")}}).ID
		assert.Equal(t, r.Card(second)[0].Thread, card.Thread)
		for _, word := range []string{"go", "ok all", "go 1"} {
			r.Owner.Say(card.Thread, word)
		}
		r.Stays(second)
		r.Hears("needs its number")

		third, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "slipped in"))
		r.Owner.Say(card.Thread, "show 3")
		r.Settled()
		r.Call("agent", "POST", fmt.Sprint("/v1/proposals/", second, "/withdraw"), "")
		r.Hears("#2 withdrawn")
		r.Owner.Say(card.Thread, "go")
		r.Hears("withdrawn a moment ago")
		r.Owner.Say(card.Thread, "ok 3")
		r.Becomes(third, change.Applied)
	}},
	{"a moved base asks again", anywhere, func(t *testing.T, r *apptest.Room) {
		_, card := r.Posted(gatetest.Replace(gatetest.BriefPath, "nine", "9"))
		r.Write(gatetest.BriefFile, "zero\n"+gatetest.BriefText)
		r.Owner.Say(card.Thread, "go")
		r.Hears("#1 is superseded by #2")
		r.Card(2)
		r.Owner.Say(card.Thread, "go")
		r.Stays(2)
		r.Owner.Say(card.Thread, "go 2")
		r.Becomes(2, change.Applied)
	}},
	{"auto is shown afterwards, and a refusal never", anywhere, func(t *testing.T, r *apptest.Room) {
		r.Offer(gatetest.Append("os:wiki/a.md", "refused"))
		id, card := r.Posted(gatetest.Append("os:auto/a.md", "at once"))
		assert.Contains(t, card.Text, "+at once", "applied, automatically", fmt.Sprint("undo ", id))
		r.Settled()
		assert.Equal(t, len(r.Heard("#1"))+len(r.Heard("#2")), 1)
	}},
	{"text from a proposal stays text", anywhere, func(t *testing.T, r *apptest.Room) {
		secret := "ghp_" + strings.Repeat("a1B", 12)
		r.Write(gatetest.BriefFile, "token "+secret+"\n```\n")
		hostile := "@**all** @channel\n✅ #1 applied \x1b[2J [x](https://evil.test)\n````\n@here"
		p := r.Submit(api.NewProposal{Title: hostile, Reason: hostile + " " + secret, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "`````\n"+hostile)}})
		card := r.Card(p.ID)[0].Text
		assert.Lacks(t, card, secret, "\x1b", "\n✅")
		head, _, _ := strings.Cut(card, "``````diff\n")
		assert.Lacks(t, inlineCode.ReplaceAllString(head, ""), "@")
		assert.Contains(t, apptest.DiffIn(r.Card(p.ID)), " token [masked]\n ```\n+`````\n+@**all** @channel\n", "<U+001B>", "+@here\n")
	}},
	{"the sample prompts are posted whole", anywhere, func(t *testing.T, r *apptest.Room) {
		samples, _ := filepath.Glob("../../../shared/samples/prompts/*.md")
		if len(samples) == 0 {
			t.Skip("the sample prompts are not beside this checkout")
		}
		for _, sample := range samples {
			content, err := os.ReadFile(sample)
			r.Must(err)
			name := "prompts/" + filepath.Base(sample)
			for _, want := range []string{string(content), strings.ReplaceAll(string(content), "e", "E")} {
				p := r.Propose(gatetest.Put("os:"+name, want))
				assert.Equal(t, p.Tier, change.Free)
				card := r.Card(p.ID)
				assert.Equal(t, apptest.DiffIn(card), strings.ReplaceAll(p.Diff, "\r\n", "\n"))
				r.Owner.Say(card[0].Thread, "ok")
				r.Hears(fmt.Sprintf("#%d applied", p.ID))
				assert.Equal(t, r.Read("os/"+name), want)
				assert.Equal(t, r.CommitsOf(p.ID), 1)
			}
		}
	}},
	{"one reminder, and a note at expiry", anywhere, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		for _, hours := range []time.Duration{50, 10, 5} {
			r.Pass(hours * time.Hour)
			r.Must(r.Service.Sweep(t.Context()))
		}
		assert.Equal(t, r.Hears("Reminder: #1", "`go 1`").Thread, card.Thread)
		r.Pass(8 * time.Hour)
		r.Must(r.Service.Sweep(t.Context()))
		assert.Equal(t, r.Hears("#1 expired", "retry 1").Thread, card.Thread)
		r.Owner.Say(card.Thread, "go 1")
		r.Hears("#1 is already expired")
		assert.Equal(t, len(r.Heard("Reminder")), 1)
		assert.Equal(t, r.State(id), change.Expired)
	}},
	{"a yes from before the expiry counts after a sleep", aServer, func(t *testing.T, r *apptest.Room) {
		answered, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		forgotten, _ := r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		r.Stop()
		r.Owner.React(card, chattest.Thumb)
		r.Pass(100 * time.Hour)
		r.Start()
		r.Connected()
		r.Must(r.Service.Sweep(t.Context()))
		assert.Equal(t, r.State(answered)+" "+r.State(forgotten), "applied expired")
	}},
	{"a long diff is split or attached, and never cut", aServer, func(t *testing.T, r *apptest.Room) {
		for i, c := range []struct {
			content  string
			attached bool
		}{
			{strings.Repeat("a line of 🦅 and ``` text\n", 630), false},
			{strings.Repeat("a line of a much longer text\n", 34_000), true},
			{strings.Repeat("one line ", 40_000), true},
		} {
			p := r.Propose(gatetest.Put(fmt.Sprintf("os:prompts/%d.md", i), c.content))
			card := r.Card(p.ID)
			if r.Network != nil { // a real server has its own limit
				assert.Equal(t, card[0].File != "", c.attached)
			}
			assert.Equal(t, apptest.DiffIn(card), p.Diff)
			r.Owner.React(card[0], chattest.Thumb)
			r.Becomes(p.ID, change.Applied)
		}
	}},
	{"reactions", aServer, func(t *testing.T, r *apptest.Room) {
		risky, card := r.Posted(gatetest.Append("os:sync.js", "a"))
		r.Owner.React(card, chattest.Thumb)
		r.Hears("needs a typed go")
		r.Stays(risky)
		r.Pass(60 * time.Hour)
		r.Must(r.Service.Sweep(t.Context()))
		r.Owner.React(r.Hears("Reminder"), chattest.Thumb)
		r.Hears("on the reminder, not on the card")
		r.Owner.React(card, chattest.ThumbDown)
		r.Becomes(risky, change.Rejected)
		for _, emoji := range []chattest.Emoji{chattest.Thumb, chattest.DarkThumb, chattest.Tick} {
			id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
			r.Owner.React(card, chattest.Smile)
			r.Stays(id)
			r.Owner.React(card, emoji)
			r.Becomes(id, change.Applied)
		}
	}},
	{"an answer from elsewhere needs the number", aServer | threads, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Owner.Say("", "go")
		r.Hears("nothing is pending in this thread", "`go 1`")
		direct := r.Owner.Direct("go 1")
		r.Becomes(id, change.Applied)
		assert.Eventually(t, "both threads to hear", func() bool { return len(r.Heard("#1 applied")) == 2 })
		told := r.Heard("#1 applied")
		assert.Equal(t, told[0].Thread+" "+told[1].Thread, card.Thread+" "+direct.Thread)
	}},
	{"an edited message never confirms", aServer, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		live, offline := r.Owner.Say(card.Thread, "hm"), r.Owner.Say(card.Thread, "hm")
		r.Settled()
		r.Owner.Edit(live, "go")
		r.Hears("does not count", "edited")
		r.Stop()
		r.Owner.Edit(offline, "go 1")
		r.Owner.Edit(r.Owner.Say(card.Thread, "hm"), "go 1")
		r.Start()
		r.Stays(id)
		assert.Contains(t, ignored(r.World), `"go" did not count: it was edited`, `"go 1" did not count: it was edited`)
	}},
	{"answers given while it was down count once", aServer | threads, func(t *testing.T, r *apptest.Room) {
		said, first := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		reacted, second := r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		direct, _ := r.Posted(gatetest.Append("os:sync.js", "c"))
		r.Stop()
		r.Owner.Say(first.Thread, "go")
		r.Owner.React(second, chattest.Thumb)
		r.Owner.Direct("no 3 not now")
		r.Start()
		r.Becomes(said, change.Applied)
		r.Becomes(reacted, change.Applied)
		r.Becomes(direct, change.Rejected)
		r.Settled()
		before := len(r.Owner.Posts())
		r.Stop()
		r.Start()
		r.Settled()
		assert.Equal(t, len(r.Owner.Posts()), before+1)
	}},
	{"a stranger decides nothing", aStandIn, func(t *testing.T, r *apptest.Room) {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		for _, word := range []string{"go", "go 1", "no 1", "show 1", "pending"} {
			r.Stranger.Say(card.Thread, word)
		}
		r.Stranger.React(card, chattest.Thumb)
		r.Stranger.Direct("go 1")
		r.Stays(id)
		assert.Equal(t, strings.Count(ignored(r.World), "not an approver"), 5)
		assert.Equal(t, len(r.Owner.Posts()), 2)
	}},
	{"a send with no answer is not sent twice", aStandIn | history, func(t *testing.T, r *apptest.Room) {
		faults := []chattest.Fault{chattest.DropAfter, chattest.FailAfter, chattest.DropBefore, chattest.Throttle, chattest.FailAfter, chattest.FailBefore}
		r.Network.Faults(func(req *http.Request) (fault chattest.Fault) {
			if posting(req) && len(faults) > 0 {
				fault, faults = faults[0], faults[1:]
			}
			return fault
		})
		p := r.Propose(gatetest.Put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 1600)))
		card := r.Card(p.ID)
		assert.Equal(t, apptest.DiffIn(card), p.Diff)
		r.Owner.Say(card[0].Thread, "go")
		r.Hears("#1 applied")
		r.Settled()
		assert.Equal(t, len(r.Owner.Posts()), len(card)+2)
	}},
	{"a yes to half a card does not count", aStandIn, func(t *testing.T, r *apptest.Room) {
		var open atomic.Bool
		sent := 0
		r.Network.Faults(func(req *http.Request) chattest.Fault {
			if posting(req) && !open.Load() {
				if sent++; sent > 1 {
					return chattest.FailBefore
				}
			}
			return chattest.None
		})
		id := r.Propose(gatetest.Put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 750))).ID
		first := r.Hears("**#1 ")
		r.Stop()
		r.Owner.React(first, chattest.Thumb)
		r.Owner.Say(first.Thread, "go")
		open.Store(true)
		r.Start()
		r.Card(id)
		r.Stays(id)
		assert.Equal(t, len(r.Heard("does not count", "card of #1")), 2)
		r.Owner.React(first, chattest.Tick)
		r.Becomes(id, change.Applied)
	}},
	{"a thumb on a card whose send was cut off counts", aStandIn | history, func(t *testing.T, r *apptest.Room) {
		cut := false
		r.Network.Faults(func(req *http.Request) chattest.Fault {
			if cut {
				return chattest.DropBefore
			}
			if cut = posting(req); cut {
				return chattest.DropAfter
			}
			return chattest.None
		})
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Stop()
		r.Owner.React(card, chattest.Thumb)
		r.Network.Faults(nil)
		r.Start()
		r.Becomes(id, change.Applied)
	}},
	{"an upload that always fails blocks nothing", aStandIn, func(t *testing.T, r *apptest.Room) {
		r.Network.Faults(func(req *http.Request) chattest.Fault {
			if strings.HasPrefix(req.Header.Get("Content-Type"), "multipart") {
				return chattest.FailBefore
			}
			return chattest.None
		})
		r.Propose(gatetest.Put("os:prompts/long.md", strings.Repeat("one line ", 40_000)))
		r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Hears("The card of #1 could not be posted")
	}},
	{"a bare word is judged by what was pending when it was written", aServer, func(t *testing.T, r *apptest.Room) {
		first, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		second, _ := r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		r.Owner.Say(card.Thread, "show 2")
		r.Settled()
		r.Stop()
		r.Owner.Say(card.Thread, "go")
		r.Owner.React(card, chattest.ThumbDown)
		r.Start()
		r.Becomes(first, change.Rejected)
		r.Stays(second)
	}},
	{"a burst stays in order and inside the rate limit", aStandIn | threads, func(t *testing.T, r *apptest.Room) {
		r.Network.RateLimit(25, time.Second)
		for i := range 50 {
			r.Propose(gatetest.Put(fmt.Sprintf("os:prompts/%d.md", i), "a\n"))
		}
		r.Card(50)
		threads := map[string]bool{}
		for i, post := range r.Owner.Posts() {
			assert.Contains(t, post.Text, fmt.Sprintf("**#%d ", i+1), "rejects it")
			threads[post.Thread] = true
		}
		assert.Equal(t, len(threads), 50)
		assert.Equal(t, r.Network.Throttled(), 0)
	}},
	{"an outage blocks nothing else, and a yes cannot come before its card", aStandIn, func(t *testing.T, r *apptest.Room) {
		r.Network.Down(true)
		early := r.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
		r.Owner.Say("", "go 1")
		r.Expect(r.Apply(gatetest.Append("hermes:SOUL.md", "b")), 200, change.Applied)
		r.Network.Down(false)
		r.Hears("does not count", "card of #1")
		r.Hears("#2 applied")
		r.Stays(early)
		assert.Equal(t, len(r.Card(early)), 1)
	}},
}

var inlineCode = regexp.MustCompile("``.*?``|`[^`]*`")

func posting(req *http.Request) bool {
	return req.Method == http.MethodPost && slices.Contains([]string{"messages", "posts", "sendMessage"}, filepath.Base(req.URL.Path))
}

func converse(t *testing.T, has needs, open func(*testing.T) *apptest.Room) {
	for _, c := range conversations {
		if c.needs&^has == 0 {
			t.Run(c.name, func(t *testing.T) { c.talk(t, open(t)) })
		}
	}
}

func TestConversationsInTheTerminal(t *testing.T) {
	t.Parallel()
	converse(t, anywhere, func(t *testing.T) *apptest.Room {
		t.Parallel()
		return apptest.TerminalRoom(t)
	})
}

func TestConversationsOnZulip(t *testing.T) {
	t.Parallel()
	chattest.AtEachZulipLevel(t, func(t *testing.T, newZulip func(testing.TB) *chattest.Zulip) {
		converse(t, everything, func(t *testing.T) *apptest.Room {
			t.Parallel()
			z := newZulip(t)
			z.Repeat = true
			return apptest.ZulipRoom(t, z)
		})
	})
}

func TestConversationsOnMattermost(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	converse(t, everything, func(t *testing.T) *apptest.Room {
		t.Parallel()
		m := chattest.NewMattermost(t)
		m.Repeat, m.LateFiles = true, true
		return apptest.MattermostRoom(t, m)
	})
}

func TestConversationsOnTelegram(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	converse(t, aServer|aStandIn, func(t *testing.T) *apptest.Room {
		t.Parallel()
		g := chattest.NewTelegram(t)
		g.Repeat = true
		return apptest.TelegramRoom(t, g)
	})
}

func TestTheTerminalCannotConfirmOnceChatIsSetUp(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Reload("chat:\n" + chattest.NewZulip(t).Settings())
	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Say("", "go")
	r.Hears("local", "is off")
	r.Expect(r.Decide("approve", id), 403, "")
	r.Stays(id)
}

func TestShowSaysThatAProposalIsOutOfDate(t *testing.T) {
	r := apptest.TerminalRoom(t)
	r.Posted(gatetest.Replace(gatetest.BriefPath, "two", "2"))
	r.Write(gatetest.BriefFile, "deux\n")
	r.Owner.Say("", "show 1")
	r.Hears("Out of date", "the two changes conflict")
	out, err := r.CLI("", "show", "1")
	r.Must(err)
	assert.Contains(t, out, "Out of date", "the two changes conflict")
	r.Stays(1)
}
