package api_test

import (
	"sync"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestSlowSQLThatNobodyApprovedHoldsUpNoApproval(t *testing.T) {
	assert.Slow(t)
	w := withNotes(apptest.Started(t, "schema: {timeout: 1h}\n"))
	plain, moved := w.OfferSQL("ALTER TABLE notes ADD a int", "ALTER TABLE notes DROP a"), w.OfferSQL("DELETE FROM notes WHERE body = 'z'", "")
	w.AsSQLRole("INSERT INTO notes (body) VALUES ('z')")
	const sleepers = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%3601%'"
	var slow sync.WaitGroup
	send := func(holder, path, body string) { slow.Go(func() { _, _ = w.Request(holder, "POST", path, body) }) }
	t.Cleanup(func() {
		pgtest.Exec(t, w.Database, "SELECT pg_terminate_backend(pid) "+sleepers)
		slow.Wait()
	})
	sleeping := func(want string) {
		assert.Eventually(t, want+" to sleep", func() bool { return w.SQL("SELECT count(*) "+sleepers) == want })
	}
	send("agent", "/v1/proposals", `{"title":"x","sql":"SELECT pg_sleep(3601)"}`)
	sleeping("1")

	t.Log("queries that hold the table, on every connection that queries have, give way")
	for range 4 {
		send("agent", "/v1/sql", apptest.Encode(api.Query{Query: "SELECT pg_sleep(3601) FROM notes"}))
	}
	sleeping("5")
	assert.Contains(t, w.Examine().String(), "no run is stuck")
	w.Expect(w.Decide("approve", plain.ID), 200, change.Applied)
	sleeping("1")

	t.Log("an undo and a replacement are rehearsed at once too")
	assert.Equal(t, w.Decide("undo", plain.ID).State, change.Pending)
	send("owner", "/v1/proposals", `{"title":"y","sql":"SELECT pg_sleep(3601)"}`)
	sleeping("2")
	w.Expect(w.Decide("approve", moved.ID), 409, change.Superseded)
	sleeping("2")
}
