package apptest

import (
	"encoding/json"
	"fmt"
	"testing"

	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// Scripted is a worker that prints its prompt, and runs the last "DO: " line of it.
const Scripted = `command: [sh, -c, 'p=$(cat); echo "$p"; eval "$(printf "%s\n" "$p" | sed -n "s/^.*DO: //p" | tail -n 1)"']`

// Executing is the settings of an executor on the repositories app and os. repo has more keys for app.
func Executing(more, repo string) string {
	return fmt.Sprintf("executor: {%s, %s repos: [{name: app, path: ../app, %s}, {name: os, path: ../os}]}\n", Scripted, more, repo)
}

// MakeRepo makes a repository that is in no root.
func (w *World) MakeRepo(name string) {
	for file, content := range map[string]string{"a.txt": gatetest.BriefText, "b.txt": gatetest.BriefText, "gone.txt": "gone\n", "mine.txt": "mine\n", "run.sh": "true\n"} {
		w.Write(name+"/"+file, content)
	}
	w.GitIn(name, "init", "-q", "-b", "main")
	w.GitIn(name, "add", ".")
	w.GitIn(name, "commit", "-qm", "start "+name)
}

// ExecutorWorld is Started for a world that also has the repository app.
func ExecutorWorld(t *testing.T, settings string) *World {
	t.Helper()
	t.Parallel()
	w := New(t)
	w.MakeRepo("app")
	w.Configure(settings)
	w.Start()
	return w
}

// StartRuns starts runs as the owner.
func (w *World) StartRuns(body api.NewRuns) (started executor.Started) {
	w.T.Helper()
	r := w.Call("owner", "POST", "/v1/runs", Encode(body))
	if w.Must(json.Unmarshal([]byte(r.Body), &started)); len(started.Runs) != len(body.Tasks) {
		w.T.Fatal(r.Body)
	}
	return started
}

// StartRun starts a run in which the scripted worker runs a shell script.
func (w *World) StartRun(repo, script string) int64 {
	w.T.Helper()
	return w.StartRuns(api.NewRuns{Repo: repo, Tasks: []string{"a fix\nDO: " + script}}).Runs[0].ID
}

// Reaches waits until a run is at rest, which must be in that state, in executor_runs too.
func (w *World) Reaches(id int64, state string) (run executor.Run) {
	w.T.Helper()
	assert.Eventually(w.T, fmt.Sprintf("run %d to be %s", id, state), func() bool {
		run = Decode[executor.Run](w, fmt.Sprint("/v1/runs/", id))
		return !run.Busy() && (run.State != executor.AwaitingApproval || w.State(run.Proposal).Open()) &&
			w.SQL(fmt.Sprint("SELECT state FROM executor_runs WHERE id = ", id)) == run.State
	})
	if run.State != state {
		w.T.Fatalf("want %s:\n%s", state, run)
	}
	return run
}
