package daily_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
)

func TestAFactIsLoggedAtOnceAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Configure("agent: {log_tables: [mood, 'Odd name', missing]}\n")
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "UTC", "Asia/Tokyo", 1))
	w.Start()
	w.AsSQLRole(`CREATE TABLE public.mood (at timestamptz NOT NULL DEFAULT now(), score int NOT NULL CHECK (score BETWEEN 1 AND 5), note text, tags text[])`,
		`CREATE TABLE public."Odd name" (added int)`, `CREATE TABLE public.weight (kg numeric)`)
	const row = `{"table": "mood", "values": {"at": "2030-03-04 09:00", "score": 4, "note": "'); DROP TABLE mood; --", "tags": ["a"]}}`
	assert.Contains(t, w.UseTool("add_row", row), "Logged in mood", "2030-03-04T09:00:00+09:00", "remove row 1")
	w.UseTool("add_row", row)
	assert.Equal(t, w.SQL("SELECT count(*), min(note) FROM mood"), "2|'); DROP TABLE mood; --")
	assert.Equal(t, len(w.All()), 0)

	for arguments, want := range map[string]string{
		`{"table": "weight", "values": {"kg": 70}}`:      "not in agent.log_tables",
		`{"table": "missing", "values": {"kg": 70}}`:     "make the table",
		`{"table": "mood", "values": {"score": 9}}`:      "check constraint",
		`{"table": "mood", "values": {"score": "good"}}`: "score integer (required)",
		`{"table": "mood", "values": {"rating": 4}}`:     "its columns are: at timestamp with time zone (has a default)",
		`{"table": "mood", "values": {}}`:                "at least one value",
		`{"table": "Odd name", "values": {"added": 1}}`:  "remove row 3",
	} {
		assert.Contains(t, w.UseTool("add_row", arguments), want)
	}

	w.AsSQLRole(`ALTER TABLE public.mood ADD place text DEFAULT 'home'`)
	w.Stop()
	w.Configure("")
	w.Start()
	assert.Contains(t, w.UseTool("remove_row", `{"number": 1}`), "Removed from mood")
	assert.Contains(t, w.UseTool("remove_row", `{"number": 1}`), "there is no logged row 1")
	assert.Equal(t, w.SQL("SELECT count(*) FROM mood"), "1")
	w.AsSQLRole(`UPDATE public.mood SET tags = '{a,b}'`)
	assert.Contains(t, w.UseTool("remove_row", `{"number": 2}`), "has been changed or deleted since")
	assert.Equal(t, w.SQL("SELECT count(*) FROM mood"), "1")
}
