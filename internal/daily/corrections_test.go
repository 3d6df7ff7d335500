package daily_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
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
