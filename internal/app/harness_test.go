package app_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/app"
	"aerie/internal/change"
	"aerie/internal/cli"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// The test binary stands in for aerie where a test needs a process that it can kill.
func TestMain(m *testing.M) {
	if os.Getenv("BE_AERIE") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(pgtest.Main(m))
}

const (
	briefPath = "os:prompts/brief.md"
	briefFile = "os/prompts/brief.md"
	briefText = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n"
)

const usualRules = `
  - {match: "os:prompts/**", tier: free, label: prompt}
  - {match: "os:auto/**", tier: free, auto: true}
  - {match: "os:wiki/**", tier: deny, writers: [wiki-ingest]}
  - {match: "hermes:SOUL.md", tier: free}
  - {match: "hermes:config.yaml", tier: approval}
  - {match: "hermes:.env", tier: deny, hidden: true}
`

// world is one owner's folders, home and database, and the service on them. The root os
// is a repository with one commit, and hermes is none.
type world struct {
	t        *testing.T
	dir      string
	home     config.Home
	database string
	service  *app.Service
	url      string
	ahead    atomic.Int64 // how far the service's clock is from the real one
	logged   lockedBuffer
}

func newWorld(t *testing.T) *world {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, dir: dir, home: config.Home(filepath.Join(dir, "home")), database: pgtest.Database(t)}
	w.write(briefFile, briefText)
	w.write("os/sync.js", "sync()\n")
	w.write("hermes/SOUL.md", "Be brief.\n")
	w.write("hermes/config.yaml", "model: a\n")
	w.git("init", "-q", "-b", "main")
	w.git("add", ".")
	w.git("commit", "-qm", "start")
	w.configure("")
	t.Cleanup(func() {
		if w.stop(); t.Failed() {
			t.Log("the service's log:\n" + w.logged.String())
		}
	})
	return w
}

// started is a new world with its service running. more goes on from the usual rules.
func started(t *testing.T, more string) *world {
	t.Helper()
	t.Parallel()
	w := newWorld(t)
	w.configure(more)
	w.start()
	return w
}

func (w *world) configure(more string) {
	w.write("home/aerie.yaml", fmt.Sprintf("listen: 127.0.0.1:0\ntimezone: UTC\ndatabase: {url: %q}\nroots: [{name: os, path: ../os}, {name: hermes, path: ../hermes}]\nrules:%s%s",
		w.database, usualRules, more))
}

func (w *world) reload(more string) {
	w.t.Helper()
	w.configure(more)
	if _, err := w.service.Reload(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) start() {
	w.t.Helper()
	var err error
	w.service, err = app.Start(w.t.Context(), app.Options{
		Home: w.home, Log: slog.New(slog.NewTextHandler(&w.logged, nil)),
		Now: func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) },
	})
	if err != nil {
		w.t.Fatal(err, change.Hint(err))
	}
	w.url = w.service.URL
}

func (w *world) stop() {
	if w.service != nil {
		w.service.Stop()
		w.service = nil
	}
}

func (w *world) pass(d time.Duration) { w.ahead.Add(int64(d)) }

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, content string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) script(name, body string) string {
	w.t.Helper()
	// Through a shell, or another test's fork could hold the file open while it is run.
	w.write(name+".sh", "#!/bin/sh\n"+body+"\n")
	w.run("install", "-m", "755", w.path(name+".sh"), w.path(name))
	return w.path(name)
}

const absent = "(no such file)"

func (w *world) read(name string) string {
	content, err := os.ReadFile(w.path(name))
	if err != nil {
		return absent
	}
	return string(content)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) try(stdin string, argv ...string) (string, error) {
	cmd := exec.CommandContext(w.t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin = w.path("os"), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return strings.TrimRight(string(out), "\n"), err
}

func (w *world) run(argv ...string) string {
	w.t.Helper()
	out, err := w.try("", argv...)
	if err != nil {
		w.t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return out
}

// git runs in the root os.
func (w *world) git(args ...string) string {
	w.t.Helper()
	return w.run(append([]string{"git"}, args...)...)
}

// commitsOf counts the commits that carry a proposal's trailer.
func (w *world) commitsOf(id int64) int {
	w.t.Helper()
	return len(strings.Fields(w.git("log", "--format=%H", "--grep", fmt.Sprintf("^Aerie-Proposal: %d$", id))))
}

func (w *world) sql(query string) string {
	w.t.Helper()
	return pgtest.Query(w.t, w.database, query)
}

// reply is an answer of the API: a proposal, or a problem.
type reply struct {
	api.Answer
	Status int    `json:"-"`
	Detail string `json:"detail"`
	Body   string `json:"-"`
}

// request sends body, which is JSON text, with the token of "owner" or "agent".
func (w *world) request(holder, method, path, body string) (reply, error) {
	token, err := w.home.Token(holder)
	if err != nil {
		token = holder
	}
	request, err := http.NewRequestWithContext(context.Background(), method, w.url+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	r := reply{Status: response.StatusCode, Body: string(raw)}
	if err == nil {
		err = json.Unmarshal(raw, &r)
	}
	return r, err
}

func (w *world) call(holder, method, path, body string) reply {
	w.t.Helper()
	r, err := w.request(holder, method, path, body)
	w.must(err)
	return r
}

func encode[T any](value T) string {
	b, _ := json.Marshal(value)
	return string(b)
}

func decode[T any](w *world, path string) (value T) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.call("owner", "GET", path, "").Body), &value))
	return value
}

func (w *world) submit(body api.NewProposal) reply {
	w.t.Helper()
	return w.call("agent", "POST", "/v1/proposals", encode(body))
}

func (w *world) offer(edits ...api.Edit) reply {
	w.t.Helper()
	return w.submit(api.NewProposal{Title: "a change", Edits: edits})
}

// propose files edits that must become a new proposal.
func (w *world) propose(edits ...api.Edit) reply {
	w.t.Helper()
	r := w.offer(edits...)
	if r.Status != http.StatusCreated {
		w.t.Fatalf("proposing gave %d: %s", r.Status, r.Body)
	}
	return r
}

func (w *world) decide(verb string, id int64) reply {
	w.t.Helper()
	return w.call("owner", "POST", fmt.Sprintf("/v1/proposals/%d/%s", id, verb), "")
}

// apply proposes edits and approves them.
func (w *world) apply(edits ...api.Edit) reply {
	w.t.Helper()
	return w.decide("approve", w.propose(edits...).ID)
}

func (w *world) get(id int64) reply {
	w.t.Helper()
	return w.call("owner", "GET", fmt.Sprint("/v1/proposals/", id), "")
}

func put(path, content string) api.Edit      { return api.Edit{Path: path, Content: &content} }
func add(path, text string) api.Edit         { return api.Edit{Path: path, Append: &text} }
func swap(path, old, to string) api.Edit     { return api.Edit{Path: path, Old: &old, New: &to} }
func remove(path string) api.Edit            { return api.Edit{Path: path, Delete: true} }
func findings(r reply) string                { return fmt.Sprint(r.Findings) }
func (r reply) says() string                 { return r.Error + r.Detail + "\n" + r.Hint }
func (w *world) state(id int64) change.State { return w.get(id).State }

func (w *world) expect(r reply, status int, state change.State, words ...string) {
	w.t.Helper()
	if r.Status != status || r.State != state {
		w.t.Fatalf("got %d %q, want %d %q: %s", r.Status, r.State, status, state, r.Body)
	}
	contains(w.t, r.says(), words...)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is missing from:\n%s", word, text)
		}
	}
}

func lacks(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Fatalf("%q must not be in:\n%s", word, text)
		}
	}
}

// await polls for something that background work brings about. Its deadline only turns
// a hang into a failure.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(60 * time.Second)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(pause)
	}
}

type lockedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *lockedBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *lockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// spawn runs the service as a process, and returns once it is ready. Its pid is in the
// file pid. wait returns when it has ended.
func (w *world) spawn(program string, env ...string) (process *os.Process, wait func()) {
	w.t.Helper()
	w.must(os.RemoveAll(w.home.Address()))
	process, wait = w.launch(program, "serve", env...)
	w.write("pid", fmt.Sprint(process.Pid))
	await(w.t, "the service to be ready", func() bool {
		if w.url = strings.TrimSpace(w.read("home/serve.url")); w.url == absent {
			return false
		}
		r, _ := w.request("", "GET", "/healthz", "")
		return r.Status == http.StatusOK
	})
	return process, wait
}

func (w *world) launch(program, command string, env ...string) (process *os.Process, wait func()) {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), program, command)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), "BE_AERIE=1", "AERIE_HOME="+string(w.home)), env...), &w.logged
	w.must(cmd.Start())
	wait = sync.OnceFunc(func() { _ = cmd.Wait() })
	w.t.Cleanup(wait)
	return cmd.Process, wait
}
