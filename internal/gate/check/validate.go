package check

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/process"
)

// Validate makes the check that runs a rule's `validate` on a copy of the new text.
func Validate(runner *process.Runner) func(context.Context, change.Subject) change.Report {
	return func(ctx context.Context, s change.Subject) change.Report {
		if len(s.Verdict.Validate) == 0 || !s.After.Exists {
			return change.Report{}
		}
		report := func(level change.Level, format string, err error) change.Report {
			return change.Report{Findings: one(level, "validate", format, s.Path.Name, s.Verdict.Validate[0], err)}
		}
		name := filepath.Base(s.Path.Spellings()[0])
		err := validate(ctx, runner, s, name, s.After.Text)
		switch {
		case err == nil:
			return change.Report{}
		case !saidNo(err): // it would fail on the old text too, and so pass everything
			return report(change.LevelError, "%s could not be validated by %s: %v; the owner must mend that command", err)
		case s.Before.Exists && saidNo(validate(ctx, runner, s, name, s.Before.Text)):
			return report(change.LevelNote, "%s already failed validate (%s), and still does: %v", err)
		}
		return report(change.LevelError, "%s would fail validate (%s): %v", err)
	}
}

// saidNo tells a command's own verdict from one that never started or was stopped.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	const notExecutable = 126 // this and above are a shell's, or env's, for a program that did not run to its end
	return ok && exit.Exited() && exit.ExitCode() < notExecutable
}

func validate(ctx context.Context, runner *process.Runner, s change.Subject, name, content string) error {
	dir, err := os.MkdirTemp("", "aerie-validate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return err
	}
	_, rel, _ := strings.Cut(s.Path.Name, ":")
	err = runner.Run(ctx, strings.TrimSuffix(s.Path.File, rel), process.Fill(s.Verdict.Validate, path)...)
	if failed, ok := errors.AsType[*process.Error](err); ok {
		failed.Output = strings.ReplaceAll(failed.Output, dir+"/", "")
	}
	return err
}
