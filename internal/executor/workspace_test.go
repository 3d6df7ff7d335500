package executor_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// The rows of the table in docs/reference/executor.md. testdata/run.txtar has them from the command line.
func TestTheOptionsOfEaglesTool(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("isolation: {merge: branch},", ""))
	ask := func(options string) string {
		return w.UseTool("start_run", `{"repo": "app", "tasks": ["DO: echo more >>a.txt; git commit -qam own"]`+options+`}`)
	}
	run := func(options string, id int64, state string) executor.Run {
		t.Helper()
		assert.Contains(t, ask(options), "is pending")
		assert.Equal(t, w.SQL("SELECT count(*) FROM executor_runs"), fmt.Sprint(id-1))
		w.Expect(w.Decide("approve", w.All()[0].ID), 200, change.Applied)
		return w.Reaches(id, state)
	}
	before := checkout(w, "app")
	assert.Equal(t, run("", 1, executor.AwaitingApproval).Branch, "aerie/run-1")
	assert.Contains(t, ask(`, "isolated": false`), "failed: only the owner")
	kept := run(`, "apply": false`, 2, executor.Complete)
	assert.Equal(t, kept.Proposal, 0)
	assert.Contains(t, w.UseTool("list_runs", ""), "Branch: aerie/run-2", kept.PatchPath, kept.Worktree)
	assert.Contains(t, w.Run("cat", kept.Worktree+"/a.txt"), "more")
	squashed := run(`, "merge": false`, 3, executor.AwaitingApproval)
	assert.Equal(t, checkout(w, "app"), before)
	w.Decide("approve", squashed.Proposal)
	assert.Lacks(t, w.GitIn("app", "log", "--format=%s."), "\nown.")

	w.Reload(apptest.Executing("isolation: {mode: none},", ""))
	assert.Contains(t, ask(`, "isolated": true`), "failed: the run cannot be isolated")
	assert.Equal(t, run("", 4, executor.Complete).Isolated, false)
	assert.Equal(t, w.Read("app/a.txt"), gatetest.BriefText+"more\nmore\n")
}

func TestToolsFollowTheirConversation(t *testing.T) {
	r, m := apptest.EagleRoom(t, "anthropic", "executor: {repos: [{name: app, path: ../app}, {name: site, path: ../site}, {name: os, path: ../os}]}\n")
	r.MakeRepo("app")
	r.MakeRepo("site")
	r.Write("site/a.txt", "the site's\n")
	r.GitIn("site", "commit", "-qam", "differ")
	untouched := checkout(r.World, "app")

	t.Log("the model gets its tools in app, and the conversation moves in mid-turn")
	r.Owner.Say("", "cd app")
	m.Script(
		apptest.Calling("change_repository", `{"repo": "site"}`),
		apptest.Calling("propose_edit", `{"path": "new/c.txt", "content": "c\n", "title": "write", "reason": "r"}`),
		apptest.Calling("propose_edit", `{"path": "gone.txt", "delete": true, "title": "delete", "reason": "r"}`),
		apptest.Calling("read_file", `{"path": "../app/a.txt"}`), apptest.Calling("read_file", `{"path": ".git/HEAD"}`), modeltest.Step{Text: "Proposed."})
	r.Owner.Say("", "tidy the site")
	assert.Contains(t, apptest.LastSeen(m).System+apptest.LastSeen(m).Text, "The current repository is app", "leaves the repository site", "is under .git")
	r.Stop()
	r.Start()
	m.Script(apptest.Calling("read_file", `{"path": "a.txt"}`), modeltest.Step{Text: "Read."})
	r.Owner.Say("", "read it")
	assert.Contains(t, apptest.LastSeen(m).Last, "the site's")

	t.Log("a proposal stays with its repository, and a governed one is an ordinary proposal")
	var from change.Origin
	r.Must(json.Unmarshal([]byte(r.SQL("SELECT origin FROM aerie.turns LIMIT 1")), &from))
	tools := r.Tools(from)
	r.Owner.Say("", "cd os")
	assert.Contains(t, model.Use(t.Context(), tools, model.Call{Name: "propose_edit", Arguments: `{"path": "prompts/brief.md", "append": "ten", "title": "t", "reason": "r"}`}).Text, "tier free", gatetest.BriefPath)
	r.Owner.Say("", "cd app")
	for _, id := range []int64{1, 2} {
		r.Expect(r.Decide("approve", id), 200, change.Applied)
	}
	assert.Equal(t, r.Read("site/new/c.txt")+r.Read("site/gone.txt")+checkout(r.World, "app"), "c\n"+gatetest.Absent+untouched)
	assert.Contains(t, r.UseTool("read_file", fmt.Sprintf(`{"path": %q}`, r.Path("site/a.txt"))), "outside every root")

	t.Log("with no command Eagle does the work, and reaches only the worktree")
	m.Script(apptest.Calling("edit_file", `{"path": "a.txt", "old": "two", "new": "2"}`), apptest.Calling("edit_file", `{"path": %q, "content": "x"}`, r.Path("app/b.txt")),
		apptest.Calling("read_file", `{"path": "hermes:SOUL.md"}`), modeltest.Step{Text: "It was the two."})
	run := r.Reaches(r.StartRun("app", "mend it"), executor.AwaitingApproval)
	assert.Contains(t, r.Get(run.Proposal).Diff+run.Summary+apptest.LastSeen(m).Text, "-two\n+2\n", "It was the two.", "outside the repository", "no root named")
	assert.Equal(t, checkout(r.World, "app"), untouched)
	assert.Equal(t, slices.ContainsFunc(apptest.LastSeen(m).Tools, func(name string) bool { return strings.HasPrefix(name, "propose") }), false)
}
