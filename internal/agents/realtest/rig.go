// Package realtest drives the real agents against the real aerie program, with a scripted model.
//
// Its tests have the build tag `real`, and `make test-real` runs them. With RECORD=1 they also
// write what reached the hook to testdata, which an ordinary test replays without any agent.
// Start reading at Start, and then Rig.Turn in turn.go.
package realtest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/platform/process"
)

const (
	// Absent is what Read returns for a file that does not exist.
	Absent = "(absent)"
	// patience only ends a program that would otherwise hang.
	patience = 4 * time.Minute
)

// offline sends whatever an agent would fetch from outside to the scripted model, which refuses it.
var offline = []string{"HTTPS_PROXY={MODEL}", "HTTP_PROXY={MODEL}", "NO_PROXY=127.0.0.1,localhost", "NODE_USE_ENV_PROXY=1"}

// repository is the module's folder, and program the aerie that Main built.
var repository, program string

// Main builds aerie and aerie-hook, and runs the tests beside Postgres.
func Main(m *testing.M) int {
	repository, _ = filepath.Abs("../../..") // The build fails if the folder is not known.
	program = filepath.Join(repository, ".build", "realtest", "aerie")
	build := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-ldflags=-w -X aerie/internal/platform/build.release=realtest", "-o", filepath.Dir(program)+"/", "aerie/cmd/...")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building aerie: %v\n%s", err, out)
		return 1
	}
	return pgtest.Main(m)
}

// Setup is an owner's machine before Aerie comes. In any text that a test gives, {HOME} stands for
// the scratch home and {MODEL} for the scripted model's address.
type Setup struct {
	// Agent is the preset's name. Init has further arguments of aerie init.
	Agent string
	Init  []string
	// Program, if set, is the aerie of an earlier release. Settings are added to aerie.yaml.
	Program, Settings string
	// Files has the text of each file, by its path in the home.
	Files map[string]string
	// Env is added to the otherwise empty environment of every program.
	Env []string
	// Prepare, if set, runs before aerie init.
	Prepare func(*Rig)
	// Chat returns the command with which the agent takes one turn.
	Chat func(r *Rig, prompt string) []string
}

// Rig is a scratch home with an agent and Aerie in it. Programs run in its folder named project.
type Rig struct {
	Setup
	T     *testing.T
	Home  string
	Model *Model
	// Recording is set to false by a test for turns that cannot be replayed without the agent.
	Recording bool
	// Before has calls that start each turn, and whose results are left out. Rows makes them only in its first.
	Before []Call

	// bin is where the agent finds aerie.
	bin, path, database string
	stop                func()
	tape                tape
	// counts has how many checks of each kind have passed.
	counts map[string]int
}

// New makes the home with its files, and no Aerie.
func New(t *testing.T, setup Setup) *Rig {
	t.Helper()
	r := &Rig{Setup: setup, T: t, Model: newModel(t), counts: map[string]int{}}
	r.Program = cmp.Or(r.Program, program)
	var err error
	r.Home, err = filepath.EvalSymlinks(t.TempDir())
	r.Must(err)
	r.bin, err = os.MkdirTemp(filepath.Dir(r.Program), "bin") //nolint:usetesting // A hard link cannot leave the program's file system.
	r.Must(err)
	t.Cleanup(func() { _ = os.RemoveAll(r.bin) })
	r.path = "/usr/bin:/bin"
	if setup.Chat != nil {
		tools := filepath.Join(repository, ".tools", "agents")
		r.path = fmt.Sprintf("%[1]s/node/bin:%[1]s/npm/node_modules/.bin:%[1]s/skills/node_modules/.bin:%[1]s/browser/node_modules/.bin:%[1]s/hermes/bin:%s", tools, r.path)
		// An agent's login shell would lose that PATH.
		r.Must(os.WriteFile(r.Path(".profile"), []byte("PATH="+process.Quote(r.path)+"\n"), 0o600))
	}
	r.Must(os.Mkdir(r.Path("project"), 0o700))
	for path, text := range setup.Files {
		r.Write(path, text)
	}
	if setup.Prepare != nil {
		setup.Prepare(r)
	}
	return r
}

// Start does what an owner does: aerie init, serve and connect, and a yes to what that proposes.
func Start(t *testing.T, setup Setup) *Rig {
	t.Helper()
	r := New(t, setup)
	r.init()
	r.Serve()
	r.Aerie("connect", r.Agent)
	for _, card := range r.Pending() {
		r.Approve(card.ID)
	}
	r.Recording = true
	t.Cleanup(r.save)
	t.Cleanup(func() { t.Logf("checked: %v", r.counts) })
	return r
}

func (r *Rig) init() {
	r.T.Helper()
	r.Aerie(append([]string{"init", "--no-database", "--preset", r.Agent}, r.Init...)...)
	r.Must(os.WriteFile(r.Path(".aerie/aerie.yaml"), []byte(r.Read(".aerie/aerie.yaml")+r.Settings), 0o600))
	if r.Program == program {
		r.database = pgtest.Migrated(r.T)
	} else {
		r.database = pgtest.Database(r.T)
	}
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Expand fills in the placeholders.
func (r *Rig) Expand(text string) string {
	return strings.NewReplacer("{HOME}", r.Home, "{MODEL}", r.Model.URL, "{BIN}", r.bin, "{DASHED}", r.dashedHome()).Replace(text)
}

// Path returns the absolute form of a path in the home.
func (r *Rig) Path(path string) string { return filepath.Join(r.Home, r.Expand(path)) }

// Write writes a file in the home. Recordings have that file from then on.
func (r *Rig) Write(path, text string) {
	r.T.Helper()
	r.Keep(path)
	r.Must(os.MkdirAll(filepath.Dir(r.Path(path)), 0o700))
	r.Must(os.WriteFile(r.Path(path), []byte(r.Expand(text)), 0o600))
}

// Read returns a file of the home, or Absent.
func (r *Rig) Read(path string) string {
	r.T.Helper()
	text, err := os.ReadFile(r.Path(path))
	if errors.Is(err, fs.ErrNotExist) {
		return Absent
	}
	r.Must(err)
	return string(text)
}

// command finds the program on the rig's own PATH. All that it starts ends with ctx.
func (r *Rig) command(ctx context.Context, argv ...string) *exec.Cmd {
	words := slices.Concat([]string{"-i", "HOME={HOME}", "PATH=" + r.path, "TZ=UTC", "LANG=C.UTF-8"}, offline, r.Env, argv)
	for i, word := range words {
		words[i] = r.Expand(word)
	}
	cmd := exec.CommandContext(ctx, "/usr/bin/env", words...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = r.Path("project"), &syscall.SysProcAttr{Setpgid: true}, 5*time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Try runs a program, which NAME=VALUE words may precede. Its error has the standard error.
func (r *Rig) Try(argv ...string) (stdout string, _ error) {
	ctx, cancel := context.WithTimeout(r.T.Context(), patience)
	defer cancel()
	var complaints strings.Builder
	cmd := r.command(ctx, argv...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s%s", argv, err, out, &complaints)
	}
	return string(out), err
}

// Run is Try for a program that must succeed.
func (r *Rig) Run(argv ...string) string {
	r.T.Helper()
	out, err := r.Try(argv...)
	r.Must(err)
	return out
}

// Background starts a program that runs until stop is called or the test ends. A test that fails prints its output.
func (r *Rig) Background(argv ...string) (stop func()) {
	r.T.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	var log strings.Builder
	cmd := r.command(ctx, argv...)
	cmd.Stdout, cmd.Stderr = &log, &log
	stop = sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	})
	r.Must(cmd.Start())
	r.T.Cleanup(func() {
		if stop(); r.T.Failed() {
			r.T.Logf("%s said:\n%s", argv[len(argv)-1], &log)
		}
	})
	return stop
}

// Serve starts the service, and returns once it answers.
func (r *Rig) Serve() {
	r.T.Helper()
	r.stop = r.Background("AERIE_LISTEN=127.0.0.1:0", "AERIE_DATABASE__URL="+r.database, "PATH="+r.path+":"+os.Getenv("PATH"), r.Program, "serve")
	assert.Eventually(r.T, "the service", func() bool {
		_, err := r.Try(r.Program, "list")
		return err == nil
	})
}

// Stop kills the service.
func (r *Rig) Stop() {
	r.stop()
	r.stop = nil
}

// Aerie runs a command of the owner's, which must succeed.
func (r *Rig) Aerie(args ...string) string {
	r.T.Helper()
	if args[0] != "connect" {
		return r.Run(append([]string{r.Program}, args...)...)
	}
	defer r.unwrap()()
	return r.Run(append([]string{filepath.Join(r.bin, "aerie")}, args...)...)
}

// Doctor returns the doctor's report, whether or not it found a fault.
func (r *Rig) Doctor() string {
	defer r.unwrap()()
	out, err := r.Try(r.Program, "doctor")
	return cmp.Or(out, fmt.Sprint(err))
}

// Card returns a proposal.
func (r *Rig) Card(id int64) (card change.Proposal) {
	r.T.Helper()
	r.Must(json.Unmarshal([]byte(r.Aerie("show", fmt.Sprint(id), "--json")), &card))
	return card
}

// Pending returns the proposals that wait, the oldest first.
func (r *Rig) Pending() (cards []change.Proposal) {
	r.T.Helper()
	var page struct{ Proposals []struct{ ID int64 } }
	r.Must(json.Unmarshal([]byte(r.Aerie("list", "--state", "pending", "--json")), &page))
	for _, p := range slices.Backward(page.Proposals) {
		cards = append(cards, r.Card(p.ID))
	}
	return cards
}

// Approve says yes to a proposal, which must then be applied.
func (r *Rig) Approve(id int64) {
	r.T.Helper()
	r.Aerie("approve", fmt.Sprint(id))
	assert.Equal(r.T, r.Card(id).State, change.Applied)
}

// Reject says no to a proposal.
func (r *Rig) Reject(id int64, reason string) {
	r.T.Helper()
	r.Aerie("reject", fmt.Sprint(id), "-m", reason)
}

// Caught waits for a card of the watcher's whose diff has the text.
func (r *Rig) Caught(text string) change.Proposal {
	r.T.Helper()
	var cards []change.Proposal
	assert.Eventually(r.T, "the watcher's card with "+text, func() bool {
		cards = slices.DeleteFunc(r.Pending(), func(p change.Proposal) bool { return !p.Observed || !strings.Contains(p.Diff, text) })
		return len(cards) > 0
	})
	return cards[0]
}

// Quiet gives the watchers time for a look, and fails if any card waits then.
func (r *Rig) Quiet() {
	r.T.Helper()
	time.Sleep(5 * time.Second)
	for _, card := range r.Pending() {
		r.T.Errorf("there is a card: %s\n%.1000s", card.Title, card.Diff)
	}
}

// Within reports whether something comes to hold in that time.
func (r *Rig) Within(limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(r.T.Context(), limit)
	defer cancel()
	return poll.Retry(ctx, poll.Fixed(200*time.Millisecond), func() (bool, error) { return holds(), nil }) == nil
}
