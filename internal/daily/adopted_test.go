package daily_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// ownTable is a table as an owner might have made it before Aerie.
type ownTable struct {
	name, create string
	// proposed is in the script that Aerie proposes, and conflict in what the doctor leaves to the owner.
	proposed, conflict string
	// kept finds the owner's one row afterwards.
	kept string
}

var ownTables = []ownTable{
	{
		name:     "state by key and value",
		create:   `CREATE TABLE sync_state (key text PRIMARY KEY, value text); INSERT INTO sync_state VALUES ('cursor', 'abc')`,
		proposed: "ALTER COLUMN key SET DEFAULT", kept: `sync_state WHERE key = 'cursor' AND value = 'abc'`,
	},
	{
		name:     "state with short and required columns",
		create:   `CREATE TABLE sync_state (source varchar(8) PRIMARY KEY, token text NOT NULL, error varchar(20)); INSERT INTO sync_state VALUES ('mail', 'abc')`,
		proposed: "ALTER COLUMN token DROP NOT NULL", kept: `sync_state WHERE source = 'mail' AND token = 'abc'`,
	},
	{
		name:     "state of one row",
		create:   `CREATE TABLE sync_state (id int PRIMARY KEY DEFAULT 1 CHECK (id = 1), last_run timestamptz); INSERT INTO sync_state VALUES (1, now())`,
		proposed: "ADD COLUMN source text", conflict: "duplicate key", kept: `sync_state WHERE last_run IS NOT NULL`,
	},
	{
		name:     "state whose watermark is a token",
		create:   `CREATE TABLE sync_state (source text PRIMARY KEY, watermark text); INSERT INTO sync_state VALUES ('mail', 'page-7')`,
		proposed: "ADD COLUMN synced_at", conflict: "RENAME COLUMN watermark TO watermark_own", kept: `sync_state WHERE watermark_own = 'page-7'`,
	},
	{
		name:     "state that is a view",
		create:   `CREATE VIEW sync_state AS SELECT 'mail' AS source`,
		conflict: "RENAME TO sync_state_own", kept: `sync_state_own WHERE source = 'mail'`,
	},
	{
		name:     "runs with only a state",
		create:   `CREATE TABLE executor_runs (id serial PRIMARY KEY, state text NOT NULL, updated_at timestamptz); INSERT INTO executor_runs (state) VALUES ('mine')`,
		proposed: "ADD COLUMN task text", kept: `executor_runs WHERE state = 'mine'`,
	},
	{
		name: "runs with an enum and short required columns",
		create: `CREATE TYPE run_state AS ENUM ('queued', 'done');
			CREATE TABLE executor_runs (id uuid PRIMARY KEY, state run_state NOT NULL, task varchar(10) NOT NULL, repository varchar(10) NOT NULL, error text, updated_at timestamp);
			INSERT INTO executor_runs VALUES (gen_random_uuid(), 'done', 'mine', 'site')`,
		proposed: "ADD VALUE 'blocked'", kept: `executor_runs WHERE task = 'mine' AND state = 'done'`,
	},
	{
		name: "runs with a check and unnumbered ids",
		create: `CREATE TABLE executor_runs (id int PRIMARY KEY, state text CONSTRAINT known CHECK (state IN ('queued', 'done')), error jsonb);
			INSERT INTO executor_runs VALUES (1, 'done')`,
		proposed: "CREATE SEQUENCE", conflict: "DROP CONSTRAINT \"known\"", kept: `executor_runs WHERE id = 1 AND state = 'done'`,
	},
	{
		name:     "tasks with numbers for gids",
		create:   `CREATE TABLE tasks (gid bigint PRIMARY KEY, name text, tags text); INSERT INTO tasks VALUES (77, 'mine', 'a, b')`,
		proposed: "ADD COLUMN notes text", conflict: "tasks refuses", kept: `tasks WHERE name = 'mine'`,
	},
	{
		name:     "tasks of the owner's own",
		create:   `CREATE TABLE tasks (id serial PRIMARY KEY, title text NOT NULL, name text UNIQUE); INSERT INTO tasks (title) VALUES ('mine')`,
		proposed: "ALTER COLUMN title DROP NOT NULL", conflict: "tasks_name_key", kept: `tasks WHERE title = 'mine' AND removed_at IS NULL`,
	},
	{
		name: "edges with foreign keys",
		create: `CREATE TABLE tasks (gid text PRIMARY KEY); CREATE TABLE task_edges (task_gid text REFERENCES tasks, depends_on_gid text REFERENCES tasks);
			INSERT INTO tasks VALUES ('70'), ('71'); INSERT INTO task_edges VALUES ('70', '71')`,
		proposed: "ADD COLUMN name text", conflict: "task_edges_depends_on_gid_fkey", kept: `task_edges WHERE task_gid = '70'`,
	},
	{
		name: "stories behind a trigger",
		create: `CREATE TABLE stories (gid text, text text); INSERT INTO stories VALUES ('70', 'mine');
			CREATE FUNCTION closed() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'the archive is closed'; END$$;
			CREATE TRIGGER closed BEFORE INSERT ON stories FOR EACH ROW EXECUTE FUNCTION closed()`,
		conflict: "the archive is closed", kept: `stories_own WHERE text = 'mine'`,
	},
	{
		name: "activity by machine in whole seconds",
		create: `CREATE TABLE activity_daily (bucket_day date, host text, project varchar(12), seconds int NOT NULL, PRIMARY KEY (bucket_day, host, project));
			INSERT INTO activity_daily VALUES ('2020-01-01', 'desk', 'mine', 5)`,
		proposed: "ALTER COLUMN host SET DEFAULT", kept: `activity_daily WHERE host = 'desk' AND seconds = 5`,
	},
	{
		name: "corrections once a day",
		create: `CREATE TABLE corrections_log (date date PRIMARY KEY, week_number int, source text, original_plan text NOT NULL, correction text, deferred_gids text[], reason_tag varchar(5));
			INSERT INTO corrections_log (date, original_plan) VALUES ('2020-01-01', 'mine')`,
		proposed: "ALTER COLUMN reason_tag TYPE text", conflict: "corrections_log_pkey", kept: `corrections_log WHERE original_plan = 'mine'`,
	},
	{
		name:     "notes that need an author",
		create:   `CREATE TABLE task_annotations (task_gid text, note text NOT NULL, author text NOT NULL); INSERT INTO task_annotations VALUES ('70', 'mine', 'me')`,
		proposed: "ALTER COLUMN author DROP NOT NULL", kept: `task_annotations WHERE note = 'mine'`,
	},
	{
		name: "state that fits",
		create: `CREATE TABLE sync_state (id serial, source text, watermark timestamptz, listed_at timestamptz, synced_at timestamptz, error text);
			INSERT INTO sync_state (source) VALUES ('mail')`,
		kept: `sync_state WHERE source = 'mail'`,
	},
}

// adopting starts a world with both sources and the executor, on a database that had these tables first.
func adopting(t *testing.T, create string) *apptest.World {
	t.Parallel()
	w, routes, sources := apptest.New(t), http.NewServeMux(), &standIn{}
	w.SetClock("06 12:00")
	for path, answer := range map[string]string{
		"/tasks": `{"data": [{"gid": "1", "name": "pay", "modified_at": "2027-01-06T09:00:00Z", "tags": [{"name": "a"}], "dependencies": [{"gid": "9"}]},
			{"gid": "2", "name": "pay", "modified_at": "2027-01-06T09:00:00Z"}]}`,
		"/tasks/1/stories":          `{"data": [{"gid": "5", "text": "soon"}]}`,
		"/tasks/2/stories":          `{"data": []}`,
		"/api/0/buckets/{$}":        `{"win": {"type": "currentwindow"}, "afk": {"type": "afkstatus"}}`,
		"/api/0/buckets/win/events": `[{"timestamp": "2027-01-06T09:00:00Z", "duration": 60, "data": {"title": "mail"}}]`,
		"/api/0/buckets/afk/events": `[{"timestamp": "2027-01-06T09:00:00Z", "duration": 60, "data": {"status": "not-afk"}}]`,
	} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	}
	sources.serve(t, routes)
	w.MakeRepo("app")
	w.Configure(fmt.Sprintf("schedule: {tasks: []}\nasana: {url: %[1]q, token: %[2]s, workspace: '5'}\nactivitywatch: {url: %[1]q}\n", sources.url, asanaToken) + apptest.Executing("", ""))
	pgtest.Exec(t, w.Database, "SET search_path = public", create)
	if out, err := w.CLI("", "adopt", "--yes"); err != nil {
		t.Fatal(err, out)
	}
	w.Start()
	return w
}

func tableFaults(w *apptest.World) []doctor.Diagnosis {
	return slices.DeleteFunc(w.Examine().Findings, func(d doctor.Diagnosis) bool { return d.Check != "tables" || d.Level != doctor.Fault })
}

// runFix does as the doctor says, and returns the script that it ran.
func runFix(w *apptest.World, fault doctor.Diagnosis) string {
	w.T.Helper()
	_, file, _ := strings.Cut(fault.Fix, "run: aerie psql < ")
	script, err := os.ReadFile(strings.Trim(file, "'"))
	w.Must(err)
	out, err := w.CLI(string(script), "psql")
	w.Must(err)
	assert.Lacks(w.T, out, "ERROR")
	return string(script)
}

func TestTheDoctorOffersNoApprovalThatIsSwitchedOff(t *testing.T) {
	w := adopting(t, "CREATE TABLE sync_state (source text)")
	assert.Eventually(t, "the proposal", func() bool { return len(w.All()) == 1 })
	w.Write("home/aerie.yaml", w.Read("home/aerie.yaml")+"\nlocal_approvals: false\n")
	_, err := w.Service.Reload(t.Context())
	w.Must(err)
	assert.Contains(t, fmt.Sprint(tableFaults(w)), "in chat", "go 1")
	assert.Lacks(t, fmt.Sprint(tableFaults(w)), "aerie approve")
}

func TestAdoptedTablesTakeEveryWriteAfterTheAdviceIsFollowed(t *testing.T) {
	assert.Slow(t)
	for _, table := range ownTables {
		t.Run(table.name, func(t *testing.T) {
			w := adopting(t, table.create)
			if table.proposed != "" {
				assert.Eventually(t, "the proposal", func() bool { return len(w.All()) == 1 })
				assert.Contains(t, w.Get(1).Sections[0].Body, table.proposed)
				assert.Contains(t, fmt.Sprint(tableFaults(w)), "aerie approve 1")
				w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)
			}
			faults := tableFaults(w)
			if table.conflict != "" {
				assert.Equal(t, len(faults), 1)
				assert.Contains(t, faults[0].Message+runFix(w, faults[0]), table.conflict)
				w.Stop()
				w.Start()
				faults = tableFaults(w)
			}
			assert.Equal(t, fmt.Sprint(faults), "[]")
			assert.Equal(t, len(slices.DeleteFunc(w.All(), func(p change.Proposal) bool { return p.Kind != change.KindSQL })), min(len(table.proposed), 1))
			everyWriteWorks(w)
			assert.Equal(t, w.SQL("SELECT count(*) FROM "+table.kept), "1")
		})
	}
}

func everyWriteWorks(w *apptest.World) {
	t := w.T
	synced(w)
	assert.Equal(t, synced(w), "Asana: 0 changed\nActivityWatch: 1 min of work today")
	assert.Equal(t, w.SQL("SELECT count(*) FROM sync_state WHERE source IN ('asana', 'activitywatch') AND synced_at IS NOT NULL AND error IS NULL"), "2")
	assert.Equal(t, w.SQL(`SELECT name, tags, depends_on_gid, text FROM tasks t JOIN task_edges e ON e.task_gid = t.gid JOIN stories s ON s.task_gid = t.gid`), "pay|{a}|9|soon")
	assert.Equal(t, w.SQL("SELECT project, seconds FROM activity_daily WHERE bucket_day = '2027-01-06'"), "unclassified|60")

	for range 2 {
		assert.Contains(t, w.UseTool("log_correction", `{"correction": "later", "reason_tag": "no_time", "deferred_gids": ["1"], "snoozed_until": "2027-01-08"}`), "Logged.")
	}
	assert.Equal(t, w.SQL("SELECT count(*), min(snoozed_until) FROM corrections_log, task_annotations WHERE correction = 'later' AND task_gid = '1'"), "2|2027-01-08")

	w.StartRuns(api.NewRuns{Repo: "app", Tasks: []string{"mend the login page\nDO: exit 3"}})
	assert.Eventually(t, "the failed run to be in executor_runs", func() bool {
		return w.SQL("SELECT state, repository, error <> '' FROM executor_runs WHERE task LIKE 'mend the login page%'") == executor.Abandoned+"|app|t"
	})
	assert.Lacks(t, statusPage(w), "The signal")
}

func TestASyncThatATableRefusesLeadsToTheFix(t *testing.T) {
	w := adopting(t, ownTables[0].create)
	assert.Eventually(t, "the proposal", func() bool { return len(w.All()) == 1 })
	_, err := w.Sync(t.Context())
	assert.Contains(t, change.Hint(err), "aerie doctor")
	assert.Lacks(t, fmt.Sprint(w.Examine()), "aerie sync", "asana.token and", "start ActivityWatch")

	// After a no, the doctor gives the script itself, and the next start does not ask again.
	w.Expect(w.Decide("reject", 1), http.StatusOK, change.Rejected)
	w.Stop()
	w.Pass(time.Hour)
	w.Start()
	fault := tableFaults(w)[0]
	assert.Equal(t, w.SQL("SELECT count(*) FROM information_schema.columns WHERE table_name = 'sync_state'"), "2")
	runFix(w, fault)
	synced(w)
	assert.Equal(t, len(w.All()), 1)
}

func TestATableOfAeriesThatWasAlteredIsTriedOnceItRefusesASync(t *testing.T) {
	t.Parallel()
	w, _ := withAsana(t, "ALTER TABLE tasks ADD CONSTRAINT short CHECK (length(name) < 3)")
	syncFails(w, "short")
	assert.Contains(t, runFix(w, tableFaults(w)[0]), `DROP CONSTRAINT "short"`)
	synced(w)
}

func TestTheDoctorSendsTablesThatAreNotAdoptedToAdoption(t *testing.T) {
	for create, want := range map[string]doctor.Level{
		"CREATE TABLE sync_state (key text PRIMARY KEY, value text)": doctor.Fault,
		// Aerie may write to this one without adoption, so nothing is known to be wrong.
		`CREATE TABLE diary (entry text); CREATE TABLE corrections_log (
			date date, week_number int, source text, original_plan text, correction text, deferred_gids text[], reason_tag text)`: doctor.Note,
	} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t)
			pgtest.Exec(t, w.Database, "SET search_path = public", create)
			w.Start()
			found := slices.DeleteFunc(w.Examine().Findings, func(d doctor.Diagnosis) bool { return d.Check != "tables" })
			assert.Contains(t, fmt.Sprint(found), "tables "+string(want), "aerie adopt")
		})
	}
}
