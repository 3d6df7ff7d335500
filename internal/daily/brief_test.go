package daily_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/daily/calendar"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

const standup = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Standup\r\nDTSTART:20270104T110000Z\r\nDURATION:PT1H\r\nRRULE:FREQ=DAILY\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"

func TestABriefWithoutAsanaHasTheCalendarAndTheNotes(t *testing.T) {
	var down atomic.Bool
	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, standup)
	}))
	t.Cleanup(feed.Close)
	r, m := apptest.EagleRoom(t, "anthropic", fmt.Sprintf("calendars: [{name: work, url: '%s/private-7f3a.ics'}]\nnotes: {tasks: ['os:notes/**/*.md']}\n", feed.URL))
	r.Write("os/notes/home.md", "# Home\r\n- [ ] Return the ladder 📅 2027-01-04\r\n- [ ] Mend the gate 📅 2027-01-04\r\n")
	r.Write("os/notes/.trash/old.md", "- [ ] Thrown away 📅 2027-01-04\n")
	r.Write("os/notes/work.md", "- [ ] Send the offer [due:: 2027-01-01]\n")
	for _, name := range []string{"home", "work"} {
		r.Must(os.Chtimes(r.Path("os/notes/"+name+".md"), time.Time{}, time.Now().Add(-time.Hour)))
	}
	m.Script(modeltest.Step{Text: "First the ladder."})
	r.Tick()
	r.TickAt("04 09:30")
	r.Hears("First the ladder.")
	assert.Contains(t, apptest.LastSeen(m).Text, "- 11:00–12:00 · Standup", "Free: 09:30–11:00, 12:00–18:00", "Return the ladder", "Send the offer")
	assert.Lacks(t, apptest.LastSeen(m).Text, "Thrown away", "7f3a")
	assert.Equal(t, apptest.Decode[calendar.Agenda](r.World, "/v1/agenda?date=2031-01-01").Events[0].Start, "2031-01-01T11:00:00Z")

	gid := r.SQL("SELECT gid FROM note_tasks WHERE name = 'Return the ladder'")
	m.Script(apptest.Calling("propose_tasks", `{"title": "tick the ladder", "changes": [{"gid": %q, "completed": true}]}`, gid), modeltest.Step{Text: "Here."})
	r.Owner.Say("", "The ladder is returned")
	assert.Contains(t, r.Card(1)[0].Text, "+- [x] Return the ladder")
	r.Expect(r.Decide("approve", 1), http.StatusOK, change.Applied)
	assert.Equal(t, r.Read("os/notes/home.md"), "# Home\r\n- [x] Return the ladder 📅 2027-01-04\r\n- [ ] Mend the gate 📅 2027-01-04\r\n")

	t.Log("the next day the feed is down, and the model too")
	down.Store(true)
	m.Script(modeltest.Step{Status: http.StatusBadRequest})
	r.TickAt("05 09:30")
	brief := r.Hears("The model failed").Text
	assert.Contains(t, brief, "Since the last brief", "Completed: Return the ladder", "Planned, and not done: Mend the gate", "Standup", "A calendar is stale")
	assert.Lacks(t, brief+r.Log.String(), "7f3a")
	said, _ := r.Sync(t.Context()) // The feed is still down.
	assert.Contains(t, said, " of 2 notes")
	assert.Lacks(t, said, "read 2 of")
	shown, err := r.CLI("", "agenda", "tomorrow")
	r.Must(err)
	assert.Contains(t, shown, "Standup", "stale")
}

func TestABacklogDoesNotSwellTheBrief(t *testing.T) {
	r, m := apptest.EagleRoom(t, "anthropic", "")
	r.SQL(`INSERT INTO tasks (gid, name, notes, permalink_url, due_on) VALUES ('1', 'Send the invoice', 'It is for January.', 'https://app.asana.com/0/1/1', '2027-01-04')`)
	r.SQL(`INSERT INTO tasks (gid, name, notes, permalink_url) SELECT n, 'Look into idea number ' || n, repeat('Some thoughts on it. ', 10), 'https://app.asana.com/0/1/' || n FROM generate_series(1001, 1300) n`)
	m.Script(modeltest.Step{Text: "Send the invoice."})
	r.Tick()
	r.TickAt("04 09:30")
	r.Hears("Send the invoice.")
	sent := apptest.LastSeen(m)
	assert.Contains(t, sent.Text, "Send the invoice", "of the 301 open tasks")
	if t.Logf("the request has %d bytes", sent.Bytes); sent.Bytes > 16_000 || len(sent.Tools) == 0 {
		t.Errorf("it is over 16 kB, or has no tools: %v\n%s\n%s", sent.Tools, sent.System, sent.Text)
	}
}

func TestASnoozeIsToldAndCanBeTakenBack(t *testing.T) {
	a := newLiveAsana(t)
	a.tasks[0].DueOn = new("2027-01-04")
	r, m := apptest.EagleRoom(t, "anthropic", a.settings(false))
	r.SetClock("05 08:00")
	synced(r.World)
	m.Script(apptest.Calling("annotate_task", `{"gid": "11", "snoozed_until": "2027-01-09"}`), modeltest.Step{Text: "Fine."})
	r.Owner.Say("", "Not the invoice until Saturday")
	r.Hears("“Send the invoice” is snoozed until 2027-01-09", "unsnooze 11")
	page := r.UseTool("status", "{}")
	assert.Contains(t, page, "snoozed")
	assert.Lacks(t, page, "Nothing is overdue")
	r.Owner.Say("", "unsnooze 11")
	r.Hears("is no longer snoozed")
	assert.Lacks(t, r.UseTool("status", "{}"), "snoozed")
	assert.Equal(t, r.SQL("SELECT count(*) FROM aerie.events WHERE type = '"+string(change.EventSnooze)+"'"), "2")
}

func TestACommentGoesThroughACard(t *testing.T) {
	a := newLiveAsana(t)
	var requests []string
	record := func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Data struct{ Text string } }
		if r.Method == http.MethodPost {
			assert.Equal(t, json.NewDecoder(r.Body).Decode(&sent), nil)
		}
		requests = append(requests, r.Method+" "+r.URL.Path+" "+sent.Data.Text)
		fmt.Fprint(w, `{"data": {"gid": "77"}}`)
	}
	a.routes.HandleFunc("POST /tasks/{gid}/stories", record)
	a.routes.HandleFunc("DELETE /stories/{gid}", record)
	sent := func() string { a.Lock(); defer a.Unlock(); return strings.Join(requests, "; ") }
	w := apptest.Started(t, "schedule: {tasks: []}\n"+a.settings(true))
	synced(w)
	assert.Contains(t, w.UseTool("propose_tasks", `{"title": "answer", "changes": [{"gid": "11", "comment": "It goes out today."}]}`), "Proposal 1 is pending (tier approval)")
	assert.Contains(t, w.Get(1).Diff, "+comment on Send the invoice", "+It goes out today.")
	assert.Equal(t, sent(), "")
	w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)
	w.Expect(w.Decide("approve", w.Decide("undo", 1).ID), http.StatusOK, change.Applied)
	assert.Equal(t, sent(), "POST /tasks/11/stories It goes out today.; DELETE /stories/77 ")
	bothHold(w, a, asItWas)
}
