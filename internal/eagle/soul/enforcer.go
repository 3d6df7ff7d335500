package soul

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/required"
)

// vaultRoot is the root that `vault_write` narrows.
const vaultRoot = "vault"

// Enforcer holds the service to the front matter of SOUL.md.
type Enforcer struct{ feature.Core }

// NewEnforcer makes one.
func NewEnforcer(c feature.Core) (*Enforcer, error) { return &Enforcer{c}, required.Fields(c) }

// Offer has the check of the front matter, and the doctor's look at it.
func (e *Enforcer) Offer() feature.Offer {
	return feature.Offer{Checks: []gate.Check{e.check}, Probes: []doctor.Probe{{Name: "SOUL.md", Run: e.probe}}}
}

// rules reads the front matter of SOUL.md as it was last approved.
func (e *Enforcer) rules(ctx context.Context) (rules Rules, faults []string, err error) {
	settings := e.Settings()
	if settings.Agent.Soul == "" {
		return rules, nil, nil
	}
	file, err := e.Gate.Approved.InForce(ctx, settings.Agent.Soul)
	rules, faults = Parse(file.Text, settings.Channels())
	return rules, faults, err
}

// Delivery says how messages are to be sent now.
func (e *Enforcer) Delivery(ctx context.Context) change.Delivery {
	rules, _, _ := e.rules(ctx) // rules that cannot be read hold nothing back
	return change.Delivery{Focused: rules.Focused(e.LocalNow()), Routes: rules.Routes}
}

// ForbidsPath keeps the agent to its part of the vault, and out of all of it if that cannot be read.
func (e *Enforcer) ForbidsPath(from change.Origin, path change.Path) bool {
	roots := e.Gate.Roots()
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
	rules, _, err := e.rules(ctx)
	return err != nil || !rules.MayWrite(rel)
}

func (e *Enforcer) check(_ context.Context, subject change.Subject) (report change.Report) {
	settings := e.Settings()
	if path, err := e.Files.Locate(settings.Agent.Soul); err == nil && path.File == subject.Path.File {
		report = e.checkWidening(subject.FileChange)
		report.Findings = append(Check(subject.FileChange, settings.Channels()), report.Findings...)
	}
	return report
}

// checkWidening says which of the places that vault_write gains are still closed by the rules of
// aerie.yaml, since the front matter can only narrow those. It gives the owner the lines that open them.
func (e *Enforcer) checkWidening(f change.FileChange) (report change.Report) {
	rules := e.Gate.Policy()
	vault := rules.Dir(change.Rule{Root: vaultRoot})
	before, _ := Parse(f.Before.Text, nil)
	after, _ := Parse(f.After.Text, nil)
	for _, place := range after.VaultWrite[:min(len(after.VaultWrite), 50)] {
		glob, sample := policy.Sample(strings.TrimPrefix(place, vaultRoot+":"))
		file := filepath.Join(vault, sample)
		lines := rules.HowToFree(vaultRoot, glob, file)
		if vault == "" || lines == "" || slices.Contains(before.VaultWrite, place) {
			continue
		}
		effect := "each write there still needs a typed go"
		if rules.Judge(file).Tier == change.Deny {
			effect = "this has no effect there"
		}
		report.Findings = append(report.Findings, change.Found(change.LevelNote, "soul",
			"vault_write gains %s, but %s: the rules in aerie.yaml decide, and only the owner can edit those", place, effect))
		report.Sections = append(report.Sections, change.Section{Title: "To make " + place + " free, in aerie.yaml", Format: "yaml", Body: lines})
	}
	return report
}

func (e *Enforcer) probe(ctx context.Context) ([]doctor.Diagnosis, error) {
	rules, faults, err := e.rules(ctx)
	findings := e.Unapproved(ctx, e.Settings().Agent.Soul)
	for _, fault := range faults {
		findings = append(findings, doctor.Found(doctor.Fault, "propose a correction of its front matter", "%s", fault))
	}
	if rules.VaultWrite != nil && !slices.ContainsFunc(e.Gate.Roots(), func(r change.Root) bool { return r.Name == vaultRoot }) {
		findings = append(findings, doctor.Found(doctor.Fault, "name the vault's root "+vaultRoot+" in aerie.yaml, and run aerie reload", "vault_write narrows nothing, since no root is named %s", vaultRoot))
	}
	switch {
	case e.Settings().Agent.Soul == "":
		findings = append(findings, doctor.Found(doctor.Note, "name it in agent.soul, and run aerie reload", "none is set, so its prose rules are not enforced"))
	case !rules.Present:
		findings = append(findings, doctor.Found(doctor.Note, "propose front matter with focus, routes or vault_write; docs/reference/schedule.md has the form",
			"changes to it go through the gate, but it has no front matter for Aerie, so its prose rules are not enforced"))
	case len(findings) == 0:
		findings = append(findings, doctor.Fine("its front matter is enforced"))
	}
	return findings, err
}
