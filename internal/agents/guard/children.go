package guard

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
	"aerie/internal/platform/sandbox"
)

// Children puts the service's own children in the sandbox: the executor's steps, and the command model.
type Children struct {
	*config.Live
	// tested is set once the sandbox has worked. After that, a failure to close it stops the child.
	tested atomic.Bool
}

// Starter returns what starts a child in the sandbox. If the system has none, it returns nil and the reason.
// worktree is empty, or the run's own copy of checkout, which is then read-only.
func (c *Children) Starter(ctx context.Context, checkout, worktree string) (_ process.Starter, unavailable error) {
	plan := NewPlan(c.Home, c.Settings(), c.Environ)
	if !c.tested.Load() {
		err := test(ctx, c.Home, plan)
		if errors.Is(err, sandbox.ErrUnavailable) {
			return nil, err
		}
		c.tested.Store(err == nil) // Any other fault comes again at the start, and is reported there.
	}
	if worktree != "" {
		plan.addRun(checkout, worktree)
	}
	return func(cmd *exec.Cmd) (func(), error) {
		_, release, err := start(c.Home, cmd, plan, 0)
		return release, err
	}, nil
}

// addRun lets a worker commit in its worktree, and keeps it from the checkout's files, index and branch.
func (p *Plan) addRun(checkout, worktree string) {
	p.Protect, p.Open = append(p.Protect, checkout), append(p.Open, worktree)
	repo, own := git.Find(nil, checkout), git.Find(nil, worktree)
	if repo == nil || own == nil {
		return
	}
	p.Open = append(p.Open, repo.CommonDir())
	// Aerie's git later works in the worktree, outside the sandbox, so it must still lead to this repository.
	p.Protect = append(p.Protect, filepath.Join(worktree, ".git"), filepath.Join(own.GitDir(), "commondir"),
		filepath.Join(repo.GitDir(), "HEAD"), filepath.Join(repo.GitDir(), "index"))
	// A branch that git has packed has no file of its own to protect, so the worker can then make no branch at all.
	branch := filepath.Join(repo.CommonDir(), "refs", "heads", repo.Branch())
	if repo.Branch() == "" {
		return
	}
	if !exists(branch) {
		branch = filepath.Join(repo.CommonDir(), "refs", "heads")
	}
	p.Protect = append(p.Protect, branch, filepath.Join(repo.CommonDir(), "packed-refs"), filepath.Join(repo.CommonDir(), "reftable"))
}

// ownProgram returns the path of the running program, or nothing if that is not known.
func ownProgram() []string {
	if path, err := os.Executable(); err == nil {
		return []string{path}
	}
	return nil
}
