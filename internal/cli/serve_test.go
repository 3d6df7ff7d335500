package cli

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/process"
)

// owner runs the real program on a sample home with a private Postgres.
type owner struct {
	*testing.T
	dir, home, program string
	account            *syscall.Credential
}

// newOwner makes the home, whose path is too long for a socket and has spaces and quotes.
func newOwner(t *testing.T, account *syscall.Credential) *owner {
	t.Parallel()
	dir, err := os.MkdirTemp("", "aerie-owner-") //nolint:usetesting // another user cannot enter t.TempDir
	o := &owner{T: t, dir: dir, account: account, program: "aerie"}
	o.must(err)
	o.home = filepath.Join(dir, strings.Repeat("a long name ", 12)+"é", "the owner's home")
	t.Cleanup(func() {
		if pid, _ := o.postgres(); o.postgresRuns() && pid > 0 {
			o.must(syscall.Kill(pid, syscall.SIGQUIT))
			o.await("Postgres to end", func() bool { return !o.postgresRuns() })
		}
		o.must(os.RemoveAll(dir))
	})
	if account != nil {
		program, err := exec.LookPath("aerie")
		o.must(err)
		o.program = filepath.Join(dir, "aerie")
		o.must(exec.CommandContext(t.Context(), "cp", program, o.program).Run())
		o.must(errors.Join(os.Chmod(o.program, 0o755), os.Chown(dir, int(account.Uid), int(account.Gid))))
	}
	o.must(os.WriteFile(filepath.Join(dir, ".gitconfig"), []byte("[user]\nname = Owner\nemail = owner@example.test\n"), 0o644))
	o.expect(0, "Next: aerie serve", "init", "--sample")
	return o
}

func (o *owner) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *owner) await(what string, done func() bool) {
	o.Helper()
	if eventually(done) != nil {
		o.Fatalf("gave up waiting for %s\n%s\n%s", what, o.read("logs/aerie.log"), o.read("logs/postgres.log"))
	}
}

func (o *owner) read(name string) string {
	b, _ := os.ReadFile(filepath.Join(o.home, name))
	return string(b)
}

func (o *owner) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(o.Context(), 3*patience)
	o.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, o.program, args...)
	cmd.Dir, cmd.Env = o.dir, append(os.Environ(), "HOME="+o.dir, "AERIE_HOME="+o.home, "AERIE_LISTEN=127.0.0.1:0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: o.account}
	return cmd
}

func (o *owner) expect(status int, want string, args ...string) {
	o.Helper()
	cmd := o.command(args...)
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !bytes.Contains(out, []byte(want)) {
		o.Fatalf("aerie %v: %v; want status %d and %q in:\n%s", args, err, status, want, out)
	}
}

// serve returns once the service is ready.
func (o *owner) serve() *exec.Cmd {
	o.Helper()
	starts := strings.Count(o.read("logs/aerie.log"), "msg=ready")
	cmd := o.command("serve")
	cmd.Stderr = o.Output()
	o.must(cmd.Start())
	o.Cleanup(func() { _ = cmd.Wait() })
	o.await("the service", func() bool { return strings.Count(o.read("logs/aerie.log"), "msg=ready") > starts })
	return cmd
}

// postgres returns the server's process id and its socket's folder.
func (o *owner) postgres() (pid int, socket string) {
	lines := append(strings.Split(o.read("postgres/data/postmaster.pid"), "\n"), make([]string, 5)...)
	pid, _ = strconv.Atoi(lines[0])
	return pid, lines[4]
}

// postgresRuns goes by the lock that each of the server's processes inherits.
func (o *owner) postgresRuns() bool {
	return process.Held(filepath.Join(o.home, "postgres", "running.lock"))
}

// stop checks that the signal ends the service well, and that nothing is left.
func (o *owner) stop(service *exec.Cmd, signal syscall.Signal) {
	o.Helper()
	pid, socket := o.postgres()
	o.must(service.Process.Signal(signal))
	o.must(service.Wait())
	if pid == 0 || syscall.Kill(pid, 0) == nil {
		o.Errorf("Postgres, process %d, did not end with the service", pid)
	}
	o.nothingLeft(socket)
}

func (o *owner) nothingLeft(sockets ...string) {
	o.Helper()
	if o.postgresRuns() {
		o.Error("a process of Postgres is left")
	}
	for _, path := range append(sockets, filepath.Join(o.home, "serve.url"), filepath.Join(o.home, "postgres/data/postmaster.pid")) {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			o.Errorf("%s is left", path)
		}
	}
}

func TestFirstRunLeavesNoProcess(t *testing.T) {
	assert.Slow(t)
	const nobody = 65534 // initdb needs a user that has a name
	for name, account := range map[string]*syscall.Credential{"as this user": nil, "as an unprivileged user": {Uid: nobody, Gid: nobody}} {
		t.Run(name, func(t *testing.T) {
			if account != nil && os.Geteuid() != 0 {
				t.Skip("this user is already unprivileged")
			}
			if _, err := user.LookupId(strconv.Itoa(nobody)); account != nil && err != nil {
				t.Skip(err)
			}
			o := newOwner(t, account)
			cmd := o.command("serve", "--chat")
			cmd.Stdin = strings.NewReader("go\n")
			out, err := cmd.CombinedOutput()
			if err != nil || !bytes.Contains(out, []byte("+Start with what is blocked")) || !bytes.Contains(out, []byte("committed as")) {
				t.Fatalf("%v; want the diff and the commit in:\n%s\n%s", err, out, o.read("logs/postgres.log"))
			}
			if !strings.Contains(o.read("sample/os/agent/prompts/morning-brief.md"), "what is blocked") {
				t.Error("the change was not written")
			}
			if info, err := os.Stat(o.home); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("the home is not closed to other users: %v, %v", info, err)
			}
			if log := o.read("logs/postgres.log"); !strings.Contains(log, "listening on Unix socket") || strings.Contains(log, "listening on IPv") {
				t.Errorf("Postgres must listen on a socket only:\n%s", log)
			}
			o.nothingLeft()
		})
	}
}

func TestCrashesLoseNothing(t *testing.T) {
	assert.Slow(t)
	o := newOwner(t, nil)
	service := o.serve()
	o.expect(0, "Proposal 2 is pending", "propose", "hermes:SOUL.md", "--append", "Be brief.", "-m", "be brief")

	orphan, socket := o.postgres()
	o.must(service.Process.Kill())
	_ = service.Wait()
	if !o.postgresRuns() {
		t.Fatal("Postgres did not outlive the service, so there is nothing to recover from")
	}
	o.expect(1, "the service is not running", "list")
	service = o.serve()
	o.expect(0, "+Be brief.", "show", "2")
	second, _ := o.postgres()
	if _, err := os.Stat(socket); second == orphan || second == 0 || err == nil {
		t.Fatalf("the orphan, process %d, or its socket is still in use", orphan)
	}

	o.must(syscall.Kill(second, syscall.SIGKILL))
	o.await("Postgres to come back", func() bool {
		pid, _ := o.postgres()
		return pid != second && pid != 0 && o.command("list").Run() == nil
	})
	o.await("the approval, which is harmless to repeat", func() bool { return o.command("approve", "2").Run() == nil })
	if n := strings.Count(o.read("sample/hermes/SOUL.md"), "Be brief."); n != 1 {
		t.Errorf("the change was applied %d times", n)
	}
	o.expect(0, "The record is intact", "audit", "verify")
	o.stop(service, syscall.SIGINT)
}

func TestSignalsAndASecondService(t *testing.T) {
	assert.Slow(t)
	o := newOwner(t, nil)
	service := o.serve()
	first, _ := o.postgres()
	o.expect(1, "another aerie serve is already running", "serve")
	if pid, _ := o.postgres(); pid != first {
		t.Errorf("the second service disturbed the first one's Postgres")
	}

	hangUp := func(settings, logged string) {
		o.must(os.WriteFile(filepath.Join(o.home, "aerie.yaml"), []byte(settings), 0o600))
		o.must(service.Process.Signal(syscall.SIGHUP))
		o.await(logged, func() bool { out, _ := o.command("log").Output(); return bytes.Contains(out, []byte(logged)) })
	}
	o.expect(0, `"tier":"free"`, "explain", "hermes:SOUL.md", "--json")
	hangUp("roots: [{name: hermes, path: sample/hermes}]\n", "reloaded: 1 roots")
	o.expect(0, `"tier":"approval"`, "explain", "hermes:SOUL.md", "--json")
	hangUp("ruts: []\n", "not reloaded")
	o.expect(0, `"tier":"approval"`, "explain", "hermes:SOUL.md", "--json")
	o.stop(service, syscall.SIGTERM)
}

func TestStopDuringTheFirstStart(t *testing.T) {
	assert.Slow(t)
	o := newOwner(t, nil)
	service := o.command("serve")
	o.must(service.Start())
	o.await("initdb", o.postgresRuns)
	o.must(service.Process.Signal(syscall.SIGTERM))
	o.must(service.Wait())
	o.nothingLeft()
	o.expect(0, "put blocked tasks first", "serve", "--chat")
	o.nothingLeft()
}
