package daily_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestRejectionsAndUndosAreCorrections(t *testing.T) {
	w := apptest.Started(t, "")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	for range 2 {
		w.Expect(w.Call("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/reject"), `{"reason":"too long"}`), 200, change.Rejected)
	}
	w.Decide("undo", w.Apply(gatetest.Append(gatetest.BriefPath, "b")).ID)
	query := "SELECT original_plan, correction, reason_tag, week_number = extract(week FROM date) FROM public.corrections_log ORDER BY id"
	assert.Eventually(t, "both corrections", func() bool { return strings.Contains(w.SQL(query), "undone") })
	assert.Equal(t, w.SQL(query), "#1 a change|too long|rejected|t\n#2 a change|undone|undone|t")
}

func TestTurningDownAnUndoOrARewindCorrectsNobody(t *testing.T) {
	w := apptest.Started(t, "")
	p := w.Apply(gatetest.Append(gatetest.BriefPath, "a"), gatetest.Put("os:notes.md", "a\n"))
	rewind := func(body string) int64 { return w.Call("owner", "POST", "/v1/rewind", body).ID }
	for _, ask := range []func() int64{
		func() int64 { return rewind(`{"when":"1"}`) },
		func() int64 { return rewind(`{"when":"1","paths":["brief.md"]}`) },
		func() int64 { return w.Decide("undo", p.ID).ID },
	} {
		w.Expect(w.Decide("reject", ask()), 200, change.Rejected)
	}
	w.Expect(w.Decide("undo", w.Decide("approve", rewind(`{"when":"1","paths":["brief.md"]}`)).ID), 200, change.Applied)

	rewind(`{"when":"1"}`)
	last := w.Propose(gatetest.Append(gatetest.BriefPath, "b"))
	_, err := w.Service.Gate.RejectAll(t.Context(), change.Decision{By: change.Actor{ID: "owner", Owner: true}}, gate.Selection{})
	w.Must(err)
	assert.Equal(t, corrected(w), fmt.Sprintf("#%d a change", last.ID))
}

func TestAnEditIsACorrection(t *testing.T) {
	w := apptest.Started(t, "")
	w.Propose(gatetest.Put("os:prompts/a.md", "Be brief.\n"), gatetest.Put("os:prompts/b.md", "b\n"))
	edit := `{"texts":{"os:prompts/a.md":"Be kind.\n"},"without":["b.md"]}`
	assert.Equal(t, w.Call("agent", "POST", "/v1/proposals/1/edit", edit).Status, 403)
	assert.Equal(t, w.Call("agent", "GET", "/v1/proposals/1/parts", "").Status, 403)
	for range 2 {
		assert.Equal(t, w.Call("owner", "POST", "/v1/proposals/1/edit", edit).ID, 2)
	}
	query := "SELECT original_plan, reason_tag, correction FROM public.corrections_log"
	assert.Eventually(t, "the correction", func() bool { return w.SQL(query) != "" })
	assert.Equal(t, strings.TrimSpace(w.SQL(query)), "#1 a change|edited|Left out: os:prompts/b.md\n--- a/os:prompts/a.md\n+++ b/os:prompts/a.md\n@@ -1 +1 @@\n-Be brief.\n+Be kind.")
}

func TestARollbackAndARejectedActivationCorrectNobody(t *testing.T) {
	w := apptest.Started(t, `  - {match: "hermes:config.yaml", activate: [sh, -c, "! grep -q crash config.yaml"], health: ["true"]}`+"\n")
	written := w.Apply(gatetest.Put("hermes:config.yaml", "model: crash\n"))
	w.Expect(w.Decide("reject", written.ID+1), 200, change.Rejected)
	again := w.Decide("retry", written.ID+1)
	w.Expect(w.Decide("reject", again.ID), 200, change.Rejected)
	w.Expect(w.Decide("approve", w.Decide("retry", again.ID).ID), 409, change.Failed)
	assert.Eventually(t, "the rollback", func() bool { return w.Get(written.ID).UndoneBy != 0 })

	last := w.Propose(gatetest.Append(gatetest.BriefPath, "b"))
	w.Decide("reject", last.ID)
	assert.Equal(t, corrected(w), fmt.Sprintf("#%d a change", last.ID))
}

// corrected waits until the record has been handled, and returns what the corrections are about. There must be one.
func corrected(w *apptest.World) string {
	assert.Eventually(w.T, "the record to be handled", func() bool {
		return w.SQL("SELECT count(*) FROM public.corrections_log") != "0" && w.SQL("SELECT count(*) FROM aerie.river_job WHERE state IN ('available', 'running') AND args->>'subscriber' = 'corrections'") == "0"
	})
	return w.SQL("SELECT original_plan FROM public.corrections_log")
}
