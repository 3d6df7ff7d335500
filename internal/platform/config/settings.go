// Package config reads and validates aerie.yaml.
// Start reading at Settings in settings.go, and go on to Load.
package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
)

// Settings is one good load of aerie.yaml, with its environment overrides.
type Settings struct {
	Listen         string         `koanf:"listen"`
	Timezone       string         `koanf:"timezone"`
	Database       Database       `koanf:"database"`
	ExpireAfter    time.Duration  `koanf:"expire_after"`
	LocalApprovals *bool          `koanf:"local_approvals"`
	PageHosts      Names          `koanf:"page_hosts"`
	Share          string         `koanf:"share"`
	Roots          []Root         `koanf:"roots"`
	Presets        []Preset       `koanf:"presets"`
	Rules          []Rule         `koanf:"rules"`
	Chat           Chat           `koanf:"chat"`
	Backup         Backup         `koanf:"backup"`
	Schema         Schema         `koanf:"schema"`
	Schedule       Schedule       `koanf:"schedule"`
	Status         Status         `koanf:"status"`
	Asana          *Asana         `koanf:"asana"`
	ActivityWatch  *ActivityWatch `koanf:"activitywatch"`
	Calendars      []Calendar     `koanf:"calendars"`
	Notes          Notes          `koanf:"notes"`
	Agent          Agent          `koanf:"agent"`
	Model          *Model         `koanf:"model"`
	Executor       Executor       `koanf:"executor"`
	Guard          Guard          `koanf:"guard"`
	Memory         Memory         `koanf:"memory"`
	Memories       Memories       `koanf:"memories"`

	// Location is Timezone, loaded.
	Location *time.Location `koanf:"-"`
	// PresetRules are those that Presets stand for.
	PresetRules []Rule `koanf:"-"`
}

// InRoot turns root:relative/path into an absolute path. It returns any other path as it is.
func (s *Settings) InRoot(written string) string {
	name, rel, named := strings.Cut(written, ":")
	if i := slices.IndexFunc(s.Roots, func(r Root) bool { return r.Name == name }); named && i >= 0 {
		return filepath.Join(s.Roots[i].Path, rel)
	}
	return written
}

// Database says which Postgres to use. With no URL, Aerie runs its own.
type Database struct {
	URL Secret `koanf:"url"`
}

// Schema says where an applied script and the schema's page go, as root:path or "off",
// and how long a script may run.
type Schema struct {
	Migrations string        `koanf:"migrations"`
	Page       string        `koanf:"page"`
	Timeout    time.Duration `koanf:"timeout"`
}

// Root is a governed folder. After loading, Path is absolute and has no symlinks.
type Root struct {
	Name string `koanf:"name"`
	Path string `koanf:"path"`
	// OnlyNamed, if true, leaves each file that no rule names outside the root.
	OnlyNamed *bool `koanf:"only_named"`
	// Commit, if false, has its files written and never committed.
	Commit *bool `koanf:"commit"`
}

// Rule is a change.Rule as it is written.
type Rule struct {
	Match   string       `koanf:"match"`
	Tier    change.Tier  `koanf:"tier"`
	Except  Names        `koanf:"except"`
	Auto    *bool        `koanf:"auto"`
	Hidden  *bool        `koanf:"hidden"`
	Label   *string      `koanf:"label"`
	Watch   change.Watch `koanf:"watch"`
	Verify  Command      `koanf:"verify"`
	Writers Names        `koanf:"writers"`

	Validate Command    `koanf:"validate"`
	Activate Activation `koanf:"activate"`
	FreeKeys Names      `koanf:"free_keys"`

	Health       Command       `koanf:"health"`
	HealthWithin time.Duration `koanf:"health_within"`

	// Preset is the preset that the rule comes from, or empty for one of the owner's.
	Preset string `koanf:"-"`
}

// Names is a list of which a single entry may be written without the brackets.
type Names []string

// String returns the list as it is written on one line.
func (n Names) String() string {
	var quoted []string
	for _, name := range n {
		quoted = append(quoted, strconv.Quote(name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Command is a program with its arguments. It runs without a shell.
type Command []string

// Activation is a Command, or the one word launchd.
type Activation []string

// NamedSecret is a secret, with the key of the setting that holds it.
type NamedSecret struct {
	Key   string
	Value Secret
	// InUse says that the service reads it, as the settings stand.
	InUse bool
}

// Secrets is the one list of every secret that is set. The HINDSIGHT_ variables in environ may name one more.
func (s *Settings) Secrets(environ []string) []NamedSecret {
	secrets := []NamedSecret{{"database.url", s.Database.URL, true}}
	for _, server := range s.Chat.Servers {
		key, secret := server.Secret()
		secrets = append(secrets, NamedSecret{key, secret, true})
	}
	if s.Asana != nil {
		secrets = append(secrets, NamedSecret{"asana.token", s.Asana.Token, true})
	}
	if s.ActivityWatch != nil {
		secrets = append(secrets, NamedSecret{"activitywatch.key", s.ActivityWatch.Key, true})
	}
	for i, calendar := range s.Calendars {
		secrets = append(secrets, NamedSecret{fmt.Sprintf("calendars[%d].url", i), calendar.URL, true})
	}
	if s.Model != nil {
		secrets = append(secrets, NamedSecret{"model.key", s.Model.Key, s.Model.Provider != "command"})
	}
	for i, server := range s.Agent.MCPServers {
		secrets = append(secrets, NamedSecret{fmt.Sprintf("agent.mcp_servers[%d].token", i), server.Token, true})
	}
	const hindsightKey = "memory.hindsight.api_token"
	if s.Memory.Backend == MemoryHindsight {
		h, _ := s.Memory.Hindsight.With(environ) // A Fault in another variable leaves the token right.
		secrets = append(secrets, NamedSecret{hindsightKey, h.APIToken, true})
	}
	// These must be kept from agents and child processes whichever memory is in use.
	secrets = append(secrets, NamedSecret{hindsightKey, s.Memory.Hindsight.APIToken, false}, NamedSecret{hindsightKey, "env:HINDSIGHT_API_TOKEN", false})
	return slices.DeleteFunc(secrets, func(s NamedSecret) bool { return s.Value == "" })
}
