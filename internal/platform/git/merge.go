package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aerie/internal/platform/process"
)

// Merge joins two texts that both came from base. It needs no repository.
func Merge(ctx context.Context, runner *process.Runner, base, ours, theirs string) (merged string, clean bool, err error) {
	dir, err := os.MkdirTemp("", "aerie-merge-")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(dir)
	for name, content := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return "", false, err
		}
	}
	merged, err = output(ctx, runner, dir, "", "merge-file", "--stdout", "ours", "base", "theirs")
	if conflicts := exitCode(err); conflicts > 0 && conflicts < 128 {
		return "", false, nil
	}
	return merged, err == nil, err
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
