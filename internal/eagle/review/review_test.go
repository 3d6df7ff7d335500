package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// learner is a room with a vault, whose two tasks run only when asked.
func learner(t *testing.T) (*apptest.Room, *modeltest.Server) {
	t.Parallel()
	r, m := &apptest.Room{World: apptest.New(t)}, modeltest.New(t, "openai")
	r.Configure(`  - {match: "vault:wiki/**", tier: deny, writers: [wiki-ingest]}
  - {match: "vault:private/**", tier: deny, hidden: true}
schedule: {tasks: [{task: review, schedule: "0 0 29 2 *"}, {task: wiki-ingest, schedule: "0 0 29 2 *"}]}
` + m.Settings())
	r.Write("vault/garden.md", "Sow tomatoes in March.\n")
	r.Write("home/aerie.yaml", strings.Replace(r.Read("home/aerie.yaml"), "roots: [", "roots: [{name: vault, path: ../vault}, ", 1))
	r.Start()
	r.Owner = r.Terminal()
	return r, m
}

// learn runs a task, and returns how it ended.
func learn(r *apptest.Room, task string) string {
	_, _ = r.CLI("", "cron", "run", task)
	return r.SQL("SELECT state || ' ' || output || cause FROM aerie.cron_runs ORDER BY id DESC LIMIT 1")
}

func eachCall(tool string, arguments ...string) (steps []modeltest.Step) {
	for _, a := range arguments {
		steps = append(steps, modeltest.Step{Calls: []modeltest.Call{{Name: tool, Arguments: a}}})
	}
	return append(steps, modeltest.Step{Text: "That is all."})
}

func TestReviewProposesFromRepeatsAndFollowsUp(t *testing.T) {
	r, m := learner(t)
	correct := func(day int, said string) {
		r.SQL(fmt.Sprintf("INSERT INTO corrections_log (date, week_number, correction, reason_tag) VALUES ('%s', 1, '%s', 'no_time')",
			time.Now().UTC().AddDate(0, 0, day).Format(time.DateOnly), said))
	}
	edit := func(path, rows, text string) string {
		return fmt.Sprintf(`{"path": %q, "title": "plan less", "reason": "It is too much.", "rows": %s, "new": %q}`, path, rows, text)
	}
	correct(-2, "too many tasks")
	assert.Contains(t, learn(r, "review"), "No correction repeats")
	assert.Equal(t, len(m.Seen()), 0)

	correct(-1, "only three fit")
	m.Script(eachCall("propose_prompt_edit", edit(gatetest.BriefPath, "[1, 9]", "x"), edit("os:sync.js", "[1, 2]", "x"), edit(gatetest.BriefPath, "[1, 2]", "Plan one task."))...)
	assert.Contains(t, learn(r, "review"), "Edits proposed: 1")
	assert.Contains(t, m.Seen()[1].Last, "must cite")
	assert.Contains(t, m.Seen()[2].Last, "not a prompt file")
	assert.Lacks(t, fmt.Sprint(m.Seen()[0].Tools), "propose_edit", "propose_sql")
	assert.Contains(t, r.Get(1).Reason, "no_time", "too many tasks", "only three fit")
	r.Decide("reject", 1)
	assert.Contains(t, learn(r, "review"), "No correction repeats")

	r.Pass(48 * time.Hour)
	correct(2, "again too many")
	m.Script(eachCall("propose_prompt_edit", edit(gatetest.BriefPath, "[1, 3]", "- plan ONE task"), edit(gatetest.BriefPath, "[1, 3]", "Plan three tasks at most."))...)
	assert.Contains(t, learn(r, "review"), "Edits proposed: 1")
	assert.Contains(t, m.Seen()[5].Last, "turned this change down as proposal 1")
	assert.Equal(t, r.Decide("approve", 2).State, change.Applied)

	r.Pass(7 * 24 * time.Hour)
	learn(r, "review")
	r.Hears("has become rarer since proposal 2", "3 in the 28 days before, 0 in the 7 days since")
	correct(8, "still too many")
	assert.Contains(t, learn(r, "review"), "has not become rarer")
}

func TestWikiIngestWritesOnlyPagesAndLosesNoNote(t *testing.T) {
	r, m := learner(t)
	const page = "---\ntitle: Garden\nsources: [\"[[garden]]\"]\n---\nSow [[tomatoes]] in March.\n"
	write := func(path, content string) string { return fmt.Sprintf(`{"path": %q, "content": %q}`, path, content) }
	for _, name := range []string{"private/diary.md", ".trash/old.md", "wiki/index.md"} {
		r.Write("vault/"+name, "UNREAD\n")
	}
	m.Script(eachCall("write_page", write("vault:wiki/garden.md", "No front matter.\n"))...)
	assert.Contains(t, learn(r, "wiki-ingest"), "failed", "front matter")

	m.Script(eachCall("write_page", write("vault:wiki/../garden.md", page), write("os:wiki/a.md", page), write("vault:wiki/a.sh", page), write("vault:wiki/garden.md", page))...)
	assert.Contains(t, learn(r, "wiki-ingest"), "Notes read: 1. Pages written: 1.")
	assert.Contains(t, m.Seen()[2].Text, "Sow tomatoes in March.")
	assert.Lacks(t, m.Seen()[2].Text, "UNREAD")
	assert.Equal(t, r.SQL("SELECT count(*) FROM aerie.proposals"), "1")
	assert.Equal(t, r.Read("vault/wiki/garden.md"), page)
	assert.Contains(t, learn(r, "wiki-ingest"), "No note has changed")
	if undo := r.Decide("undo", 1); undo.State == change.Pending {
		r.Decide("approve", undo.ID)
	}
	assert.Equal(t, r.Read("vault/wiki/garden.md"), gatetest.Absent)

	for i := range 32 {
		r.Write(fmt.Sprintf("vault/day-%d.md", i), "A day.\n")
	}
	m.Answer(func(modeltest.Seen) modeltest.Step { return modeltest.Step{Text: "First I will", CutOff: true} })
	assert.Contains(t, learn(r, "wiki-ingest"), "failed", "cut off")
	m.Answer(func(modeltest.Seen) modeltest.Step { return modeltest.Step{Text: "Nothing lasts."} })
	assert.Contains(t, learn(r, "wiki-ingest"), "Notes read: 30.", "next run: 2.")
	assert.Contains(t, learn(r, "wiki-ingest"), "Notes read: 2.", "next run: 0.")
}
