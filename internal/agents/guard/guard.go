// Package guard runs an agent, a worker or a command model in a sandbox whose layout comes from the
// settings, so that a shell cannot go around the gate.
//
// Start reading at Plan in plan.go, which says what is protected; walk.go finds the files that the
// rules name. The package sandbox does the enforcing, and vacant.go sees to what that cannot close.
package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"

	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
	"aerie/internal/platform/sandbox"
)

// The supervisor is this same program. From here it starts before the slower packages are set up.
func init() { sandbox.Supervise[Plan]() }

// Running is a sandbox that is at work, as its note in the home describes it.
type Running struct {
	// Agent is set for one that `aerie guard` started.
	Agent   bool   `json:"agent"`
	Command string `json:"command"`
	// Digest stands for the settings that it was started with.
	Digest string `json:"digest"`
}

func notes(home homedir.Home) string { return home.Path("sandboxes") }

// List returns the sandboxes that run on a home. Each keeps its note locked.
func List(home homedir.Home) (all []Running) {
	entries, _ := os.ReadDir(notes(home)) // With no folder there is none.
	for _, entry := range entries {
		if path := filepath.Join(notes(home), entry.Name()); process.Held(path) {
			var r Running
			note, _ := os.ReadFile(path) // One that cannot be read still counts.
			_ = json.Unmarshal(note, &r)
			all = append(all, r)
		}
	}
	return all
}

// NeedsInPlace reports whether a governed file must keep its inode when it is written, since a
// rename would drop a running sandbox's protection.
func NeedsInPlace(home homedir.Home) bool { return !sandbox.SurvivesRenames && len(List(home)) > 0 }

// register leaves a sandbox's note, and removes those of sandboxes that were killed.
func register(home homedir.Home, r Running) (remove func(), _ error) {
	if err := os.MkdirAll(notes(home), 0o700); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(notes(home)) // At worst a small file stays.
	for _, entry := range entries {
		if path := filepath.Join(notes(home), entry.Name()); !process.Held(path) {
			_ = os.Remove(path)
		}
	}
	// It is locked before it shows, or another would take it for one that was left behind.
	note, err := os.CreateTemp(string(home), ".sandbox-")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(notes(home), filepath.Base(note.Name())[1:])
	remove = func() { _ = errors.Join(os.Remove(note.Name()), os.Remove(path), note.Close()) }
	err = errors.Join(syscall.Flock(int(note.Fd()), syscall.LOCK_EX), json.NewEncoder(note).Encode(r), os.Rename(note.Name(), path))
	if err != nil {
		remove()
	}
	return remove, err
}

// prepareInside makes what the hook needs of the home, for a guard that starts before the service ever has.
func prepareInside(home homedir.Home, plan Plan) error {
	inside := home.Inside()
	if err := inside.Make(); err != nil {
		return err
	}
	for _, path := range hookCalls(inside) {
		called, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
		if err != nil {
			return err
		}
		_ = called.Close()
	}
	if _, err := os.Stat(inside.Policy()); err == nil {
		return nil
	}
	encoded, err := json.Marshal(plan.Policy)
	if err != nil {
		return err
	}
	return renameio.WriteFile(inside.Policy(), encoded, 0o600, renameio.WithTempDir(string(home)))
}

// start starts cmd in a sandbox. The caller calls release once cmd has ended. With no placed,
// a new file in a root is left to the watcher.
func start(ctx context.Context, home homedir.Home, cmd *exec.Cmd, plan Plan, pid int, placed Placed) (box *sandbox.Box, release func(), _ error) {
	if err := prepareInside(home, plan); err != nil {
		return nil, nil, fmt.Errorf("preparing the sandbox's view of the home: %w", err)
	}
	remove, err := register(home, Running{Agent: plan.Placeholders, Command: process.Spell(cmd.Args), Digest: plan.digest})
	if err != nil {
		return nil, nil, fmt.Errorf("noting the sandbox in the home: %w", err)
	}
	cmd.Env = plan.withOwnTmux(cmd.Environ())
	if box, err = sandbox.Start(cmd, plan, pid); err != nil {
		remove()
		return nil, nil, err
	}
	vacant := &vacancies{home: home, policy: plan.Policy, paths: box.Vacant, placed: placed}
	if placed == nil {
		vacant.paths = slices.DeleteFunc(vacant.paths, plan.Policy.Holds)
	}
	stop := vacant.keep(ctx, box.Changed)
	return box, func() { box.Close(); stop(); remove() }, nil
}

// test closes a sandbox, has it test itself, and runs nothing in it.
func test(ctx context.Context, home homedir.Home, plan Plan) error {
	cmd := exec.CommandContext(ctx, "/bin/sh")
	cmd.Path, cmd.Args, cmd.Dir, cmd.Env = "", nil, "/", []string{}
	_, release, err := start(ctx, home, cmd, plan, 0, nil)
	if err != nil {
		return err
	}
	defer release()
	return cmd.Wait()
}

// Outdated reports whether an agent runs guarded by other rules than those of the plan.
func (p Plan) Outdated() bool {
	return slices.ContainsFunc(List(homedir.Home(p.Home)), func(r Running) bool { return r.Agent && r.Digest != p.digest })
}
