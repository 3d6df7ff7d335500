package doctor

import (
	"context"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/config"
)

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
