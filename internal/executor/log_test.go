package executor_test

import (
	"os"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestARunsLogIsBounded(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Configure(apptest.Executing("", ""))
	w.Start()
	// The worker waits for its own log to be cut, so that must happen while it runs.
	log := w.Home.Path("runs", "1.log")
	script := "exec 5>&1; echo the start; yes a line of noise | head -c 30000000; until [ $(wc -c </dev/fd/5) -le 12582912 ]; do sleep 0.1; done; echo; echo the end | tee a.txt"
	run := w.Reaches(w.StartRun("app", script), executor.AwaitingApproval)
	bounded := func(end string) {
		t.Helper()
		kept, err := os.ReadFile(log)
		w.Must(err)
		assert.Equal(t, len(kept) <= 12<<20, true)
		assert.Contains(t, string(kept[:20_000]), "\nthe start\n")
		assert.Contains(t, string(kept[8<<20-100:8<<20+100]), "a line of noise\n== part of the log is left out")
		assert.Contains(t, string(kept[len(kept)-100:]), end)
	}
	bounded("the end\n")

	t.Log("what a worker sends after the run is over does not stay in the database")
	w.Expect(w.Decide("reject", run.Proposal), 200, "rejected")
	w.Reaches(run.ID, executor.Abandoned)
	pgtest.Exec(t, w.Database, `INSERT INTO aerie.run_logs (run_id, chunk) VALUES (1, repeat(E'sent late\n', 800000)::bytea)`)
	// The chunk leaves the database first, and is then written to the log, which is cut last.
	assert.Eventually(t, "the chunk to be taken", func() bool {
		w.Must(w.AdvanceRuns())
		kept := w.Read("home/runs/1.log")
		return len(kept) <= 12<<20 && strings.HasSuffix(kept, "sent late\n") && strings.Contains(kept, "passed the limit\nsent late\n")
	})
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.run_logs"), "0")
	bounded("sent late\n")
}
