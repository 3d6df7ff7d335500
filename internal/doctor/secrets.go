package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/config"
)

// Secret is one that the service reads, and the setting that holds it.
type Secret struct {
	Key   string
	Value config.Secret
}

// Command returns the command in cmd:COMMAND.
func (s Secret) Command() (string, bool) { return strings.CutPrefix(string(s.Value), "cmd:") }

// Secrets lists the secrets that are set and in use, under the HINDSIGHT_ variables in environ.
func Secrets(s *config.Settings, environ []string) []Secret {
	secrets := []Secret{{"database.url", s.Database.URL}}
	if z := s.Chat.Zulip; z != nil {
		secrets = append(secrets, Secret{"chat.zulip.key", z.Key})
	}
	if m := s.Chat.Mattermost; m != nil {
		secrets = append(secrets, Secret{"chat.mattermost.token", m.Token})
	}
	if s.Asana != nil {
		secrets = append(secrets, Secret{"asana.token", s.Asana.Token})
	}
	if s.Model != nil && s.Model.Provider != "command" {
		secrets = append(secrets, Secret{"model.key", s.Model.Key})
	}
	for i, server := range s.Agent.MCPServers {
		secrets = append(secrets, Secret{fmt.Sprintf("agent.mcp_servers[%d].token", i), server.Token})
	}
	if s.Memory.Backend == config.MemoryHindsight {
		h, _ := s.Memory.Hindsight.With(environ) // a fault in another variable leaves the token right
		secrets = append(secrets, Secret{"memory.hindsight.api_token", h.APIToken})
	}
	return slices.DeleteFunc(secrets, func(s Secret) bool { return s.Value == "" })
}

// SecretProbes read each secret, and so mean something only inside the service. A command
// may ask for a passphrase or a fingerprint, so it runs only when the doctor is called.
func (m Machine) SecretProbes(environ []string) []Probe {
	var quiet, commands []Secret
	for _, s := range Secrets(m.Settings, environ) {
		if _, runs := s.Command(); runs {
			commands = append(commands, s)
		} else {
			quiet = append(quiet, s)
		}
	}
	return []Probe{{Name: "secrets", Run: m.reading(quiet)}, {Name: "secrets", Run: m.reading(commands), OnRequest: true}}
}

func (m Machine) reading(secrets []Secret) func(context.Context) ([]Diagnosis, error) {
	return func(ctx context.Context) (findings []Diagnosis, _ error) {
		var read []string
		for _, s := range secrets {
			if _, err := s.Value.Reveal(ctx, m.Home, s.Key); err != nil {
				findings = append(findings, Found(Fault, change.Hint(err), "%v", err))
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
