package daily_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

const asanaToken = "stand-in-secret"

// standIn is a server on loopback that counts its requests.
type standIn struct {
	sync.Mutex
	url      string
	requests int
	// intercept, if it returns true, has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func (s *standIn) serve(t *testing.T, routes *http.ServeMux) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		if s.requests++; s.intercept == nil || !s.intercept(w, r) {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
}

func (s *standIn) edit(change func()) {
	s.Lock()
	defer s.Unlock()
	change()
}

func (s *standIn) refuse(match string, status int, retryAfter string) {
	s.edit(func() {
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if status == 0 || !strings.Contains(r.URL.String(), match) {
				return false
			}
			w.Header().Set("Retry-After", retryAfter)
			http.Error(w, fmt.Sprintf(`{"errors": [{"message": %q}]}`, "not for "+r.Header.Get("Authorization")), status)
			return true
		}
	})
}

// during counts the requests that work makes.
func (s *standIn) during(work func()) (requests int) {
	s.edit(func() { s.requests = 0 })
	work()
	s.edit(func() { requests = s.requests })
	return requests
}

type asanaTask struct {
	gid, list, more string
	modified        time.Time
	stories         []string
}

// asanaStandIn has two records to a page.
type asanaStandIn struct {
	standIn
	tasks []asanaTask
}

// withAsana starts a world with two lists: tasks 1 to 3 are the owner's, and 4 is in project 7.
func withAsana(t *testing.T, before ...string) (*apptest.World, *asanaStandIn) {
	old := time.Now().Add(-time.Hour).Truncate(time.Millisecond)
	a := &asanaStandIn{tasks: []asanaTask{
		{"1", "me", `, "notes": "a\u0000b", "due_on": "2026-03-02", "assignee": {"name": "Ann"}, "parent": {"gid": "9"}, "projects": [{"name": "Site"}],
			"memberships": [{"section": {"name": "Now"}}], "tags": [], "dependencies": [{"gid": "2"}, {"gid": "99"}]`, old, []string{"a", "b", "c"}},
		{"2", "me", `, "assignee": null, "due_at": null, "dependents": [{"gid": "1"}]`, old.Add(-time.Minute), nil},
		{"3", "me", "", old.Add(-2 * time.Minute), nil},
		{"4", "7", "", old.Add(-3 * time.Minute), []string{"d"}},
	}}
	page := func(w http.ResponseWriter, r *http.Request, records []string) {
		if r.Header.Get("Authorization") != "Bearer "+asanaToken || r.FormValue("limit") != "100" || r.FormValue("opt_fields") == "" {
			t.Errorf("%s lacks the token, a limit or fields", r.URL)
		}
		from, _ := strconv.Atoi(r.FormValue("offset"))
		next := "null"
		if records = records[from:]; len(records) > 2 {
			records, next = records[:2], fmt.Sprintf(`{"offset": "%d"}`, from+2)
		}
		fmt.Fprintf(w, `{"data": [%s], "next_page": %s}`, strings.Join(records, ","), next)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /tasks", func(w http.ResponseWriter, r *http.Request) {
		since, _ := time.Parse(time.RFC3339, r.FormValue("modified_since"))
		var records []string
		for _, task := range a.tasks {
			if task.list == r.FormValue("assignee")+r.FormValue("project") && !task.modified.Before(since) {
				records = append(records, fmt.Sprintf(`{"gid": %q, "name": "task %[1]s", "modified_at": %s%s}`, task.gid, apptest.Encode(task.modified), task.more))
			}
		}
		page(w, r, records)
	})
	routes.HandleFunc("GET /tasks/{gid}/stories", func(w http.ResponseWriter, r *http.Request) {
		var records []string
		for _, text := range a.tasks[slices.IndexFunc(a.tasks, func(task asanaTask) bool { return task.gid == r.PathValue("gid") })].stories {
			records = append(records, fmt.Sprintf(`{"gid": %q, "text": %[1]q, "type": "comment", "created_by": {"name": "Bo"}}`, text))
		}
		page(w, r, records)
	})
	a.serve(t, routes)
	w := apptest.New(t)
	w.Configure(fmt.Sprintf("schedule: {tasks: []}\nasana: {url: %q, token: %s, workspace: '5', projects: ['7']}\n", a.url, asanaToken))
	w.Start()
	pgtest.Exec(t, w.Database, before...)
	return w, a
}

func synced(w *apptest.World) string {
	w.T.Helper()
	summary, err := w.Sync(w.T.Context())
	w.Must(err)
	return summary
}

func syncFails(w *apptest.World, words ...string) {
	w.T.Helper()
	summary, err := w.Sync(w.T.Context())
	if err == nil {
		w.T.Fatalf("the sync did not fail: %s", summary)
	}
	row := w.SQL("SELECT error FROM public.sync_state WHERE error IS NOT NULL")
	assert.Contains(w.T, err.Error(), words...)
	assert.Contains(w.T, row, words...)
	assert.Lacks(w.T, summary+err.Error()+row+w.Log.String(), asanaToken)
}

const (
	heldTasks   = "SELECT string_agg(gid, ' ' ORDER BY gid) FROM public.tasks WHERE removed_at IS NULL"
	heldStories = "SELECT string_agg(task_gid || text || created_by, ' ' ORDER BY gid) FROM public.stories"
	heldEdges   = "SELECT string_agg(task_gid || '>' || depends_on_gid, ' ' ORDER BY depends_on_gid) FROM public.task_edges"
	watermarks  = "SELECT count(watermark) FROM public.sync_state"
)

func TestSyncWithNoSource(t *testing.T) {
	w := apptest.Started(t, "")
	assert.Contains(t, synced(w), "No source is set up")
	assert.Contains(t, apptest.Findings(w.Propose(gatetest.Put("os:aw-projects.json", "[]"))), "ActivityWatch is not set up")
}

func TestSyncMirrorsAsanaWithoutKeys(t *testing.T) {
	t.Parallel()
	w, a := withAsana(t, "ALTER TABLE public.tasks DROP CONSTRAINT tasks_pkey, ADD mine text", "ALTER TABLE public.stories DROP CONSTRAINT stories_pkey",
		"ALTER TABLE public.task_edges DROP CONSTRAINT task_edges_pkey", "ALTER TABLE public.sync_state DROP CONSTRAINT sync_state_pkey",
		"INSERT INTO public.tasks (gid, name, mine) VALUES ('1', 'old', 'kept')", "INSERT INTO public.task_annotations (task_gid) VALUES ('3')")
	assert.Equal(t, synced(w), "Asana: 4 changed, 0 removed, in a full listing")
	assert.Equal(t, w.SQL("SELECT name, notes, due_on, assignee, parent_gid, projects, sections, tags, mine FROM public.tasks WHERE gid = '1'"),
		"task 1|ab|2026-03-02|Ann|9|{Site}|{Now}|{}|kept")
	assert.Equal(t, w.SQL(heldStories), "1aBo 1bBo 1cBo 4dBo")
	assert.Equal(t, w.SQL(heldEdges), "1>2 1>99")
	assert.Equal(t, a.during(func() { synced(w) }), 2)

	a.edit(func() {
		a.tasks[0].modified, a.tasks[0].more, a.tasks[0].stories = time.Now().Truncate(time.Millisecond), `, "dependencies": [{"gid": "99"}]`, []string{"a", "e"}
		a.tasks[1].more, a.tasks[1].list, a.tasks[2].list = "", "7", "gone"
	})
	assert.Equal(t, synced(w), "Asana: 1 changed")
	assert.Equal(t, w.SQL(heldStories), "1aBo 4dBo 1eBo")
	assert.Equal(t, w.SQL(heldEdges), "1>99")
	assert.Equal(t, a.during(func() { synced(w) }), 2)

	w.Pass(25 * time.Hour)
	assert.Equal(t, synced(w), "Asana: 0 changed, 1 removed, in a full listing")
	assert.Equal(t, w.SQL(heldTasks), "1 2 4")
	assert.Equal(t, w.SQL("SELECT task_gid FROM public.task_annotations"), "3")
	a.edit(func() { a.tasks[2].list, a.tasks[2].modified = "me", w.Service.Now().Truncate(time.Millisecond) })
	synced(w)
	assert.Equal(t, w.SQL(heldTasks), "1 2 3 4")
	assert.Equal(t, w.SQL("SELECT source, error FROM public.sync_state WHERE synced_at IS NOT NULL ORDER BY 1"), "asana|\nasana:project:7|\nasana:workspace:5|")
}

func TestSyncThatIsCutOffKeepsItsProgress(t *testing.T) {
	t.Parallel()
	w, a := withAsana(t)
	ctx, cut := context.WithCancel(t.Context())
	defer cut()
	var waiting error
	a.edit(func() {
		a.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != "/tasks/3/stories" || ctx.Err() != nil {
				return false
			}
			ended, end := context.WithCancel(ctx)
			end()
			_, waiting = w.Sync(ended)
			cut()
			return true
		}
	})
	_, err := w.Sync(ctx)
	assert.Contains(t, fmt.Sprint(err), "cut off")
	a.edit(func() { assert.Equal(t, errors.Is(waiting, context.Canceled), true) })
	assert.Equal(t, w.SQL(heldTasks), "1 2 3 4")
	assert.Equal(t, w.SQL(watermarks), "0")
	assert.Equal(t, a.during(func() { synced(w) }), 5) // three pages, and the stories of 3 and 4
	assert.Equal(t, w.SQL(heldStories), "1aBo 1bBo 1cBo 4dBo")
	assert.Equal(t, w.SQL("SELECT count(error) FROM public.sync_state"), "0")
}

func TestSyncWhenAsanaRefuses(t *testing.T) {
	t.Parallel()
	w, a := withAsana(t)
	a.refuse("offset=2", http.StatusUnauthorized, "")
	syncFails(w, "401", "asana.token")
	assert.Equal(t, w.SQL(watermarks), "0")

	a.edit(func() {
		a.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			a.intercept = nil
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
	})
	synced(w)
	const lastSuccess = "SELECT synced_at FROM public.sync_state WHERE source = 'asana'"
	success := w.SQL(lastSuccess)

	w.Pass(25 * time.Hour)
	a.refuse("project=7", http.StatusNotFound, "")
	syncFails(w, "project 7", "asana.projects")
	a.refuse("", http.StatusOK, "")
	syncFails(w, "not Asana's JSON")
	a.refuse("", http.StatusTooManyRequests, "3000")
	assert.Equal(t, a.during(func() { syncFails(w, "rate limit"); syncFails(w, "rate limit") }), 1)
	assert.Equal(t, w.SQL(heldTasks), "1 2 3 4")
	assert.Equal(t, w.SQL(lastSuccess), success)
}

type watchEvent struct {
	bucket, start string
	length        time.Duration
	data          string
}

// withActivityWatch starts a world in New York on 9 March 2026. The day before had 23 hours.
func withActivityWatch(t *testing.T, projects string, events ...watchEvent) (*apptest.World, *standIn) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/0/buckets/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"win": {"type": "currentwindow", "hostname": "a"}, "afk": {"type": "afkstatus", "hostname": "a"},
			"win2": {"type": "currentwindow", "hostname": "b"}, "afk2": {"type": "afkstatus", "hostname": "b"},
			"web": {"type": "web.tab.current", "hostname": "unknown"}}`)
	})
	routes.HandleFunc("GET /api/0/buckets/{id}/events", func(w http.ResponseWriter, r *http.Request) {
		start, _ := time.Parse(time.RFC3339, r.FormValue("start"))
		end, _ := time.Parse(time.RFC3339, r.FormValue("end"))
		var records []string
		for _, e := range slices.Backward(events) {
			at, _ := time.Parse(time.DateTime, "2026-03-"+e.start)
			if e.bucket == r.PathValue("id") && !at.After(end) && !at.Add(e.length).Before(start) {
				records = append(records, fmt.Sprintf(`{"timestamp": %s, "duration": %f, "data": {%s}}`, apptest.Encode(at), e.length.Seconds(), e.data))
			}
		}
		fmt.Fprintf(w, "[%s]", strings.Join(records, ","))
	})
	server := &standIn{}
	server.serve(t, routes)
	w := apptest.New(t)
	w.Write("os/aw-projects.json", projects)
	w.Git("add", ".")
	w.Git("commit", "-qm", "projects")
	w.Configure(fmt.Sprintf("schedule: {tasks: []}\nactivitywatch: {url: %q, projects: 'os:aw-projects.json'}\n", server.url))
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "timezone: UTC", "timezone: America/New_York", 1))
	w.Pass(time.Until(time.Date(2026, 3, 9, 20, 0, 0, 0, time.UTC)))
	w.Start()
	return w, server
}

const heldActivity = "SELECT string_agg(extract(day FROM bucket_day) || ' ' || project || ' ' || seconds, ', ' ORDER BY bucket_day, project) FROM public.activity_daily"

func TestSyncCountsActiveTimeOnceByLocalDay(t *testing.T) {
	const here, away = `"status": "not-afk"`, `"status": "afk"`
	w, _ := withActivityWatch(t, `[{"project": "site", "rules": ["site"]}, {"project": "docs", "rules": ["example.org"]},
		{"project": "garden", "namespace": "personal", "rules": ["compost"]}]`,
		watchEvent{"win", "08 04:00:00", 25 * time.Hour, `"title": "site"`}, watchEvent{"afk", "08 04:00:00", 25 * time.Hour, here},
		// The second machine interrupts the first for ten minutes, and is then left alone.
		watchEvent{"win2", "09 04:10:00", time.Hour, `"title": "compost"`},
		watchEvent{"afk2", "09 04:10:00", 10 * time.Minute, here}, watchEvent{"afk2", "09 04:20:00", time.Hour, away},
		// A gap of 5 s is closed, and one of 6 s is not.
		watchEvent{"afk", "09 12:00:00", time.Hour, here}, watchEvent{"win", "09 12:00:00", 55 * time.Second, `"title": "mail"`},
		watchEvent{"win", "09 12:01:00", 54 * time.Second, `"title": "mail"`}, watchEvent{"win", "09 12:02:00", time.Minute, `"title": "Guide - Browser"`},
		watchEvent{"web", "09 12:00:00", time.Hour, `"title": "Guide", "url": "https://example.org", "tabCount": 2`},
	)
	pgtest.Exec(t, w.Database, "ALTER TABLE public.activity_daily DROP CONSTRAINT activity_daily_pkey",
		"INSERT INTO public.activity_daily VALUES ('2026-03-04', 'kept', 1), ('2026-03-09', 'site', 1), ('2026-03-09', 'site', 2), ('2026-03-09', 'garden', 1)")
	for range 2 {
		assert.Equal(t, synced(w), "ActivityWatch: 53 min of work today")
		assert.Equal(t, w.SQL(heldActivity), "4 kept 1, 7 site 3600, 8 site 82800, 9 docs 60, 9 site 3000, 9 unclassified 114")
	}
}

func TestSyncMovesTimeAsTheCardSaid(t *testing.T) {
	w, server := withActivityWatch(t, "[]\n", watchEvent{"afk", "05 14:00:00", 3 * time.Hour, `"status": "not-afk"`},
		watchEvent{"win", "05 14:00:00", 90 * time.Minute, `"title": "site: private words"`}, watchEvent{"win", "05 16:00:00", 20 * time.Minute, `"title": "compost"`})
	synced(w)
	r := w.Propose(gatetest.Put("os:aw-projects.json", `[{"project": "site", "rules": ["site"]}, {"project": "garden", "namespace": "personal", "rules": ["compost"]}]`))
	assert.Contains(t, r.Body, `1 h 50 min of 1 h 50 min would move:\nunclassified → site: 1 h 30 min\nunclassified → personal (not counted): 20 min`)
	assert.Lacks(t, r.Body, "private words")
	synced(w)
	assert.Equal(t, w.SQL(heldActivity), "5 unclassified 6600")
	w.Decide("approve", r.ID)
	synced(w)
	assert.Equal(t, w.SQL(heldActivity), "5 site 5400")

	server.refuse("", http.StatusServiceUnavailable, "0")
	syncFails(w, "503", "activitywatch.url")
	assert.Equal(t, w.SQL(heldActivity), "5 site 5400")
	assert.Contains(t, apptest.Findings(w.Propose(gatetest.Replace("os:aw-projects.json", "compost", "seeds"))), "is not shown", "503")
}
