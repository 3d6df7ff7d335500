package git

import (
	"context"
	"fmt"
)

// AddWorktree makes an empty worktree at dir, on a branch or else detached at a commit.
// Two that are added or removed at once can trip over each other.
func (r *Repo) AddWorktree(ctx context.Context, dir, at string) (*Repo, error) {
	if err := r.write(ctx, nil, "worktree", "add", "--quiet", "--no-checkout", dir, at); err != nil {
		return nil, err
	}
	if added := Find(r.runner, dir); added != nil && added.Top == dir {
		return added, nil
	}
	return nil, fmt.Errorf("git made no worktree at %s", dir)
}

// Fill gives an empty worktree its files.
func (r *Repo) Fill(ctx context.Context) error {
	return r.write(ctx, nil, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
}

// ForgetWorktree removes what the repository knows of a worktree whose folder is gone.
func (r *Repo) ForgetWorktree(ctx context.Context, dir string) error {
	return r.write(ctx, nil, "worktree", "remove", "--force", "--force", dir)
}

// Push sends a branch to a remote, under its own name, and makes that its upstream.
func (r *Repo) Push(ctx context.Context, remote, branch string) error {
	return r.write(ctx, nil, "push", "--quiet", "--set-upstream", "--", remote, "refs/heads/"+branch+":refs/heads/"+branch)
}
