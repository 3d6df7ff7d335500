package git

import (
	"context"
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
