package web_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestMetricsAndTheOpenAPIDescription(t *testing.T) {
	w := apptest.Started(t, "schedule: {tasks: [{task: status, schedule: '0 0 1 1 *'}]}\n")
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	token, err := w.Home.Token("agent")
	w.Must(err)
	scraper := &visitor{World: w}
	assert.Contains(t, scraper.visit(w.URL+"/metrics", nil), "status 401")
	assert.Contains(t, scraper.visit(w.URL+"/metrics", nil, "Authorization", "Bearer "+token), "status 200", "aerie_database_up 1", `aerie_proposals{state="pending"} 1`,
		`aerie_proposals{state="applied"} 0`, `aerie_runs{state="queued"} 0`, `aerie_job_overdue{id="status"} 0`, `aerie_chat_connected{transport="terminal"} 1`, "go_goroutines")
	assert.Contains(t, scraper.visit(w.URL+"/openapi.json", nil, "Authorization", "Bearer "+token), "status 200", `"/v1/proposals/{id}/approve"`, `"/v1/runs"`, `"scheme":"bearer"`)
}
