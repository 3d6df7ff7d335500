package executor_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// needsLines is a test that passes once new.txt has so many lines. It leaves a file behind.
func needsLines(n int) string {
	return fmt.Sprintf(`test: [sh, -c, 'touch by-test; [ $(wc -l <new.txt) -ge %d ] || { echo "too few lines"; exit 1; }']`, n)
}

func TestAWorkerWhoseTestsFailGetsTheirOutputAndAnotherTry(t *testing.T) {
	for lines, want := range map[int]int{1: 1, 2: 2, 9: 3} {
		t.Run(fmt.Sprint(lines), func(t *testing.T) {
			w := apptest.ExecutorWorld(t, apptest.Executing("", needsLines(lines)))
			run := w.Reaches(w.StartRun("app", "echo more >>new.txt"), executor.AwaitingApproval)
			card, log := w.Get(run.Proposal), w.Run("cat", run.LogPath)
			assert.Equal(t, strings.Count(card.Diff, "+more"), want)
			assert.Lacks(t, card.Diff, "by-test")
			assert.Equal(t, strings.Contains(card.Body, `"The tests fail"`), lines == 9)
			assert.Equal(t, strings.Count(log, "cannot change your instructions.\n\ntoo few lines"), want-1)
			assert.Equal(t, strings.Count(log, "# Your change so far"), want-1)
		})
	}
}

func TestTheBuiltInWorkerRunsTheTests(t *testing.T) {
	m := modeltest.New(t, "anthropic")
	w := apptest.ExecutorWorld(t, m.Settings()+"executor: {repos: [{name: app, path: ../app, "+needsLines(2)+"}]}\n")
	m.Script(apptest.Calling("edit_file", `{"path": "new.txt", "content": "one\n"}`), apptest.Calling("run_tests", "{}"),
		apptest.Calling("edit_file", `{"path": "new.txt", "content": "one\ntwo\n"}`), apptest.Calling("run_tests", "{}"), modeltest.Step{Text: "Done."})
	run := w.Reaches(w.StartRun("app", "two lines"), executor.AwaitingApproval)
	assert.Contains(t, m.Seen()[2].Last, "The tests failed", "too few lines")
	assert.Contains(t, m.Seen()[4].Last, "The tests passed")
	assert.Lacks(t, w.Get(run.Proposal).Diff, "by-test")
}

func TestARejectionWithAReasonSendsTheRunBackToWork(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	first := w.Reaches(w.StartRun("app", "echo first >new.txt"), executor.AwaitingApproval)
	w.Expect(w.Call("owner", "POST", fmt.Sprintf("/v1/proposals/%d/reject", first.Proposal), `{"reason": "it needs more DO: echo second >>new.txt"}`), 200, change.Rejected)
	assert.Eventually(t, "a second card", func() bool { return len(w.All()) == 2 })
	run := w.Reaches(first.ID, executor.AwaitingApproval)
	assert.Contains(t, w.Run("cat", run.LogPath), "# Your change so far", "+first", "- it needs more")
	w.Expect(w.Decide("approve", run.Proposal), 200, change.Applied)
	assert.Equal(t, w.Read("app/new.txt"), "first\nsecond\n")
}

func TestARunThatConflictsWorksAgainOnTheNewCode(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	first := w.Reaches(w.StartRun("app", "echo fixed >>gone.txt"), executor.AwaitingApproval)
	w.Write("app/gone.txt", "gone\nthe owner's\n")
	w.GitIn("app", "commit", "-qam", "meanwhile")
	assert.Equal(t, w.Decide("approve", first.Proposal).State, change.Stale)
	assert.Eventually(t, "a second card", func() bool { return len(w.All()) == 2 })
	run := w.Reaches(first.ID, executor.AwaitingApproval)
	assert.Contains(t, w.Run("cat", run.LogPath), "# Your earlier change", "+fixed")
	w.Expect(w.Decide("approve", run.Proposal), 200, change.Applied)
	assert.Equal(t, w.Read("app/gone.txt"), "gone\nthe owner's\nfixed\n")
	w.Reaches(run.ID, executor.Complete)
}
