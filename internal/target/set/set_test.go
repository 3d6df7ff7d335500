package set_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

const (
	up, down = "CREATE TABLE moods (word text)", "DROP TABLE moods"
	hasTable = "SELECT count(to_regclass('public.moods'))"
)

var both = []intercept.Edit{gatetest.Append(gatetest.BriefPath, "ten"), gatetest.Append("hermes:SOUL.md", "Be kind.")}

// withRepository makes the root hermes a second repository.
func withRepository(w *gatetest.World) *gatetest.World {
	w.GitIn("hermes", "init", "-q", "-b", "main")
	w.GitIn("hermes", "add", ".")
	w.GitIn("hermes", "commit", "-qm", "start")
	return w
}

func state(w *gatetest.World) string {
	return w.Snapshot() + w.GitIn("hermes", "status", "--porcelain") + w.GitIn("hermes", "rev-parse", "HEAD") + w.SQL(hasTable)
}

func TestASetHasOneYesAndOneUndo(t *testing.T) {
	w := withRepository(gatetest.Started(t, ""))
	p := w.OfferSet(up, down, both...)
	assert.Equal(t, fmt.Sprint(p.Kind, " ", p.Tier, " ", len(p.Paths)), "set approval 2")
	assert.Contains(t, p.Diff, "+++ b/os:prompts/brief.md", "+ten", "+++ b/hermes:SOUL.md", "+Be kind.")
	assert.Contains(t, fmt.Sprint(p.Sections), up, "+CREATE TABLE public.moods")
	assert.Equal(t, w.OfferSet(up, down, both[1], both[0]).ID, p.ID)
	w.Confirm(p)
	assert.Equal(t, w.SQL(hasTable), "1")
	for _, repo := range []string{"os", "hermes"} {
		assert.Equal(t, w.GitIn(repo, "log", "--format=%(trailers:key=Aerie-Proposal,valueonly,separator=)"), "1")
	}
	w.Confirm(w.Decide("undo", p.ID))
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("hermes/SOUL.md")+w.SQL(hasTable), gatetest.BriefText+"Be brief.\n0")
	assert.Equal(t, len(w.All()), 2)
}

func TestASetOfOnePartIsThatPart(t *testing.T) {
	w := gatetest.Started(t, "")
	unchanged := gatetest.Put("hermes:SOUL.md", "Be brief.\n")
	assert.Equal(t, w.Offer(both[0], unchanged).Kind, change.KindFiles)
	assert.Equal(t, w.OfferSet(up, "", unchanged).Kind, change.KindSQL)
	assert.Equal(t, w.Offer(both...).Tier, change.Free)
	w.Expect(w.Offer(unchanged, gatetest.Put(gatetest.BriefPath, gatetest.BriefText)), change.ErrNoChange, "")
	w.Expect(w.OfferSet("", down, both...), change.ErrInvalid, "", "no sql")
}

func TestOneBadPartRefusesAll(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/.env", "PLACE=attic\n")
	denied := w.OfferSet(up, "", both[0], gatetest.Append("hermes:.env", "A=1"))
	w.Expect(denied, nil, change.Refused)
	assert.Lacks(t, fmt.Sprint(denied), "attic")
	w.Expect(w.OfferSet("SELEC 1", "", both...), nil, change.Refused)
	w.Expect(w.Offer(both[0], gatetest.Put("hermes:config.yaml", "a: [")), nil, change.Refused)
	var many []intercept.Edit
	for i := range change.MaxFiles + 1 {
		many = append(many, gatetest.Put(fmt.Sprintf("%s:%d.md", []string{"os", "hermes"}[i%2], i), "x\n"))
	}
	w.Expect(w.Offer(many...), change.ErrTooLarge, "", "1000 files")
}

func TestAFailureInAnyPartPutsAllBack(t *testing.T) {
	assert.Slow(t)
	for name, c := range map[string]struct{ rules, hook, script, says string }{
		"verify": {rules: "  - {match: 'os:prompts/**', verify: [sh, -c, 'echo not so; false']}\n", script: up, says: "not so"},
		"commit": {hook: "echo not today; false", script: up, says: "not today"},
		"script": {script: up + "; SELECT 1 / (current_database() LIKE 'aerie_rehearsal%')::int", says: "division by zero"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withRepository(gatetest.Started(t, c.rules))
			w.Script("os/.git/hooks/pre-commit", c.hook)
			before := state(w)
			failed := w.Decide("approve", w.OfferSet(c.script, "", both...).ID)
			w.Expect(failed, change.ErrConflict, change.Failed)
			assert.Equal(t, strings.Count(failed.Outcome, c.says), 1)
			assert.Equal(t, state(w), before)
		})
	}
}

func TestVerifySeesEveryPart(t *testing.T) {
	w := gatetest.Started(t, "  - {match: 'hermes:SOUL.md', verify: [grep, -q, ten, ../os/prompts/brief.md]}\n")
	w.Confirm(w.Offer(both...))
}

func TestASetWhoseBaseMovedIsProposedAgainWhole(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	p := w.OfferSet(up, down, both...)
	w.Apply(gatetest.Replace(gatetest.BriefPath, "one", "1"))
	moved := w.Decide("approve", p.ID)
	w.Expect(moved, change.ErrConflict, change.Superseded)
	w.Must(os.Remove(w.Path("hermes/SOUL.md")))
	w.Expect(w.Decide("approve", moved.SupersededBy), change.ErrConflict, change.Stale, "SOUL.md")
	w.Confirm(w.Decide("retry", moved.SupersededBy))
	assert.Equal(t, w.SQL(hasTable), "1")
	assert.Contains(t, w.Read(gatetest.BriefFile), "1\n", "ten")
}

func TestAFormattedPartIsOfferedWithTheRest(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	w.Script("os/.git/hooks/pre-commit", "grep -q ten prompts/brief.md || exit 0; sed -i.old s/ten/TEN/ prompts/brief.md; rm prompts/brief.md.old; false")
	failed := w.Decide("approve", w.OfferSet(up, "", both...).ID)
	w.Expect(failed, change.ErrConflict, change.Failed, "reformatted")
	assert.Equal(t, w.Read("hermes/SOUL.md")+w.SQL(hasTable), "Be brief.\n0")
	w.Confirm(w.Get(failed.SupersededBy))
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("hermes/SOUL.md")+w.SQL(hasTable), gatetest.BriefText+"TEN\nBe brief.\nBe kind.\n1")
}

func TestTwoRootsOfOneRepositoryShareACommit(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Run("rm", "-r", ".git")
	w.GitIn(".", "init", "-q", "-b", "main")
	w.Git("add", ".", "../hermes")
	w.Git("commit", "-qm", "start")
	p := w.Confirm(w.Offer(both...))
	assert.Equal(t, w.CommitsOf(p.ID), 1)
	assert.Equal(t, w.Git("show", "--name-only", "--format="), "hermes/SOUL.md\nos/prompts/brief.md")
	w.Expect(w.Decide("undo", p.ID), nil, change.Applied)
}

func TestSetsThatShareLocksAllFinish(t *testing.T) {
	w := gatetest.Started(t, "")
	var approving sync.WaitGroup
	for i := range 6 {
		roots := []string{"os", "hermes", "os"}[i%2:]
		p := w.Propose(gatetest.Put(fmt.Sprintf("%s:%d.md", roots[0], i), "a\n"), gatetest.Put(fmt.Sprintf("%s:%d.md", roots[1], i), "b\n"))
		approving.Go(func() { assert.Equal(t, w.Decide("approve", p.ID).State, change.Applied) })
	}
	approving.Wait()
}
