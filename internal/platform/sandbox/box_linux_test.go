package sandbox_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/sandbox"
)

// folder holds a test's files. Each of them starts with its own name as its content.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, files ...string) folder {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.Equal(t, err, nil)
	f := folder{t, dir}
	for _, name := range append(files, "rules", "secret") {
		f.save(name, name)
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// save replaces a file from outside the sandbox by a rename, as an editor does.
func (f folder) save(name, content string) {
	f.t.Helper()
	path := f.path(name)
	assert.Equal(f.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+"~", []byte(content), 0o600), os.Rename(path+"~", path)), nil)
}

func (f folder) read(name string) string {
	content, err := os.ReadFile(f.path(name))
	if err != nil {
		return "(absent)"
	}
	return string(content)
}

// plan protects the named paths, and the two files of the self-test.
func (f folder) plan(paths map[string]sandbox.Access) plan {
	p := plan{Unwritable: f.path("rules"), Unreadable: f.path("secret")}
	p.Paths = map[string]sandbox.Access{p.Unwritable: sandbox.ReadOnly, p.Unreadable: sandbox.Hidden}
	for name, access := range paths {
		p.Paths[f.path(name)] = access
	}
	return p
}

func (f folder) command(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir}
	return cmd
}

// shell is a shell in a sandbox, which runs one command after another.
type shell struct {
	*sandbox.Box
	t      *testing.T
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Reader
}

func (f folder) shell(p plan, pid int) shell {
	f.t.Helper()
	cmd := f.command("sh")
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	box, err := sandbox.Start(cmd, p, pid)
	assert.Equal(f.t, errors.Join(inputErr, outputErr, err), nil)
	f.t.Cleanup(func() { box.Close(); _ = cmd.Wait() })
	return shell{box, f.t, cmd, input, bufio.NewReader(output)}
}

// run returns what a command printed, followed by "(failed)" if it failed.
func (s shell) run(command string) string {
	s.t.Helper()
	fmt.Fprintf(s.input, "(%s) 2>/dev/null || printf '(failed)'; printf '\\0'\n", command)
	out, err := s.output.ReadString(0)
	assert.Equal(s.t, err, nil)
	return strings.TrimSpace(strings.TrimSuffix(out, "\x00"))
}

func (s shell) allows(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		assert.Equal(s.t, command+": "+s.run(command), command+": ")
	}
}

func (s shell) refuses(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		assert.Equal(s.t, command+": "+s.run(command), command+": (failed)")
	}
}

func (s shell) comesToRefuse(command string) {
	s.t.Helper()
	assert.Eventually(s.t, command+" to be refused", func() bool { return s.run(command) == "(failed)" })
}

func TestTheLongestPathDecidesWhatMayBeWritten(t *testing.T) {
	f := newFolder(t, "skills/a", "skills/cache/b", "skills/cache/index", "skills-old/c")
	s := f.shell(f.plan(map[string]sandbox.Access{"skills": sandbox.ReadOnly, "skills/cache": sandbox.Writable, "skills/cache/index": sandbox.ReadOnly}), 0)
	s.refuses("echo x >skills/a", "rm skills/a", "chmod +x skills/a", "touch skills/new", "mv skills other", "echo x >skills/cache/index", "rm rules")
	s.allows("printf x >skills/cache/b", "printf x >skills/cache/new", "printf x >skills-old/c")
	assert.Equal(t, s.run("cat skills/a"), "skills/a")
	assert.Equal(t, f.read("skills/cache/b")+f.read("skills/cache/new")+f.read("skills-old/c"), "xxx")
}

func TestAPinnedFolderStaysButWhatItHoldsMayChange(t *testing.T) {
	f := newFolder(t, "pinned/a", "above/deep/rule", "above/b")
	s := f.shell(f.plan(map[string]sandbox.Access{"pinned": sandbox.Pinned, "above/deep/rule": sandbox.ReadOnly}), 0)
	s.allows("rm pinned/a", "mv above/b above/c", "touch above/deep/new")
	s.refuses("rmdir pinned", "mv pinned other", "mv above other", "mv above/deep above/other")
}

func TestAHiddenFolderShowsOnlyWhatIsOpenedAgain(t *testing.T) {
	f := newFolder(t, "home/token", "home/inside/settings", "home/inside/calls", "home/inside/key", "home/deep/log")
	s := f.shell(f.plan(map[string]sandbox.Access{
		"home": sandbox.Hidden, "home/inside": sandbox.ReadOnly, "home/inside/calls": sandbox.Writable, "home/inside/key": sandbox.Hidden,
		"home/deep/log": sandbox.Writable, "home/missing": sandbox.Writable,
	}), 0)
	assert.Equal(t, s.run("ls home; cat home/inside/settings"), "deep\ninside\nhome/inside/settings")
	s.refuses("cat secret", "echo x >secret", "cat home/token", "cat home/inside/key", "touch home/new", "echo x >home/inside/settings")
	s.allows("printf x >home/inside/calls", "printf x >home/deep/log")
	assert.Equal(t, f.read("home/inside/calls")+f.read("home/deep/log"), "xx")
}

func TestAPrivateFolderIsEmptyAndTheCommandsOwn(t *testing.T) {
	f := newFolder(t, "private/owners")
	s := f.shell(f.plan(map[string]sandbox.Access{"private": sandbox.Private}), 0)
	assert.Equal(t, s.run("touch private/mine; ls private"), "mine")
	assert.Equal(t, f.read("private/mine")+" "+f.read("private/owners"), "(absent) private/owners")
}

func TestAFileThatTheOwnerReplacesKeepsItsAccess(t *testing.T) {
	f := newFolder(t, "closed/open")
	s := f.shell(f.plan(map[string]sandbox.Access{"closed": sandbox.ReadOnly, "closed/open": sandbox.Writable}), 0)
	for _, content := range []string{"once", "twice"} {
		for _, name := range []string{"rules", "secret", "closed/open"} {
			f.save(name, content)
		}
		<-s.Changed
		s.comesToRefuse("true >>rules")
		s.comesToRefuse("cat secret")
		assert.Eventually(t, "the open file to be writable", func() bool { return s.run("true >>closed/open") == "" })
		assert.Equal(t, s.run("cat rules"), content)
	}
}

func TestAMissingPathIsProtectedOnceItHasContent(t *testing.T) {
	f := newFolder(t)
	p := f.plan(map[string]sandbox.Access{"later": sandbox.ReadOnly, "folder/deep/later": sandbox.ReadOnly})
	p.Vacant = []string{f.path("later")}
	s := f.shell(p, 0)
	assert.Equal(t, fmt.Sprint(s.Vacant), fmt.Sprint(p.Vacant))
	s.allows("touch later")
	<-s.Changed
	s.allows("rm later", "echo content >later")
	s.comesToRefuse("true >>later")

	f.save("folder/deep/later", "content")
	s.comesToRefuse("true >>folder/deep/later")
}

func TestANewFileThatConcernsThePlanIsProtected(t *testing.T) {
	f := newFolder(t, "prompts/old.md")
	p := f.plan(nil)
	p.Watched, p.Pattern = f.path("prompts"), f.path("prompts/*.md")
	s := f.shell(p, 0)
	f.save("prompts/new.txt", "content")
	f.save("prompts/new.md", "content")
	s.comesToRefuse("true >>prompts/new.md")
	s.refuses("true >>prompts/old.md")
	s.allows("true >>prompts/new.txt")
}

func TestTheCommandHasItsSettingAndNoneOfTheSupervisors(t *testing.T) {
	f := newFolder(t)
	s := f.shell(f.plan(nil), 4321)
	assert.Equal(t, s.run("echo $$ $HOME; pwd; id -u"), fmt.Sprintf("4321 %s\n%[1]s\n%d", f.dir, os.Geteuid()))
	assert.Lacks(t, s.run("env"), "AERIE_")
	assert.Equal(t, s.run("ls /proc/self/fd"), "0\n1\n2\n3") // The last is the folder that ls reads.
	assert.Equal(t, s.run("awk '/^(CapEff|NoNewPrivs)/ { print $2 }' /proc/self/status"), "0000000000000000\n1")
}

func TestTheCommandsEndIsReportedAsAShellWould(t *testing.T) {
	f := newFolder(t)
	s := f.shell(f.plan(nil), 0)
	fmt.Fprintln(s.input, "exit 7")
	status, err := s.Next()
	assert.Equal(t, fmt.Sprint(status.ExitStatus(), err, s.cmd.Wait()), "7 <nil> exit status 7")

	s = f.shell(f.plan(nil), 0)
	s.Signal(syscall.SIGSTOP)
	status, err = s.Next()
	assert.Equal(t, fmt.Sprint(status.Stopped(), err), "true <nil>")
	s.Signal(syscall.SIGCONT)
	s.allows("true")
	s.Signal(syscall.SIGTERM)
	status, err = s.Next()
	assert.Equal(t, fmt.Sprint(status.Signal(), err, s.cmd.Wait()), "terminated <nil> exit status 143")
}

func TestAllThatWasStartedEndsWithTheSandbox(t *testing.T) {
	f := newFolder(t)
	for name, end := range map[string]func(shell){
		"the command ends":  func(s shell) { fmt.Fprintln(s.input, "exit") },
		"the box is closed": func(s shell) { s.Close() },
		"the supervisor is killed": func(s shell) {
			assert.Equal(t, s.cmd.Process.Kill(), nil)
			_, err := s.Next()
			assert.Contains(t, fmt.Sprint(err), "supervisor was killed")
		},
	} {
		s := f.shell(f.plan(nil), 0)
		s.allows("(sleep 60; echo survived) &")
		end(s)
		rest, err := io.ReadAll(s.output) // It ends when the last process that could write has ended.
		assert.Equal(t, fmt.Sprint(name, ": ", string(rest), err), name+": <nil>")
	}
}

func TestAStartThatFailsSaysWhyAndDoesNotBlameTheSystem(t *testing.T) {
	f := newFolder(t, "hidden/a/file")
	untestable := f.plan(nil)
	untestable.Unwritable = f.path("missing")
	for want, c := range map[string]struct {
		program, dir string
		plan         plan
	}{
		"executable file not found":    {"no-such-program", "", f.plan(nil)},
		"rules cannot be started":      {f.path("rules"), "", f.plan(nil)},
		"the sandbox cannot be tested": {"true", "", untestable},
		"the working folder is hidden": {"true", "hidden/a", f.plan(map[string]sandbox.Access{"hidden": sandbox.Hidden})},
		"the working folder is gone":   {"true", "missing", f.plan(nil)},
	} {
		cmd := f.command(c.program)
		cmd.Dir = f.path(c.dir)
		_, err := sandbox.Start(cmd, c.plan, 0)
		assert.Contains(t, fmt.Sprint(err), want)
		assert.Equal(t, errors.Is(err, sandbox.ErrUnavailable), false)
	}
}

func TestWithNoCommandTheSandboxIsOnlyTested(t *testing.T) {
	f := newFolder(t)
	cmd := &exec.Cmd{Env: []string{}}
	box, err := sandbox.Start(cmd, f.plan(nil), 0)
	assert.Equal(t, err, nil)
	defer box.Close()
	assert.Equal(t, cmd.Wait(), nil)
}
