package git

import (
	"context"
	"fmt"
	"slices"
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

// Switch brings the index and the files from one tree to another. It leaves alone the paths on
// which the two agree, and changes nothing if one of the others has edits.
func (r *Repo) Switch(ctx context.Context, from, to string) error {
	_ = r.write(ctx, nil, "update-index", "-q", "--refresh") // it fails when any file has edits
	return r.write(ctx, nil, "read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
}

// Restore makes paths, which the index or HEAD has, as they are in HEAD.
func (r *Repo) Restore(ctx context.Context, paths []string) error {
	return r.write(ctx, nil, slices.Concat([]string{"restore", "--source=HEAD", "--staged", "--worktree"}, literally(paths))...)
}

// CommitAs commits a tree on the branch that is checked out, through the owner's hooks, whatever
// is staged. A hook can change what is committed: read it back.
func (r *Repo) CommitAs(ctx context.Context, tree, message string) error {
	return r.withIndex(ctx, tree, func(lent *Repo) error { return lent.commit(ctx, "-m", message) })
}

// Push sends a branch to a remote, under its own name, and makes that its upstream.
func (r *Repo) Push(ctx context.Context, remote, branch string) error {
	return r.write(ctx, nil, "push", "--quiet", "--set-upstream", "--", remote, "refs/heads/"+branch+":refs/heads/"+branch)
}
