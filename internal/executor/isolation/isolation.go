// Package isolation is the one life of a code change, whoever asks for it and wherever it runs:
// Prepare a place, work in its Dir, Capture what was done, Merge it, and Remove the place.
//
// Nothing here touches the owner's files, index or HEAD.
// Start reading at Prepare.
package isolation

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// Capture is a change, as two commits of which the second comes from the first. They are the
// same if nothing was changed.
type Capture struct{ Base, Result string }

// Place is where one change is made.
type Place struct {
	Dir string
	Capture

	// Beyond is set by Take to a submodule or an inner repository whose work the capture lacks.
	Beyond string

	checkout *git.Repo
	// own is the worktree, or nil for work in the checkout itself.
	own *git.Repo
	// setUp is the tree as the setup left it, or "". began is the commit that it ran on.
	setUp, began string
	release      func() error
}

// Open returns the repository whose top is dir.
func Open(runner *process.Runner, dir string) (*git.Repo, error) {
	if repo := git.Find(runner, dir); repo != nil && repo.Top == dir {
		return repo, nil
	}
	return nil, change.Errorf(change.ErrConflict, "%s is not the top of a git repository", dir).Hintf("correct its path under executor.repos in aerie.yaml")
}

// Head returns the commit that is checked out.
func Head(ctx context.Context, repo *git.Repo) (string, error) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err == nil && head == "" {
		err = change.Errorf(change.ErrConflict, "%s has no commit yet", repo.Top).Hintf("make a first one")
	}
	return head, err
}

// lock takes one of a repository's locks, which are kept beside the worktrees and hold between processes.
func lock(ctx context.Context, repo *git.Repo, dir, purpose string) (release func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, change.Errorf(change.ErrConflict, "the folder for worktrees cannot be made: %v", err).Hintf("set executor.isolation.dir in aerie.yaml")
	}
	l := flock.New(filepath.Join(filepath.Dir(dir), fmt.Sprintf(".%.8x-%s.lock", sha256.Sum256([]byte(repo.Top)), purpose)))
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	return l.Unlock, nil
}

// Prepare makes a worktree at dir, on the result of an earlier capture, or else on HEAD.
// It has none of the owner's uncommitted work. After an error, the caller still removes it.
func Prepare(ctx context.Context, repo *git.Repo, dir string, from Capture) (p *Place, err error) {
	p = &Place{Dir: dir, Capture: from, checkout: repo}
	if p.Base == "" {
		if p.Base, err = Head(ctx, repo); err != nil {
			return p, err
		}
		p.Result = p.Base
	}
	release, err := lock(ctx, repo, dir, "worktrees")
	if err != nil {
		return p, err
	}
	p.own, err = repo.AddWorktree(ctx, dir, p.Result)
	_ = release() // It goes with the process at the latest.
	if err != nil {
		return p, err
	}
	return p, p.own.Fill(ctx)
}

// InPlace is Prepare for work in the checkout itself, which waits for any other such work. Its
// base holds the owner's uncommitted work, so that the capture does not. dir is where its
// worktree would be.
func InPlace(ctx context.Context, repo *git.Repo, dir string) (p *Place, err error) {
	p = &Place{Dir: repo.Top, checkout: repo}
	if p.release, err = lock(ctx, repo, dir, "checkout"); err != nil {
		return p, err
	}
	tree, err := repo.Snapshot(ctx)
	if err == nil {
		p.Base, err = repo.CommitTree(ctx, tree, "the checkout before a run")
	}
	p.Result = p.Base
	return p, err
}

// Reopen takes up the place that an earlier process left at dir.
func Reopen(runner *process.Runner, repo *git.Repo, dir string, c Capture) *Place {
	own, _ := Open(runner, dir) // Take says so if it is gone
	return &Place{Dir: dir, Capture: c, checkout: repo, own: own}
}

func (p *Place) isolated() bool { return p.Dir != p.checkout.Top }

// MarkSetUp keeps what the place holds now, such as a lock file that the setup rewrote, out of the capture.
func (p *Place) MarkSetUp(ctx context.Context) (err error) {
	p.began = p.Result
	p.setUp, err = p.own.Snapshot(ctx)
	return err
}

// Take captures the commits that were made, and in one more all that was left uncommitted: new
// files, deletions, modes and binary files. It changes nothing in the place.
func (p *Place) Take(ctx context.Context, message string) error {
	source, tip := p.checkout, p.Base
	if p.isolated() {
		if source = p.own; source == nil {
			return fmt.Errorf("%s is no longer a worktree", p.Dir)
		}
		if head, _ := source.Resolve(ctx, "HEAD"); head != "" && source.Descends(ctx, head, p.Base) { // else its history was rewritten
			tip = head
		}
	}
	tree, err := source.Snapshot(ctx)
	if err == nil && p.setUp != "" {
		tree, err = p.withoutSetUp(ctx, tree)
	}
	if err == nil && p.isolated() {
		p.Beyond, err = source.Nested(ctx, p.Base, tree)
	}
	if err != nil {
		return err
	}
	if committed, err := source.Resolve(ctx, tip+"^{tree}"); err != nil || committed == tree {
		p.Result = tip
		return err
	}
	result, err := source.CommitTree(ctx, tree, message, tip)
	if err == nil {
		p.Result = result
	}
	return err
}

func (p *Place) withoutSetUp(ctx context.Context, tree string) (string, error) {
	if began, err := p.own.Resolve(ctx, p.began+"^{tree}"); err != nil || began == p.setUp {
		return tree, err
	}
	setUp, err := p.own.CommitTree(ctx, p.setUp, "after the setup")
	if err != nil {
		return "", err
	}
	without, err := p.own.MergeTrees(ctx, setUp, p.began, tree)
	if _, entwined := errors.AsType[*git.ConflictError](err); entwined {
		return tree, nil
	}
	return without, err
}

// Remove leaves nothing of a worktree. It is harmless to repeat.
func (p *Place) Remove(ctx context.Context) error {
	if !p.isolated() {
		if p.release == nil {
			return nil
		}
		return p.release()
	}
	if os.RemoveAll(p.Dir) != nil { // a package cache may have folders that are read-only
		_ = filepath.WalkDir(p.Dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) //nolint:gosec // a folder, about to go
			}
			return nil
		})
		if err := os.RemoveAll(p.Dir); err != nil {
			return err
		}
	}
	release, err := lock(ctx, p.checkout, p.Dir, "worktrees")
	if err != nil {
		return err
	}
	_ = p.checkout.ForgetWorktree(ctx, p.Dir) // git may never have known of it
	return release()
}

// Receive brings a capture from another machine into repo: with its commits if repo has their
// base, and else as its patch on HEAD.
func Receive(ctx context.Context, repo *git.Repo, c Capture, bundle, patch []byte) (Capture, error) {
	if len(bundle) > 0 {
		_ = repo.Unbundle(ctx, string(bundle)) // the patch is the way then
	}
	if found, err := repo.Resolve(ctx, c.Result+"^{commit}"); err != nil || found != "" {
		return c, err
	}
	head, err := Head(ctx, repo)
	if err != nil {
		return c, err
	}
	tree, err := repo.Patched(ctx, head, string(patch))
	if err != nil {
		return c, fmt.Errorf("it was made on a commit that %s lacks, and its patch does not fit there: %w", repo.Top, err)
	}
	result, err := repo.CommitTree(ctx, tree, "a patch from another machine", head)
	return Capture{head, result}, err
}

// Merged is what a capture would make of the commit Head. It exists only in git's object store.
type Merged struct {
	Head, Tree  string
	Differences []git.Difference
}

// Merge lays a capture over a commit, or fails with a *git.ConflictError.
func Merge(ctx context.Context, repo *git.Repo, c Capture, head string) (m Merged, err error) {
	if m.Head = head; head == c.Base {
		m.Tree, err = repo.Resolve(ctx, c.Result+"^{tree}")
	} else {
		m.Tree, err = repo.MergeTrees(ctx, c.Base, head, c.Result)
	}
	if err == nil {
		m.Differences, err = repo.Differences(ctx, head, m.Tree)
	}
	return m, err
}

// Publish pushes a branch, and then runs argv in a worktree at dir that has it checked out.
// It returns the end of what argv printed.
func Publish(ctx context.Context, runner *process.Runner, repo *git.Repo, dir, remote, branch string, argv []string) (said string, err error) {
	if err := repo.Push(ctx, remote, branch); err != nil {
		return "", err
	}
	place, err := Prepare(ctx, repo, dir, Capture{Base: branch, Result: branch})
	defer place.Remove(ctx) //nolint:errcheck // the pull request stands either way
	if err == nil {
		limited, cancel := context.WithTimeout(ctx, process.Limit)
		defer cancel()
		said, err = runner.Work(limited, process.Job{Dir: dir, Argv: argv})
	}
	if err != nil {
		return "", fmt.Errorf("%s was pushed, but %s failed: %w", branch, argv[0], err)
	}
	return said, nil
}

// Keep returns the way to give a worktree's files what they hold now, but for those that git ignores.
// In the checkout itself that does nothing, since the owner may be at work there too.
func (p *Place) Keep(ctx context.Context) (restore func(context.Context) error, _ error) {
	if p.own == nil {
		return func(context.Context) error { return nil }, nil
	}
	tree, err := p.own.Snapshot(ctx)
	return func(ctx context.Context) error { return p.own.Restore(ctx, tree) }, err
}
