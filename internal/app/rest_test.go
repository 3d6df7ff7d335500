package app_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// riverRuns goes by River's leader, which resigns when it stops.
func riverRuns(w *apptest.World) bool { return w.SQL("SELECT count(*) FROM aerie.river_leader") != "0" }

func comesToRest(w *apptest.World) {
	assert.Eventually(w.T, "River to run", func() bool { return riverRuns(w) })
	assert.Eventually(w.T, "the service to rest", func() bool {
		return !riverRuns(w) && !w.Service.Pace.Lively() && !w.Service.Agents.Watched.Pace.Lively()
	})
}

func TestAServiceAtRestWakesForWork(t *testing.T) {
	assert.Slow(t)
	r := apptest.TerminalRoom(t)
	r.Write("hermes/.env", "MODEL_KEY=one\n")
	comesToRest(r.World)

	r.Write("hermes/.env", "MODEL_KEY=two\n")
	assert.Eventually(t, "the system's report", r.Service.Agents.Watched.Pace.Lively)
	r.Hears("MODEL_KEY")
	assert.Equal(t, riverRuns(r.World), false)

	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "Mention the weather."))
	r.Owner.Say(card.Thread, "go")
	r.Becomes(id, change.Applied)
}

func TestAToolMasksASecretThatNoSweepHasSeen(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	comesToRest(w)
	w.Write("hermes/.env", "MODEL_KEY=plumtree4417orchard\n")
	w.Write("hermes/logs/today.log", "sent plumtree4417orchard along\n")
	answer := w.Call("agent", "POST", "/v1/tools/read_file", `{"arguments": {"path": "hermes:logs/today.log"}}`).Body
	assert.Contains(t, answer, "along")
	assert.Lacks(t, answer, "plumtree")
}

func TestAJobThatIsSoonDueKeepsRiverRunning(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	w.SQL(`INSERT INTO aerie.river_job (kind, queue, args, state, max_attempts, scheduled_at) VALUES ('eagle_turn', 'eagle', '{"turn":1}', 'retryable', 25, now() + interval '15 s')`)
	assert.Eventually(t, "the job to be tried", func() bool { return w.SQL("SELECT attempt FROM aerie.river_job WHERE kind = 'eagle_turn'") != "0" })
}
