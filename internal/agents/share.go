package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/homedir"
)

// PublishPolicy leaves the roots and rules that are in force where the hook reads them.
func (a *Agents) PublishPolicy() error {
	staged, err := a.StagePolicy(a.Gate.Policy())
	if err != nil {
		return err
	}
	defer staged.Discard()
	return staged.Publish()
}

// StagedPolicy is the hook's policy files, written aside. Publishing them needs no more room.
type StagedPolicy []*renameio.PendingFile

// StagePolicy writes the files for a policy aside.
func (a *Agents) StagePolicy(p *policy.Policy) (staged StagedPolicy, _ error) {
	encoded, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return nil, err
	}
	modes := map[homedir.Home]fs.FileMode{a.Home: 0o600, a.Home.Inside(): 0o600}
	if a.share != "" {
		modes[a.share] = 0o640
	}
	if err := os.MkdirAll(string(a.Home.Inside()), 0o700); err != nil {
		return nil, fmt.Errorf("write the hook's policy: %w", err)
	}
	for home, mode := range modes {
		file, err := renameio.NewPendingFile(home.Policy(), renameio.WithTempDir(string(home)), renameio.WithStaticPermissions(mode))
		if err == nil {
			staged = append(staged, file)
			_, err = fmt.Fprintf(file, "%s\n", encoded)
		}
		if err != nil {
			staged.Discard()
			return nil, fmt.Errorf("write the hook's policy: %w", err)
		}
	}
	return staged, nil
}

// Publish puts each file in its place, even if another cannot be.
func (staged StagedPolicy) Publish() (failures error) {
	for _, file := range staged {
		if err := file.CloseAtomicallyReplace(); err != nil {
			failures = errors.Join(failures, fmt.Errorf("write the hook's policy: %w", err))
		}
	}
	return failures
}

// Discard removes the files that were not published.
func (staged StagedPolicy) Discard() {
	for _, file := range staged {
		_ = file.Cleanup() // at worst a small file is left
	}
}

// OpenInside gives a guarded agent's commands the agent's token and the service's address.
func OpenInside(home homedir.Home, url string) (release func(), _ error) {
	inside := home.Inside()
	token, err := home.Token("agent")
	if err = errors.Join(err, inside.Make()); err != nil {
		return nil, err
	}
	// The agent could hold a lock that it can see, so a new one is taken out of its sight.
	lock := flock.New(home.Path("guard.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	release = func() { _ = lock.Unlock() }
	err = errors.Join(inside.Publish(inside.Path("agent.token"), token, 0o600), inside.Publish(inside.Address(), url, 0o600), os.Rename(lock.Path(), inside.Lock()))
	if err != nil {
		release()
	}
	return release, err
}

// OpenShare makes the folder `share` a home for an agent on another account: it has the agent's
// token and the service's address, for the folder's group to read, and nothing of the owner's.
func OpenShare(ctx context.Context, home, share homedir.Home, url string) (release func(), _ error) {
	if share == "" {
		return func() {}, nil
	}
	info, err := os.Stat(string(share))
	if err != nil || !info.IsDir() || info.Mode()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() { //nolint:forcetypeassert // so on every Unix
		return nil, change.Errorf(change.ErrInvalid, "the share %s is not a folder that only Aerie's account can write to", share).
			Hintf("make it so: install -d -m 2750 -o <Aerie's account> -g <the agent's group> %s", share)
	}
	token, err := home.Token("agent")
	if err != nil {
		return nil, err
	}
	if release, err = share.Claim(ctx); err != nil {
		return nil, err
	}
	err = errors.Join(os.Chmod(share.Lock(), 0o640), share.Publish(share.Path("agent.token"), token, 0o640), share.Publish(share.Address(), url, 0o640)) //nolint:gosec // for the group
	for _, agent := range known.Names() {
		called, openErr := os.OpenFile(share.HookCall(agent), os.O_CREATE|os.O_WRONLY, 0o600)
		if err = errors.Join(err, openErr); openErr == nil {
			err = errors.Join(err, called.Chmod(0o660), called.Close())
		}
	}
	return release, err
}
