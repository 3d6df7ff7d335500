package metrics_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestMetricsAndTheOpenAPIDescription(t *testing.T) {
	w := apptest.Started(t, "schedule: {tasks: [{task: status, schedule: '0 0 1 1 *'}]}\n")
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	token, err := w.Home.Token("agent")
	w.Must(err)
	get := func(path, token string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.URL+path, nil)
		w.Must(err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := http.DefaultClient.Do(request)
		w.Must(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		w.Must(err)
		return fmt.Sprintf("status %d\n%s", response.StatusCode, body)
	}
	assert.Contains(t, get("/metrics", ""), "status 401")
	assert.Contains(t, get("/metrics", token), "status 200", "aerie_database_up 1", `aerie_proposals{state="pending"} 1`,
		`aerie_proposals{state="applied"} 0`, `aerie_runs{state="queued"} 0`, `aerie_job_overdue{id="status"} 0`, `aerie_chat_connected{transport="terminal"} 1`, "go_goroutines")
	assert.Contains(t, get("/openapi.json", token), "status 200", `"/v1/proposals/{id}/approve"`, `"/v1/runs"`, `"scheme":"bearer"`)
}
