package unit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/homedir"
)

// A crash leaves the service's id behind, another program gets that id, and a backup holds the home's lock.
func TestStopDoesNotSignalAnIDThatACrashLeft(t *testing.T) {
	home, other := homedir.Home(t.TempDir()), exec.CommandContext(t.Context(), "sleep", "60")
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	host, _ := os.Hostname()
	backup := flock.New(home.Lock())
	if err := errors.Join(home.Publish(home.Path("serve.pid"), fmt.Sprint(other.Process.Pid, " ", host), 0o600), backup.Lock()); err != nil {
		t.Fatal(err)
	}
	defer backup.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	assert.Equal(t, errors.Is(Stop(ctx, home), change.ErrConflict), true)
	_ = other.Process.Kill()
	assert.Equal(t, other.Wait().Error(), "signal: killed")
}
