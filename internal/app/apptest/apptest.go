// Package apptest runs the whole service for tests that need chat, HTTP or jobs. A test that needs
// only the gate uses gatetest, which is quicker to link and to start.
//
// Start with World. It is called through the API in http.go and run as a process in process.go,
// and room.go puts the owner in a chat. The test package's TestMain must call Main.
package apptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"aerie/internal/app"
	"aerie/internal/change"
	"aerie/internal/cli"
	"aerie/internal/doctor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

// Main runs the tests. The test binary also stands in for aerie, where a test needs a process.
func Main(m *testing.M) {
	if os.Getenv("BE_AERIE") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(pgtest.Main(m))
}

// World is a workspace and the service on it.
type World struct {
	*gatetest.Workspace
	Service *app.Service
	URL     string
	Log     Log
}

// New returns a world whose service is not started yet. A test that fails prints its log.
func New(t *testing.T) *World {
	t.Helper()
	w := &World{Workspace: gatetest.NewWorkspace(t)}
	t.Cleanup(func() {
		if w.Stop(); t.Failed() {
			t.Log("the service's log:\n" + w.Log.String())
		}
	})
	return w
}

// Started makes the test parallel, and returns a running world. Configure says what more is.
func Started(t *testing.T, more string) *World {
	t.Helper()
	t.Parallel()
	w := New(t)
	w.Configure(more)
	w.Start()
	return w
}

// Start starts the service in this process.
func (w *World) Start() {
	w.T.Helper()
	var err error
	w.Service, err = app.Start(w.T.Context(), app.Options{Home: w.Home, Now: w.Now, Log: slog.New(slog.NewTextHandler(&w.Log, nil))})
	if err != nil {
		w.T.Fatal(err, change.Hint(err))
	}
	w.URL = w.Service.URL
}

// Stop stops the service if it runs in this process.
func (w *World) Stop() {
	if w.Service != nil {
		w.Service.Stop()
		w.Service = nil
	}
}

// Reload writes new settings as Configure does, and puts them in force.
func (w *World) Reload(more string) {
	w.T.Helper()
	w.Configure(more)
	if _, err := w.Service.Reload(w.T.Context()); err != nil {
		w.T.Fatal(err)
	}
}

// Look lets the watcher see the files, and again once they have stood for a while.
func (w *World) Look(after time.Duration) {
	w.T.Helper()
	w.Must(w.Service.Watcher.Look(w.T.Context()))
	w.Pass(after)
	w.Must(w.Service.Watcher.Look(w.T.Context()))
}

// Seen returns the newest proposal once the files have settled, which must be the one numbered id.
func (w *World) Seen(id int64) Reply {
	w.T.Helper()
	w.Look(2 * time.Second)
	assert.Eventually(w.T, fmt.Sprint("proposal ", id), func() bool { return len(w.All()) >= int(id) })
	assert.Equal(w.T, len(w.All()), int(id))
	return w.Get(id)
}

// Examine runs the doctor's probes.
func (w *World) Examine() doctor.Report { return w.Service.Doctor.Examine(w.T.Context()) }

// WatchHealth runs the service's own health check once.
func (w *World) WatchHealth() error { return w.Service.Doctor.Watch(w.T.Context()) }

// Sync syncs the owner's data, and returns its summary.
func (w *World) Sync(ctx context.Context) (string, error) { return w.Service.Daily.Sync(ctx) }

// WriteStatus writes the status page.
func (w *World) WriteStatus() (string, error) { return w.Service.Daily.WriteStatus(w.T.Context()) }

// MaintainMemory runs memory's upkeep once.
func (w *World) MaintainMemory() error { return w.Service.Eagle.MaintainMemory(w.T.Context()) }

// AdvanceRuns runs the executor's upkeep once.
func (w *World) AdvanceRuns() error { return w.Service.Executor.Advance(w.T.Context()) }

// Tools returns the tools that a model gets for a request from that origin.
func (w *World) Tools(from change.Origin) []model.Tool { return w.Service.Tools(from) }

// UseTool returns what a model is told. Its origin claims rights that no tool may pass on.
func (w *World) UseTool(name, arguments string) string {
	w.T.Helper()
	for _, tool := range w.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle, Owner: true, Approver: true}}) {
		if tool.Name == name {
			said, err := tool.Run(w.T.Context(), json.RawMessage(arguments))
			if err != nil {
				return "failed: " + err.Error() + "\n" + change.Hint(err)
			}
			return said
		}
	}
	w.T.Fatalf("there is no tool %s", name)
	return ""
}

// Log keeps what the service logs. It is safe for concurrent use.
type Log struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}
