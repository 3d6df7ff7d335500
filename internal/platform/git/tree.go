package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aerie/internal/change"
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

// Store writes a version of the file at path into the object store, and returns it as the new side of a difference.
func (r *Repo) Store(ctx context.Context, path string, v change.Version) (d Difference, err error) {
	if d.Path, d.NewMode = path, "100644"; v.Mode == change.Executable {
		d.NewMode = ModeExecutable
	}
	d.NewBlob, err = r.line(ctx, v.Text, "hash-object", "-w", "--stdin", "--path="+path)
	if !v.Exists { // Git wants an id of the right length even for a removal.
		d.OldBlob, d.NewBlob = d.NewBlob, ""
	}
	return d, err
}

// indexInfo is the input by which update-index gives each path its new side. Removals come first,
// since a new file may stand where an old one's folder was.
func indexInfo(given []Difference) string {
	var removed, added strings.Builder
	for _, d := range given {
		if d.NewBlob == "" {
			fmt.Fprintf(&removed, "0 %s\t%s\x00", d.OldBlob, d.Path)
		} else {
			fmt.Fprintf(&added, "%s %s\t%s\x00", d.NewMode, d.NewBlob, d.Path)
		}
	}
	return removed.String() + added.String()
}

// Edited returns a commit's tree with path holding a version. A file that is executable there stays so.
func (r *Repo) Edited(ctx context.Context, commit, path string, v change.Version) (tree string, err error) {
	listed, err := r.line(ctx, "", append([]string{"ls-tree", commit}, literally([]string{path})...)...)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(listed, ModeExecutable) {
		v.Mode = change.Executable
	}
	given, err := r.Store(ctx, path, v)
	if err != nil {
		return "", err
	}
	return r.With(ctx, commit, given)
}

// With returns a commit's tree with each path as the new side of its difference.
func (r *Repo) With(ctx context.Context, commit string, given ...Difference) (tree string, err error) {
	return r.treeAfter(ctx, commit, indexInfo(given), "update-index", "-z", "--index-info")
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

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// ConflictError names the files on which two sides disagree.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "it conflicts with later changes to " + strings.Join(e.Paths[:min(len(e.Paths), 10)], ", ")
}

// MergeTrees returns the tree that has both sides' changes to the commit base, or a *ConflictError.
func (r *Repo) MergeTrees(ctx context.Context, base, ours, theirs string) (string, error) {
	// Each side is put right on the base, whatever its own history.
	args := []string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"}
	for _, side := range []string{ours, theirs} {
		commit, err := r.CommitTree(ctx, side+"^{tree}", "one side of a merge", base)
		if err != nil {
			return "", err
		}
		args = append(args, commit)
	}
	out, err := r.read(ctx, "", args...)
	fields := strings.Split(strings.TrimRight(out, "\x00"), "\x00")
	if exitCode(err) == 1 {
		return "", &ConflictError{fields[1:]}
	}
	return fields[0], err
}

// Restore gives the working files what a Snapshot had, and removes those that are new since. It leaves the index alone.
func (r *Repo) Restore(ctx context.Context, snapshot string) error {
	now, err := r.Snapshot(ctx)
	if err != nil || now == snapshot {
		return err
	}
	return r.withIndex(ctx, now, func(scratch *Repo) error {
		_, err := scratch.read(ctx, "", "read-tree", "--reset", "-u", snapshot)
		return err
	})
}
