package unit

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// AgentService is a service that an agent has installed for itself. The agent rewrites its unit or plist at will, so
// Aerie keeps no copy of the command there: it has the manager run `aerie guard start`, which reads that each time.
type AgentService struct {
	Agent *known.Agent
	// Profile is empty for the agent's main service.
	Profile string
	Kind    Kind
	Home    homedir.Home
}

// manager is what differs between systemd and launchd.
type manager interface {
	// file is the agent's own unit or plist, and guardFile the one by which Aerie has that start guarded.
	file() string
	guardFile() string
	isGuarded() bool
	// command finds the command in the text of file.
	command(definition string) ([]string, error)
	// guard has the service started by the aerie at program, and restarts it. A profile's that is stopped stays so.
	guard(ctx context.Context, program, definition string) error
	unguard(ctx context.Context) error
	// restart leaves a service that is stopped as it is.
	restart(ctx context.Context) error
}

func (s AgentService) manager() manager {
	if s.Kind == Launchd {
		return agentJob{s}
	}
	return agentUnit{s}
}

// name is the one that the service has with its manager.
func (s AgentService) name() string {
	name := s.Agent.Start.SystemdUnit
	if s.Kind == Launchd {
		name = s.Agent.Start.LaunchdJob
	}
	if s.Profile != "" {
		name += "-" + s.Profile
	}
	return name
}

// arguments are those with which `aerie guard VERB` acts on this service.
func (s AgentService) arguments(verb string) []string {
	return append([]string{"--home", string(s.Home), "guard", verb}, strings.Fields(s.Agent.Name+" "+s.Profile)...)
}

// String names the service for the owner.
func (s AgentService) String() string {
	if s.Profile != "" {
		return s.Agent.Title + "'s service for the profile " + s.Profile
	}
	return s.Agent.Title + "'s service"
}

// IsGuarded reports whether it starts guarded, on this home.
func (s AgentService) IsGuarded() bool { return s.manager().isGuarded() }

// read returns the text of the agent's own unit or plist, and the command in it.
func (s AgentService) read() (definition string, argv []string, _ error) {
	content, err := os.ReadFile(s.manager().file())
	if err != nil {
		return "", nil, change.Errorf(change.ErrNotFound, "%s cannot be read: %v", s, err).
			Hintf("have it install one, or start it with: aerie guard -- %s", s.Agent.Program)
	}
	argv, err = s.manager().command(string(content))
	return string(content), argv, err
}

// Command returns the command that the agent has given its service.
func (s AgentService) Command() ([]string, error) {
	_, argv, err := s.read()
	return argv, err
}

// Guard has the service start guarded from now on, and restarts it. It returns the file that it wrote for that.
// After an error the service is as it was.
func (s AgentService) Guard(ctx context.Context) (file string, _ error) {
	definition, _, err := s.read()
	if err != nil {
		return "", err
	}
	self, err := OwnPath()
	if err != nil {
		return "", err
	}
	m, wasGuarded := s.manager(), s.IsGuarded()
	if err = m.guard(ctx, self, definition); err != nil && !wasGuarded {
		_ = m.unguard(ctx) // Its commands may fail as those did.
	}
	return m.guardFile(), err
}

// Unguard reverses Guard, and returns the file that it removed.
func (s AgentService) Unguard(ctx context.Context) (file string, _ error) {
	return s.manager().guardFile(), s.manager().unguard(ctx)
}

// Restart restarts it if it runs.
func (s AgentService) Restart(ctx context.Context) error { return s.manager().restart(ctx) }

// AgentServices returns the services that an agent has installed: its main one, and then those of its profiles.
func AgentServices(agent *known.Agent, kind Kind, home homedir.Home) []AgentService {
	return slices.DeleteFunc(candidates(agent, kind, home), func(s AgentService) bool { return !fspath.Exists(s.manager().file()) })
}

// GuardedServices returns the services of these agents that start guarded on this home, with any that its agent has since removed.
func GuardedServices(home homedir.Home, agents ...*known.Agent) (all []AgentService) {
	for _, agent := range agents {
		all = slices.Concat(all, candidates(agent, SystemdUser, home), candidates(agent, Launchd, home))
	}
	return slices.DeleteFunc(all, func(s AgentService) bool { return !s.IsGuarded() })
}

// candidates returns an agent's main service, and one for each profile that a name in the manager's folder mentions.
func candidates(agent *known.Agent, kind Kind, home homedir.Home) []AgentService {
	main := AgentService{Agent: agent, Kind: kind, Home: home}
	if main.name() == "" {
		return nil
	}
	all := []AgentService{main}
	if agent.Profiles == "" {
		return all
	}
	ofProfile := regexp.MustCompile(regexp.QuoteMeta(main.name()) + `-([\w-]+)\.`)
	entries, _ := os.ReadDir(filepath.Dir(main.manager().file())) // Without the folder there are none.
	for _, entry := range entries {
		if match := ofProfile.FindStringSubmatch(entry.Name()); match != nil {
			if s := (AgentService{agent, match[1], kind, home}); !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}
