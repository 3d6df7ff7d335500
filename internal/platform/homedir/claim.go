package homedir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/platform/process"
)

// Claim makes this the one service on the home, until release is called.
func (h Home) Claim(ctx context.Context) (release func(), _ error) {
	// A command that looks whether the service is up holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(h.Lock())
	mine, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if !mine && ctx.Err() != nil {
		return nil, change.Errorf(change.ErrConflict, "another aerie serve is already running on the home %s", h).
			Hintf("use it (aerie chat, aerie list), stop it, or set AERIE_HOME to another folder")
	}
	if err != nil {
		return nil, fmt.Errorf("lock the home: %w", err)
	}
	// A backup holds the home's lock too, so a lock on the id's own file tells it from one that a crash left.
	alive := flock.New(h.process(), flock.SetFlag(os.O_RDWR))
	release = func() {
		_ = errors.Join(os.RemoveAll(h.Address()), os.RemoveAll(h.process()), alive.Unlock(), lock.Unlock())
	}
	if err := errors.Join(os.RemoveAll(h.Address()), os.RemoveAll(h.process())); err != nil {
		release()
		return nil, err
	}
	// A full disk must not keep the service from starting, and nothing that it does needs these.
	host, _ := os.Hostname()
	_ = errors.Join(h.Publish(h.process(), fmt.Sprint(os.Getpid(), " ", host), 0o600), alive.Lock())
	return release, nil
}

func (h Home) process() string { return h.Path("serve.pid") }

// Process returns the id of the service that holds the home's lock, or 0 if none does, or it runs on another machine or in a container.
func (h Home) Process() (pid int) {
	noted, _ := os.ReadFile(h.process()) // Without it, there is no id.
	here, _ := os.Hostname()
	var host string
	if _, err := fmt.Sscan(string(noted), &pid, &host); err != nil || host != here || !process.Held(h.process()) {
		return 0
	}
	return pid
}

// Publish replaces one of the home's files with a line, in one step.
func (h Home) Publish(path, line string, mode fs.FileMode) error {
	return renameio.WriteFile(path, []byte(line+"\n"), mode, renameio.WithTempDir(string(h)), renameio.IgnoreUmask())
}

// Tokens returns the owner's and the agent's, and makes those that are missing.
func (h Home) Tokens() (owner, agent string, err error) {
	owner, ownerErr := h.MakeToken("owner")
	agent, agentErr := h.MakeToken("agent")
	if err = errors.Join(ownerErr, agentErr); err == nil && owner == agent {
		err = change.Errorf(change.ErrInvalid, "agent.token holds the owner's token").Hintf("remove agent.token, and a new one is made")
	}
	return owner, agent, err
}
