package daily_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestATickNeverFallsOnANamesake(t *testing.T) {
	w := apptest.Started(t, "schedule: {tasks: []}\nnotes: {tasks: ['os:notes/*.md']}\n")
	w.Write("os/notes/home.md", "- [ ] Water 📅 2027-01-04\n- [ ] Some day 📅 0000-01-01\n")
	synced(w)
	tick := fmt.Sprintf(`{"title": "tick", "changes": [{"gid": %q, "completed": true}]}`, w.SQL("SELECT gid FROM note_tasks WHERE name = 'Water'"))
	// Obsidian puts the next occurrence above the one that is ticked.
	w.Write("os/notes/home.md", "- [ ] Water 📅 2027-01-11\n- [x] Water 📅 2027-01-04\n")
	assert.Contains(t, w.UseTool("propose_tasks", tick), "has changed since the last sync")
	synced(w)
	assert.Contains(t, w.UseTool("propose_tasks", tick), "Proposal 1")
}

func TestACommentIsPostedOnce(t *testing.T) {
	a := newLiveAsana(t)
	var posted atomic.Int32
	a.routes.HandleFunc("POST /tasks/{gid}/stories", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": {"gid": "7%d"}}`, posted.Add(1))
	})
	var deleted atomic.Bool
	a.routes.HandleFunc("DELETE /stories/{gid}", func(w http.ResponseWriter, _ *http.Request) {
		if deleted.Swap(true) {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	w := apptest.Started(t, "schedule: {tasks: []}\n"+a.settings(true))
	synced(w)
	w.UseTool("propose_tasks", `{"title": "answer", "changes": [{"gid": "11", "comment": "Done."}, {"gid": "12", "comment": "Done."}, {"gid": "11", "comment": "Done."}]}`)
	assert.Equal(t, strings.Count(w.Get(1).Diff, "+Done."), 2)
	w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)

	t.Log("an undo that fails halfway does not post again what it has deleted")
	undo := w.Decide("undo", 1).ID
	w.Decide("approve", undo)
	assert.Contains(t, w.Get(undo).Outcome, "stays deleted")
	assert.Equal(t, posted.Load(), 2)
}
