package config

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
	release = func() { _ = errors.Join(os.RemoveAll(h.Address()), lock.Unlock()) }
	if err := os.RemoveAll(h.Address()); err != nil {
		release()
		return nil, err
	}
	return release, nil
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
