package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
)

// learner is a room with a vault, whose two tasks run only when asked.
func learner(t *testing.T) (*room, *modeltest.Server) {
	t.Parallel()
	r, m := &room{world: newWorld(t)}, modeltest.New(t, "openai")
	r.configure(`  - {match: "vault:wiki/**", tier: deny, writers: [wiki-ingest]}
  - {match: "vault:private/**", tier: deny, hidden: true}
schedule: {tasks: [{task: review, schedule: "0 0 29 2 *"}, {task: wiki-ingest, schedule: "0 0 29 2 *"}]}
` + m.Settings())
	r.write("vault/garden.md", "Sow tomatoes in March.\n")
	r.write("home/aerie.yaml", strings.Replace(r.read("home/aerie.yaml"), "roots: [", "roots: [{name: vault, path: ../vault}, ", 1))
	r.start()
	r.owner = &terminalUser{w: r.world}
	return r, m
}

// learn runs a task, and returns how it ended.
func (r *room) learn(task string) string {
	_, _ = r.cli("", "cron", "run", task)
	return r.sql("SELECT state || ' ' || output || cause FROM aerie.cron_runs ORDER BY id DESC LIMIT 1")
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
		r.sql(fmt.Sprintf("INSERT INTO corrections_log (date, week_number, correction, reason_tag) VALUES ('%s', 1, '%s', 'no_time')",
			time.Now().UTC().AddDate(0, 0, day).Format(time.DateOnly), said))
	}
	edit := func(path, rows, text string) string {
		return fmt.Sprintf(`{"path": %q, "title": "plan less", "reason": "It is too much.", "rows": %s, "new": %q}`, path, rows, text)
	}
	correct(-2, "too many tasks")
	contains(t, r.learn("review"), "No correction repeats")
	equal(t, len(m.Seen()), 0)

	correct(-1, "only three fit")
	m.Script(eachCall("propose_prompt_edit", edit(briefPath, "[1, 9]", "x"), edit("os:sync.js", "[1, 2]", "x"), edit(briefPath, "[1, 2]", "Plan one task."))...)
	contains(t, r.learn("review"), "Edits proposed: 1")
	contains(t, m.Seen()[1].Last, "must cite")
	contains(t, m.Seen()[2].Last, "not a prompt file")
	lacks(t, fmt.Sprint(m.Seen()[0].Tools), "propose_edit", "propose_sql")
	contains(t, r.get(1).Reason, "no_time", "too many tasks", "only three fit")
	r.decide("reject", 1)
	contains(t, r.learn("review"), "No correction repeats")

	r.pass(48 * time.Hour)
	correct(2, "again too many")
	m.Script(eachCall("propose_prompt_edit", edit(briefPath, "[1, 3]", "- plan ONE task"), edit(briefPath, "[1, 3]", "Plan three tasks at most."))...)
	contains(t, r.learn("review"), "Edits proposed: 1")
	contains(t, m.Seen()[5].Last, "turned this change down as proposal 1")
	equal(t, r.decide("approve", 2).State, change.Applied)

	r.pass(7 * 24 * time.Hour)
	r.learn("review")
	r.hears("has become rarer since proposal 2", "3 in the 28 days before, 0 in the 7 days since")
	correct(8, "still too many")
	contains(t, r.learn("review"), "has not become rarer")
}

func TestWikiIngestWritesOnlyPagesAndLosesNoNote(t *testing.T) {
	r, m := learner(t)
	const page = "---\ntitle: Garden\nsources: [\"[[garden]]\"]\n---\nSow [[tomatoes]] in March.\n"
	write := func(path, content string) string { return fmt.Sprintf(`{"path": %q, "content": %q}`, path, content) }
	for _, name := range []string{"private/diary.md", ".trash/old.md", "wiki/index.md"} {
		r.write("vault/"+name, "UNREAD\n")
	}
	m.Script(eachCall("write_page", write("vault:wiki/garden.md", "No front matter.\n"))...)
	contains(t, r.learn("wiki-ingest"), "failed", "front matter")

	m.Script(eachCall("write_page", write("vault:wiki/../garden.md", page), write("os:wiki/a.md", page), write("vault:wiki/a.sh", page), write("vault:wiki/garden.md", page))...)
	contains(t, r.learn("wiki-ingest"), "Notes read: 1. Pages written: 1.")
	contains(t, m.Seen()[2].Text, "Sow tomatoes in March.")
	lacks(t, m.Seen()[2].Text, "UNREAD")
	equal(t, r.sql("SELECT count(*) FROM aerie.proposals"), "1")
	equal(t, r.read("vault/wiki/garden.md"), page)
	contains(t, r.learn("wiki-ingest"), "No note has changed")
	if undo := r.decide("undo", 1); undo.State == change.Pending {
		r.decide("approve", undo.ID)
	}
	equal(t, r.read("vault/wiki/garden.md"), absent)

	for i := range 32 {
		r.write(fmt.Sprintf("vault/day-%d.md", i), "A day.\n")
	}
	m.Answer(func(modeltest.Seen) modeltest.Step { return modeltest.Step{Text: "First I will", CutOff: true} })
	contains(t, r.learn("wiki-ingest"), "failed", "cut off")
	m.Answer(func(modeltest.Seen) modeltest.Step { return modeltest.Step{Text: "Nothing lasts."} })
	contains(t, r.learn("wiki-ingest"), "Notes read: 30.", "next run: 2.")
	contains(t, r.learn("wiki-ingest"), "Notes read: 2.", "next run: 0.")
}
