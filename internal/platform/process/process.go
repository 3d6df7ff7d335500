// Package process runs other programs so that a crash of Aerie neither hurts them
// nor forgets them.
//
// A child writes its output to a locked file instead of a pipe. If Aerie dies, the
// child gets no SIGPIPE and goes on, and the lock that it inherited tells the next
// Aerie that it is still at work.
// Start reading at Runner.Run.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"aerie/internal/platform/poll"
)

// Limit is how long a check, a verify or a commit may take.
const Limit = 60 * time.Second

const (
	keptOutput = 2000
	// A child is asked to stop this long before it is killed, so that git can
	// remove its lock files.
	grace = 2 * time.Second
)

// Runner starts children, and knows those that an earlier Aerie left behind.
type Runner struct {
	// Dir holds one file for each running child.
	Dir string
	// Env returns the environment that children get.
	Env func() []string
}

// Error is a child that failed, with the end of what it printed.
type Error struct {
	Output string
	Err    error
}

func (e *Error) Error() string {
	if e.Output == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + ": " + e.Output
}

func (e *Error) Unwrap() error { return e.Err }

// Run runs argv in dir, without a shell and for at most Limit. A failure is an *Error.
func (r *Runner) Run(ctx context.Context, dir string, argv ...string) error {
	ctx, cancel := limited(ctx)
	defer cancel()
	_, err := r.run(ctx, Job{Dir: dir, Argv: argv})
	return err
}

// Output is Run for a job whose standard output is wanted, whole.
func (r *Runner) Output(ctx context.Context, job Job) (_ string, err error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	if job.stdout, err = os.CreateTemp("", "aerie-output-"); err != nil {
		return "", err
	}
	defer job.stdout.Close()
	if err := os.Remove(job.stdout.Name()); err != nil {
		return "", err
	}
	_, err = r.run(ctx, job)
	if failed, ok := errors.AsType[*Error](err); ok { // Some programs report a failure on standard output.
		failed.Output = strings.TrimSpace(tail(job.stdout, 0) + "\n" + failed.Output)
	}
	output, readErr := io.ReadAll(io.NewSectionReader(job.stdout, 0, math.MaxInt64))
	return string(output), cmp.Or(err, readErr)
}

func limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, Limit, fmt.Errorf("stopped at the limit of %d s", Limit/time.Second))
}

// LaunchdLabel names Aerie's own job to launchd.
const LaunchdLabel = "local.aerie"

// Starter starts a command in a sandbox. The caller calls release once the command has ended.
type Starter func(*exec.Cmd) (release func(), _ error)

// Start starts cmd. A nil Starter does that with no sandbox.
func (s Starter) Start(cmd *exec.Cmd) (release func(), _ error) {
	if s == nil {
		return func() {}, cmd.Start()
	}
	return s(cmd)
}

// Job is a program that may take as long as its context allows.
type Job struct {
	Dir   string
	Argv  []string
	Stdin string
	// Env is added to the environment.
	Env []string
	// Log, if set, gets all that it prints. It must be open for appending and reading.
	Log *os.File
	// Starter, if set, starts it in a sandbox.
	Starter Starter

	whole bool
	// stdout, if set, gets its standard output in place of Log.
	stdout *os.File
}

// Work runs a job, and returns the end of what it printed. However it ends, so does all that it started.
func (r *Runner) Work(ctx context.Context, job Job) (string, error) {
	job.whole = true
	return r.run(ctx, job)
}

func (r *Runner) run(ctx context.Context, job Job) (output string, err error) {
	argv := job.Argv
	out, err := os.CreateTemp(r.Dir, "starting-")
	if err != nil {
		return "", fmt.Errorf("keep track of %s: %w", argv[0], err)
	}
	name := out.Name()
	defer func() { _ = errors.Join(out.Close(), os.Remove(name)) }()
	if err := syscall.Flock(int(out.Fd()), syscall.LOCK_EX); err != nil {
		return "", fmt.Errorf("keep track of %s: %w", argv[0], err)
	}
	log := cmp.Or(job.Log, out)
	from, _ := log.Seek(0, io.SeekEnd) // from the start, if it cannot tell
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = job.Dir, slices.Concat(r.Env(), job.Env)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = cmp.Or(job.stdout, log), log, []*os.File{out}
	if job.Stdin != "" {
		cmd.Stdin = strings.NewReader(job.Stdin)
	}
	// In a session of its own it misses Ctrl-C, and a prompt fails at once instead of hanging.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	release, err := job.Starter.Start(cmd)
	if err != nil {
		return "", &Error{Err: err}
	}
	defer release()
	if byPid := filepath.Join(r.Dir, strconv.Itoa(cmd.Process.Pid)); os.Rename(name, byPid) == nil {
		name = byPid
	}
	if err = cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) { // it ended well, without reading all its input
		err = nil
	}
	stopped := err != nil && ctx.Err() != nil
	if stopped || job.whole {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // what is left of its group
	}
	if stopped {
		err = context.Cause(ctx)
	}
	if err != nil || job.whole {
		output = tail(log, from)
	}
	if err != nil {
		return output, &Error{Output: output, Err: err}
	}
	return output, nil
}

// tail returns the last lines of f after start. A line is kept whole or not at all, so that a
// credential is never cut into a piece that masking would miss.
func tail(f *os.File, start int64) string {
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	from := max(info.Size()-keptOutput, start)
	b, _ := io.ReadAll(io.NewSectionReader(f, from, keptOutput))
	s := string(b)
	if from > start {
		_, s, _ = strings.Cut(s, "\n")
		s = "…\n" + s
	}
	return strings.TrimSpace(s)
}

// AwaitOrphans returns once no child of an earlier Aerie is running. One that is
// still running after Limit is killed.
func (r *Runner) AwaitOrphans(ctx context.Context) error {
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()
	for _, entry := range entries {
		path := filepath.Join(r.Dir, entry.Name())
		pid, _ := strconv.Atoi(entry.Name())
		// A daemon that the child started may hold the lock for ever, so the child's
		// own end counts too.
		err := poll.Until(ctx, func() bool { return !Held(path) || (pid > 0 && syscall.Kill(pid, 0) != nil) })
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil && pid > 0 {
			_ = syscall.Kill(-pid, syscall.SIGKILL)
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// EndOrphans kills each child of an earlier Aerie that is still running, with its group.
func (r *Runner) EndOrphans(ctx context.Context) {
	entries, _ := os.ReadDir(r.Dir) // with no folder there is none
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	for _, entry := range entries {
		path := filepath.Join(r.Dir, entry.Name())
		if pid, _ := strconv.Atoi(entry.Name()); pid > 1 && Held(path) {
			_ = syscall.Kill(-pid, syscall.SIGKILL)
			_ = poll.Until(ctx, func() bool { return !Held(path) })
		}
	}
}

// Held reports whether some process holds an exclusive lock on the file.
func Held(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Environ is this process's environment without Aerie's own variables, the named
// secrets, and the variables that would point git at another repository.
func Environ(secrets []string) []string {
	gitPlaces := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "AERIE_") || name == "PWD" || slices.Contains(secrets, name) || slices.Contains(gitPlaces, name)
	})
}
