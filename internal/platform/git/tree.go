package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"aerie/internal/platform/fspath"
)

// withIndex lends work the repository with an index of its own, which starts as a copy of the
// real one, or else as tree.
func (r *Repo) withIndex(ctx context.Context, tree string, work func(*Repo) error) error {
	dir, err := os.MkdirTemp("", "aerie-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	lent := r.withVariable("GIT_INDEX_FILE=" + index)
	if real := filepath.Join(r.gitDir, "index"); tree == "" && fspath.Exists(real) {
		// Its time comes too, since git trusts only the entries that are older than their index.
		info, statErr := os.Stat(real)
		content, readErr := os.ReadFile(real)
		if err = errors.Join(statErr, readErr); err == nil {
			err = errors.Join(os.WriteFile(index, content, 0o600), os.Chtimes(index, info.ModTime(), info.ModTime()))
		}
	} else if tree != "" {
		_, err = lent.read(ctx, "", "read-tree", tree)
	}
	if err != nil {
		return err
	}
	return work(lent)
}

// treeAfter returns the tree that one command makes of an index. See withIndex.
func (r *Repo) treeAfter(ctx context.Context, start, stdin string, args ...string) (tree string, err error) {
	err = r.withIndex(ctx, start, func(lent *Repo) error {
		if _, err = lent.read(ctx, stdin, args...); err == nil {
			tree, err = lent.line(ctx, "", "write-tree")
		}
		return err
	})
	return tree, err
}

// Snapshot returns the tree of all that the work tree holds and git does not ignore. It stages nothing.
func (r *Repo) Snapshot(ctx context.Context) (string, error) {
	return r.treeAfter(ctx, "", "", "add", "--all")
}

// Patched returns the tree that a patch makes of a commit's.
func (r *Repo) Patched(ctx context.Context, commit, patch string) (string, error) {
	return r.treeAfter(ctx, commit, patch, "apply", "--cached", "--3way", "--whitespace=nowarn")
}

// Edited returns a commit's tree with path holding content, or without path if that is nil.
func (r *Repo) Edited(ctx context.Context, commit, path string, content *string) (tree string, err error) {
	if content == nil {
		return r.treeAfter(ctx, commit, "", "update-index", "--force-remove", "--", path)
	}
	listed, listErr := r.line(ctx, "", append([]string{"ls-tree", commit}, literally([]string{path})...)...)
	blob, err := r.line(ctx, *content, "hash-object", "-w", "--stdin", "--path="+path)
	if err := errors.Join(listErr, err); err != nil {
		return "", err
	}
	mode := "100644"
	if strings.HasPrefix(listed, "100755") {
		mode = "100755"
	}
	return r.treeAfter(ctx, commit, "", "update-index", "--add", "--cacheinfo", mode+","+blob+","+path)
}

// CommitTree makes a commit that is on no branch. It runs no hook.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	return r.commitTree(ctx, []string{tree}, message, parents)
}

// SignedCommitTree is CommitTree, signed if the owner's commits are.
func (r *Repo) SignedCommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	signs, err := r.line(ctx, "", "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if signs == "true" {
		return r.commitTree(ctx, []string{"-S", tree}, message, parents)
	}
	return r.CommitTree(ctx, tree, message, parents...)
}

func (r *Repo) commitTree(ctx context.Context, args []string, message string, parents []string) (string, error) {
	args = append([]string{"commit-tree"}, args...)
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	id, err := r.line(ctx, message+"\n", args...)
	if err != nil {
		return r.line(ctx, message+"\n", append(options(r.missingIdentity(ctx)), args...)...)
	}
	return id, nil
}
