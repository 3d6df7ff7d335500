package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ConflictError names the files on which two sides disagree.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "it conflicts with later changes to " + strings.Join(e.Paths[:min(len(e.Paths), 10)], ", ")
}

// line runs a command that changes at most the object store, and returns its one line.
func (r *Repo) line(ctx context.Context, stdin string, args ...string) (string, error) {
	out, err := r.read(ctx, stdin, args...)
	return strings.TrimSpace(out), err
}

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

// Subjects lists the commits that git log's arguments select, oldest first, a line each.
func (r *Repo) Subjects(ctx context.Context, selection ...string) (string, error) {
	return r.line(ctx, "", slices.Concat([]string{"rev-list", "--reverse", "--no-commit-header", "--format=%h %s"}, selection, []string{"--"})...)
}

// History returns the paths that any commit from base to tip touches, and their patches.
func (r *Repo) History(ctx context.Context, base, tip string) (paths []string, patches string, err error) {
	commits, err := r.read(ctx, "", "rev-list", base+".."+tip, "--")
	if err != nil {
		return nil, "", err
	}
	each := []string{"diff-tree", "--stdin", "--no-commit-id", "--root", "-m", "-r", "--no-renames"}
	names, err := r.read(ctx, commits, append(each, "--name-only", "-z")...)
	if err == nil {
		patches, err = r.read(ctx, commits, append(each, "--patch", "--unified=0")...)
	}
	paths = strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
	return slices.Compact(slices.Sorted(slices.Values(paths))), patches, err
}

// Nested names a submodule or an inner repository whose work a tree cannot hold: one that has
// edits, or that tree has at another commit than base does.
func (r *Repo) Nested(ctx context.Context, base, tree string) (string, error) {
	differences, err := r.Differences(ctx, base, tree)
	if i := slices.IndexFunc(differences, func(d Difference) bool { return d.NewMode == "160000" }); i >= 0 {
		return differences[i].Path, nil
	}
	if err != nil || !exists(filepath.Join(r.Top, ".gitmodules")) {
		return "", err
	}
	status, err := r.read(ctx, "", "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	for entry := range strings.SplitSeq(status, "\x00") {
		if fields := strings.SplitN(entry, " ", 9); len(fields) == 9 && fields[0] == "1" && fields[2][0] == 'S' && fields[2][2:] != ".." {
			return fields[8], nil
		}
	}
	return "", err
}

// withIndex lends work the repository with an index of its own, which starts as a copy of the
// real one, or else as tree.
func (r *Repo) withIndex(ctx context.Context, tree string, work func(*Repo) error) error {
	dir, err := os.MkdirTemp("", "aerie-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index, runner, lent := filepath.Join(dir, "index"), *r.runner, *r
	runner.Env, lent.runner = func() []string { return append(r.runner.Env(), "GIT_INDEX_FILE="+index) }, &runner
	if real := filepath.Join(r.gitDir, "index"); tree == "" && exists(real) {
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
	return work(&lent)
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
	if signs, _ := r.line(ctx, "", "config", "--type=bool", "commit.gpgSign"); signs == "true" {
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

// Difference is one path of two trees. A mode is git's own, and "000000" where there is no file.
type Difference struct {
	Path string
	Change
	OldMode, NewMode string
}

// Differences compares two trees, in the order of their paths.
func (r *Repo) Differences(ctx context.Context, from, to string) (all []Difference, err error) {
	out, err := r.read(ctx, "", "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	for pair := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		if raw := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(raw) == 5 {
			all = append(all, Difference{pair[1], Change{blob(raw[2]), blob(raw[3])}, raw[0], raw[1]})
		}
	}
	return all, err
}

// Diff writes the patch between two trees to a file. One that is whole also holds binary files;
// one that is not is for reading.
func (r *Repo) Diff(ctx context.Context, from, to, file string, whole bool) error {
	args := []string{"-c", "core.quotePath=false", "diff-tree", "--patch", "--no-renames", "--ignore-submodules=none", "--output=" + file}
	if whole {
		args = append(args, "--binary", "--full-index")
	}
	_, err := r.read(ctx, "", append(args, from, to)...)
	return err
}

// Text returns a blob as it would be checked out at path.
func (r *Repo) Text(ctx context.Context, blob, path string) (string, error) {
	return r.read(ctx, "", "cat-file", "--filters", "--path="+path, blob)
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
