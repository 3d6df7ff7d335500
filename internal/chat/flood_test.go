package chat_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/poll"
)

func proposing(line string, replaces int) modeltest.Step {
	return apptest.Calling("propose_edit", `{"path":%q,"title":"blocked first","reason":"you asked","append":%q,"replaces":%d}`, gatetest.BriefPath, line, replaces)
}

// flood files n proposals to new files in a folder, a step of the service's clock apart.
func flood(w *apptest.World, folder string, n int, step time.Duration, then func(id int64)) {
	w.T.Helper()
	for i := range n {
		id := w.Propose(gatetest.Put(fmt.Sprintf("%s/%d.md", folder, i), "a\n")).ID
		if w.Pass(step); then != nil {
			then(id)
		}
	}
}

// told waits until chat has handled every event.
func told(w *apptest.World) {
	w.T.Helper()
	assert.Eventually(w.T, "chat to hear of every event", func() bool {
		return w.SQL("SELECT count(*) FROM aerie.river_job WHERE kind = 'gate_event' AND state <> 'completed'") == "0"
	})
}

// quiet ends every burst, and waits until the outbox is empty.
func quiet(w *apptest.World) {
	w.T.Helper()
	told(w)
	w.Pass(10 * time.Second)
	w.Must(w.Service.Chat.Maintain(w.T.Context()))
	assert.Eventually(w.T, "the outbox to empty", func() bool { return w.SQL("SELECT count(*) FROM aerie.chat_outbox WHERE state = 'queued'") == "0" })
}

func atMost(r *apptest.Room, posts int) {
	r.T.Helper()
	got := len(r.Owner.Posts())
	if r.T.Logf("%d posts", got); got > posts {
		r.T.Fatalf("%d posts are a flood", got)
	}
}

func TestFiveHundredPendingAreOneSummaryAndOneNo(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	flood(r.World, "hermes:notes", 500, 0, nil)
	quiet(r.World)
	r.Hears("proposals from agent wait for an answer", "to #500", "`show ", "`no all`")
	atMost(r, 16)

	t.Log("a proposal that was only summarised needs its card")
	r.Owner.Say("", "go 400")
	r.Hears("the card of #400 has not been posted", "`show 400`")
	r.Owner.Say("", "show 400")
	card := r.Card(400)[0]
	r.Owner.Say(card.Thread, "go")
	assert.Equal(t, r.Hears("#400 applied").Thread, card.Thread)

	asked := r.Owner.Say("", "no all, stop that")
	assert.Equal(t, r.Hears("499 rejected", "#1 to #399, #401 to #500").Thread, asked.Thread)
	quiet(r.World)
	atMost(r, 20)
	assert.Equal(t, r.SQL("SELECT count(*) FROM aerie.proposals WHERE state = 'rejected' AND outcome = 'stop that'"), "499")
	assert.Equal(t, r.SQL("SELECT original_plan || ': ' || correction FROM corrections_log"), "#1 a change, and 498 more: stop that")
	assert.Equal(t, apptest.Decode[change.Audit](r.World, "/v1/audit").OK, true)
}

func TestBurstsOfNewsAreSummarised(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	for name, burst := range map[string]func(*apptest.Room){
		"withdrawn": func(r *apptest.Room) {
			flood(r.World, "hermes:notes", 200, 500*time.Millisecond, func(id int64) {
				r.Call("agent", "POST", fmt.Sprint("/v1/proposals/", id, "/withdraw"), "")
			})
			quiet(r.World)
			atMost(r, 31)
			assert.Equal(r.T, len(r.Heard("withdrawn by")), len(r.Heard("rejects it")))
		},
		"auto": func(r *apptest.Room) {
			flood(r.World, "os:auto", 60, 2*time.Second, func(int64) { told(r.World) })
			quiet(r.World)
			r.Hears("45 proposals from agent were applied: #16 to #60", "`undo 16`")
			atMost(r, 16)
		},
		"reminders and expiries": func(r *apptest.Room) {
			flood(r.World, "hermes:notes", 100, time.Second, nil)
			quiet(r.World)
			for _, hours := range []time.Duration{54, 18} {
				r.Pass(hours*time.Hour - 150*time.Second)
				for range 60 {
					r.Pass(3 * time.Second)
					r.Must(r.Service.Sweep(r.T.Context()))
					told(r.World)
				}
				quiet(r.World)
			}
			assert.Equal(r.T, r.State(100), change.Expired)
			assert.Equal(r.T, len(r.Heard("proposals from agent still wait", "to #100")), 1)
			assert.Equal(r.T, len(r.Heard("proposals from agent expired", "to #100")), 1)
			atMost(r, 3*16)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			burst(apptest.MattermostRoom(t, chattest.NewMattermost(t)))
		})
	}
}

func TestAnswersGoFirstAndClosedCardsNotAtAll(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	r.Network.Faults(func(req *http.Request) chattest.Fault {
		if posting(req) {
			return chattest.FailBefore
		}
		return chattest.None
	})
	flood(r.World, "hermes:notes", 12, 0, nil)
	r.Call("agent", "POST", "/v1/proposals/5/withdraw", "")
	r.Decide("reject", 6)
	r.Decide("approve", 7)
	told(r.World)
	r.Owner.Say("", "help")
	assert.Eventually(t, "the answer to be queued", func() bool { return r.SQL("SELECT count(*) FROM aerie.chat_outbox WHERE key LIKE '% help'") == "1" })
	r.Network.Faults(nil)
	r.Card(12)
	assert.Contains(t, fmt.Sprint(r.Owner.Posts()[:2]), "`pending` lists") // Only the card that had been begun may come before it.
	assert.Equal(t, len(r.Heard("#5"))+len(r.Heard("#6")), 0)
	assert.Equal(t, len(r.Heard("#7 applied")), 1)
	assert.Equal(t, len(r.Owner.Posts()), 11)
}

func TestAHeldBurstKeepsTheSweepQuick(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	pace := new(poll.Pace) // Only chat stirs this one.
	r.Service.Chat.Pace = pace
	flood(r.World, "hermes:notes", 20, 0, nil)
	assert.Eventually(t, "chat to stir the pace", pace.Lively)
}

func TestOneProposersBurstHoldsBackNoOther(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Reload(gatetest.Watching)
	flood(r.World, "hermes:notes", 60, 0, nil)
	quiet(r.World)
	r.Write("hermes/SOUL.md", "by hand\n")
	assert.Contains(t, r.Card(r.Seen(61).ID)[0].Text, "From watcher")

	page, err := r.Service.Chat.Join(t.Context())
	r.Must(err)
	assert.Contains(t, fmt.Sprint(page.Posts), "proposals from agent wait for an answer", "**#61 ")

	t.Log("no all leaves the hand edit alone")
	r.Owner.Say("", "no all")
	r.Hears("60 rejected", "edits made outside Aerie: #61")
	assert.Equal(t, r.Read("hermes/SOUL.md"), "by hand\n")
	r.Stays(61)
}

func TestNoAllLeavesWhatIsNewerThanIt(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		older, _ := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		s.Network.Down(true)
		s.Restart()
		s.Stranger.Say("", "no all")
		s.Owner.Say("", "no all")
		newer := s.Propose(gatetest.Append("hermes:SOUL.md", "b")).ID
		s.Network.Down(false)
		s.Hears("1 rejected", "newer than your message: #2")
		assert.Equal(t, s.State(older), change.Rejected)
		s.Stays(newer)
		assert.Contains(t, ignored(s.World), `"no all" did not count: the sender is not an approver`)
	})
}

func TestRejectAllOnTheCommandLine(t *testing.T) {
	r, m := apptest.EagleRoom(t, modeltest.Wires[0], "")
	for _, line := range []string{"one", "two"} {
		m.Script(proposing(line, 0), modeltest.Step{Text: "I proposed it."})
		r.Owner.Say("", "change the brief")
	}
	r.Card(2)
	flood(r.World, "hermes:notes", 2, 0, nil)
	assert.Equal(t, r.Call("agent", "POST", "/v1/proposals/reject-all", "").Status, 403)
	for _, args := range [][]string{{"reject", "--all", "1"}, {"reject", "1", "--from", "agent"}, {"reject", "--all", "--from", ""}} {
		r.Fails(args, "--all")
	}

	out, err := r.CLI("", "reject", "--all", "--from", "eagle", "-m", "not now", "--json")
	r.Must(err)
	var done gate.Rejections
	r.Must(json.Unmarshal([]byte(out), &done))
	assert.Equal(t, apptest.Encode(done), `{"rejected":[1,2],"observed":[]}`)
	r.Hears("2 rejected by owner: #1 to #2")
	told(r.World)
	assert.Equal(t, r.SQL("SELECT state FROM aerie.turns WHERE said LIKE '%not now%'"), "answered")
	assert.Equal(t, len(m.Seen()), 4)
	r.Stays(3, 4)

	out, err = r.CLI("", "reject", "--all")
	r.Must(err)
	assert.Equal(t, out, "Proposals rejected: 2\n")
}

func TestChatKeepsNoDiffOfAClosedProposal(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	closed, _ := r.Posted(gatetest.Put("os:prompts/a.md", strings.Repeat("a line of a long text\n", 1000)))
	r.Posted(gatetest.Put("os:auto/a.md", strings.Repeat("a line of a longer text\n", 40_000)))
	waiting, card := r.Posted(gatetest.Put("os:prompts/b.md", strings.Repeat("a line that waits\n", 1000)))
	r.Decide("reject", closed)
	quiet(r.World)
	r.Pass(2 * time.Minute)
	quiet(r.World)
	assert.Equal(t, r.SQL(`SELECT count(*) FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
		WHERE card_of <> 3 AND (octet_length(text) > 2000 OR file IS NOT NULL OR message IS NOT NULL)`), "0")
	r.Owner.Say(card.Thread, "go")
	r.Becomes(waiting, change.Applied)
}

func TestAnApproverNamedAutoIsNotAutomatic(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	_, err := r.Service.Gate.Approve(t.Context(), id, change.Decision{By: change.Actor{ID: "zulip:12", Name: "automne", Owner: true, Approver: true}})
	r.Must(err)
	r.Hears("#1 applied, approved by automne")
}
