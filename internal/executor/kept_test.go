package executor_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
)

func TestASecondTryIsCapturedWithoutTheFirstOrTheSetup(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", `setup: [touch, by-setup], test: [test, -f, right.txt]`))
	run := w.Reaches(w.StartRun("app", "if [ -f wrong.txt ]; then rm wrong.txt; echo right >right.txt; else echo wrong >wrong.txt; fi"), executor.AwaitingApproval)
	diff := w.Get(run.Proposal).Diff
	assert.Contains(t, diff, "right.txt")
	assert.Lacks(t, diff, "wrong.txt", "by-setup")
}

func TestWorkThatConflictsOutlastsATryThatMakesNothing(t *testing.T) {
	for name, end := range map[string]string{"idle": "true", "failing": "false"} {
		t.Run(name, func(t *testing.T) {
			w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
			first := w.Reaches(w.StartRun("app", "if grep -q owner gone.txt; then "+end+"; else echo fixed >>gone.txt; fi"), executor.AwaitingApproval)
			w.Write("app/gone.txt", "gone\nthe owner's\n")
			w.GitIn("app", "commit", "-qam", "meanwhile")
			assert.Equal(t, w.Decide("approve", first.Proposal).State, change.Stale)
			_, kept, _ := strings.Cut(w.Reaches(first.ID, executor.Blocked).Error, "its change that conflicted is in ")
			assert.Contains(t, w.Run("cat", kept), "+fixed")
		})
	}
}
