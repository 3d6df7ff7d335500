package command_test

import (
	"fmt"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const (
	settings = "hermes:config.yaml"
	// restarting is a rule whose agent loads its settings when it is activated, and then knows only the models a and b.
	restarting = `  - match: "hermes:config.yaml"
    activate: [sh, -c, "cat config.yaml >> ../loads; cp config.yaml ../loaded; ! grep -q crash config.yaml"]
    health: [sh, -c, "grep -q 'model: [ab]' ../loaded || { echo no such model; exit 1; }"]
    health_within: 1s
`
)

// running has the rule restarting, and an agent that works.
func running(t *testing.T) *gatetest.World {
	w := gatetest.Started(t, restarting)
	w.Write("loaded", "model: a\n")
	return w
}

func TestHealthThatWasFailingTakesNothingBack(t *testing.T) {
	w := gatetest.Started(t, `  - {match: "os:prompts/**", health_within: 1s, health: [sh, -c, "grep -q first {} && grep -q second {}"]}`+"\n")
	for _, step := range [][2]string{{"first", "was failing before this change, and still is"}, {"second", "passes now"}} {
		applied := w.Apply(gatetest.Append(gatetest.BriefPath, step[0]))
		w.Expect(applied, nil, change.Applied)
		assert.Contains(t, applied.Outcome, step[1])
	}
	w.Expect(w.Apply(gatetest.Replace(gatetest.BriefPath, "first", "1st")), change.ErrConflict, change.Failed, "did not pass")
	w.Expect(w.Apply(gatetest.Put("os:prompts/new.md", "neither\n")), change.ErrConflict, change.Failed, "did not pass")
}

func TestAnActivationIsTakenBackOnlyToWhatWorked(t *testing.T) {
	w := running(t)
	w.Write("loaded", "model: gone\n")
	step := activationOf(w, w.Apply(gatetest.Put(settings, "model: closer\n")))
	assert.Contains(t, fmt.Sprint(step.Findings), "It was failing before the change")
	w.Expect(w.Decide("approve", step.ID), nil, change.Applied)
	assert.Contains(t, w.Get(step.ID).Outcome, "still is", "no such model")
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: closer\n")

	t.Log("an agent that has recovered since the write is protected again")
	bad := activationOf(w, w.Apply(gatetest.Put(settings, "model: typo\n")))
	w.Write("loaded", "model: a\n")
	w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed, "puts the files back")
}

func TestAChangeThatFailsItsHealthIsPutBack(t *testing.T) {
	// The command passes only at its second try.
	w := gatetest.Started(t, `  - {match: "os:prompts/**", health_within: 3s, health: [sh, -c, "grep broken {} || { rm ../tried || ! touch ../tried; } && ! grep -q broken {}"]}`+"\n")
	before := w.Snapshot()
	bad := w.Propose(gatetest.Append(gatetest.BriefPath, "broken line"))
	assert.Contains(t, fmt.Sprint(bad.Findings), "must pass within 3s, or Aerie puts the files back")
	w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed, "did not pass within 3s", "exit status 1: broken line")
	assert.Equal(t, w.Snapshot(), before)
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "ten")), nil, change.Applied)

	w.Reload(`  - {match: "os:prompts/**", health_within: 1s, health: [sh, -c, "! grep -q eleven {} || exec sleep 60"]}` + "\n")
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "eleven")), change.ErrConflict, change.Failed, "it was still running")
}

func TestAFailedActivationIsTakenBack(t *testing.T) {
	w := running(t)
	good := activationOf(w, w.Apply(gatetest.Put(settings, "model: b\n")))
	w.Expect(w.Decide("approve", good.ID), nil, change.Applied)

	for content, words := range map[string]string{"model: typo\n": "no such model", "model: crash\n": "exit status 1"} {
		w.Write("loads", "")
		written := w.Apply(gatetest.Put(settings, content))
		bad := activationOf(w, written)
		assert.Contains(t, fmt.Sprint(written.Findings), "puts the files back and activates them again")
		assert.Contains(t, fmt.Sprint(bad.Findings), "must pass within 1s, or Aerie puts the files back")
		w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed, words, "puts the files back")
		assert.Equal(t, w.Read("hermes/config.yaml"), "model: b\n")
		assert.Equal(t, w.Read("loads"), content+"model: b\n")
		assert.Equal(t, w.Gate.UndoOf(t.Context(), written.ID), bad.ID+1)
		w.Expect(w.Get(bad.ID+2), nil, change.Applied)
	}
}

func TestARollbackPassesOverWhatWasNeverActivated(t *testing.T) {
	w := running(t)
	activationOf(w, w.Apply(gatetest.Put(settings, "model: first-typo\n")))
	bad := activationOf(w, w.Apply(gatetest.Put(settings, "model: second-typo\n")))
	w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed)
	assert.Equal(t, w.Read("loaded"), "model: a\n")
}

func TestARollbackThatDoesNotHelpIsTheLast(t *testing.T) {
	w := gatetest.Started(t, `  - {match: "hermes:config.yaml", activate: [touch, ../broken], health: [test, "!", -e, ../broken], health_within: 1s}`+"\n")
	bad := activationOf(w, w.Apply(gatetest.Put(settings, "model: b\n")))
	w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: a\n")
	last := w.All()[0]
	assert.Equal(t, fmt.Sprint(last.ID, " ", last.State), fmt.Sprint(bad.ID+2, " failed"))
	assert.Lacks(t, last.Outcome, "puts the files back")
}

func TestAnActivationThatIsCutOffIsStillTakenBack(t *testing.T) {
	w := running(t)
	bad := activationOf(w, w.Apply(gatetest.Put(settings, "model: typo\n")))
	w.Stop()
	w.Write("loaded", "model: typo\n")
	w.SQL(fmt.Sprint("UPDATE aerie.proposals SET state = 'applying', decided_by = 'owner', decided_via = 'person', decided_at = now() WHERE id = ", bad.ID))
	w.Start()
	assert.Contains(t, w.Get(bad.ID).Outcome, "outcome unknown", "no such model")
	assert.Equal(t, w.Read("loads"), "model: a\n")
}

func TestARollbackOfAPartLeavesTheRestToUndo(t *testing.T) {
	w := running(t)
	set := w.Confirm(w.OfferSet("CREATE TABLE moods (word text)", "DROP TABLE moods", gatetest.Put(settings, "model: typo\n"), gatetest.Append(gatetest.BriefPath, "ten")))
	bad := activationOf(w, set)
	w.Expect(w.Decide("approve", bad.ID), change.ErrConflict, change.Failed)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: a\n")
	assert.Equal(t, w.Get(set.ID).Standing(), "applied")
	assert.Contains(t, fmt.Sprint(w.Get(bad.ID+1).Findings), fmt.Sprintf("the rest of #%d stays, and undo %[1]d takes that back", set.ID))

	w.Confirm(w.Decide("undo", set.ID))
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.SQL("SELECT (to_regclass('moods') IS NULL)::text"), gatetest.BriefText+"true")
}

func TestARetriedActivationIsStillTakenBack(t *testing.T) {
	w := running(t)
	written := w.Apply(gatetest.Put(settings, "model: typo\n"))
	first := activationOf(w, written)
	w.Expect(w.Decide("reject", first.ID), nil, change.Rejected)
	again := w.Decide("retry", first.ID)
	w.Expect(w.Decide("approve", again.ID), change.ErrConflict, change.Failed, "puts the files back")
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: a\n")
	assert.Equal(t, again.Follows, written.ID)
}
