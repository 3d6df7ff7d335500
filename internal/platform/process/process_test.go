package process_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runner fails the test if anything is left in its folder at the end.
func runner(t *testing.T) *process.Runner {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIVEN=yes"}
	r := &process.Runner{Dir: t.TempDir(), Env: func() []string { return env }}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(r.Dir); len(left) > 0 {
			t.Errorf("files are left behind: %v", left)
		}
	})
	return r
}

func failure(t *testing.T, script string) *process.Error {
	t.Helper()
	e, ok := errors.AsType[*process.Error](runner(t).Run(t.Context(), t.TempDir(), "sh", "-c", script))
	if !ok {
		t.Fatalf("%s did not fail with a process.Error", script)
	}
	return e
}

func TestRunGivesOnlyItsFolderArgumentsAndEnvironment(t *testing.T) {
	t.Setenv("WITHHELD", "leaked")
	dir := t.TempDir()
	must(t, runner(t).Run(t.Context(), dir, "sh", "-c", `echo "$GIVEN,$WITHHELD,$0,$(cat)" >out`, "$HOME; *"))
	if b, _ := os.ReadFile(filepath.Join(dir, "out")); string(b) != "yes,,$HOME; *,\n" {
		t.Errorf("the child saw %q", b)
	}
}

func TestFailureHasTheChildsOwnWords(t *testing.T) {
	for script, want := range map[string]string{
		"echo out; echo err >&2; exit 3": "exit status 3: out\nerr",
		"exit 1":                         "exit status 1",
	} {
		if got := failure(t, script).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	err := runner(t).Run(t.Context(), t.TempDir(), "aerie-no-such-program")
	if !errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), "aerie-no-such-program") {
		t.Errorf("a missing program gives %v", err)
	}
}

func TestTailKeepsWholeLines(t *testing.T) {
	out := failure(t, `i=1000; while [ $i -lt 2000 ]; do echo "line number $i"; i=$((i+1)); done; exit 1`).Output
	if !strings.HasPrefix(out, "…\nline number 1") || !strings.HasSuffix(out, "\nline number 1999") || len(out) > 2010 {
		t.Errorf("the tail is %q", out)
	}
}

func TestCancelAsksTheChildToStop(t *testing.T) {
	r, dir := runner(t), t.TempDir()
	gate := filepath.Join(dir, "gate")
	must(t, syscall.Mkfifo(gate, 0o600))
	ctx, cancel := context.WithCancelCause(t.Context())
	done := make(chan error)
	go func() { done <- r.Run(ctx, dir, "sh", "-c", `trap 'echo tidied; exit 1' TERM; cat gate`) }()
	open, err := os.OpenFile(gate, os.O_WRONLY, 0) // returns once cat is reading
	must(t, err)
	defer open.Close()
	must(t, poll.Until(t.Context(), func() bool {
		byPid, _ := filepath.Glob(filepath.Join(r.Dir, "[0-9]*"))
		return len(byPid) == 1 && process.Held(byPid[0])
	}))
	cause := errors.New("shutting down")
	cancel(cause)
	if err := <-done; !errors.Is(err, cause) || !strings.Contains(err.Error(), "tidied") {
		t.Errorf("got %v, want the cause and the child's last words", err)
	}
}

// orphan starts a child as an earlier Aerie would have left it. It runs the script
// once its input is closed.
func orphan(t *testing.T, r *process.Runner, script string) (cmd *exec.Cmd, input io.Closer, record string) {
	t.Helper()
	lock, err := os.CreateTemp(r.Dir, "")
	must(t, err)
	defer lock.Close()
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	cmd = exec.CommandContext(t.Context(), "sh", "-c", "read line; "+script)
	cmd.Dir, cmd.Env, cmd.Stdout = t.TempDir(), r.Env(), lock
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err = cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	record = filepath.Join(r.Dir, strconv.Itoa(cmd.Process.Pid))
	must(t, os.Rename(lock.Name(), record))
	return cmd, input, record
}

func TestAwaitOrphansWaits(t *testing.T) {
	r := runner(t)
	cmd, input, record := orphan(t, r, ": >committed")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.AwaitOrphans(cancelled); !errors.Is(err, context.Canceled) || !process.Held(record) {
		t.Fatalf("a cancelled wait gives %v, and must leave the orphan on record", err)
	}
	must(t, input.Close())
	must(t, r.AwaitOrphans(t.Context()))
	if _, err := os.Stat(filepath.Join(cmd.Dir, "committed")); err != nil {
		t.Errorf("it returned before the orphan was done: %v", err)
	}
	must(t, cmd.Wait())
}

func TestAwaitOrphansKillsAtTheLimit(t *testing.T) {
	r := runner(t)
	cmd, _, _ := orphan(t, r, "exit 0")
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	must(t, r.AwaitOrphans(late))
	if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("the orphan ended with %v", err)
	}
}

func TestAwaitOrphansSparesAProcessThatReusedTheNumber(t *testing.T) {
	r := runner(t)
	cmd, input, record := orphan(t, r, "exit 0")
	must(t, errors.Join(os.Remove(record), os.WriteFile(record, nil, 0o600)))
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	must(t, errors.Join(r.AwaitOrphans(late), input.Close(), cmd.Wait()))
}

func TestAwaitOrphansIgnoresADaemonThatKeptTheLock(t *testing.T) {
	r := runner(t)
	ended, endedInput, record := orphan(t, r, "exit 0")
	must(t, errors.Join(endedInput.Close(), ended.Wait()))
	daemon, input, held := orphan(t, r, "exit 0")
	must(t, os.Rename(held, record))
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that any waiting is an error
	must(t, errors.Join(r.AwaitOrphans(ctx), input.Close(), daemon.Wait()))
}

func TestEnviron(t *testing.T) {
	kept := map[string]bool{
		"AERIE_TOKEN": false, "ZULIP_KEY": false, "GIT_DIR": false, "GIT_INDEX_FILE": false, "PWD": false,
		"ZULIP_KEY_NAME": true, "GIT_AUTHOR_NAME": true, "SSH_AUTH_SOCK": true, "HOME": true,
	}
	for name := range kept {
		t.Setenv(name, "a=b")
	}
	env := process.Environ([]string{"ZULIP_KEY"})
	for name, want := range kept {
		if got := slices.Contains(env, name+"=a=b"); got != want {
			t.Errorf("%s is kept: %t, want %t", name, got, want)
		}
	}
}
