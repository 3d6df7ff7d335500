package schema

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func asOwner(t *testing.T, target *Target, statements string) {
	t.Helper()
	if _, err := target.DB.SQL.Exec(t.Context(), statements); err != nil {
		t.Fatal(statements, ": ", err)
	}
}

func prepared(t *testing.T, target *Target, id int64, script string) change.Proposal {
	t.Helper()
	plan, said := planOf(t, target, script)
	p := change.Proposal{ID: id, Body: change.Body{Payload: plan.Payload}}
	var err error
	if p.Checkpoint, err = target.Prepare(t.Context(), p); err != nil {
		t.Fatal(err, said)
	}
	return p
}

var shownCommand = regexp.MustCompile(`(?m)run: (aerie .*)$`)

// runShown gives a command to a shell as it is shown. There, aerie psql is psql as the SQL role.
func runShown(t *testing.T, target *Target, command string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `aerie() { "$@"; }; `+command)
	cmd.Env = postgres.ClientEnv(target.DB.SQL.Config().ConnConfig)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func TestEachRecoveryCommandBringsTheDataBack(t *testing.T) {
	assert.Slow(t)
	const (
		keyed   = "CREATE TABLE t (id int PRIMARY KEY, a text, b numeric); INSERT INTO t SELECT n, 'word ' || n, n + 0.25 FROM generate_series(1, 28) n;"
		keyless = "CREATE TABLE t (a text, b int, c json); INSERT INTO t VALUES ('x', 1, '{}'), ('x', 1, '{}'), ('x', 2, NULL), (NULL, 3, '[1]');"
		odd     = `"It's ""odd"" :x \ 日本"`
		long    = "a_name_that_is_long_enough_to_be_cut_short_when_saved_"
		all     = "SELECT t::text FROM t ORDER BY 1"
		byName  = "SELECT id, a, b FROM t ORDER BY 1"
	)
	for name, c := range map[string]struct {
		setup, script string
		// later runs before the recovery. data must then give what it gave at first, and kept must be true.
		later, data, kept string
		// onlySaved is the data in the loaded tables, where there is no way to put it back in place.
		onlySaved string
	}{
		"a dropped column":             {setup: keyed, script: "ALTER TABLE t DROP a", data: byName},
		"a dropped column, after undo": {setup: keyed, script: "ALTER TABLE t DROP a", later: "ALTER TABLE t ADD a text", data: byName},
		"a dropped key":                {setup: keyed, script: "ALTER TABLE t DROP id", data: byName},
		"a dropped table":              {setup: keyed, script: "DROP TABLE t", data: all},
		"a table made again":           {setup: keyed, script: "DROP TABLE t; CREATE TABLE t (b numeric, id int PRIMARY KEY)", data: byName},
		"changed types":                {setup: keyed, script: "ALTER TABLE t ALTER b TYPE int, ALTER a TYPE varchar(2) USING left(a, 2)", data: all},
		"renamed and overwritten":      {setup: keyed, script: "ALTER TABLE t RENAME a TO z; UPDATE t SET z = ''", data: all},
		"truncated":                    {setup: keyed, script: "TRUNCATE t", data: all},
		"changed keys":                 {setup: keyed, script: "UPDATE t SET id = id + 100", data: all},
		"deleted and updated, with later writes": {
			setup: keyed, script: "DELETE FROM t WHERE id < 5; UPDATE t SET a = NULL WHERE id > 20", later: "INSERT INTO t VALUES (99, 'new'); UPDATE t SET b = 0 WHERE id = 25",
			data: "SELECT id, a FROM t WHERE id < 99 ORDER BY 1", kept: "SELECT count(*) = 2 FROM t WHERE (id, a) = (99, 'new') OR (id, b) = (25, 0)",
		},
		"a cascade": {script: "DELETE FROM notes WHERE id < 3", data: "SELECT n::text FROM notes n UNION ALL SELECT t::text FROM tags t ORDER BY 1"},
		"identity, generated columns and a trigger": {
			setup: `CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a int, twice int GENERATED ALWAYS AS (a * 2) STORED, at timestamptz DEFAULT now());
				INSERT INTO t (a) VALUES (1), (2); CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at = now(); RETURN NEW; END';
				CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch()`,
			script: "DELETE FROM t WHERE a = 1; UPDATE t SET a = 7", data: all, kept: "SELECT tgenabled = 'O' FROM pg_trigger WHERE tgname = 'touch'",
		},
		"the owner's types": {
			setup:  "CREATE TYPE mood AS ENUM ('so so'); CREATE TYPE gone AS (x int); CREATE TABLE t (id int PRIMARY KEY, a mood[], b gone); INSERT INTO t VALUES (1, '{so so}', '(4)')",
			script: "ALTER TABLE t DROP a; DROP TYPE gone CASCADE", data: byName, kept: "SELECT pg_typeof(a) = 'mood[]'::regtype FROM t",
		},
		"no key, deleted rows":                       {setup: keyless, script: "DELETE FROM t WHERE ctid = '(0,1)' OR a IS NULL", data: all},
		"no key, a dropped column":                   {setup: keyless, script: "ALTER TABLE t DROP b", data: "SELECT ROW(a, b, c)::text FROM t ORDER BY 1"},
		"no key, updated rows":                       {setup: keyed + "ALTER TABLE t DROP CONSTRAINT t_pkey", script: "UPDATE t SET a = 'same'", data: all},
		"no key, and rows that cannot be told apart": {setup: keyless, script: "UPDATE t SET b = 0", data: all, onlySaved: "SELECT t::text FROM t_saved_1 t ORDER BY 1"},
		"a constraint that the old rows break":       {setup: keyed, script: "DELETE FROM t WHERE id > 3; ALTER TABLE t ADD CHECK (id <= 3)", data: byName, onlySaved: "TABLE t_saved_1"},
		"odd names and values": {
			setup:  "CREATE TABLE " + odd + ` ("select" int PRIMARY KEY, "a` + "\n" + `;b" text, saved text); INSERT INTO ` + odd + ` VALUES (1, E'\\.\n\t', ''), (2, NULL, '\N')`,
			script: "DELETE FROM " + odd + " WHERE saved = ''; UPDATE " + odd + " SET saved = 'x'", data: "SELECT t::text FROM " + odd + " t ORDER BY 1",
		},
		"long names that begin alike": {
			setup:  "CREATE TABLE " + long + "1 AS SELECT 1 AS n; CREATE TABLE " + long + "2 AS SELECT 2 AS n",
			script: "DROP TABLE " + long + "1, " + long + "2", data: "TABLE " + long + "1 UNION ALL TABLE " + long + "2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			target, url := newTarget(t)
			target.SaveDir = filepath.Join(target.SaveDir, "the owner's home")
			asOwner(t, target, c.setup)
			want := pgtest.Query(t, url, c.data)
			result, err := target.Apply(t.Context(), prepared(t, target, 1, c.script))
			if err != nil {
				t.Fatal(err)
			}
			asOwner(t, target, c.later)
			commands := shownCommand.FindAllStringSubmatch(result.Note, -1)
			data, count := c.data, 2
			if c.onlySaved != "" {
				data, count = c.onlySaved, 1
			}
			if len(commands) != count {
				t.Fatalf("want %d commands in:\n%s", count, result.Note)
			}
			// The last command needs no other, and putting rows back a second time adds nothing.
			for range count {
				runShown(t, target, commands[count-1][1])
				if got := pgtest.Query(t, url, data); got != want || want == "" {
					script, _ := os.ReadFile(target.saved(1).restore)
					t.Fatalf("got\n%s\nwant\n%s\nafter\n%s", got, want, script)
				}
			}
			if c.kept != "" && pgtest.Query(t, url, c.kept) != "t" {
				t.Errorf("this is no longer true: %s", c.kept)
			}
		})
	}
}

func TestNoRestoreIsShownThatWasNotTriedOnRows(t *testing.T) {
	target, _ := newTarget(t)
	target.MostCopied = 1
	result, err := target.Apply(t.Context(), prepared(t, target, 1, "ALTER TABLE notes DROP body"))
	if err != nil || strings.Contains(result.Note, "-restore.sql") || !strings.Contains(result.Note, "no tested way") {
		t.Fatal(result.Note, err)
	}
}
