package guard_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

const settings = `listen: 127.0.0.1:0
roots: [{name: agent, path: ~/agent}, {name: hermes, path: ~/.hermes}]
rules:
  - {match: 'agent:{SOUL.md,AGENTS.md,memories/USER.md,linked.md}', tier: free}
  - {match: 'agent:prompts/*.md', tier: free}
  - {match: 'agent:config.yaml', tier: approval, verify: [sh, check.sh]}
  - {match: 'agent:{skills,hooks}/**', except: ['**/__pycache__/**'], tier: approval}
  - {match: 'agent:MOOD.md', tier: free, auto: true}
  - {match: 'agent:journal/**', watch: record}
  - {match: 'agent:{.env,diary.md}', hidden: true}
  - {match: 'hermes:{state.db,tokens/**}', hidden: true}
  - {match: 'hermes:cron/jobs.json', tier: deny}
asana: {token: 'file:~/asana.key', workspace: '1', url: 'http://127.0.0.1:1'}
guard: {protect: [~/bin], hide: [~/private], allow: [~/.zshrc]}
`

const files = `mkdir -p .aerie agent/memories agent/prompts agent/skills/tea/__pycache__ agent/journal agent/logs .hermes/tokens .hermes/cron \
	dotfiles bin private project run/systemd
for f in SOUL.md config.yaml memories/USER.md prompts/brief.md skills/tea/SKILL.md MOOD.md journal/monday.md .env diary.md; do echo 'one: 1' >agent/$f; done
for f in dotfiles/linked.md dotfiles/bashrc .zshrc .profile bin/tool private/letter asana.key .hermes/state.db .hermes/cron/jobs.json; do echo '# text' >$f; done
echo true >agent/check.sh
ln -s ../dotfiles/linked.md agent/linked.md
ln -s dotfiles/bashrc .bashrc
git config --global user.name Owner; git config --global user.email owner@example.test
cd agent; git init -q -b main; git add .; git commit -qm first
git switch -qc other; echo other >SOUL.md; git commit -qam other; git switch -q main
`

// user is an ordinary account with a scratch home, which has Aerie's home, two roots and the program.
type user struct {
	*testing.T
	home    string
	account *syscall.Credential
}

// newUser uses the account nobody if the tests run as root.
func newUser(t *testing.T) *user {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "aerie-guard-") //nolint:usetesting // Another account must be able to reach it.
	u := &user{T: t, home: dir}
	u.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 {
		const nobody = 65534
		u.account = &syscall.Credential{Uid: nobody, Gid: nobody}
		u.must(os.Chown(dir, nobody, nobody))
	}
	program, err := os.Open(os.Args[0])
	u.must(err)
	defer program.Close()
	install := u.command("mkdir programs; cat >programs/aerie; chmod 755 programs/aerie")
	install.Stdin = program
	u.must(install.Run())
	u.run(files)
	u.run(`printf %s "$1" >.aerie/aerie.yaml`, settings)
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) command(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(u.Context()), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Env = []string{"BE_AERIE=1", "HOME=" + u.home, "PATH=" + u.home + "/programs:" + os.Getenv("PATH"), "SHELL=/bin/bash",
		"XDG_RUNTIME_DIR=" + u.home + "/run", "TMUX_TMPDIR=" + u.home + "/run", "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0"}
	cmd.Dir, cmd.SysProcAttr = u.home, &syscall.SysProcAttr{Credential: u.account, Setsid: true}
	return cmd
}

// try runs a script of the owner's, and returns all that it printed.
func (u *user) try(script string, args ...string) (string, error) {
	out, err := u.command(script, args...).CombinedOutput()
	return string(out), err
}

func (u *user) run(script string, args ...string) string {
	u.Helper()
	out, err := u.try(script, args...)
	if err != nil {
		u.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

const guarded = `exec aerie guard -- sh -ec "$1"`

// start runs a script in the background, until the test ends.
func (u *user) start(script string, args ...string) *exec.Cmd {
	u.Helper()
	cmd := u.command(script, args...)
	cmd.Stdout, cmd.Stderr = u.Output(), u.Output()
	u.must(cmd.Start())
	u.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
		}
	})
	return cmd
}

// serve starts the service, on a private Postgres.
func (u *user) serve() *exec.Cmd {
	u.Helper()
	pgtest.SeedPrivate(u.T, u.home+"/.aerie/postgres")
	service := u.start("exec aerie serve 2>serve.log")
	assert.Eventually(u.T, "the service", func() bool {
		if u.read(".aerie/serve.url") == "" {
			return false
		}
		_, err := u.try("aerie list")
		return err == nil
	})
	return service
}

// agent starts a guarded script, and returns once it runs.
func (u *user) agent(script string) *exec.Cmd {
	u.Helper()
	u.run("rm -f started")
	cmd := u.start(guarded, "echo $$ >started; "+script)
	u.await("started")
	return cmd
}

// await returns a file's first line, once it has one.
func (u *user) await(name string) string {
	u.Helper()
	assert.Eventually(u.T, name, func() bool { return strings.Contains(u.read(name), "\n") })
	line, _, _ := strings.Cut(u.read(name), "\n")
	return line
}

func (u *user) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.home, name))
	return string(text)
}
