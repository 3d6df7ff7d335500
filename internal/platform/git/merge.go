package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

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
