package daily_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

type liveTask struct {
	Gid         string     `json:"gid"`
	Name        string     `json:"name"`
	Notes       string     `json:"notes"`
	Link        string     `json:"permalink_url"`
	Completed   bool       `json:"completed"`
	DueOn       *string    `json:"due_on"`
	DueAt       *string    `json:"due_at"`
	Created     time.Time  `json:"created_at"`
	Modified    time.Time  `json:"modified_at"`
	Subtasks    int        `json:"num_subtasks"`
	StartOn     *string    `json:"start_on"`
	StartAt     *string    `json:"start_at"`
	CompletedAt *time.Time `json:"completed_at"`
	Subtype     string     `json:"resource_subtype,omitempty"`
	Approval    string     `json:"approval_status,omitempty"`
	Parent      reference  `json:"parent,omitzero"`
	Section     reference  `json:"assignee_section,omitzero"`
	// repeats is hidden, as it is in Asana's API.
	repeats bool
}

type reference struct {
	Gid  string `json:"gid"`
	Name string `json:"name,omitempty"`
}

// liveAsana is a stand-in whose tasks can be changed.
type liveAsana struct {
	standIn
	routes *http.ServeMux
	tasks  []*liveTask
	now    func() time.Time
}

func newLiveAsana(t *testing.T) *liveAsana {
	a := &liveAsana{routes: http.NewServeMux(), now: time.Now, tasks: []*liveTask{
		{Gid: "11", Name: "Send the invoice", Notes: "It is for March.", DueOn: new("2030-03-04")},
		{Gid: "12", Name: "Dentist", DueOn: new("2030-03-05"), DueAt: new("2030-03-05T14:30:00Z")},
		{Gid: "13", Name: "Sort the attic", Subtasks: 1},
		{Gid: "14", Name: "Buy boxes", Subtasks: 1, Parent: reference{Gid: "13"}},
		{Gid: "15", Name: "Measure the shelves", Parent: reference{Gid: "14"}},
	}}
	for _, task := range a.tasks {
		task.Link, task.Created = "https://app.asana.com/0/1/"+task.Gid, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		task.Modified = task.Created
	}
	list := func(w http.ResponseWriter, r *http.Request) {
		since, _ := time.Parse(time.RFC3339, r.FormValue("modified_since"))
		listed := []map[string]json.RawMessage{}
		for _, task := range a.tasks {
			if task.Parent.Gid == r.PathValue("gid") && !task.Modified.Before(since) {
				listed = append(listed, asked(t, r, task))
			}
		}
		fmt.Fprintf(w, `{"data": %s}`, apptest.Encode(listed))
	}
	a.routes.HandleFunc("GET /tasks", list)
	a.routes.HandleFunc("GET /tasks/{gid}/subtasks", list)
	a.routes.HandleFunc("GET /tasks/{gid}/stories", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"data": [{"gid": "9%s", "type": "comment", "text": "A comment on %[1]s.", "created_by": {"name": "A colleague"}}]}`, r.PathValue("gid"))
	})
	a.routes.HandleFunc("POST /tasks", func(w http.ResponseWriter, r *http.Request) {
		added := &liveTask{Gid: fmt.Sprint(100 + a.requests), Created: a.now()}
		if sent := a.write(t, added, r); string(sent["workspace"])+string(sent["assignee"]) != `"5""me"` {
			t.Errorf("a task was added to no list: %s", sent)
		}
		a.tasks = append(a.tasks, added)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"data": %s}`, apptest.Encode(asked(t, r, added)))
	})
	a.routes.HandleFunc("/tasks/{gid}", func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(a.tasks, func(task *liveTask) bool { return task.Gid == r.PathValue("gid") })
		switch {
		case i < 0:
			http.Error(w, `{"errors": [{"message": "Unknown object"}]}`, http.StatusNotFound)
		case r.Method == http.MethodDelete:
			a.tasks = slices.Delete(a.tasks, i, i+1)
			fmt.Fprint(w, `{"data": {}}`)
		default:
			if r.Method == http.MethodPut {
				a.write(t, a.tasks[i], r)
			}
			fmt.Fprintf(w, `{"data": %s}`, apptest.Encode(asked(t, r, a.tasks[i])))
		}
	})
	a.serve(t, a.routes)
	return a
}

// write follows Asana's rules for dates, approvals and recurring tasks.
func (a *liveAsana) write(t *testing.T, task *liveTask, r *http.Request) map[string]json.RawMessage {
	var sent struct{ Data map[string]json.RawMessage }
	err := json.NewDecoder(r.Body).Decode(&sent)
	has := func(field string) bool { return sent.Data[field] != nil }
	hasDue, hasStart := has("due_on") || has("due_at"), has("start_on") || has("start_at")
	if err != nil || (has("due_on") && has("due_at")) || (has("start_on") && has("start_at")) || (hasStart && !hasDue) ||
		(has("start_at") && !has("due_at")) || (has("approval_status") && task.Subtype != "approval") {
		t.Errorf("Asana would refuse %s: %v", sent.Data, err)
	}
	if hasDue {
		task.DueOn, task.DueAt = nil, nil
	}
	if hasStart {
		task.StartOn, task.StartAt = nil, nil
	}
	if err := json.Unmarshal([]byte(apptest.Encode(sent.Data)), task); err != nil {
		t.Error(err)
	}
	if task.Modified = a.now().Truncate(time.Millisecond); task.DueAt != nil {
		task.DueOn = new((*task.DueAt)[:len(time.DateOnly)])
	}
	if task.StartAt != nil {
		task.StartOn = new((*task.StartAt)[:len(time.DateOnly)])
	}
	if start := cmp.Or(task.StartAt, task.StartOn); start != nil && (task.DueOn == nil || *start >= *cmp.Or(task.DueAt, task.DueOn)) {
		task.StartOn, task.StartAt = nil, nil
	}
	if has("approval_status") {
		task.Completed = task.Approval != "pending"
	} else if has("completed") && task.Subtype == "approval" {
		task.Approval = map[bool]string{true: "approved", false: "pending"}[task.Completed]
	}
	if !task.Completed {
		task.CompletedAt = nil
	} else if task.CompletedAt == nil {
		if task.CompletedAt = new(task.Modified); task.repeats {
			gid := fmt.Sprint(100 + a.requests)
			a.tasks = append(a.tasks, &liveTask{Gid: gid, Name: task.Name, Link: "https://app.asana.com/0/1/" + gid, Parent: task.Parent, Created: task.Modified, Modified: task.Modified})
		}
	}
	return sent.Data
}

// asked returns a task with only the fields that the request names.
func asked(t *testing.T, r *http.Request, task *liveTask) (record map[string]json.RawMessage) {
	if err := json.Unmarshal([]byte(apptest.Encode(task)), &record); err != nil {
		t.Error(err)
	}
	names := strings.Split(r.URL.Query().Get("opt_fields"), ",")
	maps.DeleteFunc(record, func(field string, _ json.RawMessage) bool {
		return field != "gid" && !slices.Contains(names, field) && !slices.Contains(names, field+".name")
	})
	return record
}

func (a *liveAsana) settings(write bool) string {
	return fmt.Sprintf("asana: {url: %q, token: %s, workspace: '5', write: %t}\n", a.url, asanaToken, write)
}

// String lists the tasks that are no subtasks, as inMirror does.
func (a *liveAsana) String() string {
	a.Lock()
	defer a.Unlock()
	var all []string
	for _, task := range a.tasks {
		line := fmt.Sprint(task.Name, " ", task.Completed)
		if task.DueAt != nil {
			line += " " + *task.DueAt
		} else if task.DueOn != nil {
			line += " " + *task.DueOn
		}
		if task.Parent.Gid == "" {
			all = append(all, line)
		}
	}
	return strings.Join(all, "; ")
}

const (
	inMirror = `SELECT string_agg(concat_ws(' ', name, completed::text, coalesce(to_char(due_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), due_on::text)), '; ' ORDER BY gid::int)
		FROM tasks WHERE removed_at IS NULL AND gid NOT IN ('14', '15')`
	threeChanges = `{"title": "update three tasks", "changes": [{"name": "Call the bank"}, {"gid": "11", "completed": true}, {"gid": "12", "due": "2030-03-08"}]}`
	asItWas      = "Send the invoice false 2030-03-04; Dentist false 2030-03-05T14:30:00Z; Sort the attic false"
	allChanged   = "Send the invoice true 2030-03-04; Dentist false 2030-03-08T14:30:00Z; Sort the attic false; Call the bank false"
)

func writableAsana(t *testing.T) (*apptest.World, *liveAsana) {
	t.Helper()
	a := newLiveAsana(t)
	w := apptest.Started(t, "schedule: {tasks: []}\n"+a.settings(true))
	synced(w)
	return w, a
}

func bothHold(w *apptest.World, a *liveAsana, want string) {
	w.T.Helper()
	assert.Equal(w.T, a.String(), want)
	assert.Equal(w.T, w.SQL(inMirror), want)
}

func TestSubtasksAreMirrored(t *testing.T) {
	w, _ := writableAsana(t)
	assert.Equal(t, w.SQL(heldTasks), "11 12 13 14 15")
	w.Pass(25 * time.Hour)
	assert.Contains(t, synced(w), "0 removed, in a full listing")
}

func TestTasksChangeOnOneCardAndUndoReversesThem(t *testing.T) {
	w, a := writableAsana(t)
	assert.Contains(t, w.UseTool("propose_tasks", threeChanges), "Proposal 1 is pending (tier free)")
	assert.Equal(t, w.Get(1).Diff, `+add: Call the bank · open, no date
-Send the invoice · open, due Mon 4 Mar 2030
+Send the invoice · done, due Mon 4 Mar 2030
-Dentist · open, due Tue 5 Mar 2030 at 14:30
+Dentist · open, due Fri 8 Mar 2030 at 14:30
`)
	bothHold(w, a, asItWas)
	w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)
	w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)
	bothHold(w, a, allChanged)
	assert.Contains(t, w.UseTool("propose_tasks", threeChanges), "nothing would change in Asana", "is not added again")

	assert.Equal(t, w.Decide("undo", 1).State, change.Applied)
	bothHold(w, a, asItWas)
	assert.Equal(t, w.Decide("undo", 2).State, change.Applied)
	bothHold(w, a, allChanged)
}

func TestChangesToTasksThatCannotBeProposed(t *testing.T) {
	w, a := writableAsana(t)
	for changes, want := range map[string]string{
		`[]`:                               "the limits are 1 and 20",
		`[{"gid": "99", "name": "x"}]`:     `no task with the gid "99"`,
		`[{"gid": "../me", "name": "x"}]`:  "no task with the gid",
		`[{"gid": "11", "due": "Friday"}]`: "YYYY-MM-DD",
		`[{"due": "2030-03-08"}]`:          "needs a name",
		`[{"name": "two\nlines"}]`:         "one line",
	} {
		assert.Contains(t, w.UseTool("propose_tasks", `{"title": "change", "changes": `+changes+`}`), want)
	}
	w.UseTool("propose_tasks", threeChanges)
	w.Reload("schedule: {tasks: []}\n" + a.settings(false))
	assert.Contains(t, w.UseTool("propose_tasks", threeChanges), "write: true")
	w.Expect(w.Decide("approve", 1), http.StatusConflict, change.Pending, "write: true")
	bothHold(w, a, asItWas)
}

func TestATaskThatChangedMeanwhileMakesItsCardStale(t *testing.T) {
	w, a := writableAsana(t)
	w.UseTool("propose_tasks", threeChanges)
	a.edit(func() { a.tasks[1].Notes, a.tasks[1].Modified = "Moved by the practice.", time.Now() })
	w.Expect(w.Decide("approve", 1), http.StatusConflict, change.Stale, `"Dentist" changed in Asana`)
	bothHold(w, a, asItWas)

	w.Decide("retry", 1)
	w.Decide("approve", 2)
	a.edit(func() { a.tasks[5].Notes, a.tasks[5].Modified = "Ask for the manager.", time.Now().Add(time.Second) })
	undo := w.Decide("undo", 2)
	assert.Equal(t, fmt.Sprint(undo.State, " ", undo.Tier), "pending approval")
	assert.Contains(t, apptest.Findings(undo), `"Call the bank" has changed in Asana`)
	bothHold(w, a, allChanged)
}

// spoil answers the nth write with a status, after making it or not. With down, nothing is answered after it either.
func (a *liveAsana) spoil(nth, status int, made, down bool) {
	a.edit(func() {
		a.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodGet {
				nth--
			}
			hit := nth == 0 && r.Method != http.MethodGet
			if hit && made {
				a.routes.ServeHTTP(httptest.NewRecorder(), r)
			}
			if hit || (down && nth <= 0) {
				w.WriteHeader(status)
				return true
			}
			return false
		}
	})
}

func TestTasksChangeWholeOrNotAtAllAndNoneIsAddedTwice(t *testing.T) {
	assert.Slow(t)
	for nth := 1; nth <= 3; nth++ {
		for _, c := range []struct {
			name       string
			status     int
			made, down bool
		}{
			{"refused", http.StatusForbidden, false, false},
			{"lost on the way there", http.StatusBadGateway, false, false},
			{"answer lost", http.StatusBadGateway, true, false},
			{"answer lost and Aerie restarts", http.StatusBadGateway, true, true},
			{"lost on the way there and Aerie restarts", http.StatusBadGateway, false, true},
		} {
			t.Run(fmt.Sprint("write ", nth, " ", c.name), func(t *testing.T) {
				w, a := writableAsana(t)
				w.UseTool("propose_tasks", threeChanges)
				a.spoil(nth, c.status, c.made, c.down)
				if w.Decide("approve", 1); c.down {
					assert.Equal(t, w.State(1), change.Applying)
					w.Stop()
					a.refuse("", 0, "")
					w.Start()
					assert.Eventually(t, "the proposal to be settled", func() bool { return !w.State(1).Open() })
				}
				if !c.made {
					assert.Equal(t, w.State(1), change.Failed)
					bothHold(w, a, asItWas)
					w.Decide("approve", w.Decide("retry", 1).ID)
				}
				bothHold(w, a, allChanged)
			})
		}
	}
}

func TestARetryDoesNotAddATaskThatArrivedLate(t *testing.T) {
	w, a := writableAsana(t)
	w.UseTool("propose_tasks", threeChanges)
	a.spoil(3, http.StatusGatewayTimeout, false, false)
	assert.Equal(t, w.Decide("approve", 1).State, change.Failed)
	a.edit(func() {
		a.tasks = append(a.tasks, &liveTask{Gid: "99", Name: "Call the bank", Created: time.Now(), Modified: time.Now()})
	})
	w.Decide("approve", w.Decide("retry", 1).ID)
	assert.Equal(t, a.String(), allChanged)
}

func TestAWorkerIsToldWhatItsTaskSays(t *testing.T) {
	a := newLiveAsana(t)
	w := apptest.ExecutorWorld(t, "schedule: {tasks: []}\n"+a.settings(false)+apptest.Executing("", ""))
	run := w.Reaches(w.StartRuns(api.NewRuns{Repo: "app", Tasks: []string{"https://app.asana.com/0/1/11"}}).Runs[0].ID, executor.Complete)
	assert.Equal(t, run.Title(), "Send the invoice")
	assert.Contains(t, w.Run("cat", run.LogPath), "It is for March.", "Comment by A colleague", "A comment on 11.")
	assert.Equal(t, w.SQL("SELECT count(*) FROM tasks WHERE removed_at IS NULL"), "0") // No list has named it yet.

	synced(w)
	a.refuse("", http.StatusForbidden, "")
	assert.Contains(t, w.Run("cat", w.Reaches(w.StartRun("app", "true # https://app.asana.com/0/1/12"), executor.Complete).LogPath), "A comment on 12.")
	assert.Contains(t, w.Run("cat", w.Reaches(w.StartRun("app", "true # https://app.asana.com/0/1/77"), executor.Complete).LogPath), "It could not be read")
}
