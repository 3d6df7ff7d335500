package status_test

import (
	"fmt"
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/daily/status"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestASignalShowsItsRowsOrSaysWhyItCannot(t *testing.T) {
	w := gatetest.Started(t, "")
	w.AsSQLRole("INSERT INTO tasks (gid, name) VALUES ('1', 'Water the beans')")
	page := status.Page{Reader: w.DB.Reader, Now: w.Now().UTC()}
	try := func(sql, template string) change.Report {
		return page.Try(t.Context(), status.Signal{Name: "mine.yaml", Source: fmt.Sprintf("title: Mine\nsql: %q\ntemplate: %q\n", sql, template)})
	}
	const names = "{{range .Rows}}- {{.name}}{{end}}"
	assert.Equal(t, try("SELECT name FROM tasks", names).Sections[0].Body, "## Mine\n\n- Water the beans\n")
	assert.Equal(t, try("SELECT name FROM tasks WHERE false", names).Sections[0].Body, "## Mine\n\nNothing.\n")

	for says, report := range map[string]change.Report{
		"it has no sql":           try("", names),
		"it has no template":      try("SELECT 1", ""),
		`no entry for key "name"`: try("SELECT gid FROM tasks", names),
		"permission denied":       try("SELECT title AS name FROM aerie.proposals", names),
		"writes more than 16 KiB": try("SELECT 1", "{{range 9000}}many words{{end}}"),
	} {
		assert.Equal(t, len(report.Sections), 0)
		assert.Contains(t, fmt.Sprint(report.Findings), "mine.yaml", says)
	}
}
