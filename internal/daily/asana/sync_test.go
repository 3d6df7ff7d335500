package asana_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"aerie/internal/platform/assert"
)

func TestWhatEachSyncAsksFor(t *testing.T) {
	w := newWorld(t)
	const day = 24 * time.Hour
	for _, c := range []struct {
		why   string
		after time.Duration
		want  string
	}{
		{"the first lists 30 days", 0, "completed_since=2030-01-30T12:00:00Z"},
		{"the next overlaps it", time.Hour, "modified_since=2030-03-01T11:58:00Z"},
		{"a day after a full listing", 23 * time.Hour, "completed_since=2030-01-31T12:00:00Z"},
		{"after a long absence", 60 * day, "completed_since=2030-03-02T11:58:00Z"},
		{"with the clock set back", -time.Hour, "completed_since=2030-04-01T11:00:00Z"},
	} {
		w.pass(c.after)
		w.sync()
		assert.Equal(t, c.why+": "+w.seen("GET"), c.why+": GET /tasks "+c.want+"&project=7")
	}

	wider := w.mirror()
	wider.Workspace, wider.Projects = "5", []string{"7", "7"}
	_, err := wider.Sync(t.Context())
	assert.Equal(t, err, nil)
	assert.Equal(t, w.seen("GET"), `GET /tasks assignee=me&completed_since=2030-04-01T11:00:00Z&workspace=5
GET /tasks completed_since=2030-04-01T11:00:00Z&project=7`)
}

func TestAFullListingKeepsWhatItCouldNotHaveListed(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "open"})
	w.put("2", record{"name": "recent", "completed": true, "completed_at": w.clock()})
	w.put("3", record{"name": "old", "completed": true, "completed_at": w.clock().AddDate(0, 0, -30)})
	w.sync()
	w.locked(func() { clear(w.tasks) })
	w.pass(time.Hour)
	assert.Equal(t, w.sync(), "0 changed")
	w.pass(24 * time.Hour)
	assert.Equal(t, w.sync(), "0 changed, 2 removed, in a full listing")
	assert.Equal(t, w.mirrored(), "old")
}

func TestAListOutOfReachHoldsBackOnlyRemovals(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "gone"})
	w.sync()
	w.locked(func() { clear(w.tasks) })
	w.put("2", record{"name": "new"})

	both := w.mirror()
	both.Workspace = "5"
	w.answer("GET /tasks", 1, http.StatusForbidden, "")
	_, err := both.Sync(t.Context())
	assert.Contains(t, fmt.Sprint(err), "your tasks in workspace 5", "403")
	assert.Equal(t, w.mirrored(), "gone new")
	_, err = both.Sync(t.Context())
	assert.Equal(t, err, nil)
	assert.Equal(t, w.mirrored(), "new")
}

func TestStoriesThatWereMissedAreReadByTheNextSync(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "earlier"})
	w.put("2", record{"name": "later"})
	w.answer("GET /tasks/1/stories", 1, http.StatusBadRequest, "")
	_, err := w.mirror().Sync(t.Context())
	assert.Contains(t, fmt.Sprint(err), "the stories of task 1")
	assert.Equal(t, w.seen("GET /tasks/"), "GET /tasks/2/stories\nGET /tasks/1/stories")

	w.sync()
	assert.Equal(t, w.seen("GET /tasks/"), "GET /tasks/1/stories")
	assert.Equal(t, w.sql("SELECT task_gid FROM stories ORDER BY 1"), "1\n2")
	w.sync()
	assert.Equal(t, w.seen("GET /tasks/"), "")
}

func TestRefreshDoesNotMakeAStrangersTaskTheOwners(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "mine"})
	w.sync()
	w.put("1", record{"name": "renamed"})
	w.put("2", record{"name": "theirs"})
	for _, gid := range []string{"1", "2", "2"} {
		assert.Equal(t, w.mirror().Refresh(t.Context(), gid), nil)
	}
	assert.Equal(t, w.mirrored(), "renamed")
	assert.Equal(t, w.sql("SELECT name, text FROM tasks t JOIN stories ON task_gid = t.gid ORDER BY 1"), "renamed|a comment\ntheirs|a comment")
	assert.Contains(t, fmt.Sprint(w.mirror().Refresh(t.Context(), "3")), "404")
}
