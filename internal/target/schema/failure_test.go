package schema

import (
	"errors"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestAFailedScriptLeavesItsSequencesAlone(t *testing.T) {
	target, url := newTarget(t)
	p := prepared(t, target, 1, "SELECT setval('notes_id_seq', 1); INSERT INTO tags VALUES (3)")
	asOwner(t, target, "DELETE FROM notes WHERE id = 3")
	if _, err := target.Apply(t.Context(), p); err == nil || !strings.Contains(err.Error(), "foreign key") {
		t.Fatalf("got %v, want the script to fail", err)
	}
	if last := pgtest.Query(t, url, "SELECT last_value FROM notes_id_seq"); last != "3" {
		t.Errorf("the sequence is at %s, want 3", last)
	}
}

func TestAScriptDoesNotRunUnlessEachFileIsSaved(t *testing.T) {
	assert.Slow(t)
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full to stand in for a full disk")
	}
	target, url := newTarget(t)
	for i, file := range []string{target.saved(1).rows, target.saved(2).restore, target.saved(3).structure} {
		if err := os.Symlink("/dev/full", file); err != nil {
			t.Fatal(err)
		}
		_, err := target.Apply(t.Context(), prepared(t, target, int64(i+1), "DELETE FROM notes"))
		if err == nil || errors.Is(err, change.ErrUnsettled) || !strings.Contains(err.Error(), "no space left") {
			t.Fatalf("got %v, want a failure that names the full disk", err)
		}
		left, _ := os.ReadDir(target.SaveDir)
		if rows := pgtest.Query(t, url, "SELECT count(*) FROM notes"); rows != "3" || len(left) > 0 {
			t.Fatalf("%s rows are left, and the files %v", rows, left)
		}
	}
}

func TestAnErrorAfterTheCommitIsNoFailure(t *testing.T) {
	target, url := newTarget(t)
	p := prepared(t, target, 1, "ALTER TABLE notes DROP body")
	pgtest.Exec(t, url, "ALTER TABLE aerie.schema_seen ADD CONSTRAINT broken CHECK (version < 2)")
	if _, err := target.Apply(t.Context(), p); !errors.Is(err, change.ErrUnsettled) {
		t.Fatalf("got %v, want it unsettled", err)
	}
	pgtest.Exec(t, url, "ALTER TABLE aerie.schema_seen DROP CONSTRAINT broken")
	result, err := target.Recover(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range shownCommand.FindAllStringSubmatch(result.Note, -1) {
		runShown(t, target, command[1])
	}
	if got := pgtest.Query(t, url, "SELECT string_agg(body, '' ORDER BY id) FROM notes"); got != "abc" {
		t.Errorf("got %q back", got)
	}
}

func TestAFullDiskIsNotBlamedOnTheScript(t *testing.T) {
	target, _ := newTarget(t)
	if _, err := target.Plan(t.Context(), change.Request{SQL: "DO $$BEGIN RAISE disk_full; END$$"}); err == nil {
		t.Error("the script was refused, want an error that leaves it to be tried again")
	}
}

func TestARehearsalHasLimits(t *testing.T) {
	target, _ := newTarget(t)
	target.MostGrowth = 4 << 20
	for script, says := range map[string]string{
		"SELECT pg_logical_emit_message(false, 'a', 'b')":                                                 "permission denied for function pg_logical_emit_message",
		"DO $$BEGIN RAISE '%', current_setting('temp_file_limit'); END$$":                                 "2GB",
		"CREATE TEMP TABLE big AS SELECT generate_series(1, 200000) AS n; SELECT pg_catalog.pg_sleep(50)": "more than the limit of 4 MiB",
	} {
		if _, said := planOf(t, target, script); !strings.Contains(said, says) {
			t.Errorf("%s gave %s, want %q", script, said, says)
		}
	}
}
