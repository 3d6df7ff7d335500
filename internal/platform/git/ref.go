package git

import (
	"context"
	"fmt"
)

// Resolve returns the id of a revision, or "" if there is none such.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.line(ctx, "", "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if exitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// Descends reports whether commit is ancestor, or comes from it.
func (r *Repo) Descends(ctx context.Context, commit, ancestor string) bool {
	if commit == ancestor {
		return true
	}
	_, err := r.read(ctx, "", "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// SetRef points a ref at a commit. If was is not empty, the ref must point at that.
func (r *Repo) SetRef(ctx context.Context, ref, commit, was string) error {
	args := []string{"update-ref", "-m", "aerie", ref, commit}
	if was != "" {
		args = append(args, was)
	}
	return r.write(ctx, nil, args...)
}

// DropRef removes a ref, if it still points at was, where that is given.
func (r *Repo) DropRef(ctx context.Context, ref string, was ...string) error {
	return r.write(ctx, nil, append([]string{"update-ref", "-d", ref}, was...)...)
}

// Bundle writes the commits from base to a ref into a file, which Unbundle takes up elsewhere.
func (r *Repo) Bundle(ctx context.Context, file, base, ref string) error {
	_, err := r.read(ctx, "", "bundle", "create", "--quiet", file, base+".."+ref)
	return err
}

// Unbundle adds a bundle's objects. It fails if the repository lacks the bundle's base.
func (r *Repo) Unbundle(ctx context.Context, bundle string) error {
	_, err := r.read(ctx, bundle, "bundle", "unbundle", "/dev/stdin")
	return err
}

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
