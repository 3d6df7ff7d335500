package command_test

import (
	"fmt"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// activationOf returns the pending activation that an applied proposal led to.
func activationOf(w *gatetest.World, applied gatetest.Result) gatetest.Result {
	w.T.Helper()
	w.Expect(applied, nil, change.Applied)
	r := w.Get(applied.ID + 1)
	w.Expect(r, nil, change.Pending)
	assert.Equal(w.T, fmt.Sprint(r.Kind, " ", r.Tier, " ", r.Follows), fmt.Sprint("command approval ", applied.ID))
	return r
}

func TestActivationOfSettings(t *testing.T) {
	const path = "hermes:config.yaml"
	const rule = `  - {match: "hermes:*.yaml", free_keys: model, validate: [grep, -q, model, "{}"], activate: [sh, -c, "echo ran >> ../ran"]}` + "\n"
	w := gatetest.Started(t, rule)
	assert.Contains(t, fmt.Sprint(w.Offer(gatetest.Put(path, "other: a\n")).Findings), "error", "would fail validate")

	free := w.Propose(gatetest.Put(path, "model: b\n"))
	assert.Equal(t, free.Tier, change.Free)
	assert.Contains(t, fmt.Sprint(free.Sections), "model: a → b")
	denied := activationOf(w, w.Decide("approve", free.ID))
	w.Reload(rule + `  - {match: "hermes:config.yaml", tier: deny}` + "\n")
	w.Expect(w.Decide("approve", denied.ID), change.ErrConflict, change.Refused)
	assert.Equal(t, w.Read("ran"), gatetest.Absent)

	w.Reload(rule)
	both := w.Propose(gatetest.Append(path, "mcp_servers: {cal: {command: cal-mcp}}\n"), gatetest.Put("hermes:more.yaml", "model: c\n"))
	assert.Equal(t, both.Tier, change.Approval)
	assert.Contains(t, fmt.Sprint(both.Sections), "runs: cal-mcp")
	once := activationOf(w, w.Decide("approve", both.ID))
	w.Expect(w.Decide("approve", once.ID), nil, change.Applied)
	assert.Equal(t, w.Read("ran"), "ran\n")
	w.Expect(w.Get(once.ID+1), change.ErrNotFound, "")
}

func TestAnActivationSaysThatItsFileHasChanged(t *testing.T) {
	w := running(t)
	waiting := activationOf(w, w.Apply(gatetest.Put(settings, "model: b\n")))
	checked := func() change.Proposal {
		p, err := w.Gate.GetChecked(t.Context(), waiting.ID)
		w.Must(err)
		assert.Equal(t, p.State, change.Pending)
		return p
	}
	assert.Equal(t, checked().Outdated, "")
	w.Write("hermes/config.yaml", "model: c\n")
	assert.Contains(t, checked().Outdated, "hermes:config.yaml changed after it was written", "closes it as stale")
	w.Expect(w.Decide("approve", waiting.ID), change.ErrConflict, change.Stale)
	assert.Equal(t, w.Read("loads"), gatetest.Absent)
}
