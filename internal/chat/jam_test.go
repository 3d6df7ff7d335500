package chat_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func exists(w *apptest.World, name string) {
	assert.Eventually(w.T, name, func() bool { return w.Read(name) != gatetest.Absent })
}

func TestUndoOfALandingWhoseCommitIsGoneBlocksNothing(t *testing.T) {
	z := chattest.NewZulip(t)
	w := apptest.ExecutorWorld(t, apptest.Executing("", "")+"local_approvals: true\nchat:\n"+z.Settings())
	r := &apptest.Room{World: w, Owner: z.As(chattest.ZulipOwner)}
	id := w.Reaches(w.StartRun("app", "echo ten >>a.txt"), executor.AwaitingApproval).Proposal
	w.Expect(w.Decide("approve", id), 200, change.Applied)
	w.Connected()
	w.Stop()
	w.Must(os.RemoveAll(w.Path("app")))
	w.Write("app/other.txt", "a new history\n")
	w.MakeRepo("app")

	r.Owner.Say("", fmt.Sprint("undo ", id))
	w.Start()
	r.Settled()
	r.Hears("Not done")
	w.Stop()
	w.Start()
	r.Settled()
	assert.Equal(t, len(r.Heard("Not done")), 1)
}

func TestAReplyThatKeepsFailingIsSetAside(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		broken, _ := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		sound, _ := s.Posted(gatetest.Append("hermes:SOUL.md", "b"))
		s.SQL(`CREATE TRIGGER broken BEFORE UPDATE OF state ON aerie.proposals FOR EACH ROW WHEN (OLD.id = 1) EXECUTE FUNCTION aerie.refuse('this row is broken')`)
		s.Owner.Say("", "no 1")
		s.Owner.Say("", "go 2")
		s.Hears("Not done", "this row is broken", "set your message aside")
		s.Becomes(sound, change.Applied)
		s.Stays(broken)
		s.Must(s.Service.Chat.CatchUp(t.Context()))
	})
}

type panicking struct{}

func (panicking) Present() bool { return true }

func (panicking) Hear(context.Context, string, change.Origin, string, string) (func(context.Context) error, error) {
	panic("out of range")
}

func TestAReplyThatPanicsIsSetAside(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Service.Chat.Assistant = panicking{}
	r.Owner.Say("", "good morning")
	r.Hears("Not done", "out of range", "set your message aside")
	r.Settled()
}

func TestAnOutageSetsNoReplyAside(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))

	t.Log("the server cannot say who the sender is, for several tries")
	var failed atomic.Int64
	r.Network.Faults(func(req *http.Request) chattest.Fault {
		if strings.Contains(req.URL.Path, "/users/12") && failed.Add(1) <= 20 {
			return chattest.FailBefore
		}
		return chattest.None
	})
	t.Log("and then the database's disk is full for six tries")
	r.SQL("CREATE SEQUENCE aerie.tries")
	r.SQL(`CREATE FUNCTION aerie.full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('aerie.tries') <= 6 THEN RAISE disk_full; END IF; RETURN NEW; END $$`)
	r.SQL(`CREATE TRIGGER full_disk BEFORE UPDATE OF state ON aerie.proposals FOR EACH ROW EXECUTE FUNCTION aerie.full()`)
	r.Owner.Say(card.Thread, "no")
	r.Becomes(id, change.Rejected)
	assert.Equal(t, failed.Load() > 20, true)
	assert.Equal(t, len(r.Heard("Not done")), 0)
}

func TestASlowApplyHoldsUpOnlyItsOwnProposal(t *testing.T) {
	t.Parallel()
	z, r := chattest.NewZulip(t), &apptest.Room{World: apptest.New(t)}
	verify := r.Script("verify", fmt.Sprintf("touch '%s'; until [ -e '%s' ]; do sleep 0.05; done", r.Path("begun"), r.Path("release")))
	r.Configure("  - {match: 'os:prompts/**', verify: [" + verify + "]}\nlocal_approvals: true\nchat:\n" + z.Settings())
	r.Start()
	t.Cleanup(func() { r.Write("release", "") })
	r.Owner = z.As(chattest.ZulipOwner)
	slow, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	behind, _ := r.Posted(gatetest.Put("os:prompts/b.md", "b\n"))
	other, _ := r.Posted(gatetest.Append("hermes:SOUL.md", "c"))
	forgotten, _ := r.Posted(gatetest.Append("os:sync.js", "d"))

	r.Owner.Say("", "go 1")
	exists(r.World, "begun")
	for _, reply := range []string{"go 2", "no 2", "go 3"} {
		r.Owner.Say("", reply)
	}
	r.Becomes(other, change.Applied)
	r.Stays(behind)
	assert.Equal(t, r.State(slow), change.Applying)

	t.Log("no all leaves what an earlier reply is at work on, and expiry waits for that reply")
	r.Owner.Say("", "no all")
	r.Becomes(forgotten, change.Rejected)
	r.Pass(100 * time.Hour)
	impatient, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if r.Service.Chat.CatchUp(impatient) == nil {
		t.Error("chat had caught up while a yes was waiting")
	}
	r.Write("release", "")
	r.Hears("#2 is already applied")
	assert.Equal(t, r.State(slow), change.Applied)
}

func TestAMessageThatCannotBePostedBlocksNothing(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	r.Settled()
	r.SQL(`INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, message, subject, waiting, created_at)
		SELECT DISTINCT transport, 'notice torn', 0, '', '', '', 0, '{'::bytea, 'a brief', false, now() FROM aerie.chat_outbox`)
	r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Hears("A message about a brief could not be posted")

	t.Log("one on which the server keeps failing is passed, and posted later")
	r.Network.Faults(func(req *http.Request) chattest.Fault {
		if posting(req) && strings.HasPrefix(req.FormValue("content"), "**#2 ") {
			r.Pass(time.Minute)
			return chattest.FailBefore
		}
		return chattest.None
	})
	r.Propose(gatetest.Append(gatetest.BriefPath, "b"))
	r.Posted(gatetest.Append(gatetest.BriefPath, "c"))
	r.Hears("The card of #2 could not be posted")
	r.Network.Faults(nil)
	r.Pass(11 * time.Minute)
	r.Must(r.Service.Sweep(t.Context()))
	assert.Equal(t, len(r.Card(2)), 1)
}

func TestAnEventThatCannotBeToldIsSetAside(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Must(r.Service.Gate.Note(t.Context(), change.Event{Type: change.EventHeld, Proposal: 99, Actor: "aerie"}))
	r.Hears("could not be told here", "there is no proposal 99")

	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Must(r.Service.Gate.Note(t.Context(), change.Event{Type: change.EventStuck, Proposal: id, Actor: "aerie", Detail: "the disk is full"}))
	r.Hears("#1 can be neither finished nor put back", "the disk is full", "keeps trying")
}

func TestAppliedIsPostedOnceAfterAKill(t *testing.T) {
	t.Parallel()
	z, r := chattest.NewZulip(t), &apptest.Room{World: apptest.New(t)}
	r.Owner = z.As(chattest.ZulipOwner)
	r.Configure("chat:\n" + z.Settings())
	r.Script("os/.git/hooks/post-commit", fmt.Sprintf(`kill -9 "$(cat '%s')"`, r.Path("pid")))
	_, wait := r.Spawn(os.Args[0])
	_, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Say(card.Thread, "go")
	wait()
	r.Start()
	r.Hears("#1 applied")
	r.Must(r.Service.Chat.CatchUp(t.Context()))
	r.Settled()
	assert.Equal(t, len(r.Heard("applied")), 2) // the other is in the help
	assert.Equal(t, len(r.Heard("#1 applied")), 1)
}
