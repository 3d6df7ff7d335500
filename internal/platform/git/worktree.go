package git

import (
	"context"
	"fmt"

	"aerie/internal/change"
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

// CommitAs commits a tree on the branch that is checked out, through the owner's hooks, whatever
// is staged. A hook can change what is committed: read it back.
func (r *Repo) CommitAs(ctx context.Context, tree, message string) error {
	return r.withIndex(ctx, tree, func(lent *Repo) error { return lent.commit(ctx, "-m", message) })
}

// CommitWith is Commit, with other contents for some paths than the work tree has. It leaves the index behind.
func (r *Repo) CommitWith(ctx context.Context, message string, paths []string, given map[string]change.Version) (err error) {
	tree := "HEAD"
	for path, version := range given {
		content := &version.Text
		if !version.Exists {
			content = nil
		}
		if tree, err = r.Edited(ctx, tree, path, content); err != nil {
			return err
		}
	}
	return r.withIndex(ctx, tree, func(lent *Repo) error {
		if err := lent.Add(ctx, paths); err != nil {
			return err
		}
		return lent.commit(ctx, "-m", message)
	})
}

// Push sends a branch to a remote, under its own name, and makes that its upstream.
func (r *Repo) Push(ctx context.Context, remote, branch string) error {
	return r.write(ctx, nil, "push", "--quiet", "--set-upstream", "--", remote, "refs/heads/"+branch+":refs/heads/"+branch)
}
