package schedule_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestEveryRunIsKeptAndCanBeRead(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	m.Script(modeltest.Step{Text: "By the clock."}, modeltest.Step{Status: 400, Text: "no credit"})
	r.Tick()
	r.TickAt("04 09:30")
	r.Call("owner", "POST", "/v1/cron/runs", apptest.Encode(api.JobName{Job: "morning"}))
	assert.Equal(t, r.Call("owner", "POST", "/v1/cron/runs", apptest.Encode(api.JobName{Job: "review"})).Status, 200) // It is not scheduled.

	printed, err := r.CLI("", "cron", "runs", "morning")
	r.Must(err)
	assert.Contains(t, printed, "By the clock.", "scheduled", "by hand", "no credit", "100", "test")
	assert.Lacks(t, printed, "review")
	assert.Contains(t, r.UseTool("query_sql", `{"sql": "SELECT manual, output, input_tokens FROM aerie_log.cron_runs WHERE job = 'morning' ORDER BY id LIMIT 1"}`),
		`"output": "By the clock.", "input_tokens": 100`)
	assert.Contains(t, r.UseTool("query_sql", `{"sql": "SELECT purpose FROM aerie_log.model_usage"}`), "brief")
	r.AsSQLRole("CREATE TABLE public.cron_runs (mine text)", "CREATE TABLE public.model_usage (mine text)")
}

func TestABriefFitsASmallWindowAndSaysWhatIsLeftOut(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	r.Reload(apptest.WithEagle + strings.Replace(m.Settings(), "name: test", "name: test, window: 3000", 1))
	r.SQL(`INSERT INTO tasks (gid, name, notes, due_on) SELECT n, 'Task number ' || n, repeat('Some notes. ', 50), '` + r.Now().UTC().Format("2006-01-02") + `'::date + n / 100 FROM generate_series(1, 500) n`)
	r.Owner.Say("", "run morning")
	r.Hears("the model was not given all of", "the list of open tasks")
	sent := apptest.LastSeen(m)
	assert.Contains(t, sent.Text, "most pressing of the 500 open tasks", `"name":"Task number 1"`, "does not fit your window", "## Overdue")
	assert.Equal(t, len(sent.System)+len(sent.Text) < 3000*3, true)
}
