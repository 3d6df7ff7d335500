package schema

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func newTarget(t *testing.T) (*Target, string) {
	t.Parallel()
	url, log := pgtest.Migrated(t), slog.New(slog.DiscardHandler)
	db, err := postgres.Open(t.Context(), url, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	pgtest.Exec(t, url, "CREATE EXTENSION pg_trgm SCHEMA public")
	_, err = db.SQL.Exec(t.Context(), `CREATE TABLE notes (id serial PRIMARY KEY, body text); INSERT INTO notes (body) VALUES ('a'), ('b'), ('c');
		CREATE INDEX ON notes USING gin (body gin_trgm_ops); CREATE TABLE empty (a int);
		CREATE TABLE tags (note int REFERENCES notes ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED); INSERT INTO tags VALUES (1), (1), (2)`)
	if err != nil {
		t.Fatal(err)
	}
	return &Target{Config: Config{
		DB: db, Used: map[string][]string{"tasks": {"gid", "name", "due_on"}}, SaveDir: t.TempDir(), MostCopied: MostCopied, Now: time.Now,
		Client:   func(_ context.Context, program string) (string, error) { return program, nil }, // pgtest puts them on PATH
		Settings: func() Settings { return Settings{Timeout: time.Minute} },
		Notify:   func(context.Context, change.Notice) error { return nil },
	}}, url
}

func planOf(t *testing.T, target *Target, script string) (_ change.Plan, said string) {
	t.Helper()
	plan, err := target.Plan(t.Context(), change.Request{SQL: script})
	if err != nil {
		t.Fatal(script, ": ", err)
	}
	return plan, fmt.Sprint(plan.Findings, plan.Sections[1:], plan.Diff)
}

func apply(t *testing.T, target *Target, id int64, plan change.Plan, meanwhile ...func()) (err error) {
	t.Helper()
	p := change.Proposal{ID: id, Body: change.Body{Payload: plan.Payload}, Destructive: plan.Destructive}
	if p.Checkpoint, err = target.Prepare(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	for _, do := range meanwhile {
		do()
	}
	_, err = target.Apply(t.Context(), p)
	return err
}

func TestSplitting(t *testing.T) {
	target, _ := newTarget(t)
	const atomic = "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN true THEN 2 END; END"
	const rule = "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)"
	for source, want := range map[string]string{
		"-- a; b\n/* c; /* d; */ e; */ SELECT 1;; SELECT 2 -- f;":           "SELECT 1|SELECT 2",
		`SELECT ';''', E'\';', "a;b", U&'\0041;' FROM t; SELECT a$b$c`:      `SELECT ';''', E'\';', "a;b", U&'\0041;' FROM t|SELECT a$b$c`,
		"DO $é$ a; $$ b; $é$; SELECT $$;$$":                                 "DO $é$ a; $$ b; $é$|SELECT $$;$$",
		"begin;\r\nSAVEPOINT a; ROLLBACK TO a;\r\n/* x */ Commit Work;\r\n": "SAVEPOINT a|ROLLBACK TO a",
		atomic + "; " + rule + "; SELECT 3":                                 atomic + "|" + rule + "|SELECT 3",
		"CREATE UNIQUE INDEX CONCURRENTLY ON t (a); -- alone":               "CREATE UNIQUE INDEX CONCURRENTLY ON t (a)",

		"SET a.b = 1; BEGIN; SELECT 1; COMMIT; ANALYZE t": "SET a.b = 1|SELECT 1|ANALYZE t",

		"CREATE TABLE z (a int":                         "at end of input",
		"-- nothing":                                    "it has no statement",
		"SELECT 1; COMMIT; SELECT 2":                    "line 1, column 11: COMMIT cannot stand here",
		"BEGIN; SELECT 1":                               "line 1, column 1: BEGIN cannot stand here",
		"BEGIN; SELECT 1; ROLLBACK":                     "line 1, column 1: BEGIN cannot stand here",
		"SELECT 1; /**/ end and chain":                  "line 1, column 16: END cannot stand here",
		"PREPARE TRANSACTION 'x'":                       "line 1, column 1: PREPARE cannot stand here",
		"SELECT 1;\nCREATE INDEX CONCURRENTLY ON t (a)": "line 2, column 1: CREATE INDEX CONCURRENTLY cannot run inside a transaction",
		"COPY t FROM stdin":                             "line 1, column 1: COPY FROM STDIN",
		"SELECT 'é', 'open":                             `line 1, column 13: unterminated quoted string at or near "'open"`,
		"SELECT 1;\n\\! ls":                             `line 2, column 1: syntax error at or near "\"`,
	} {
		s, _, err := target.scripts(t.Context(), payload{SQL: source})
		var got []string
		for _, st := range s.statements {
			got = append(got, source[st.start:st.end])
		}
		if (err == nil && strings.Join(got, "|") != want) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestWhatIsDestructive(t *testing.T) {
	target, _ := newTarget(t)
	for _, c := range []struct {
		script      string
		destructive bool
		says        []string
	}{
		{"CREATE TABLE new (a int); INSERT INTO new VALUES (1); DELETE FROM new; INSERT INTO notes (body) VALUES ('d')", false, []string{"notes: 1 row added", "+CREATE TABLE public.new"}},
		{"ALTER TABLE notes RENAME body TO words; ALTER TABLE notes ADD r float DEFAULT random(); ALTER TABLE tags ALTER note TYPE bigint", false, []string{"every old value kept"}},
		{"DROP TABLE empty; ALTER TABLE notes DROP body", true, []string{"empty: the table is dropped", "notes: the column body is dropped"}},
		{"DO $$BEGIN EXECUTE 'DELETE ' || 'FROM notes WHERE id = 1'; END$$", true, []string{"notes: 1 row lost", "tags: 2 rows lost"}},
		{"DO $$BEGIN TRUNCATE tags; INSERT INTO tags VALUES (3), (3), (3); END$$", true, []string{"tags: 3 rows lost"}},
		{"TRUNCATE empty", true, []string{"empty: truncated"}},
		{"INSERT INTO notes VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET body = 'x'", true, []string{"notes: 1 row changed, old values overwritten"}},
		{"ALTER TABLE notes ALTER body TYPE text USING NULL; INSERT INTO notes (body) VALUES ('d')", true, []string{"notes: 3 rows changed, old values overwritten"}},
		{"DROP TABLE notes CASCADE; CREATE TABLE notes (id int); CREATE TEMP TABLE pg_class (oid oid); SET search_path = pg_temp", true, []string{"notes: the table is dropped; 3 rows lost"}},
		{"ALTER TABLE tasks RENAME due_on TO due; ALTER TABLE tasks ADD must int NOT NULL", false, []string{"warning aerie-columns", "tasks.due_on", "tasks.must would need a value"}},
	} {
		plan, said := planOf(t, target, c.script)
		for _, words := range c.says {
			if plan.Destructive != c.destructive || !strings.Contains(said, words) {
				t.Errorf("%s\nis destructive: %t, and lacks %q in:\n%s", c.script, plan.Destructive, words, said)
			}
		}
	}
}

func TestARehearsalLeavesNoTrace(t *testing.T) {
	assert.Slow(t)
	target, url := newTarget(t)
	trace := func() string {
		return pgtest.Query(t, url, `SELECT (SELECT last_value FROM public.notes_id_seq), (SELECT count(*) FROM public.notes),
			(SELECT string_agg(setconfig::text, '') FROM pg_db_role_setting WHERE setrole::regrole::text ~ ('^' || current_database() || '_|rehearsal_' || d.oid) OR setrole = 0),
			(SELECT string_agg(rolname || rolpassword, '' ORDER BY rolname) FROM pg_authid WHERE starts_with(rolname, current_database() || '_') OR rolname ~ ('rehearsal_' || d.oid)),
			(SELECT count(*) FROM pg_database WHERE datname ~ ('rehearsal_' || d.oid)) FROM pg_database d WHERE datname = current_database()`)
	}
	before, role := trace(), target.DB.SQL.Config().ConnConfig.User
	for script, says := range map[string]string{
		"SELECT setval('notes_id_seq', 99); DELETE FROM notes":              "3 rows lost",
		"DO $$BEGIN DELETE FROM notes; COMMIT; END$$":                       "invalid transaction termination",
		"ALTER ROLE CURRENT_USER SET work_mem = '1GB'":                      "it changes a role",
		"DO $$BEGIN ALTER ROLE CURRENT_USER PASSWORD 'x'; END$$":            "it changes a role",
		"RESET ROLE; ALTER ROLE " + role + " PASSWORD 'x'":                  "42501",
		"COPY notes TO PROGRAM 'true'":                                      "pg_execute_server_program",
		"SELECT * FROM aerie.proposals":                                     "does not exist",
		"SELECT setval('notes_id_seq', 1); REVOKE ALL ON notes FROM PUBLIC": "sets the sequence notes_id_seq back from 3",
		"ALTER TABLE empty FORCE ROW LEVEL SECURITY":                        "hides rows",
		"DROP SCHEMA public CASCADE":                                        `schema "public" does not exist`,
		"CREATE TABLE k (a int); ALTER TABLE k OWNER TO " + role:            "+CREATE TABLE public.k",
		"VACUUM notes":                                  "cannot run inside a transaction block",
		"INSERT INTO tags VALUES (9)":                   "violates foreign key constraint",
		"SELECT pg_terminate_backend(pg_backend_pid())": "terminating connection",
	} {
		if _, said := planOf(t, target, script); !strings.Contains(said, says) || strings.Contains(said, "aerie_rehearsal") {
			t.Errorf("%s gave %s, want %q", script, said, says)
		}
	}
	target.Settings = func() Settings { return Settings{Timeout: 100 * time.Millisecond} }
	const endless = "DO $$BEGIN LOOP BEGIN PERFORM pg_sleep(1); EXCEPTION WHEN query_canceled THEN END; END LOOP; END$$"
	if _, said := planOf(t, target, endless); !strings.Contains(said, "time limit") {
		t.Errorf("an endless script gave %s", said)
	}
	if after := trace(); after != before {
		t.Errorf("the server went from\n%s to\n%s", before, after)
	}
}

func TestPastTheSizeLimitOnlyTheStructureIsCopied(t *testing.T) {
	target, url := newTarget(t)
	target.MostCopied = 1
	if plan, said := planOf(t, target, "ALTER TABLE notes ADD a int"); plan.Destructive || !strings.Contains(said, "structure only") {
		t.Error(said)
	}
	plan, said := planOf(t, target, "DELETE FROM notes WHERE id = 1")
	if !plan.Destructive || !strings.Contains(said, "tags: rows may be changed or lost") {
		t.Error(said)
	}
	if err := apply(t, target, 1, plan); err != nil || pgtest.Query(t, url, "SELECT count(*) FROM public.tags") != "1" {
		t.Error(err)
	}
	if saved, _ := os.ReadFile(target.saved(1).rows); !strings.Contains(string(saved), "1\ta\n") || !strings.Contains(string(saved), `COPY "tags_saved_1"`) {
		t.Errorf("saved:\n%s", saved)
	}
}

func TestAnIndexBuiltConcurrently(t *testing.T) {
	target, url := newTarget(t)
	const valid = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('public.one')"
	plan, _ := planOf(t, target, "CREATE UNIQUE INDEX CONCURRENTLY one ON notes (body)")
	repeat := func() { pgtest.Exec(t, url, "INSERT INTO public.notes (body) VALUES ('a')") }
	if err := apply(t, target, 1, plan, repeat); err == nil || !strings.Contains(err.Error(), "duplicated") || pgtest.Query(t, url, valid) != "" {
		t.Fatalf("got %v, want a failure that leaves no invalid index", err)
	}
	pgtest.Exec(t, url, "DELETE FROM public.notes WHERE id > 3")
	if err := apply(t, target, 2, plan); err != nil || pgtest.Query(t, url, valid) != "t" {
		t.Fatal(err)
	}
}
