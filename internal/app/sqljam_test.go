package app_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestSlowSQLThatNobodyApprovedHoldsUpNoApproval(t *testing.T) {
	w := started(t, "schema: {timeout: 1h}\n").withNotes()
	plain, moved := w.offerSQL("ALTER TABLE notes ADD a int", "ALTER TABLE notes DROP a"), w.offerSQL("DELETE FROM notes WHERE body = 'z'", "")
	w.asSQLRole("INSERT INTO notes (body) VALUES ('z')")
	const sleepers = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%3601%'"
	var slow sync.WaitGroup
	send := func(holder, path, body string) { slow.Go(func() { _, _ = w.request(holder, "POST", path, body) }) }
	t.Cleanup(func() {
		pgtest.Exec(t, w.database, "SELECT pg_terminate_backend(pid) "+sleepers)
		slow.Wait()
	})
	sleeping := func(want string) {
		await(t, want+" to sleep", func() bool { return w.sql("SELECT count(*) "+sleepers) == want })
	}
	send("agent", "/v1/proposals", `{"title":"x","sql":"SELECT pg_sleep(3601)"}`)
	sleeping("1")

	t.Log("queries that hold the table, on every connection that queries have, give way")
	for range 4 {
		send("agent", "/v1/sql", encode(api.Query{Query: "SELECT pg_sleep(3601) FROM notes"}))
	}
	sleeping("5")
	contains(t, w.service.Examine(t.Context()).String(), "no run is stuck")
	w.expect(w.decide("approve", plain.ID), 200, change.Applied)
	sleeping("1")

	t.Log("an undo and a replacement are rehearsed at once too")
	equal(t, w.decide("undo", plain.ID).State, change.Pending)
	send("owner", "/v1/proposals", `{"title":"y","sql":"SELECT pg_sleep(3601)"}`)
	sleeping("2")
	w.expect(w.decide("approve", moved.ID), 409, change.Superseded)
	sleeping("2")
}

func TestADroppedColumnComesBackByTheCommandsShown(t *testing.T) {
	w := started(t, "").withNotes()
	p := w.offerSQL("ALTER TABLE notes DROP body", "")
	applied, err := w.service.Gate.Approve(t.Context(), p.ID, change.Decision{By: change.Actor{ID: "owner", Owner: true, Approver: true}, Go: true, Named: true})
	w.must(err)
	equal(t, w.notes(), "(1) (2) (3)")
	// The shell has no AERIE_HOME, so each command has to name the home itself.
	aerie := w.script("bin/aerie", fmt.Sprintf(`BE_AERIE=1 exec '%s' "$@"`, thisProgram(w)))
	shell := func(command string) string {
		return w.run("sh", "-c", `PATH="`+strings.TrimSuffix(aerie, "/aerie")+`:$PATH"; `+command)
	}
	for _, command := range regexp.MustCompile(`(?m)run: (.*)$`).FindAllStringSubmatch(applied.Outcome, -1) {
		shell(command[1])
	}
	equal(t, w.notes(), "(1,a) (2,b) (3,c)")
	for _, start := range []string{"aerie --home ../home psql", "aerie --home=../home psql", "aerie psql --home ../home"} {
		equal(t, shell(start+" -Atc 'SELECT count(*) FROM notes'"), "3")
	}
}

func thisProgram(w *world) string {
	path, err := os.Executable()
	w.must(err)
	return path
}
