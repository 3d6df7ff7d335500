package git

import (
	"context"
	"path/filepath"
	"slices"

	"aerie/internal/platform/fspath"
)

// Writing reports whether another program holds the index, as git does while it writes the work tree.
func (r *Repo) Writing() bool { return fspath.Exists(filepath.Join(r.gitDir, "index.lock")) }

// Wrote returns those of the paths that stand as git leaves them after a checkout, a pull, a reset
// or a stash: they match HEAD, or the result of the last merge, which is how a stash is applied.
func (r *Repo) Wrote(ctx context.Context, paths []string) (wrote []string, err error) {
	status, err := r.Status(ctx, paths, nil)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		var byGit bool
		switch {
		case !fspath.Exists(filepath.Join(r.Top, path)) && status.Files[path] == Clean:
			// A file that git never knew is clean too, once it is deleted.
			commit, err := r.line(ctx, "", append([]string{"rev-list", "-1", "--all", "--full-history"}, literally([]string{path})...)...)
			if err != nil {
				return nil, err
			}
			byGit = commit != ""
		case status.Files[path] == Clean:
			byGit = true
		case status.Files[path] != Ignored && fspath.Exists(filepath.Join(r.gitDir, "AUTO_MERGE")):
			byGit = r.merged(ctx, path)
		}
		if byGit {
			wrote = append(wrote, path)
		}
	}
	if len(wrote) > 0 && r.Overlooked(ctx, wrote) { // git calls such a file clean, whatever it holds
		wrote = slices.DeleteFunc(wrote, func(path string) bool { return r.Overlooked(ctx, []string{path}) })
	}
	return wrote, nil
}

// merged reports whether a file holds what the last merge made of it.
func (r *Repo) merged(ctx context.Context, path string) bool {
	want, _ := r.Resolve(ctx, "AUTO_MERGE:"+path) // No file has the empty id.
	got, err := r.line(ctx, "", "hash-object", "--", path)
	return err == nil && got == want
}
