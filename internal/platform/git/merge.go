package git

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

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
