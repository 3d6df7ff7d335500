package daily_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
)

const withSignals = "status: {path: ../pages/status.md, signals: \"os:signals\"}\n"

// statusWorld is a world in Auckland, where it is Saturday 1 January 2033, in ISO week 53
// of 2032. In UTC it is still the day before.
func statusWorld(t *testing.T, more string) *apptest.World {
	t.Helper()
	t.Parallel()
	w := apptest.New(t)
	w.Configure(more + withSignals)
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "timezone: UTC", "timezone: Pacific/Auckland", 1))
	w.Pass(time.Until(time.Date(2032, 12, 31, 19, 0, 0, 0, time.UTC)))
	w.Start()
	return w
}

func statusPage(w *apptest.World) string {
	w.T.Helper()
	page, err := w.WriteStatus()
	w.Must(err)
	return page
}

func sectionOf(page, title string) string {
	_, rest, _ := strings.Cut(page, "\n## "+title+"\n\n")
	body, _, _ := strings.Cut(rest, "\n## ")
	return strings.TrimSpace(body)
}

func signalFile(title, sql, template string) string {
	return fmt.Sprintf("title: %s\nsql: |\n  %s\ntemplate: |\n  %s\n", title, sql, template)
}

func TestStatusSections(t *testing.T) {
	w := statusWorld(t, "")
	w.AsSQLRole(`INSERT INTO tasks (gid, name, due_on, completed, removed_at) VALUES
		('1', 'late', '2032-12-31', false, NULL), ('2', 'now', '2033-01-01', false, NULL), ('3', 'done', '2032-12-01', true, NULL),
		('4', 'gone', '2032-12-01', false, now()), ('5', 'snoozed', '2032-12-01', false, NULL), ('6', 'awake', '2032-12-30', false, NULL),
		('7', 'waiting', NULL, false, NULL), ('8', 'free', '2033-03-01', false, NULL)`,
		"INSERT INTO task_annotations (task_gid, snoozed_until) VALUES ('5', '2033-01-02'), ('6', '2033-01-01')",
		"INSERT INTO task_edges VALUES ('7', '1'), ('7', '2'), ('8', '3'), ('8', '4'), ('8', 'unknown'), ('5', '1')",
		"INSERT INTO activity_daily VALUES ('2033-01-01', 'site', 600), ('2032-12-26', 'site', 7200), ('2032-12-25', 'site', 9999)",
		"INSERT INTO executor_runs (state, updated_at) VALUES ('running', '2032-12-31 16:00Z'), ('complete', '2032-12-01')",
		"INSERT INTO sync_state (source, synced_at, error) VALUES ('asana', '2032-12-31 18:55Z', NULL), ('activitywatch', '2032-12-31 18:50Z', 'refused')")
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	page := statusPage(w)
	assert.Equal(t, w.Read("pages/status.md"), page)
	assert.Contains(t, page, "As of Saturday 1 January 2033, 08:0")
	for title, want := range map[string]string{
		"Overdue":                         "- late · 1 day late\n- awake · 2 days late\n- Overdue, but snoozed: 1",
		"Due in the next 7 days":          "- now · today",
		"Blocked":                         "- waiting · waits for late and 1 more\n- Blocked, but snoozed: 1",
		"Work time in the last 7 days":    "- site · 2h 10m (10m today)",
		"Corrections in the last 14 days": "None.",
		"Waiting proposals":               "- Proposal 1: a change · free",
		"Sources":                         "- Asana · fresh, synced Sat 1 Jan 07:55\n- ActivityWatch · **stale**, synced Sat 1 Jan 07:50 · refused",
	} {
		assert.Equal(t, sectionOf(page, title), want)
	}
	assert.Contains(t, sectionOf(page, "Executor runs"), "- Run 1 · running · **stuck** for 3h")
	assert.Lacks(t, page, "Run 2")

	token := "ghp_" + strings.Repeat("aB3", 12)
	w.AsSQLRole("INSERT INTO tasks (gid, name, due_on) SELECT 'n' || n, 'old', '2030-01-01' FROM generate_series(1, 30) n",
		`UPDATE tasks SET name = E'a\n## Forged\n[x](y) `+token+`' WHERE gid = '2'`)
	page = statusPage(w)
	assert.Contains(t, sectionOf(page, "Overdue"), "\n\n…and 22 more.")
	assert.Contains(t, sectionOf(page, "Due in the next 7 days"), "- `a ## Forged [x](y) ")
	assert.Lacks(t, page, token, "\n## Forged")
}

func TestStatusShowsASourceThatNeverSynced(t *testing.T) {
	w := statusWorld(t, "activitywatch: {}\n")
	assert.Equal(t, sectionOf(statusPage(w), "Sources"), "- ActivityWatch · **stale**, never synced")
}

func TestStatusSignalsFailAlone(t *testing.T) {
	w := statusWorld(t, "  - {match: \"os:signals/hidden.yaml\", tier: deny, hidden: true}\n")
	const list = "{{range .Rows}}{{.n}} {{end}}"
	cases := []struct{ name, sql, template, want string }{
		{"zone", "SELECT current_setting('TimeZone') AS n", list, "Pacific/Auckland"},
		{"many", "SELECT generate_series(1, 25) AS n", list, "19 20\n\n…and 5 more."},
		{"overdue", "SELECT 'mine' AS n", list, "mine"},
		{"writes", "DELETE FROM tasks RETURNING 1 AS n", list, "read-only"},
		{"private", "SELECT id AS n FROM aerie.proposals", list, "permission denied"},
		{"column", "SELECT 1 AS m", list, `no entry for key "n"`},
		{"endless", "SELECT 1", "{{range 999999999999}}{{end}}", "runs too long"},
		{"recursive", "SELECT 1", `{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`, "runs too long"},
		{"doubling", "SELECT 1", `{{$s := "ab"}}{{range 60}}{{$s = print $s $s}}{{end}}`, "more than 16 KiB"},
		{"wordy", "SELECT 1", "{{range 999}}twenty characters or so{{end}}", "more than 16 KiB"},
	}
	for _, c := range cases {
		w.Write("os/signals/"+c.name+".yaml", signalFile(c.name, c.sql, c.template))
	}
	clean := signalFile("clean", "SELECT 'a\n  b' AS n", "one\n  "+list)
	w.Write("os/signals/clean.yaml", clean)
	w.Write("os/signals/windows.yaml", "\uFEFF"+strings.NewReplacer("\n", "\r\n", "clean", "windows").Replace(clean))
	w.Write("os/signals/hidden.yaml", signalFile("unseen", "SELECT 1", "unseen"))
	w.Write("os/signals/notes.md", "unseen")
	page := statusPage(w)
	for _, c := range cases {
		assert.Contains(t, sectionOf(page, c.name), c.want)
	}
	assert.Equal(t, sectionOf(page, "clean"), "one\na b")
	assert.Equal(t, sectionOf(page, "windows"), "one\na b")
	assert.Equal(t, sectionOf(page, "Blocked"), "Nothing is blocked.")
	assert.Contains(t, sectionOf(page, "hidden.yaml"), "is hidden")
	assert.Lacks(t, page, "unseen", "## Overdue")
}

func TestStatusTriesAProposedSignal(t *testing.T) {
	w := statusWorld(t, "")
	for source, cause := range map[string]string{
		signalFile("a", "SELECT * FROM nowhere", "x"): `"nowhere" does not exist`,
		signalFile("a", "SELECT 1", "{{range}}"):      "missing value for range",
		"title: a\nquery: SELECT 1\ntemplate: x\n":    "query",
		"title: a\ntemplate: x\n":                     "it has no sql",
	} {
		r := w.Offer(gatetest.Put("os:signals/new.yaml", source))
		assert.Equal(t, r.State, change.Refused)
		assert.Contains(t, apptest.Findings(r), cause)
	}
	manual, err := os.ReadFile("../../docs/reference/formats.md")
	w.Must(err)
	example := regexp.MustCompile("(?s)```yaml\n(title:.*?)```").FindStringSubmatch(string(manual))[1]
	w.AsSQLRole("INSERT INTO tasks (gid, name, completed, completed_at) VALUES ('1', 'shipped', true, now())")
	p := w.Propose(gatetest.Put("os:signals/new.yaml", example))
	assert.Contains(t, fmt.Sprint(p.Sections), "## Finished this week\n\n- shipped · ")
	assert.Lacks(t, statusPage(w), "shipped")
	w.Expect(w.Decide("approve", p.ID), http.StatusOK, change.Applied)
	assert.Contains(t, sectionOf(statusPage(w), "Finished this week"), "- shipped · ")
}

func TestStatusCorrectionsTakeTheLocalDateAndISOWeek(t *testing.T) {
	w := statusWorld(t, "")
	for _, holder := range []string{"owner", "agent"} {
		r := w.Call(holder, "POST", "/v1/corrections", `{"source":"brief","original_plan":"a","correction":"b","deferred_gids":["1"],"reason_tag":"no_time"}`)
		assert.Equal(t, r.Status, http.StatusCreated)
	}
	for _, body := range []string{`{}`, `{"correction":" "}`, `{"correction":"a\u0000"}`} {
		assert.Equal(t, w.Call("agent", "POST", "/v1/corrections", body).Status, http.StatusUnprocessableEntity)
	}
	assert.Equal(t, w.SQL("SELECT DISTINCT date, week_number, source, original_plan, correction, deferred_gids FROM corrections_log"), "2033-01-01|53|brief|a|b|{1}")
	assert.Equal(t, w.SQL("TABLE corrections_by_week"), "2032|53|no_time|2")
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.chat_outbox"), "0")
}

func TestStatusTablesAnswerTheDocumentedQueries(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Write("home/sample/waiting.json", "{}")
	w.Start()
	w.AsSQLRole(
		"SELECT id, state, updated_at FROM executor_runs WHERE state NOT IN ('complete','abandoned');",
		"select * from activity_daily where bucket_day = current_date;",
		"INSERT INTO corrections_log (date, week_number, source, original_plan, correction, deferred_gids, reason_tag) VALUES (current_date, EXTRACT(WEEK FROM current_date)::int, 'brief', 'a', 'b', ARRAY['1']::text[], 'no_time');",
		"UPDATE tasks SET completed_at = now() WHERE completed",
		"INSERT INTO task_annotations (task_gid, snoozed_until) VALUES ('sample-1', current_date + 2)",
		"INSERT INTO sync_state (source, synced_at) VALUES ('asana', now())",
		`INSERT INTO executor_runs (state, updated_at) VALUES ('running', now() - interval '2 hours'), ('running', now()),
			('complete', '2020-01-01'), ('awaiting_approval', '2020-01-01')`)
	assert.Equal(t, w.SQL("SELECT id FROM stuck_runs"), "1")
	manual, err := os.ReadFile("../../docs/reference/sql.md")
	w.Must(err)
	queries := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	assert.Equal(t, len(queries), 10)
	for _, query := range queries {
		r := w.Call("agent", "POST", "/v1/sql", `{"query":`+apptest.Encode(query[1])+`}`)
		var result postgres.Result
		if w.Must(json.Unmarshal([]byte(r.Body), &result)); len(result.Rows) == 0 {
			t.Errorf("%s gave no rows: %s", query[1], r.Body)
		}
	}
}

func TestASignalThatFailsIsAFaultInTheDoctor(t *testing.T) {
	w := statusWorld(t, "")
	w.AsSQLRole("CREATE TABLE moods (word text)")
	w.Expect(w.Apply(gatetest.Put("os:signals/moods.yaml", signalFile("Moods", "SELECT word FROM moods", "{{range .Rows}}{{.word}}{{end}}"))), http.StatusOK, change.Applied)
	assert.Contains(t, w.Examine().String(), "✅ signals: all 10 work")
	w.AsSQLRole("DROP TABLE moods, task_edges")
	assert.Contains(t, w.Examine().String(), `❌ signals: moods.yaml fails: `, `"moods" does not exist`, "❌ signals: the built-in blocked.yaml fails")
}
