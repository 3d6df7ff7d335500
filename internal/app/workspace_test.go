package app_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/model"
	"aerie/internal/model/modeltest"
)

// The rows of the table in docs/executor.md. testdata/run.txtar has them from the command line.
func TestTheOptionsOfEaglesTool(t *testing.T) {
	w := executorWorld(t, executing("isolation: {merge: branch},", ""))
	ask := func(options string) string {
		return w.useTool("start_run", `{"repo": "app", "tasks": ["DO: echo more >>a.txt; git commit -qam own"]`+options+`}`)
	}
	run := func(options string, id int64, state string) executor.Run {
		t.Helper()
		contains(t, ask(options), "is pending")
		equal(t, w.sql("SELECT count(*) FROM executor_runs"), fmt.Sprint(id-1))
		w.expect(w.decide("approve", w.all()[0].ID), 200, change.Applied)
		return w.reaches(id, state)
	}
	before := w.checkout("app")
	equal(t, run("", 1, executor.AwaitingApproval).Branch, "aerie/run-1")
	contains(t, ask(`, "isolated": false`), "failed: only the owner")
	kept := run(`, "apply": false`, 2, executor.Complete)
	equal(t, kept.Proposal, 0)
	contains(t, w.useTool("list_runs", ""), "Branch: aerie/run-2", kept.PatchPath, kept.Worktree)
	contains(t, w.run("cat", kept.Worktree+"/a.txt"), "more")
	squashed := run(`, "merge": false`, 3, executor.AwaitingApproval)
	equal(t, w.checkout("app"), before)
	w.decide("approve", squashed.Proposal)
	lacks(t, w.in("app", "log", "--format=%s."), "\nown.")

	w.reload(executing("isolation: {mode: none},", ""))
	contains(t, ask(`, "isolated": true`), "failed: the run cannot be isolated")
	equal(t, run("", 4, executor.Complete).Isolated, false)
	equal(t, w.read("app/a.txt"), briefText+"more\nmore\n")
}

func TestToolsFollowTheirConversation(t *testing.T) {
	r, m := eagleRoom(t, "anthropic", "executor: {repos: [{name: app, path: ../app}, {name: site, path: ../site}, {name: os, path: ../os}]}\n")
	r.makeRepo("app")
	r.makeRepo("site")
	r.write("site/a.txt", "the site's\n")
	r.in("site", "commit", "-qam", "differ")
	untouched := r.checkout("app")

	t.Log("the model gets its tools in app, and the conversation moves in mid-turn")
	r.owner.Say("", "cd app")
	m.Script(
		calling("change_repository", `{"repo": "site"}`),
		calling("propose_edit", `{"path": "new/c.txt", "content": "c\n", "title": "write", "reason": "r"}`),
		calling("propose_edit", `{"path": "gone.txt", "delete": true, "title": "delete", "reason": "r"}`),
		calling("read_file", `{"path": "../app/a.txt"}`), calling("read_file", `{"path": ".git/HEAD"}`), modeltest.Step{Text: "Proposed."})
	r.owner.Say("", "tidy the site")
	contains(t, lastSeen(m).System+lastSeen(m).Text, "The current repository is app", "leaves the repository site", "is under .git")
	r.stop()
	r.start()
	m.Script(calling("read_file", `{"path": "a.txt"}`), modeltest.Step{Text: "Read."})
	r.owner.Say("", "read it")
	contains(t, lastSeen(m).Last, "the site's")

	t.Log("a proposal stays with its repository, and a governed one is an ordinary proposal")
	var from change.Origin
	r.must(json.Unmarshal([]byte(r.sql("SELECT origin FROM aerie.turns LIMIT 1")), &from))
	tools := r.service.Tools(from)
	r.owner.Say("", "cd os")
	contains(t, model.Use(t.Context(), tools, model.Call{Name: "propose_edit", Arguments: `{"path": "prompts/brief.md", "append": "ten", "title": "t", "reason": "r"}`}).Text, "tier free", briefPath)
	r.owner.Say("", "cd app")
	for _, id := range []int64{1, 2} {
		r.expect(r.decide("approve", id), 200, change.Applied)
	}
	equal(t, r.read("site/new/c.txt")+r.read("site/gone.txt")+r.checkout("app"), "c\n"+absent+untouched)
	contains(t, r.useTool("read_file", fmt.Sprintf(`{"path": %q}`, r.path("site/a.txt"))), "outside every root")

	t.Log("with no command Eagle does the work, and reaches only the worktree")
	m.Script(calling("edit_file", `{"path": "a.txt", "old": "two", "new": "2"}`), calling("edit_file", `{"path": %q, "content": "x"}`, r.path("app/b.txt")),
		calling("read_file", `{"path": "hermes:SOUL.md"}`), modeltest.Step{Text: "It was the two."})
	run := r.reaches(r.startRun("app", "mend it"), executor.AwaitingApproval)
	contains(t, r.get(run.Proposal).Diff+run.Summary+lastSeen(m).Text, "-two\n+2\n", "It was the two.", "outside the repository", "no root named")
	equal(t, r.checkout("app"), untouched)
	equal(t, slices.ContainsFunc(lastSeen(m).Tools, func(name string) bool { return strings.HasPrefix(name, "propose") }), false)
}
