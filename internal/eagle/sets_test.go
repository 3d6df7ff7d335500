package eagle_test

import (
	"fmt"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

func job(id string) modeltest.Step {
	return apptest.Calling("propose_cron", `{"id":%q,"schedule":"0 17 * * 5","prompt":"Run: os:prompts/friday.md","channel":"#daily","reason":"you asked"}`, id)
}

func cards(r *apptest.Room) int { return len(r.Heard("**#")) }

func TestAFridayReviewTakesOneCardAndOneGo(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	prompt := apptest.Calling("propose_edit", `{"path":"os:prompts/friday.md","title":"add a Friday review","reason":"you asked","content":"Sum up the week.\n"}`)
	m.Script(job("friday"), prompt, prompt, job("friday-again"), modeltest.Step{Text: "Proposed."})
	r.Owner.Say("", "add a Friday review")
	card := r.Card(3)[0].Text
	assert.Contains(t, card, "+Sum up the week.", "id: friday\n", "id: friday-again", "`go` applies it")
	assert.Lacks(t, card, "Warning", "It replaces")
	assert.Equal(t, cards(r), 1)

	m.Script(modeltest.Step{Text: "A good week."})
	r.Owner.Say("", "try 3")
	r.Hears("A preview of friday with #3", "A good week.")
	assert.Contains(t, apptest.LastSeen(m).Text, "Sum up the week.")

	t.Log("revising one part keeps the other")
	m.Script(apptest.Calling("propose_edit", `{"path":"os:prompts/friday.md","title":"shorter","reason":"you asked","content":"Sum up.\n","replaces":3}`), modeltest.Step{Text: "Shorter."})
	r.Owner.Say("", "make it shorter")
	r.Card(4)
	r.Owner.Say("", "go")
	r.Hears("#4 applied")
	assert.Contains(t, r.Read("os/prompts/friday.md")+r.Read("hermes/config.yaml"), "Sum up.\n", "id: friday\n")

	m.Script(apptest.Calling("blame", `{"path":"os:prompts/friday.md"}`), modeltest.Step{Text: "Because of #4."})
	r.Owner.Say("", "why do you sum up?")
	assert.Contains(t, apptest.LastSeen(m).Last, "#4 add a Friday review", "asked by owner", "you asked", "1  Sum up.")
}

func TestTrackingAMoodTakesOneCardAndOneGo(t *testing.T) {
	assert.Slow(t)
	const table, query = `"sql":"CREATE TABLE moods (word text); INSERT INTO moods VALUES ('calm')","down":"DROP TABLE moods"`, "SELECT word FROM moods"
	script := apptest.Calling("propose_sql", `{"title":"track mood","reason":"you asked",%s}`, table)
	signal := apptest.Calling("propose_signal", `{"name":"mood","title":"Mood","sql":%q,"template":"{{range .Rows}}Feeling {{.word}}{{end}}","reason":"you asked"}`, query)
	set := apptest.Calling("propose_set", `{"title":"track mood","reason":"you asked",%s,"edits":[{"path":"os:signals/mood.yaml","content":%q}]}`,
		table, "title: Mood\nsql: "+query+"\ntemplate: '{{range .Rows}}Feeling {{.word}}{{end}}'\n")
	for name, steps := range map[string][]modeltest.Step{"table first": {script, signal}, "signal first": {signal, script}, "as a set": {set}} {
		t.Run(name, func(t *testing.T) {
			r, m := apptest.EagleRoom(t, "openai", "status: {signals: 'os:signals'}\nschema: {migrations: 'os:migrations', page: 'os:schema.md'}\n")
			m.Script(append(steps, modeltest.Step{Text: "Proposed."})...)
			r.Owner.Say("", "track my mood in the status page")
			id := int64(len(steps))
			assert.Contains(t, fmt.Sprint(r.Card(id)), "CREATE TABLE moods", "Feeling calm")
			r.Owner.Say("", "go")
			r.Hears(fmt.Sprintf("#%d applied", id), "The script goes to os:migrations/", "The new schema goes to os:schema.md")
			r.Becomes(id+2, change.Applied)
			r.Settled()
			assert.Equal(t, cards(r), 1)
			status, err := r.WriteStatus()
			r.Must(err)
			assert.Contains(t, status+r.Read("os/schema.md"), "Feeling calm", "moods")

			t.Log("a rewind drops the table, and leaves its migration on record")
			r.Owner.Say("", "rewind today")
			assert.Contains(t, fmt.Sprint(r.Card(id+3)), "DROP TABLE moods", "records what a script did", "destroys data")
			r.Owner.Say("", fmt.Sprint("go ", id+3))
			r.Hears(fmt.Sprintf("#%d applied", id+3))
			r.Becomes(id+5, change.Applied)
			assert.Equal(t, r.Read("os/signals/mood.yaml")+r.Run("sh", "-c", "ls migrations | grep -c sql"), gatetest.Absent+"2")
		})
	}
}
