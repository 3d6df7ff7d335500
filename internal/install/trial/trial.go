// Package trial proves that Aerie works on this machine. It runs the program as an owner would, on a
// home of its own in a scratch folder, and changes nothing outside that. Start reading at Run.
package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/build"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
)

const (
	// patience is how long a step may take, but for the first start, which may download Postgres.
	patience = time.Minute
	settings = "roots: [{name: files, path: ~/files}]\nrules: [{match: 'files:*.md', tier: approval, watch: notify}]\nlisten: 127.0.0.1:0\n"
	soul     = "Be brief.\n"
)

// trial is the scratch folder, which stands for the owner's home folder too.
type trial struct {
	program, dir string
	env          []string
	// roots are the folders that the owner's real settings govern.
	roots []string
	// stop ends the scratch service. It is nil while that does not run.
	stop func()
}

// step proves one thing, and says what it saw.
type step struct {
	name         string
	prove        func(context.Context) (string, error)
	needsService bool
}

// Run tries each part in turn. The report names neither the owner's home folder nor the scratch one, so it can go into a ticket.
func Run(ctx context.Context, home homedir.Home) (doctor.Report, error) {
	t, err := prepare(home)
	if t != nil {
		defer t.remove()
	}
	if err != nil {
		return doctor.Report{}, change.Errorf(change.ErrUnavailable, "a scratch folder cannot be set up: %v", err).Hintf("set TMPDIR to a folder that you can write")
	}
	report, owner := doctor.Report{OK: true}, cmp.Or(strings.TrimRight(os.Getenv("HOME"), "/"), "~")
	anonymous := func(s string) string {
		return text.Line(strings.NewReplacer(t.dir, "SCRATCH", owner, "~").Replace(s), 1000)
	}
	for _, s := range []step{
		{"machine", t.describe, false}, {"postgres", t.startService, false}, {"guard", t.guard, false},
		{"draft", t.draft, true}, {"watcher", t.watcher, true}, {"service manager", t.manager, false},
	} {
		found := doctor.Found(doctor.Note, "", "it was not tried, since the service did not start")
		if began := time.Now(); t.stop != nil || !s.needsService {
			saw, err := s.prove(ctx)
			if found = doctor.Fine("%s (%.1f s)", saw, time.Since(began).Seconds()); err != nil {
				found, report.OK = doctor.Found(doctor.Fault, cmp.Or(change.Hint(err), "send this report with a bug ticket"), "%v", err), false
			}
		}
		found.Check, found.Message, found.Fix = s.name, anonymous(found.Message), anonymous(found.Fix)
		report.Findings = append(report.Findings, found)
	}
	return report, ctx.Err()
}

func prepare(home homedir.Home) (*trial, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "aerie-trial-")
	if err != nil {
		return nil, err
	}
	t := &trial{program: program, dir: dir}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		t.dir = resolved
	}
	// A guard makes each folder on the PATH that is missing.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { _, err := os.Stat(dir); return err != nil })
	t.env = []string{"HOME=" + t.dir, "PATH=" + strings.Join(path, ":")}
	if real, err := config.Load(home, os.Environ()); err == nil {
		for _, root := range real.Roots {
			t.roots = append(t.roots, root.Path)
		}
	}
	err = errors.Join(os.Mkdir(t.path(".aerie"), 0o700), os.Mkdir(t.path("files"), 0o700), t.write(".aerie/aerie.yaml", settings), t.write("files/SOUL.md", soul))
	if _, missing := os.Stat(home.Path("cache")); err == nil && missing == nil { // A Postgres that was downloaded is the one to try.
		err = os.Symlink(home.Path("cache"), t.path(".aerie/cache"))
	}
	return t, err
}

func (t *trial) remove() {
	if t.stop != nil {
		t.stop()
	}
	_ = os.RemoveAll(t.dir) // The system clears what is left of temporary files.
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) write(name, content string) error {
	return os.WriteFile(t.path(name), []byte(content), 0o600)
}

func (t *trial) read(name string) string {
	content, _ := os.ReadFile(t.path(name)) // A missing file holds nothing.
	return string(content)
}

// run returns what a program printed. If it fails, that is in the error too.
func (t *trial) run(ctx context.Context, env []string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = t.dir, env, time.Second
	said, err := cmd.CombinedOutput()
	if err != nil {
		return string(said), fmt.Errorf("%s %s failed (%w): %s", filepath.Base(argv[0]), argv[1], err, said)
	}
	return strings.TrimSpace(string(said)), nil
}

func (t *trial) aerie(ctx context.Context, args ...string) (string, error) {
	return t.run(ctx, t.env, append([]string{t.program}, args...)...)
}

// await returns false if done is still false after a step's time.
func await(ctx context.Context, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return poll.Until(ctx, done) == nil
}

func (t *trial) describe(ctx context.Context) (string, error) {
	system, err := t.run(ctx, t.env, "uname", "-srm")
	if err != nil {
		return "", err
	}
	git, err := t.run(ctx, t.env, "git", "--version")
	return fmt.Sprintf("aerie %s on %s, with %s", build.This(), system, git), err
}

// startService returns once a private Postgres has been made, and has answered a query.
func (t *trial) startService(ctx context.Context) (string, error) {
	var log strings.Builder
	life, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(life, t.program, "serve", "--json")
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = t.dir, t.env, &log, patience
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stop := func() { cancel(); _ = cmd.Wait() } // Its log says why it ended.
	var ready struct{ URL string }
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = json.NewDecoder(out).Decode(&ready)
	}
	if ready.URL == "" {
		stop()
		return "", fmt.Errorf("the service did not start: %s", cmp.Or(log.String()[max(0, log.Len()-800):], fmt.Sprint(err)))
	}
	t.stop = stop
	said, err := t.aerie(ctx, "sql", "--csv", "SELECT current_setting('server_version')")
	return "a private Postgres " + said[strings.LastIndexByte(said, '\n')+1:] + " started, and answers", err
}
