package app_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/server/api"
)

// needs is what a conversation asks of its room.
type needs int

const (
	anywhere needs = iota
	aServer        // threads, reactions, edits and direct messages
	aStandIn       // a second user, or a network that can be cut
)

// conversations are the same on every transport.
var conversations = []struct {
	name  string
	needs needs
	talk  func(*testing.T, *room)
}{
	{"go applies and commits", anywhere, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "weather"))
		contains(t, card.Text, "**#1 a change** · free", "From agent", "os:prompts/**", r.path(briefFile), "+1 −0", "+weather")
		r.owner.Say(card.Thread, r.owner.Mention()+"Go.")
		equal(t, r.hears("#1 applied", "undo 1").Thread, card.Thread)
		contains(t, r.hears("#1 applied").Text, r.git("rev-parse", "--short=12", "HEAD"))
		r.owner.Say(card.Thread, "go 1")
		r.hears("#1 is already applied")
		equal(t, r.commitsOf(id), 1)

		r.owner.Say(card.Thread, "undo 1")
		equal(t, r.hears("**#2 undo #1", "-weather", "#2 applied").Thread, card.Thread)
		equal(t, r.read(briefFile), briefText)
	}},
	{"talk decides nothing", anywhere, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		for _, talk := range []string{"go to the shop", "ok but shorter", "no idea", "go?", "go 1 2", "> go"} {
			r.owner.Say(card.Thread, talk)
		}
		r.stays(id)
		contains(t, r.ignored(), "only quotes an answer")
		r.owner.Say(card.Thread, r.owner.Quote(card)+"ok")
		r.becomes(id, change.Applied)
	}},
	{"the approval tier needs go", anywhere, func(t *testing.T, r *room) {
		id, card := r.posted(add("hermes:config.yaml", "turns: 3"))
		for _, word := range []string{"ok", "yes 1", "ok all", "👍"} {
			r.owner.Say(card.Thread, word)
		}
		r.stays(id)
		r.hears("needs a typed go")
		r.owner.Say(card.Thread, "GO #1!")
		r.hears("#1 applied", "no commit")
	}},
	{"no rejects, with its reason", anywhere, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		r.owner.Say(card.Thread, "no, too long")
		r.hears("#1 rejected", "too long")
		equal(t, r.get(id).Outcome, "too long")
		await(t, "the correction", func() bool { return r.sql("SELECT correction FROM public.corrections_log") == "too long" })
		r.owner.Say(card.Thread, "retry 1")
		equal(t, r.card(2)[0].Thread, card.Thread)
		equal(t, r.read(briefFile), briefText)
	}},
	{"a bare word needs one card in its thread", anywhere, func(t *testing.T, r *room) {
		first, card := r.posted(add(briefPath, "a"))
		second, _ := r.posted(add("hermes:SOUL.md", "b"))
		third, _ := r.posted(add("os:sync.js", "c"))
		r.owner.Say(card.Thread, "show 2")
		r.owner.Say(card.Thread, "show 3")
		r.owner.Say(card.Thread, "pending")
		r.hears("3 pending", "#3 a change · approval")
		r.owner.Say(card.Thread, "go")
		r.hears("3 proposals are pending in this thread", "`go 1`")
		r.stays(first, second, third)
		r.owner.Say(card.Thread, "ok all")
		r.becomes(second, change.Applied)
		equal(t, r.state(first), change.Applied)
		r.stays(third)
	}},
	{"a swapped card needs its number", anywhere, func(t *testing.T, r *room) {
		first, card := r.posted(add(briefPath, "harmless"))
		second := r.submit(api.NewProposal{Title: "x", Replaces: first, Edits: []api.Edit{add(briefPath, "swapped")}}).ID
		equal(t, r.card(second)[0].Thread, card.Thread)
		for _, word := range []string{"go", "ok all", "go 1"} {
			r.owner.Say(card.Thread, word)
		}
		r.stays(second)
		r.hears("needs its number")

		third, _ := r.posted(add(briefPath, "slipped in"))
		r.owner.Say(card.Thread, "show 3")
		r.settled()
		r.call("agent", "POST", fmt.Sprint("/v1/proposals/", second, "/withdraw"), "")
		r.hears("#2 withdrawn")
		r.owner.Say(card.Thread, "go")
		r.hears("withdrawn a moment ago")
		r.owner.Say(card.Thread, "ok 3")
		r.becomes(third, change.Applied)
	}},
	{"a moved base asks again", anywhere, func(t *testing.T, r *room) {
		_, card := r.posted(swap(briefPath, "nine", "9"))
		r.write(briefFile, "zero\n"+briefText)
		r.owner.Say(card.Thread, "go")
		r.hears("#1 is superseded by #2")
		r.card(2)
		r.owner.Say(card.Thread, "go")
		r.stays(2)
		r.owner.Say(card.Thread, "go 2")
		r.becomes(2, change.Applied)
	}},
	{"auto is shown afterwards, and a refusal never", anywhere, func(t *testing.T, r *room) {
		r.offer(add("os:wiki/a.md", "refused"))
		id, card := r.posted(add("os:auto/a.md", "at once"))
		contains(t, card.Text, "+at once", "applied, automatically", fmt.Sprint("undo ", id))
		r.settled()
		equal(t, len(r.heard("#1"))+len(r.heard("#2")), 1)
	}},
	{"text from a proposal stays text", anywhere, func(t *testing.T, r *room) {
		secret := "ghp_" + strings.Repeat("a1B", 12)
		r.write(briefFile, "token "+secret+"\n```\n")
		hostile := "@**all** @channel\n✅ #1 applied \x1b[2J [x](https://evil.test)\n````\n@here"
		p := r.submit(api.NewProposal{Title: hostile, Reason: hostile + " " + secret, Edits: []api.Edit{add(briefPath, "`````\n"+hostile)}})
		card := r.card(p.ID)[0].Text
		lacks(t, card, secret, "\x1b", "\n✅")
		head, _, _ := strings.Cut(card, "``````diff\n")
		lacks(t, head, "@*", "@c", "@h", "+@")
		contains(t, diffIn(r.card(p.ID)), " token [masked]\n ```\n+`````\n+@**all** @channel\n", "<U+001B>", "+@here\n")
	}},
	{"the sample prompts are posted whole", anywhere, func(t *testing.T, r *room) {
		samples, _ := filepath.Glob("../../../shared/samples/prompts/*.md")
		if len(samples) == 0 {
			t.Skip("the sample prompts are not beside this checkout")
		}
		for _, sample := range samples {
			content, err := os.ReadFile(sample)
			r.must(err)
			name := "prompts/" + filepath.Base(sample)
			for _, want := range []string{string(content), strings.ReplaceAll(string(content), "e", "E")} {
				p := r.propose(put("os:"+name, want))
				equal(t, p.Tier, change.Free)
				card := r.card(p.ID)
				equal(t, diffIn(card), strings.ReplaceAll(p.Diff, "\r\n", "\n"))
				r.owner.Say(card[0].Thread, "ok")
				r.hears(fmt.Sprintf("#%d applied", p.ID))
				equal(t, r.read("os/"+name), want)
				equal(t, r.commitsOf(p.ID), 1)
			}
		}
	}},
	{"one reminder, and a note at expiry", anywhere, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		for _, hours := range []time.Duration{50, 10, 5} {
			r.pass(hours * time.Hour)
			r.must(r.service.Sweep(t.Context()))
		}
		equal(t, r.hears("Reminder: #1", "`go 1`").Thread, card.Thread)
		r.pass(8 * time.Hour)
		r.must(r.service.Sweep(t.Context()))
		equal(t, r.hears("#1 expired", "retry 1").Thread, card.Thread)
		r.owner.Say(card.Thread, "go 1")
		r.hears("#1 is already expired")
		equal(t, len(r.heard("Reminder")), 1)
		equal(t, r.state(id), change.Expired)
	}},
	{"a yes from before the expiry counts after a sleep", aServer, func(t *testing.T, r *room) {
		answered, card := r.posted(add(briefPath, "a"))
		forgotten, _ := r.posted(add("hermes:SOUL.md", "b"))
		r.stop()
		r.owner.React(card, chattest.Thumb)
		r.pass(100 * time.Hour)
		r.start()
		r.connected()
		r.must(r.service.Sweep(t.Context()))
		equal(t, r.state(answered)+" "+r.state(forgotten), "applied expired")
	}},
	{"a long diff is split or attached, and never cut", aServer, func(t *testing.T, r *room) {
		for i, c := range []struct {
			content  string
			attached bool
		}{
			{strings.Repeat("a line of 🦅 and ``` text\n", 1200), false},
			{strings.Repeat("a line of a much longer text\n", 34_000), true},
			{strings.Repeat("one line ", 40_000), true},
		} {
			p := r.propose(put(fmt.Sprintf("os:prompts/%d.md", i), c.content))
			card := r.card(p.ID)
			if r.network != nil { // a real server has its own limit
				equal(t, card[0].File != "", c.attached)
			}
			equal(t, diffIn(card), p.Diff)
			r.owner.React(card[0], chattest.Thumb)
			r.becomes(p.ID, change.Applied)
		}
	}},
	{"reactions", aServer, func(t *testing.T, r *room) {
		risky, card := r.posted(add("os:sync.js", "a"))
		r.owner.React(card, chattest.Thumb)
		r.hears("needs a typed go")
		r.stays(risky)
		r.pass(60 * time.Hour)
		r.must(r.service.Sweep(t.Context()))
		r.owner.React(r.hears("Reminder"), chattest.Thumb)
		r.hears("on the reminder, not on the card")
		r.owner.React(card, chattest.ThumbDown)
		r.becomes(risky, change.Rejected)
		for _, emoji := range []chattest.Emoji{chattest.Thumb, chattest.DarkThumb, chattest.Tick} {
			id, card := r.posted(add(briefPath, "a"))
			r.owner.React(card, chattest.Smile)
			r.stays(id)
			r.owner.React(card, emoji)
			r.becomes(id, change.Applied)
		}
	}},
	{"an answer from elsewhere needs the number", aServer, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		r.owner.Say("", "go")
		r.hears("nothing is pending in this thread", "`go 1`")
		direct := r.owner.Direct("go 1")
		r.becomes(id, change.Applied)
		await(t, "both threads to hear", func() bool { return len(r.heard("#1 applied")) == 2 })
		told := r.heard("#1 applied")
		equal(t, told[0].Thread+" "+told[1].Thread, card.Thread+" "+direct.Thread)
	}},
	{"an edited message never confirms", aServer, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		live, offline := r.owner.Say(card.Thread, "hm"), r.owner.Say(card.Thread, "hm")
		r.settled()
		r.owner.Edit(live, "go")
		r.hears("does not count", "edited")
		r.stop()
		r.owner.Edit(offline, "go 1")
		r.owner.Edit(r.owner.Say(card.Thread, "hm"), "go 1")
		r.start()
		r.stays(id)
		contains(t, r.ignored(), `"go" did not count: it was edited`, `"go 1" did not count: it was edited`)
	}},
	{"answers given while it was down count once", aServer, func(t *testing.T, r *room) {
		said, first := r.posted(add(briefPath, "a"))
		reacted, second := r.posted(add("hermes:SOUL.md", "b"))
		direct, _ := r.posted(add("os:sync.js", "c"))
		r.stop()
		r.owner.Say(first.Thread, "go")
		r.owner.React(second, chattest.Thumb)
		r.owner.Direct("no 3 not now")
		r.start()
		r.becomes(said, change.Applied)
		r.becomes(reacted, change.Applied)
		r.becomes(direct, change.Rejected)
		r.settled()
		before := len(r.owner.Posts())
		r.stop()
		r.start()
		r.settled()
		equal(t, len(r.owner.Posts()), before+1)
	}},
	{"a stranger decides nothing", aStandIn, func(t *testing.T, r *room) {
		id, card := r.posted(add(briefPath, "a"))
		for _, word := range []string{"go", "go 1", "no 1", "show 1", "pending"} {
			r.stranger.Say(card.Thread, word)
		}
		r.stranger.React(card, chattest.Thumb)
		r.stranger.Direct("go 1")
		r.stays(id)
		equal(t, strings.Count(r.ignored(), "not an approver"), 5)
		equal(t, len(r.owner.Posts()), 2)
	}},
	{"a send with no answer is not sent twice", aStandIn, func(t *testing.T, r *room) {
		faults := []chattest.Fault{chattest.DropAfter, chattest.FailAfter, chattest.DropBefore, chattest.Throttle, chattest.FailAfter, chattest.FailBefore}
		r.network.Faults(func(req *http.Request) (fault chattest.Fault) {
			if posting(req) && len(faults) > 0 {
				fault, faults = faults[0], faults[1:]
			}
			return fault
		})
		p := r.propose(put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 1600)))
		card := r.card(p.ID)
		equal(t, diffIn(card), p.Diff)
		r.owner.Say(card[0].Thread, "go")
		r.hears("#1 applied")
		r.settled()
		equal(t, len(r.owner.Posts()), len(card)+2)
	}},
	{"a yes to half a card does not count", aStandIn, func(t *testing.T, r *room) {
		var open atomic.Bool
		sent := 0
		r.network.Faults(func(req *http.Request) chattest.Fault {
			if posting(req) && !open.Load() {
				if sent++; sent > 1 {
					return chattest.FailBefore
				}
			}
			return chattest.None
		})
		id := r.propose(put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 1600))).ID
		first := r.hears("**#1 ")
		r.stop()
		r.owner.React(first, chattest.Thumb)
		r.owner.Say(first.Thread, "go")
		open.Store(true)
		r.start()
		r.card(id)
		r.stays(id)
		equal(t, len(r.heard("does not count", "card of #1")), 2)
		r.owner.React(first, chattest.Tick)
		r.becomes(id, change.Applied)
	}},
	{"a thumb on a card whose send was cut off counts", aStandIn, func(t *testing.T, r *room) {
		cut := false
		r.network.Faults(func(req *http.Request) chattest.Fault {
			if cut {
				return chattest.DropBefore
			}
			if cut = posting(req); cut {
				return chattest.DropAfter
			}
			return chattest.None
		})
		id, card := r.posted(add(briefPath, "a"))
		r.stop()
		r.owner.React(card, chattest.Thumb)
		r.network.Faults(nil)
		r.start()
		r.becomes(id, change.Applied)
	}},
	{"an upload that always fails blocks nothing", aStandIn, func(t *testing.T, r *room) {
		r.network.Faults(func(req *http.Request) chattest.Fault {
			if strings.HasPrefix(req.Header.Get("Content-Type"), "multipart") {
				return chattest.FailBefore
			}
			return chattest.None
		})
		r.propose(put("os:prompts/long.md", strings.Repeat("one line ", 40_000)))
		r.posted(add(briefPath, "a"))
		r.hears("The card of #1 could not be posted")
	}},
	{"a bare word is judged by what was pending when it was written", aServer, func(t *testing.T, r *room) {
		first, card := r.posted(add(briefPath, "a"))
		second, _ := r.posted(add("hermes:SOUL.md", "b"))
		r.owner.Say(card.Thread, "show 2")
		r.settled()
		r.stop()
		r.owner.Say(card.Thread, "go")
		r.owner.React(card, chattest.ThumbDown)
		r.start()
		r.becomes(first, change.Rejected)
		r.stays(second)
	}},
	{"a burst stays in order and inside the rate limit", aStandIn, func(t *testing.T, r *room) {
		r.network.RateLimit(25, time.Second)
		for i := range 50 {
			r.propose(put(fmt.Sprintf("os:prompts/%d.md", i), "a\n"))
		}
		r.card(50)
		threads := map[string]bool{}
		for i, post := range r.owner.Posts() {
			contains(t, post.Text, fmt.Sprintf("**#%d ", i+1), "rejects it")
			threads[post.Thread] = true
		}
		equal(t, len(threads), 50)
		equal(t, r.network.Throttled(), 0)
	}},
	{"an outage blocks nothing else, and a yes cannot come before its card", aStandIn, func(t *testing.T, r *room) {
		r.network.Down(true)
		early := r.propose(add(briefPath, "a")).ID
		r.owner.Say("", "go 1")
		r.expect(r.apply(add("hermes:SOUL.md", "b")), 200, change.Applied)
		r.network.Down(false)
		r.hears("does not count", "card of #1")
		r.hears("#2 applied")
		r.stays(early)
		equal(t, len(r.card(early)), 1)
	}},
}

func posting(req *http.Request) bool {
	return req.Method == http.MethodPost && (strings.HasSuffix(req.URL.Path, "/messages") || strings.HasSuffix(req.URL.Path, "/posts"))
}

func converse(t *testing.T, has needs, open func(*testing.T) *room) {
	for _, c := range conversations {
		if c.needs <= has {
			t.Run(c.name, func(t *testing.T) { c.talk(t, open(t)) })
		}
	}
}

func TestConversationsInTheTerminal(t *testing.T) {
	t.Parallel()
	converse(t, anywhere, func(t *testing.T) *room {
		t.Parallel()
		return terminalRoom(t)
	})
}

func TestConversationsOnZulip(t *testing.T) {
	t.Parallel()
	converse(t, aStandIn, func(t *testing.T) *room {
		t.Parallel()
		z := chattest.NewZulip(t)
		z.Repeat = true
		return zulipRoom(t, z)
	})
}

func TestConversationsOnMattermost(t *testing.T) {
	t.Parallel()
	converse(t, aStandIn, func(t *testing.T) *room {
		t.Parallel()
		m := chattest.NewMattermost(t)
		m.Repeat = true
		return mattermostRoom(t, m)
	})
}

func TestTheTerminalCannotConfirmOnceChatIsSetUp(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.reload("chat:\n" + chattest.NewZulip(t).Settings())
	id, _ := r.posted(add(briefPath, "a"))
	r.owner.Say("", "go")
	r.hears("local", "is off")
	r.expect(r.decide("approve", id), 403, "")
	r.stays(id)
}
