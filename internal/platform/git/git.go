// Package git drives the git program, so that the owner's hooks, signing and
// identity hold. Paths are relative to the top of the repository.
// Start reading at Repo in git.go.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"aerie/internal/platform/fspath"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// How long another program may hold one of the repository's locks.
const lockPatience = 5 * time.Second

// Repo is one work tree.
type Repo struct {
	Top    string
	gitDir string
	runner *process.Runner
	// hooksOnly makes every commit stop once the hooks that come before it have run.
	hooksOnly bool
}

// Find returns the repository that holds dir, which need not exist yet, or nil.
// It starts no process.
func Find(runner *process.Runner, dir string) *Repo {
	for {
		gitDir := filepath.Join(dir, ".git")
		info, _ := os.Stat(gitDir)
		if info != nil && !info.IsDir() { // a linked work tree or a submodule
			link, _ := os.ReadFile(gitDir) // One that cannot be read leads to no HEAD.
			gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
			if !filepath.IsAbs(gitDir) {
				gitDir = filepath.Join(dir, gitDir)
			}
		}
		if info != nil && gitDir != dir && fspath.Exists(filepath.Join(gitDir, "HEAD")) {
			return &Repo{Top: dir, gitDir: gitDir, runner: runner}
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
	}
}

// Init makes dir a repository on the branch main.
func Init(ctx context.Context, runner *process.Runner, dir string) (*Repo, error) {
	r := &Repo{Top: dir, gitDir: filepath.Join(dir, ".git"), runner: runner}
	return r, r.write(ctx, nil, "init", "--quiet", "--initial-branch=main")
}

// GitDir returns the folder in which git keeps this work tree's index.
func (r *Repo) GitDir() string { return r.gitDir }

// CommonDir returns the folder with the hooks, settings and branches that all work trees share.
func (r *Repo) CommonDir() string {
	link, err := os.ReadFile(filepath.Join(r.gitDir, "commondir"))
	if common := strings.TrimSpace(string(link)); err == nil && filepath.IsAbs(common) {
		return common
	}
	return filepath.Join(r.gitDir, strings.TrimSpace(string(link)))
}

// withVariable returns the repository with one more variable in the environment of its commands.
func (r *Repo) withVariable(variable string) *Repo {
	runner, changed := *r.runner, *r
	runner.Env, changed.runner = func() []string { return append(r.runner.Env(), variable) }, &runner
	return &changed
}

// Busy names the operation that the owner is in the middle of, such as "a rebase".
// A commit made then would vanish with an --abort.
func (r *Repo) Busy() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"}, {"MERGE_HEAD", "a merge"},
		{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"sequencer", "a cherry-pick or revert"},
	} {
		if fspath.Exists(filepath.Join(r.gitDir, sign[0])) {
			return sign[1]
		}
	}
	return ""
}

// Checkout returns a value that changes when the owner switches branches.
func (r *Repo) Checkout() string {
	head, _ := os.ReadFile(filepath.Join(r.gitDir, "HEAD"))
	return string(head)
}

// Branch returns the short name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	if name, ok := strings.CutPrefix(strings.TrimSpace(r.Checkout()), "ref: refs/heads/"); ok {
		return name
	}
	return ""
}

// NextBranch is Branch or, on a detached HEAD, the branch that a rebase will return to or that was left last.
// It is "HEAD" if there is none.
func (r *Repo) NextBranch(ctx context.Context) string {
	if name := r.Branch(); name != "" {
		return name
	}
	for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
		ref, _ := os.ReadFile(filepath.Join(r.gitDir, rebase, "head-name")) // It is there only during a rebase.
		if name, ok := strings.CutPrefix(strings.TrimSpace(string(ref)), "refs/heads/"); ok {
			return name
		}
	}
	if name, err := r.line(ctx, "", "rev-parse", "--abbrev-ref", "@{-1}"); err == nil && name != "" {
		return name
	}
	return "HEAD"
}

// AwaitIndex waits a moment for another program to let go of the index. If it does
// not, AwaitIndex returns the lock file's path.
func (r *Repo) AwaitIndex(ctx context.Context) (stuck string) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := filepath.Join(r.gitDir, "index.lock")
	if poll.Until(ctx, func() bool { return !fspath.Exists(lock) }) != nil {
		return lock
	}
	return ""
}

// read runs a command that changes nothing, and returns its output.
func (r *Repo) read(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.Env = r.Top, r.runner.Env()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not cut a read-back short
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		for args[0] == "-c" { // The command's name follows its settings.
			args = args[2:]
		}
		return stdout.String(), fmt.Errorf("git %s: %w", args[0], &process.Error{Err: err, Output: strings.TrimSpace(stderr.String())})
	}
	return stdout.String(), nil
}

// write runs a command that changes the repository, with the given settings. It
// tries again while another program holds one of the repository's locks.
func (r *Repo) write(ctx context.Context, settings []string, args ...string) error {
	argv := slices.Concat([]string{"git"}, options(settings), args)
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	const fatal = 128 // a hook's failure gives 1, whatever it prints
	var err error
	_ = poll.Until(waiting, func() bool {
		err = r.runner.Run(ctx, r.Top, argv...)
		return exitCode(err) != fatal || !strings.Contains(err.Error(), ".lock'")
	})
	if err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

func options(settings []string) (args []string) {
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// literally ends a command's options, and names paths so that none is a pattern.
// The option --literal-pathspecs would do, but the owner's hooks would inherit it.
func literally(paths []string) []string {
	args := []string{"--"}
	for _, path := range paths {
		args = append(args, ":(literal)"+path)
	}
	return args
}

// line runs a command that changes at most the object store, and returns its one line.
func (r *Repo) line(ctx context.Context, stdin string, args ...string) (string, error) {
	out, err := r.read(ctx, stdin, args...)
	return strings.TrimSpace(out), err
}
