package app

import (
	"context"
	"slices"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/eagle/soul"
)

// vaultRoot is the root that `vault_write` narrows.
const vaultRoot = "vault"

// soulRules reads the front matter of SOUL.md as it was last approved.
func (s *Service) soulRules(ctx context.Context) (rules soul.Rules, faults []string, err error) {
	settings := s.settings.Load()
	if settings.Agent.Soul == "" {
		return rules, nil, nil
	}
	file, err := s.approved(ctx, settings.Agent.Soul)
	rules, faults = soul.Parse(file.Text, settings.Channels())
	return rules, faults, err
}

func (s *Service) manners(ctx context.Context) chat.Manners {
	rules, _, _ := s.soulRules(ctx) // rules that cannot be read hold nothing back
	return chat.Manners{Focused: rules.Focused(s.localNow()), Routes: rules.Routes}
}

// narrow keeps the agent to its part of the vault, and out of all of it if that cannot be read.
func (s *Service) narrow(from change.Origin, path change.Path) bool {
	roots := s.Gate.Roots()
	i := slices.IndexFunc(roots, func(r change.Root) bool { return r.Name == vaultRoot })
	if i < 0 || (from.Actor.ID != change.Agent && from.Actor.ID != change.Eagle) {
		return false
	}
	rel, inVault := change.Within(roots[i].Dir, path.File)
	if !inVault {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	rules, _, err := s.soulRules(ctx)
	return err != nil || !rules.MayWrite(rel)
}

func (s *Service) checkSoul(_ context.Context, subject change.Subject) (report change.Report) {
	settings := s.settings.Load()
	if path, err := s.files.Locate(settings.Agent.Soul); err == nil && path.File == subject.Path.File {
		report.Findings = soul.Check(subject.File, settings.Channels())
	}
	return report
}
