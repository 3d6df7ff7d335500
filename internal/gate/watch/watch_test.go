package watch_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAFormattedOutsideEditHasOneCard(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.Script("os/.git/hooks/pre-commit", gatetest.Formatter("prompts/brief.md", "exit 1"))
	w.Write(gatetest.BriefFile, gatetest.BriefText+"thx end\n")
	w.Expect(w.Decide("approve", w.seen(1).ID), change.ErrConflict, change.Failed, "reformatted")
	w.Expect(w.Decide("approve", w.seen(2).ID), nil, change.Applied)
	w.seen(2)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Git("status", "--porcelain"), gatetest.BriefText+"the end\n")
}

func TestRevertPutsBackAtOnceAndDoesNotFight(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.Write("hermes/config.yaml", "model: b\n")
	p := w.seen(1)
	assert.Equal(t, w.Read("hermes/config.yaml")+fmt.Sprint(p.Observed), "model: a\nfalse")
	w.Expect(w.Decide("approve", 1), nil, change.Applied)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: b\n")

	t.Log("what is no text is put back too, and what is too large for a card is set aside")
	w.seen(1)
	w.Write("hermes/config.yaml", "model: \xff\n")
	assert.Contains(t, fmt.Sprint(w.seen(2).Findings), "warning", "not UTF-8")
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: b\n")
	w.Decide("reject", 2)
	w.Must(os.Truncate(w.Path("hermes/config.yaml"), change.MaxFileBytes+1))
	w.seen(2)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: b\n")
	assert.Equal(t, w.Run("sh", "-c", "head -1 ../hermes/.aerie-aside-*config.yaml"), "model: b")

	t.Log("a program rewrites it every few seconds for ten minutes, with broken YAML too")
	for i := range 200 {
		w.Write("hermes/config.yaml", fmt.Sprintf("model: [%d\n", i))
		w.look(3 * time.Second)
	}
	if n := len(w.All()); n > 1+7 { // One is from above.
		t.Fatalf("%d proposals are a flood", n)
	}
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: [199\n")
	w.look(time.Minute)
	last := w.All()[0]
	assert.Contains(t, last.Diff+last.Reason+fmt.Sprint(last.Findings), "+model: [199", "stopped putting it back", "warning yaml")
	w.Expect(w.Decide("reject", last.ID), nil, change.Rejected)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: b\n")
}

func TestWhatChangedWhileAerieWasDown(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.Stop()
	w.Write("hermes/config.yaml", "model: b\n")
	w.Must(os.Remove(w.Path("hermes/SOUL.md")))
	w.Write("os/prompts/new.md", "new\n")
	w.Write("os/prompts/picture.png", "\x00")
	w.Write("os/unwatched.md", "free\n")
	w.Start()
	w.seen(4)
	diffs := fmt.Sprint(w.All())
	assert.Contains(t, diffs, "+model: b", "-Be brief.", "+new", "picture.png")
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: a\n")

	t.Log("expiry leaves a file in place and unapproved, and a restart does not ask again")
	w.Pass(73 * time.Hour)
	w.Must(w.Sweep())
	w.Stop()
	w.Start()
	w.seen(4)
	assert.Equal(t, w.Read("os/prompts/new.md"), "new\n")
	p := w.Propose(gatetest.Append("os:prompts/new.md", "more"))
	assert.Contains(t, fmt.Sprint(p.Sections), "also changed outside Aerie", "+new")
}

func TestACheckoutIsOneCardAndAMergeIsWaitedOut(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.Write("os/.git/MERGE_HEAD", w.Git("rev-parse", "HEAD")+"\n")
	for i := range 8 {
		w.Write(fmt.Sprintf("os/prompts/%d.md", i), "theirs\n")
	}
	w.seen(0)
	w.Must(os.Remove(w.Path("os/.git/MERGE_HEAD")))
	w.Git("add", ".")
	w.Git("commit", "-qm", "theirs")
	p := w.seen(1)
	assert.Equal(t, len(p.Paths), 8)
	assert.Contains(t, fmt.Sprint(p.Findings), "nothing to commit")
	w.Write("os/prompts/3.md", "mine\n")
	assert.Equal(t, len(w.seen(2).Paths), 8)
	w.Expect(w.Decide("approve", 2), nil, change.Applied)
	assert.Equal(t, w.Git("show", "--format=", "--name-only"), "prompts/3.md")

	t.Log("a file that becomes a link to a secret is reported, and never read")
	w.Write("hermes/.env", "PLACE=attic\n")
	w.Run("ln", "-sf", w.Path("hermes/.env"), w.Path("hermes/SOUL.md"))
	w.seen(2)
	assert.Contains(t, w.notices, "no card can show it", "SOUL.md: it is a symlink")
	assert.Lacks(t, w.notices, "attic")

	t.Log("one file that is too large by now does not jam the card that it shared")
	for i := range 6 {
		w.Write(fmt.Sprintf("os/prompts/%d.md", i), "again\n")
	}
	w.seen(3)
	w.Must(os.Truncate(w.Path("os/prompts/0.md"), change.MaxFileBytes+1))
	assert.Equal(t, len(w.seen(4).Paths), 5)
	w.Expect(w.Decide("reject", 4), nil, change.Rejected)
	assert.Equal(t, w.Read("os/prompts/3.md"), "mine\n")
}

func TestLinksAndModesUnderRevert(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("os/notes/kept.txt", "kept\n")
	w.Write("os/bin/picture.png", "\x00")
	w.Run("ln", "-s", "../notes/kept.txt", "bin/old.sh")
	w.Configure("  - {match: 'os:bin/**', watch: revert}\n")
	w.Start()
	w.seen(0)
	assert.Equal(t, w.notices, "")

	w.Run("ln", "-s", "../sync.js", "bin/new.sh")
	w.seen(0)
	assert.Equal(t, w.Read("os/bin/new.sh")+w.Read("os/sync.js"), gatetest.Absent+"sync()\n")
	w.Write("os/bin/old.sh", "through the link\n")
	w.seen(1)
	assert.Equal(t, w.Read("os/notes/kept.txt")+w.Run("readlink", "bin/old.sh"), "kept\n../notes/kept.txt")
	w.Run("install", "-m", "700", "sync.js", "bin/run.sh")
	w.Expect(w.Decide("approve", w.seen(2).ID), nil, change.Applied)
	assert.Equal(t, w.Run("find", "bin", "-perm", "700"), "bin/run.sh")
}

func TestAStartAsksTheDatabaseNoMoreForManyFilesThanForFew(t *testing.T) {
	w := started(t, gatetest.Watching)
	queries := func() int64 {
		w.Stop()
		w.Write("hermes/SOUL.md", "Be brief.\n")
		w.Start()
		w.look(2 * time.Second)
		return w.Gate.Pool.Stat().AcquireCount()
	}
	few := queries()
	for i := range 50 {
		w.Write(fmt.Sprintf("hermes/notes/%d.md", i), fmt.Sprintln("note", i))
	}
	w.Configure(gatetest.Watching + "  - {match: 'hermes:notes/**', watch: notify}\n")
	if many := queries(); many > few+5 {
		t.Errorf("it took %d connections, and %d with fifty files fewer", many, few)
	}
	w.Write("hermes/notes/7.md", "changed\n")
	assert.Contains(t, w.seen(1).Diff, "-note 7", "+changed")

	t.Log("a card is withdrawn if its file was changed back while Aerie was down")
	w.Write("hermes/notes/7.md", "note 7\n")
	queries()
	assert.Equal(t, w.Get(1).State, change.Withdrawn)
}

func TestAClockThatIsSetBackDelaysNoCard(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.look(2 * time.Second)
	w.Write("hermes/SOUL.md", "Be long.\n")
	w.look(-time.Hour)
	w.seen(1)
}

func TestASleepingWatcherWakesForNewRules(t *testing.T) {
	w := started(t, "")
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.watcher.Run(ctx) })
	defer running.Wait()
	defer stop()
	replaced := w.Gate.Current.Replaced()
	w.Reload(gatetest.Watching)
	<-replaced
	w.Write("hermes/SOUL.md", "Be long.\n")
	assert.Eventually(t, "the card", func() bool { return len(w.All()) == 1 })
}

func TestAtRestTheWatcherLeavesTheDatabaseAlone(t *testing.T) {
	w := started(t, gatetest.Watching)
	w.Write("hermes/SOUL.md", "Be long.\n")
	w.seen(1)
	before := w.Gate.Pool.Stat().AcquireCount()
	w.look(time.Hour)
	assert.Equal(t, w.Gate.Pool.Stat().AcquireCount(), before)
}
