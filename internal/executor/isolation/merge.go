package isolation

import (
	"context"
	"fmt"

	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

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
