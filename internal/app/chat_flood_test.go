package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate"
	"aerie/internal/model/modeltest"
)

// flood files n proposals to new files in a folder, a step of the service's clock apart.
func (w *world) flood(folder string, n int, step time.Duration, then func(id int64)) {
	w.t.Helper()
	for i := range n {
		id := w.propose(put(fmt.Sprintf("%s/%d.md", folder, i), "a\n")).ID
		if w.pass(step); then != nil {
			then(id)
		}
	}
}

// told waits until chat has handled every event.
func (w *world) told() {
	w.t.Helper()
	await(w.t, "chat to hear of every event", func() bool {
		return w.sql("SELECT count(*) FROM aerie.river_job WHERE kind = 'gate_event' AND state <> 'completed'") == "0"
	})
}

// quiet ends every burst, and waits until the outbox is empty.
func (w *world) quiet() {
	w.t.Helper()
	w.told()
	w.pass(10 * time.Second)
	w.must(w.service.Chat.Tend(w.t.Context()))
	await(w.t, "the outbox to empty", func() bool { return w.sql("SELECT count(*) FROM aerie.chat_outbox WHERE state = 'queued'") == "0" })
}

func (r *room) atMost(posts int) {
	r.t.Helper()
	got := len(r.owner.Posts())
	if r.t.Logf("%d posts", got); got > posts {
		r.t.Fatalf("%d posts are a flood", got)
	}
}

func TestFiveHundredPendingAreOneSummaryAndOneNo(t *testing.T) {
	t.Parallel()
	r := zulipRoom(t, chattest.NewZulip(t))
	r.flood("hermes:notes", 500, 0, nil)
	r.quiet()
	r.hears("proposals from agent wait for an answer", "to #500", "`show ", "`no all`")
	r.atMost(16)

	t.Log("a proposal that was only summarised needs its card")
	r.owner.Say("", "go 400")
	r.hears("the card of #400 has not been posted", "`show 400`")
	r.owner.Say("", "show 400")
	card := r.card(400)[0]
	r.owner.Say(card.Thread, "go")
	equal(t, r.hears("#400 applied").Thread, card.Thread)

	asked := r.owner.Say("", "no all, stop that")
	equal(t, r.hears("499 rejected", "#1 to #399, #401 to #500").Thread, asked.Thread)
	r.quiet()
	r.atMost(20)
	equal(t, r.sql("SELECT count(*) FROM aerie.proposals WHERE state = 'rejected' AND outcome = 'stop that'"), "499")
	equal(t, r.sql("SELECT original_plan || ': ' || correction FROM corrections_log"), "#1 a change, and 498 more: stop that")
	equal(t, decode[change.Audit](r.world, "/v1/audit").OK, true)
}

func TestBurstsOfNewsAreSummarised(t *testing.T) {
	t.Parallel()
	for name, burst := range map[string]func(*room){
		"withdrawn": func(r *room) {
			r.flood("hermes:notes", 200, 500*time.Millisecond, func(id int64) {
				r.call("agent", "POST", fmt.Sprint("/v1/proposals/", id, "/withdraw"), "")
			})
			r.quiet()
			r.atMost(31)
			equal(r.t, len(r.heard("withdrawn by")), len(r.heard("rejects it")))
		},
		"auto": func(r *room) {
			r.flood("os:auto", 60, 2*time.Second, func(int64) { r.told() })
			r.quiet()
			r.hears("45 proposals from agent were applied: #16 to #60", "`undo 16`")
			r.atMost(16)
		},
		"reminders and expiries": func(r *room) {
			r.flood("hermes:notes", 100, time.Second, nil)
			r.quiet()
			for _, hours := range []time.Duration{54, 18} {
				r.pass(hours*time.Hour - 150*time.Second)
				for range 60 {
					r.pass(3 * time.Second)
					r.must(r.service.Sweep(r.t.Context()))
					r.told()
				}
				r.quiet()
			}
			equal(r.t, r.state(100), change.Expired)
			equal(r.t, len(r.heard("proposals from agent still wait", "to #100")), 1)
			equal(r.t, len(r.heard("proposals from agent expired", "to #100")), 1)
			r.atMost(3 * 16)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			burst(mattermostRoom(t, chattest.NewMattermost(t)))
		})
	}
}

func TestAnswersGoFirstAndClosedCardsNotAtAll(t *testing.T) {
	t.Parallel()
	r := zulipRoom(t, chattest.NewZulip(t))
	r.network.Faults(func(req *http.Request) chattest.Fault {
		if posting(req) {
			return chattest.FailBefore
		}
		return chattest.None
	})
	r.flood("hermes:notes", 12, 0, nil)
	r.call("agent", "POST", "/v1/proposals/5/withdraw", "")
	r.decide("reject", 6)
	r.decide("approve", 7)
	r.told()
	r.owner.Say("", "help")
	await(t, "the answer to be queued", func() bool { return r.sql("SELECT count(*) FROM aerie.chat_outbox WHERE key LIKE '% help'") == "1" })
	r.network.Faults(nil)
	r.card(12)
	contains(t, r.owner.Posts()[1].Text, "`pending` lists") // the first card had been begun
	equal(t, len(r.heard("#5"))+len(r.heard("#6")), 0)
	equal(t, len(r.heard("#7 applied")), 1)
	equal(t, len(r.owner.Posts()), 11)
}

func TestOneProposersBurstHoldsBackNoOther(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.reload(watching)
	r.flood("hermes:notes", 60, 0, nil)
	r.quiet()
	r.write("hermes/SOUL.md", "by hand\n")
	contains(t, r.card(r.seen(61).ID)[0].Text, "From watcher")

	page, err := r.service.Chat.Join(t.Context())
	r.must(err)
	contains(t, fmt.Sprint(page.Posts), "proposals from agent wait for an answer", "**#61 ")

	t.Log("no all leaves the hand edit alone")
	r.owner.Say("", "no all")
	r.hears("60 rejected", "edits made outside Aerie: #61")
	equal(t, r.read("hermes/SOUL.md"), "by hand\n")
	r.stays(61)
}

func TestNoAllLeavesWhatIsNewerThanIt(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		older, _ := s.posted(add(briefPath, "a"))
		s.network.Down(true)
		s.restart()
		s.stranger.Say("", "no all")
		s.owner.Say("", "no all")
		newer := s.propose(add("hermes:SOUL.md", "b")).ID
		s.network.Down(false)
		s.hears("1 rejected", "newer than your message: #2")
		equal(t, s.state(older), change.Rejected)
		s.stays(newer)
		contains(t, s.ignored(), `"no all" did not count: the sender is not an approver`)
	})
}

func TestRejectAllOnTheCommandLine(t *testing.T) {
	r, m := eagleRoom(t, modeltest.Wires[0], "")
	m.Script(proposing("one", 0), proposing("two", 0), modeltest.Step{Text: "I proposed them."})
	r.owner.Say("", "change the brief")
	r.card(2)
	r.flood("hermes:notes", 2, 0, nil)
	equal(t, r.call("agent", "POST", "/v1/proposals/reject-all", "").Status, 403)
	for _, args := range [][]string{{"reject", "--all", "1"}, {"reject", "1", "--from", "agent"}, {"reject", "--all", "--from", ""}} {
		r.fails(args, "--all")
	}

	out, err := r.cli("", "reject", "--all", "--from", "eagle", "-m", "not now", "--json")
	r.must(err)
	var done gate.Rejections
	r.must(json.Unmarshal([]byte(out), &done))
	equal(t, encode(done), `{"rejected":[1,2],"observed":[]}`)
	r.hears("2 rejected by owner: #1 to #2")
	r.told()
	equal(t, r.sql("SELECT state FROM aerie.turns WHERE said LIKE '%not now%'"), "answered")
	equal(t, len(m.Seen()), 3)
	r.stays(3, 4)

	out, err = r.cli("", "reject", "--all")
	r.must(err)
	equal(t, out, "Proposals rejected: 2\n")
}

func TestChatKeepsNoDiffOfAClosedProposal(t *testing.T) {
	t.Parallel()
	r := zulipRoom(t, chattest.NewZulip(t))
	closed, _ := r.posted(put("os:prompts/a.md", strings.Repeat("a line of a long text\n", 1000)))
	r.posted(put("os:auto/a.md", strings.Repeat("a line of a longer text\n", 40_000)))
	waiting, card := r.posted(put("os:prompts/b.md", strings.Repeat("a line that waits\n", 1000)))
	r.decide("reject", closed)
	r.quiet()
	r.pass(2 * time.Minute)
	r.quiet()
	equal(t, r.sql(`SELECT count(*) FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
		WHERE card_of <> 3 AND (octet_length(text) > 2000 OR file IS NOT NULL OR message IS NOT NULL)`), "0")
	r.owner.Say(card.Thread, "go")
	r.becomes(waiting, change.Applied)
}

func TestAnApproverNamedAutoIsNotAutomatic(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	id, _ := r.posted(add(briefPath, "a"))
	_, err := r.service.Gate.Approve(t.Context(), id, change.Decision{By: change.Actor{ID: "zulip:12", Name: "automne", Owner: true, Approver: true}})
	r.must(err)
	r.hears("#1 applied, approved by automne")
}
