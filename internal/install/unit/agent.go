package unit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/google/shlex"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// AgentService is the systemd unit that an agent has written for itself. The agent rewrites that at will, so the guard
// comes in by a drop-in, which has no copy of the command: `aerie guard start` reads that from the unit each time.
type AgentService struct {
	Agent *known.Agent
	Home  homedir.Home
}

func (s AgentService) file() string {
	return filepath.Join(userUnits(), s.Agent.Start.SystemdUnit+".service")
}

func (s AgentService) dropIn() string { return s.file() + ".d/aerie-guard.conf" }

// Exists reports whether the agent has such a unit.
func (s AgentService) Exists() bool {
	return Native() == SystemdUser && s.Agent.Start.SystemdUnit != "" && fspath.Exists(s.file())
}

// IsGuarded reports whether it starts guarded, on this home.
func (s AgentService) IsGuarded() bool {
	content, _ := os.ReadFile(s.dropIn()) // Without the file it does not.
	return strings.Contains(string(content), " "+argument(string(s.Home))+" ")
}

func argument(s string) string { return quote(strings.ReplaceAll(s, "$", "$$")) }

// Command returns the command that the unit itself has.
func (s AgentService) Command() ([]string, error) {
	content, err := os.ReadFile(s.file())
	lines := regexp.MustCompile(`(?m)^\s*ExecStart\s*=(.*)$`).FindAllStringSubmatch(strings.ReplaceAll(string(content), "\\\n", " "), -1)
	if err != nil || len(lines) == 0 {
		return nil, change.Errorf(change.ErrNotFound, "%s has no systemd service at %s", s.Agent.Title, s.file()).
			Hintf("have it install one, or start it with: aerie guard -- %s", s.Agent.Program)
	}
	line := lines[len(lines)-1][1]
	argv, err := shlex.Split(line)
	if err != nil || len(argv) == 0 || strings.ContainsAny(argv[0][:min(1, len(argv[0]))], "@-:+!") || strings.ContainsAny(strings.NewReplacer("%%", "", "%h", "", "$$", "").Replace(line), "%$") {
		return nil, change.Errorf(change.ErrInvalid, "the ExecStart of %s has a variable, a prefix or a specifier that only systemd can read", s.file()).
			Hintf("write it out in full, or put aerie guard -- before it yourself")
	}
	for i, word := range argv {
		argv[i] = strings.NewReplacer("%%", "%", "%h", os.Getenv("HOME"), "$$", "$").Replace(word)
	}
	return argv, nil
}

// Guard has the service start guarded from now on, and restarts it. If that fails, the service is as it was.
func (s AgentService) Guard(ctx context.Context) (Placed, error) {
	if _, err := s.Command(); err != nil {
		return Placed{}, err
	}
	self, err := ownPath()
	if err != nil {
		return Placed{}, err
	}
	content := fmt.Sprintf(`# Written by aerie guard install.
[Service]
ExecStart=
ExecStart=%s --home %s guard start %s
# This would run outside the guard, in a folder that the agent can write. The guard ends all that the agent started.
ExecStopPost=
NotifyAccess=all
`, program(self), argument(string(s.Home)), s.Agent.Name)
	dir, wasGuarded := filepath.Dir(s.dropIn()), s.IsGuarded()
	if err := errors.Join(s.Home.MakeFolder(dir, 0o700), renameio.WriteFile(s.dropIn(), []byte(content), 0o644, renameio.WithTempDir(dir))); err != nil {
		return Placed{}, err
	}
	placed := s.restarting("restart")
	if err = placed.Run(ctx); err != nil && !wasGuarded {
		_, _ = s.Unguard(ctx) // Its commands will fail as those did.
	}
	return placed, err
}

// Unguard reverses Guard.
func (s AgentService) Unguard(ctx context.Context) (Placed, error) {
	if !s.IsGuarded() {
		return Placed{}, change.Errorf(change.ErrNotFound, "the service of %s is not guarded from this home", s.Agent.Title).Hintf("aerie guard install %s does that", s.Agent.Name)
	}
	if err := os.Remove(s.dropIn()); err != nil {
		return Placed{}, err
	}
	_ = os.Remove(filepath.Dir(s.dropIn())) // It stays if it holds another.
	placed := s.restarting("try-restart")
	if !s.Exists() {
		return placed, nil
	}
	return placed, placed.Run(ctx)
}

// Restart restarts it if it runs.
func (s AgentService) Restart(ctx context.Context) error { return s.restarting("try-restart").Run(ctx) }

func (s AgentService) restarting(verb string) Placed {
	return Placed{s.dropIn(), []string{"systemctl --user daemon-reload", "systemctl --user " + verb + " " + s.Agent.Start.SystemdUnit}}
}

// GuardedServices returns those of the known agents that start guarded, on this home.
func GuardedServices(home homedir.Home) (all []AgentService) {
	for _, agent := range known.Agents {
		if s := (AgentService{agent, home}); s.IsGuarded() {
			all = append(all, s)
		}
	}
	return all
}
