package asana_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aerie/internal/daily/asana"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

const token = "stand-in-secret"

// record is a task as Asana's JSON has it.
type record map[string]any

// server stands in for Asana. Every list has all of its tasks, and a write sets just the fields that it names.
type server struct {
	t   *testing.T
	url string

	mu    sync.Mutex
	now   time.Time
	tasks map[string]record
	// requests has a line for each: the method, the path, and the query of a listing or the body of a write.
	requests []string
	// intercept, if it returns true, has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newServer(t *testing.T) *server {
	s := &server{t: t, now: time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC), tasks: map[string]record{}}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var sent struct{ Data record }
	query := r.URL.Query()
	query.Del("opt_fields")
	query.Del("limit")
	detail := strings.ReplaceAll(query.Encode(), "%3A", ":")
	if json.NewDecoder(r.Body).Decode(&sent) == nil {
		body, _ := json.Marshal(sent.Data)
		detail = string(body)
	}
	s.requests = append(s.requests, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+detail))
	if s.intercept != nil && s.intercept(w, r) {
		return
	}
	var data any = []record{}
	switch gid := strings.TrimPrefix(r.URL.Path, "/tasks/"); {
	case r.Method == http.MethodPost:
		delete(sent.Data, "projects") // An answer would have them in another form.
		data = s.write(fmt.Sprint(9000+len(s.requests)), sent.Data)
	case r.URL.Path == "/tasks":
		data = slices.AppendSeq([]record{}, maps.Values(s.tasks))
	case strings.HasSuffix(gid, "/stories"):
		data = []record{{"gid": "9" + strings.TrimSuffix(gid, "/stories"), "text": "a comment"}}
	case s.tasks[gid] == nil:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(s.tasks, gid)
	case r.Method == http.MethodPut:
		data = s.write(gid, sent.Data)
	default:
		data = s.tasks[gid]
	}
	_ = json.NewEncoder(w).Encode(record{"data": data})
}

func (s *server) write(gid string, fields record) record {
	if s.tasks[gid] == nil {
		s.tasks[gid] = record{"gid": gid, "created_at": s.now, "completed": false}
	}
	maps.Copy(s.tasks[gid], fields)
	s.tasks[gid]["modified_at"] = s.now
	return s.tasks[gid]
}

func (s *server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

// put makes or changes a task, as someone does in Asana, and then lets a second pass.
func (s *server) put(gid string, fields record) {
	s.locked(func() { s.write(gid, fields) })
	s.pass(time.Second)
}

func (s *server) pass(d time.Duration) { s.locked(func() { s.now = s.now.Add(d) }) }

func (s *server) clock() (now time.Time) {
	s.locked(func() { now = s.now })
	return now
}

// answer has the next so many requests that start with a method and a path get this status and body.
func (s *server) answer(request string, times, status int, body string, header ...string) {
	s.locked(func() {
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if times == 0 || !strings.HasPrefix(r.Method+" "+r.URL.Path, request) {
				return false
			}
			if times--; header != nil {
				w.Header().Set(header[0], header[1])
			}
			http.Error(w, body, status)
			return true
		}
	})
}

// seen returns the requests since the last call that start with one of the prefixes.
func (s *server) seen(prefixes ...string) string {
	var lines []string
	s.locked(func() {
		for i, line := range s.requests {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) {
				lines = append(lines, line)
			}
			s.requests[i] = ""
		}
	})
	return strings.Join(lines, "\n")
}

func (s *server) writes() string { return s.seen("PUT", "POST", "DELETE") }

// names lists the tasks as world.mirrored does.
func (s *server) names() string {
	var names []string
	s.locked(func() {
		for _, task := range s.tasks {
			names = append(names, fmt.Sprint(task["name"]))
		}
	})
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (s *server) client() *asana.Client {
	client := asana.NewClient()
	client.Base, client.Token = s.url, token
	return client
}

// world is a server and the database that mirrors its project 7.
type world struct {
	*server
	database string
	db       *postgres.DB
}

func newWorld(t *testing.T) world {
	t.Parallel()
	w := world{server: newServer(t), database: pgtest.Migrated(t)}
	var err error
	w.db, err = postgres.Open(t.Context(), w.database, slog.New(slog.DiscardHandler))
	assert.Equal(t, err, nil)
	t.Cleanup(w.db.Close)
	return w
}

// mirror has a new client, so that no test waits for the rate limit.
func (w world) mirror() *asana.Mirror {
	return &asana.Mirror{Client: w.client(), Pool: w.db.SQL, Now: w.clock, Projects: []string{"7"}}
}

func (w world) target() asana.Target {
	zone, err := time.LoadLocation("America/New_York")
	assert.Equal(w.t, err, nil)
	return asana.Target{
		Open:    func(context.Context) (*asana.Mirror, error) { return w.mirror(), nil },
		Allowed: func() bool { return true },
		Zone:    func() *time.Location { return zone },
	}
}

func (w world) sync() string {
	w.t.Helper()
	summary, err := w.mirror().Sync(w.t.Context())
	assert.Equal(w.t, err, nil)
	return summary
}

func (w world) sql(query string) string { return pgtest.Query(w.t, w.database, query) }

func (w world) mirrored() string {
	return w.sql(`SELECT string_agg(name, ' ' ORDER BY name COLLATE "C") FROM tasks WHERE removed_at IS NULL`)
}
