package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Machine has the checks that need neither the service nor the database.
type Machine struct {
	Home     homedir.Home
	Settings *config.Settings
	Runner   *process.Runner
	Now      time.Time
	// Postgres is the major version of the server, or 0 if that is not known.
	Postgres int
}

// Probes lists them.
func (m Machine) Probes() []Probe {
	return []Probe{
		{Name: "disk", Run: m.disk}, {Name: "status.md", Run: m.status}, {Name: "heartbeat", Run: m.heartbeat},
		{Name: "git", Run: m.git}, {Name: "commands", Run: m.commands},
		{Name: "postgres", Run: m.postgres, Costly: true}, {Name: "roots", Run: m.roots, Costly: true},
	}
}

// One is the result of a probe that has one thing to say.
func One(f Diagnosis) ([]Diagnosis, error) { return []Diagnosis{f}, nil }

func (m Machine) age(path string) (time.Duration, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return m.Now.Sub(info.ModTime()), true
}

func (m Machine) status(context.Context) ([]Diagnosis, error) {
	const oldest = 40 * time.Minute
	path := m.Settings.Status.Path
	// It is expected if a task writes it, or if the owner has given it a place for others to read.
	level, fix := Note, `run aerie status; to keep it fresh, add {task: status, schedule: "*/15 * * * *"} to schedule.tasks, and run aerie reload`
	if path != m.Home.Path("status.md") {
		level = Fault
	}
	for _, task := range m.Settings.Schedule.Tasks {
		if task.Task == "status" {
			level, fix = Fault, "run aerie status, and see in aerie cron list why the task status has not"
		}
	}
	switch age, exists := m.age(path); {
	case !exists && level == Fault && m.justStarted():
		return One(Found(Note, "run aerie status, or wait for its task", "%s has not been written yet", path))
	case !exists:
		return One(Found(level, fix, "%s has not been written", path))
	case age > oldest:
		return One(Found(level, fix, "%s is older than 40 minutes: it was written %s", path, Ago(age)))
	default:
		return One(Fine("written %s", Ago(age)))
	}
}

func (m Machine) justStarted() bool {
	age, running := m.age(m.Home.Address())
	return running && age < 40*time.Minute
}

func (m Machine) heartbeat(context.Context) ([]Diagnosis, error) {
	const fix = "start aerie serve, or restart it if it is running; logs/aerie.log says what stopped the scheduler"
	switch age, exists := m.age(m.Home.Heartbeat()); {
	case !exists:
		return One(Found(Fault, fix, "the scheduler has never run"))
	case age > 5*time.Minute:
		return One(Found(Fault, fix, "it is stale: the scheduler last ran %s", Ago(age)))
	default:
		return One(Fine("the scheduler ran %s", Ago(age)))
	}
}

func (Machine) git(context.Context) ([]Diagnosis, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return One(Found(Fault, "install git, and put its folder on the PATH of aerie serve, and restart that", "it is not on PATH"))
	}
	return One(Fine("%s", path))
}

func (m Machine) roots(ctx context.Context) (findings []Diagnosis, _ error) {
	for _, root := range m.Settings.Roots {
		findings = append(findings, m.root(ctx, root))
	}
	return findings, nil
}

func (m Machine) root(ctx context.Context, root config.Root) Diagnosis {
	dir, err := os.OpenRoot(root.Path)
	if errors.Is(err, fs.ErrPermission) {
		program, _ := os.Executable() // The advice holds without it.
		return Found(Fault, fspath.AllowReading(program), "%s may not be read, so its changes go unseen: %v", root.Name, err)
	} else if err != nil {
		return Found(Fault, "make or mount that folder, or correct or remove the root in aerie.yaml and run aerie reload", "%s cannot be opened: %v", root.Name, err)
	}
	_ = dir.Close()
	const writable = 2 // W_OK
	if errors.Is(syscall.Access(root.Path, writable), syscall.EROFS) {
		return Found(Fault, "add it to the ReadWritePaths of the systemd unit and restart that, or mount it for writing", "%s is on a file system that Aerie may only read", root.Name)
	}
	repo := git.Find(m.Runner, root.Path)
	if repo == nil {
		return Fine("%s is no repository, so its changes are not committed", root.Name)
	}
	status, err := repo.Status(ctx, []string{".gitignore"}, nil)
	switch {
	case err != nil:
		return Found(Fault, "see that git status works in "+repo.Top+" for Aerie's user", "%s: %v", root.Name, err)
	case repo.Busy() != "":
		return Found(Note, "finish or abort it", "%s is in the middle of %s, so nothing is committed there", root.Name, repo.Busy())
	case status.Branch == "":
		return Found(Note, "switch to a branch", "%s is on a detached HEAD, so nothing is committed there", root.Name)
	}
	return Fine("%s is in the repository %s", root.Name, repo.Top)
}

// SecretProbes read each secret, and so mean something only inside the service. A command
// may ask for a passphrase or a fingerprint, so it runs only when the doctor is called.
func (m Machine) SecretProbes(environ []string) []Probe {
	var quiet, commands []config.NamedSecret
	for _, s := range m.Settings.Secrets(environ) {
		if _, runs := s.Value.Command(); s.InUse && runs {
			commands = append(commands, s)
		} else if s.InUse {
			quiet = append(quiet, s)
		}
	}
	return []Probe{{Name: "secrets", Run: m.reading(quiet)}, {Name: "secrets", Run: m.reading(commands), OnRequest: true}}
}

func (m Machine) reading(secrets []config.NamedSecret) func(context.Context) ([]Diagnosis, error) {
	return func(ctx context.Context) (findings []Diagnosis, _ error) {
		var read []string
		for _, s := range secrets {
			if _, err := s.Value.Reveal(ctx, m.Home, s.Key); err != nil {
				findings = append(findings, Found(Fault, change.Hint(err)+"; then run aerie reload, or for a variable restart aerie serve", "%v", err))
			} else {
				read = append(read, s.Key)
			}
		}
		if len(read) > 0 {
			findings = append(findings, Fine("the service can read %s", strings.Join(read, ", ")))
		}
		return findings, nil
	}
}
