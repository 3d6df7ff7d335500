package watch_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/watch"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// world is a gate with a watcher, which looks only when the test tells it to.
type world struct {
	*gatetest.World
	watcher *watch.Watcher
	// notices is all that the watcher has told the owner.
	notices string
}

func newWorld(t *testing.T) *world { return &world{World: gatetest.New(t)} }

func started(t *testing.T, more string) *world {
	t.Parallel()
	w := newWorld(t)
	w.Configure(more)
	w.Start()
	return w
}

// Start starts the gate and a new watcher, which takes its first look.
func (w *world) Start() {
	w.World.Start()
	notify := func(_ context.Context, n change.Notice) error {
		w.notices += fmt.Sprintln(n)
		return nil
	}
	var err error
	w.watcher, err = watch.New(watch.Config{Gate: w.Gate, Notify: notify, Runner: w.Runner, Now: w.Now, Log: w.Gate.Log})
	w.Must(err)
	w.Must(w.watcher.Look(w.T.Context()))
}

// look lets the watcher see the files, and again once they have stood for a while.
func (w *world) look(after time.Duration) {
	w.T.Helper()
	w.Must(w.watcher.Look(w.T.Context()))
	w.Pass(after)
	w.Must(w.watcher.Look(w.T.Context()))
}

// seen returns the newest proposal once the files have settled, which must be the one numbered id.
func (w *world) seen(id int64) gatetest.Result {
	w.T.Helper()
	w.look(2 * time.Second)
	assert.Equal(w.T, len(w.All()), int(id))
	return w.Get(id)
}
