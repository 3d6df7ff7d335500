package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
	"aerie/internal/platform/sandbox"
)

// Children puts the service's own children in the sandbox: the executor's steps, and the command model.
type Children struct {
	*config.Live
	// tested is set once the sandbox has worked. After that, a failure to close it stops the child.
	tested atomic.Bool
}

// Starter returns what starts a child in the sandbox. If the system has none, that starts nothing, unless
// the owner has set `executor.unsandboxed`: Starter then returns nil and the reason.
// worktree is empty, or the run's own copy of checkout, which is then read-only.
func (c *Children) Starter(ctx context.Context, checkout, worktree string) (_ process.Starter, unavailable error) {
	plan := NewPlan(c.Home, c.Settings(), c.Environ)
	if why := c.unavailable(ctx, plan); why != nil {
		if c.Settings().Executor.Unsandboxed {
			return nil, why
		}
		return refusing(why), nil
	}
	if worktree != "" {
		plan.addRun(checkout, worktree)
	}
	return plan.Starter(ctx), nil
}

// Starter returns what starts a command in the plan's sandbox.
func (p Plan) Starter(ctx context.Context) process.Starter {
	return func(cmd *exec.Cmd) (func(), error) {
		_, release, err := start(ctx, homedir.Home(p.Home), cmd, p, 0, nil)
		return release, err
	}
}

// unavailable says why the system has no sandbox, if it has none.
func (c *Children) unavailable(ctx context.Context, plan Plan) error {
	if c.tested.Load() {
		return nil
	}
	err := test(ctx, c.Home, plan)
	if errors.Is(err, sandbox.ErrUnavailable) {
		return err
	}
	c.tested.Store(err == nil) // Any other fault comes again at the start, and is reported there.
	return nil
}

func refusing(unavailable error) process.Starter {
	return func(*exec.Cmd) (func(), error) {
		return nil, fmt.Errorf("it was not started, since %w. To mend that: %s", unavailable, remedy(unavailable))
	}
}

func remedy(unavailable error) string {
	return change.Hint(unavailable) + "; or, to do without a sandbox, set executor.unsandboxed: true in aerie.yaml and run aerie reload"
}

// addRun lets a worker commit in its worktree, and keeps it from the checkout's files, index, branches and stash.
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
	p.Protect = append(p.Protect, ownersRefs(repo.CommonDir(), own.Branch())...)
	// A branch that git has packed has no file of its own to protect, so the worker can then make no branch at all.
	branch := filepath.Join(repo.CommonDir(), "refs", "heads", repo.Branch())
	if repo.Branch() == "" {
		return
	}
	if !fspath.Exists(branch) {
		branch = filepath.Join(repo.CommonDir(), "refs", "heads")
	}
	p.Protect = append(p.Protect, branch, filepath.Join(repo.CommonDir(), "packed-refs"), filepath.Join(repo.CommonDir(), "reftable"))
}

// ownersRefs returns the files of a repository's stash, and of each branch but the worker's own.
func ownersRefs(gitDir, own string) (files []string) {
	heads := filepath.Join(gitDir, "refs", "heads")
	_ = filepath.WalkDir(heads, func(path string, entry fs.DirEntry, err error) error { // What cannot be listed cannot be found by the worker either.
		if err == nil && !entry.IsDir() && path != filepath.Join(heads, own) {
			files = append(files, path)
		}
		return nil
	})
	return append(files, slices.DeleteFunc(under(gitDir, []string{"refs/stash", "logs/refs/stash"}), func(path string) bool { return !fspath.Exists(path) })...)
}
