package executor_test

import (
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
)

func executorRoom(t *testing.T, settings string) *apptest.Room {
	t.Helper()
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.MakeRepo("app")
	r.Reload(settings)
	return r
}

func TestOnlyTheExplicitFormContinuesARun(t *testing.T) {
	r := executorRoom(t, apptest.Executing("", "test: [grep, -q, fixed, a.txt]"))
	r.Owner.Say("", "fix app it DO: echo fixed >a.txt")
	assert.Contains(t, r.Card(1)[0].Text, "the tests passed", "grep -q fixed a.txt", "`continue 1 <what more>`")
	for _, talk := range []string{"looks good", "thanks", "continue with the rest"} {
		r.Owner.Say("", talk)
	}
	r.Stays(1)
	assert.Equal(t, r.SQL("SELECT state, cardinality(more) FROM aerie.runs"), "awaiting_approval|0")

	r.Owner.Say("", "runs")
	r.Hears("Run 1, awaiting approval as #1")
	r.Owner.Say("", "cancel 7")
	r.Hears("there is no run 7")
	r.Owner.Say("", "cancel 1")
	r.Hears("is abandoned")
	r.Becomes(1, change.Withdrawn)

	r.Owner.Say("", "fix os it DO: echo new >new.txt")
	assert.Contains(t, r.Card(2)[0].Text, "Aerie ran no tests")
}

func TestAWorkersQuestionWaitsForItsAnswer(t *testing.T) {
	const worker = `p=$(cat); case "$p" in *Berlin*"Which zone?"*) echo Berlin >a.txt;; *yes*"Shall I?"*) printf 'Which zone?\n1. UTC\n2. Local\n';; *) echo 'Shall I?';; esac`
	r := executorRoom(t, "executor: {command: [sh, -c, "+apptest.Encode(worker)+"], repos: [{name: app, path: ../app}]}\n")
	r.Owner.Say("", "fix app the dates are off")
	r.Hears("Run 1 has a question", "Shall I?")
	assert.Equal(t, r.Reaches(1, executor.Blocked).Question, "Shall I?")
	r.Pass(2 * time.Hour)
	assert.Contains(t, r.Examine().String(), "no run is stuck")

	r.Owner.Say("", "what does it mean?")
	r.Owner.Say("", "yes")
	r.Hears("Run 1 has a question", "Which zone?")
	r.Owner.Say("", "Berlin")
	assert.Contains(t, r.Card(1)[0].Text, "the dates are off", "+Berlin")
	r.Owner.Say("", "thanks")
	r.Owner.Say("", "go")
	r.Reaches(1, executor.Complete)
	assert.Equal(t, r.SQL("SELECT cardinality(more) FROM aerie.runs"), "2")
}
