package gate_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestTheBaseMoved(t *testing.T) {
	w := gatetest.Started(t, "")
	clean, conflicting := w.Propose(gatetest.Replace(gatetest.BriefPath, "nine", "9")), w.Propose(gatetest.Replace(gatetest.BriefPath, "one", "1"))
	byHand := strings.Replace(gatetest.BriefText, "one", "one, by hand", 1)
	w.Write(gatetest.BriefFile, byHand)

	r := w.Decide("approve", clean.ID)
	w.Expect(r, change.ErrConflict, change.Superseded, "changed after its diff was posted", "aerie show 3")
	w.Expect(w.Decide("approve", conflicting.ID), change.ErrConflict, change.Stale, "conflict", "aerie retry")
	assert.Equal(t, w.Read(gatetest.BriefFile), byHand)

	w.Expect(w.Decide("approve", r.SupersededBy), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.Replace(byHand, "nine", "9", 1))

	retried := w.Decide("retry", conflicting.ID)
	w.Expect(retried, nil, change.Pending)
	assert.Contains(t, retried.Diff, "+1, by hand")
	assert.Equal(t, w.Decide("retry", conflicting.ID).ID, retried.ID)
}

func TestUndo(t *testing.T) {
	w := gatetest.Started(t, "")
	t.Log("outside a repository, and at once")
	soul := w.Apply(gatetest.Append("hermes:SOUL.md", "Be kind."))
	assert.Equal(t, soul.Commit, "")
	undo := w.Decide("undo", soul.ID)
	w.Expect(undo, nil, change.Applied)
	assert.Equal(t, w.Read("hermes/SOUL.md"), "Be brief.\n")
	assert.Equal(t, w.Decide("undo", soul.ID).ID, undo.ID)

	t.Log("after a later edit it waits, and keeps that edit")
	p := w.Apply(gatetest.Replace(gatetest.BriefPath, "nine", "9"))
	w.Apply(gatetest.Replace(gatetest.BriefPath, "one", "1"))
	undo = w.Decide("undo", p.ID)
	w.Expect(undo, nil, change.Pending)
	w.Decide("approve", undo.ID)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.Replace(gatetest.BriefText, "one", "1", 1))

	t.Log("after a conflicting change it names that")
	p = w.Apply(gatetest.Replace(gatetest.BriefPath, "five", "5"))
	w.Apply(gatetest.Replace(gatetest.BriefPath, "5", "V"))
	undo = w.Decide("undo", p.ID)
	assert.Equal(t, undo.Tier, change.Approval)
	assert.Contains(t, fmt.Sprint(undo.Findings), fmt.Sprintf("#%d a change changed the same lines later", p.ID+1))

	t.Log("a deleted file comes back with its mode")
	w.Must(os.Chmod(w.Path("os/sync.js"), 0o755))
	undo = w.Decide("undo", w.Apply(gatetest.Delete("os:sync.js")).ID)
	w.Expect(undo, nil, change.Pending)
	w.Decide("approve", undo.ID)
	assert.Contains(t, w.Git("ls-tree", "HEAD", "sync.js"), "100755")
	w.Expect(w.Decide("undo", w.Propose(gatetest.Append(gatetest.BriefPath, "x")).ID), change.ErrConflict, change.Pending, "nothing to undo")
}

func TestAutoAndWriters(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Put("os:auto/a.md", "a\n"))
	assert.Equal(t, p.State, change.Applied)
	assert.Equal(t, p.Commit, w.Git("rev-parse", "HEAD"))
	assert.Equal(t, w.Propose(gatetest.Delete("os:auto/a.md")).State, change.Pending)
	assert.Equal(t, w.Propose(gatetest.Append("os:auto/a.md", "b"), gatetest.Append(gatetest.BriefPath, "b")).State, change.Pending)

	page := "a page\n"
	for task, want := range map[string]change.State{"wiki-ingest": change.Applied, "review": change.Refused} {
		got, _, err := w.Gate.Propose(t.Context(), change.Request{
			Kind: change.KindFiles, Title: "x", Origin: change.Origin{Task: task}, Edits: []change.Edit{{Path: "os:wiki/" + task, Content: &page}},
		})
		w.Must(err)
		assert.Equal(t, got.State, want)
	}
}

func TestAChangeOutsideTheGateIsShownWithTheNextOne(t *testing.T) {
	w := gatetest.Started(t, "")
	plain := w.Propose(gatetest.Append("hermes:config.yaml", "turns: 3"))
	assert.Lacks(t, fmt.Sprint(plain.Sections), "outside Aerie")
	w.Write("hermes/config.yaml", "model: b\n")
	w.Stop()
	w.Start()
	p := w.Propose(gatetest.Append("hermes:config.yaml", "turns: 3"))
	assert.Contains(t, fmt.Sprint(p.Sections), "outside Aerie", "-model: a\n+model: b\n")
	w.Decide("approve", p.ID)
	assert.Lacks(t, fmt.Sprint(w.Propose(gatetest.Append("hermes:config.yaml", "more: 1")).Sections), "outside Aerie")
}

func TestExpiry(t *testing.T) {
	w := gatetest.Started(t, "")
	old := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	w.Pass(71 * time.Hour)
	young := w.Propose(gatetest.Append(gatetest.BriefPath, "b"))
	w.Must(w.Sweep())
	assert.Equal(t, w.Get(old.ID).State, change.Pending)
	w.Pass(2 * time.Hour)
	w.Must(w.Sweep())
	w.Expect(w.Decide("approve", old.ID), change.ErrConflict, change.Expired, "aerie retry 1")
	assert.Equal(t, w.Get(young.ID).State, change.Pending)
	w.Expect(w.Decide("retry", old.ID), nil, change.Pending)
}

func TestTwentyApprovalsMakeOneCommit(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "once"))
	replies := make([]gatetest.Result, 20)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = w.Decide("approve", p.ID) })
	}
	all.Wait()
	for _, r := range replies {
		w.Expect(r, nil, change.Applied)
	}
	assert.Equal(t, w.Git("rev-list", "--count", "HEAD"), "2")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"once\n")
}

func TestAutoHoldsOnlyWhileItIsSet(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Git("switch", "-q", "--detach")
	w.Expect(w.Propose(gatetest.Put("os:auto/a.md", "a\n")), change.ErrConflict, change.Pending, "detached HEAD")
	w.Git("switch", "-q", "main")
	w.Reload("  - {match: 'os:auto/**', auto: false}\n")
	again := w.Offer(gatetest.Put("os:auto/a.md", "a\n"))
	w.Expect(again, nil, change.Pending)
	assert.Equal(t, again.Created, false)
	w.Stop()
	w.Start()
	assert.Equal(t, w.Read("os/auto/a.md"), gatetest.Absent)
}

func TestAStrictRuleReachesIntoFoldersAndThroughLinks(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("os/prompts/env.md", "hidden words\n")
	w.Must(os.Symlink("../os/prompts/env.md", w.Path("hermes/.env")))
	w.Reload("  - {match: 'os:prompts/secrets', tier: deny}\n")
	w.Expect(w.Offer(gatetest.Append("os:prompts/env.md", "x")), nil, change.Refused)
	w.Expect(w.Offer(gatetest.Append("os:prompts/secrets/a.md", "x")), nil, change.Refused)
	w.Propose(gatetest.Append("os:prompts/secrets.md", "x"))
}

func TestAnUndoCanBeUndoneAndDoneAgain(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Append(gatetest.BriefPath, "a"))
	w.Decide("undo", w.Decide("undo", p.ID).ID)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"a\n")
	w.Expect(w.Decide("undo", p.ID), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
}
