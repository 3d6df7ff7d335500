package agents_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/schedule"
)

func TestAnAgentsJobsAreLookedAfter(t *testing.T) {
	t.Parallel()
	const secret = "sk-ant-api03-Zk3mQ9vX7bN2wL5tR8yH4cJ6pD1gF0sA"
	w := apptest.New(t)
	w.Configure(`  - {match: "hermes:cron/jobs.json", tier: deny}` + "\n")
	w.SetClock("04 09:00")
	writes := 0
	store := func(status string, next time.Duration) {
		writes++
		w.Write("hermes/cron/jobs.json", fmt.Sprintf(`{"jobs": [{"id": "a1", "name": "Route", "prompt": "Plan it.", "skills": ["maps"], "script": "fetch.py",
			"schedule": {"kind": "cron", "expr": "0 8 * * *"}, "last_run_at": %q, "next_run_at": %q, "last_status": %q, "last_error": "401 for the key %s"}]}%s`,
			w.Now().Add(-time.Hour).Format(time.RFC3339), w.Now().Add(next).Format(time.RFC3339), status, secret, strings.Repeat(" ", writes)))
	}
	told := func(after time.Duration) string {
		w.Pass(after)
		w.Must(w.Service.Agents.Jobs.Look(t.Context()))
		return w.SQL(`SELECT string_agg(left(replace(substring(coalesce(convert_from(o.message, 'UTF8'), p.text) FROM '[⚠✅].*'), chr(92), ''), 28), '|' ORDER BY o.id)
			FROM aerie.chat_outbox o LEFT JOIN aerie.chat_posts p ON p.outbox_id = o.id WHERE o.key LIKE '%agent''s job%'`)
	}
	store("ok", time.Hour)
	for _, name := range []string{"skills/travel/maps/SKILL.md", "skills/pots/SKILL.md", "scripts/fetch.py"} {
		w.Write("hermes/"+name, "---\ndescription: Helps.\n---\n")
	}
	w.Start()
	assert.Equal(t, told(0), "")

	t.Log("a change that takes away what a job names says which job")
	assert.Contains(t, apptest.Findings(w.Propose(gatetest.Delete("hermes:skills/travel/maps/SKILL.md"))), "warning", `named by 1 job of Hermes's`, `"Route"`)
	assert.Contains(t, apptest.Findings(w.Propose(gatetest.Delete("hermes:scripts/fetch.py"))), `"Route"`)
	assert.Equal(t, apptest.Findings(w.Propose(gatetest.Delete("hermes:skills/pots/SKILL.md"))), "[]")

	t.Log("a failure is told once, even across a restart, and shows in each list without its secret")
	store("error", time.Hour)
	const failed = `⚠️ Hermes's job "Route" fail`
	assert.Equal(t, told(0), failed)
	w.Stop()
	store("error", time.Hour)
	w.Start()
	assert.Equal(t, told(time.Minute), failed)
	page, err := w.WriteStatus()
	w.Must(err)
	listed := apptest.Decode[schedule.Listing](w, "/v1/cron").AgentJobs
	assert.Equal(t, listed[0].Result, change.JobFailed)
	for _, shown := range []string{page, listed[0].LastWords()} {
		assert.Contains(t, shown, "failed: 401 for the key")
		assert.Equal(t, strings.Contains(shown, secret), false)
	}
	store("ok", time.Hour)
	const mended = failed + `|✅ Hermes's job "Route" works`
	assert.Equal(t, told(0), mended)

	t.Log("after a night's sleep the agent gets a moment to catch up")
	assert.Equal(t, told(8*time.Hour), mended)
	assert.Equal(t, told(time.Minute), mended)
	assert.Equal(t, told(time.Minute), mended+"|⚠️ Hermes has 1 job overdue.")
	store("ok", time.Hour)
	assert.Equal(t, told(time.Minute), mended+"|⚠️ Hermes has 1 job overdue.|✅ No job of Hermes's is over")
}
