package app_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/executor"
)

func TestUndoOfALandingWhoseCommitIsGoneBlocksNothing(t *testing.T) {
	z := chattest.NewZulip(t)
	w := executorWorld(t, executing("", "")+"local_approvals: true\nchat:\n"+z.Settings())
	r := &room{world: w, owner: z.As(chattest.ZulipOwner)}
	id := w.reaches(w.startRun("app", "echo ten >>a.txt"), executor.AwaitingApproval).Proposal
	w.expect(w.decide("approve", id), 200, change.Applied)
	w.connected()
	w.stop()
	w.must(os.RemoveAll(w.path("app")))
	w.write("app/other.txt", "a new history\n")
	w.makeRepo("app")

	r.owner.Say("", fmt.Sprint("undo ", id))
	w.start()
	r.settled()
	r.hears("Not done")
	w.stop()
	w.start()
	r.settled()
	equal(t, len(r.heard("Not done")), 1)
}

func TestAReplyThatKeepsFailingIsSetAside(t *testing.T) {
	onEachServer(t, func(t *testing.T, s server) {
		broken, _ := s.posted(add(briefPath, "a"))
		sound, _ := s.posted(add("hermes:SOUL.md", "b"))
		s.sql(`CREATE TRIGGER broken BEFORE UPDATE OF state ON aerie.proposals FOR EACH ROW WHEN (OLD.id = 1) EXECUTE FUNCTION aerie.refuse('this row is broken')`)
		s.owner.Say("", "no 1")
		s.owner.Say("", "go 2")
		s.hears("Not done", "this row is broken", "set your message aside")
		s.becomes(sound, change.Applied)
		s.stays(broken)
		s.must(s.service.Chat.CatchUp(t.Context()))
	})
}

func TestAReplyThatPanicsIsSetAside(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.service.Chat.Assistant.Present = func() bool { return true }
	r.service.Chat.Assistant.Hear = func(context.Context, string, change.Origin, string, string) (func(context.Context) error, error) {
		panic("out of range")
	}
	r.owner.Say("", "good morning")
	r.hears("Not done", "out of range", "set your message aside")
	r.settled()
}

func TestAnOutageSetsNoReplyAside(t *testing.T) {
	t.Parallel()
	r := zulipRoom(t, chattest.NewZulip(t))
	id, card := r.posted(add(briefPath, "a"))

	t.Log("the server cannot say who the sender is, for several tries")
	var failed atomic.Int64
	r.network.Faults(func(req *http.Request) chattest.Fault {
		if strings.Contains(req.URL.Path, "/users/12") && failed.Add(1) <= 20 {
			return chattest.FailBefore
		}
		return chattest.None
	})
	t.Log("and then the database's disk is full for six tries")
	r.sql("CREATE SEQUENCE aerie.tries")
	r.sql(`CREATE FUNCTION aerie.full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('aerie.tries') <= 6 THEN RAISE disk_full; END IF; RETURN NEW; END $$`)
	r.sql(`CREATE TRIGGER full_disk BEFORE UPDATE OF state ON aerie.proposals FOR EACH ROW EXECUTE FUNCTION aerie.full()`)
	r.owner.Say(card.Thread, "no")
	r.becomes(id, change.Rejected)
	equal(t, failed.Load() > 20, true)
	equal(t, len(r.heard("Not done")), 0)
}

func TestASlowApplyHoldsUpOnlyItsOwnProposal(t *testing.T) {
	t.Parallel()
	z, r := chattest.NewZulip(t), &room{world: newWorld(t)}
	verify := r.script("verify", fmt.Sprintf("touch '%s'; until [ -e '%s' ]; do sleep 0.05; done", r.path("begun"), r.path("release")))
	r.configure("  - {match: 'os:prompts/**', verify: [" + verify + "]}\nlocal_approvals: true\nchat:\n" + z.Settings())
	r.start()
	t.Cleanup(func() { r.write("release", "") })
	r.owner = z.As(chattest.ZulipOwner)
	slow, _ := r.posted(add(briefPath, "a"))
	behind, _ := r.posted(put("os:prompts/b.md", "b\n"))
	other, _ := r.posted(add("hermes:SOUL.md", "c"))
	forgotten, _ := r.posted(add("os:sync.js", "d"))

	r.owner.Say("", "go 1")
	r.exists("begun")
	for _, reply := range []string{"go 2", "no 2", "go 3"} {
		r.owner.Say("", reply)
	}
	r.becomes(other, change.Applied)
	r.stays(behind)
	equal(t, r.state(slow), change.Applying)

	t.Log("no all leaves what an earlier reply is at work on, and expiry waits for that reply")
	r.owner.Say("", "no all")
	r.becomes(forgotten, change.Rejected)
	r.pass(100 * time.Hour)
	impatient, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if r.service.Chat.CatchUp(impatient) == nil {
		t.Error("chat had caught up while a yes was waiting")
	}
	r.write("release", "")
	r.hears("#2 is already applied")
	equal(t, r.state(slow), change.Applied)
}

func TestAMessageThatCannotBePostedBlocksNothing(t *testing.T) {
	t.Parallel()
	r := zulipRoom(t, chattest.NewZulip(t))
	r.settled()
	r.sql(`INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, message, subject, waiting, created_at)
		SELECT DISTINCT transport, 'notice torn', 0, '', '', '', 0, '{'::bytea, 'a brief', false, now() FROM aerie.chat_outbox`)
	r.posted(add(briefPath, "a"))
	r.hears("A message about a brief could not be posted")

	t.Log("one on which the server keeps failing is passed, and posted later")
	r.network.Faults(func(req *http.Request) chattest.Fault {
		if posting(req) && strings.HasPrefix(req.FormValue("content"), "**#2 ") {
			r.pass(time.Minute)
			return chattest.FailBefore
		}
		return chattest.None
	})
	r.propose(add(briefPath, "b"))
	r.posted(add(briefPath, "c"))
	r.hears("The card of #2 could not be posted")
	r.network.Faults(nil)
	r.pass(11 * time.Minute)
	r.must(r.service.Sweep(t.Context()))
	equal(t, len(r.card(2)), 1)
}

func TestAnEventThatCannotBeToldIsSetAside(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.must(r.service.Gate.Note(t.Context(), change.Event{Type: change.EventHeld, Proposal: 99, Actor: "aerie"}))
	r.hears("could not be told here", "there is no proposal 99")

	id, _ := r.posted(add(briefPath, "a"))
	r.must(r.service.Gate.Note(t.Context(), change.Event{Type: change.EventStuck, Proposal: id, Actor: "aerie", Detail: "the disk is full"}))
	r.hears("#1 can be neither finished nor put back", "the disk is full", "keeps trying")
}

func TestAppliedIsPostedOnceAfterAKill(t *testing.T) {
	t.Parallel()
	z, r := chattest.NewZulip(t), &room{world: newWorld(t)}
	r.owner = z.As(chattest.ZulipOwner)
	r.configure("chat:\n" + z.Settings())
	r.script("os/.git/hooks/post-commit", fmt.Sprintf(`kill -9 "$(cat '%s')"`, r.path("pid")))
	_, wait := r.spawn(os.Args[0])
	_, card := r.posted(add(briefPath, "a"))
	r.owner.Say(card.Thread, "go")
	wait()
	r.start()
	r.hears("#1 applied")
	r.must(r.service.Chat.CatchUp(t.Context()))
	r.settled()
	equal(t, len(r.heard("applied")), 2) // the other is in the help
	equal(t, len(r.heard("#1 applied")), 1)
}
