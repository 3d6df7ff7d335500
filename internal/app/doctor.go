package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/agents/connect"
	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
	"aerie/internal/schedule"
)

// Examine runs every check.
func (s *Service) Examine(ctx context.Context) doctor.Report {
	return doctor.Examine(ctx, s.probes(ctx))
}

// WatchHealth posts what has gone bad. The service does so by itself each minute.
func (s *Service) WatchHealth(ctx context.Context) error {
	return s.health.Look(ctx, s.probes(ctx), s.Now())
}

// ExamineStopped runs the checks that can be made while the service is down, which is why.
func ExamineStopped(ctx context.Context, home config.Home, environ []string, why error) doctor.Report {
	probes := []doctor.Probe{found("service", doctor.Found(doctor.Fault, change.Hint(why), "%v, so no job runs, and chat, the sources and the record go unchecked", why))}
	settings, err := config.Load(home, environ)
	if probes = append(probes, settingsProbe(err)); err != nil {
		return doctor.Examine(ctx, probes)
	}
	probes = append(probes, doctor.Probe{Name: "database", Run: func(ctx context.Context) ([]doctor.Diagnosis, error) {
		url, err := settings.Database.URL.Reveal(ctx, home, "database.url")
		if err == nil && url == "" {
			return []doctor.Diagnosis{doctor.Found(doctor.Note, "", "it is private, and runs only with the service")}, nil
		}
		var conn *pgx.Conn
		if err == nil {
			if conn, err = pgx.Connect(ctx, url); err == nil {
				err = conn.Close(ctx)
			}
		}
		return []doctor.Diagnosis{databaseFinding(err)}, nil
	}})
	runner := &process.Runner{Env: func() []string { return process.Environ(nil) }}
	return doctor.Examine(ctx, append(probes, machineProbes(doctor.Machine{Home: home, Settings: settings, Runner: runner, Now: time.Now()}, environ)...))
}

// machineProbes adds a check for each agent whose folder is a root.
func machineProbes(m doctor.Machine, environ []string) []doctor.Probe {
	probes := m.Probes()
	for _, agent := range connect.Agents {
		if dir, isRoot := agent.Folder(m.Settings.Roots, environ); isRoot {
			probes = append(probes, doctor.Probe{Name: agent.Name, Run: func(context.Context) ([]doctor.Diagnosis, error) {
				return m.Connection(agent.Inspect(dir)), nil
			}})
		}
	}
	return probes
}

func found(name string, f doctor.Diagnosis) doctor.Probe {
	return doctor.Probe{Name: name, Run: func(context.Context) ([]doctor.Diagnosis, error) { return []doctor.Diagnosis{f}, nil }}
}

func settingsProbe(err error) doctor.Probe {
	if err == nil {
		return found("settings", doctor.Fine("aerie.yaml loads"))
	}
	f := doctor.Found(doctor.Fault, change.Hint(err), "%v", err)
	f.Unposted = true // the owner may be in the middle of editing it
	return found("settings", f)
}

func databaseFinding(err error) doctor.Diagnosis {
	if err == nil {
		return doctor.Fine("it answers")
	}
	if fix := change.Hint(err); fix != "" {
		return doctor.Found(doctor.Fault, fix, "%v", err)
	}
	return doctor.Found(doctor.Fault, "start Postgres, or correct database.url; a private one logs to logs/postgres.log", "it cannot be reached: %v", err)
}

func (s *Service) probes(ctx context.Context) []doctor.Probe {
	settings, now := s.settings.Load(), s.localNow()
	_, unloadable := config.Load(s.Home, s.Environ)
	unwritable := s.checkDatabase(ctx)
	machine := doctor.Machine{Home: s.Home, Settings: settings, Runner: s.files.Runner, Now: now, Postgres: s.db.Major}
	probes := slices.Concat([]doctor.Probe{settingsProbe(unloadable), found("database", databaseFinding(unwritable)), {Name: "chat", Run: s.probeChat}},
		machineProbes(machine, s.Environ), machine.SecretProbes(s.Environ))
	if s.db.Service.Ping(ctx) != nil {
		return probes
	}
	return slices.Concat(probes, doctor.Data{Reader: s.db.Reader, Settings: settings, Now: now}.Probes(), []doctor.Probe{
		{Name: "gate", Run: s.probeGate}, {Name: "jobs", Run: s.probeJobs}, {Name: "SOUL.md", Run: s.probeSoul}, {Name: "audit", Run: s.probeAudit, Costly: true},
	})
}

func (s *Service) probeChat(context.Context) (findings []doctor.Diagnosis, _ error) {
	for _, c := range s.Chat.Statuses() {
		f := doctor.Fine("%s is connected", c.Name)
		if !c.Connected || c.Problem != "" {
			f = doctor.Found(doctor.Fault, c.Hint, "%s does not work: %s", c.Name, c.Problem)
			if f.Unposted = c.NeedsOwner; c.Hint == "" {
				f.Fix = "check the network and the server's address; Aerie goes on trying"
			}
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func (s *Service) probeGate(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	stuck, err := s.Gate.Stuck(ctx)
	for _, line := range stuck {
		f := doctor.Found(doctor.Fault, "mend that; Aerie tries again every few seconds", "%s", line)
		f.Unposted = true // The gate's own event has told the owner.
		findings = append(findings, f)
	}
	if len(findings) == 0 {
		findings = append(findings, doctor.Fine("every change that was begun is settled"))
	}
	return findings, err
}

func (s *Service) probeAudit(ctx context.Context) ([]doctor.Diagnosis, error) {
	audit, err := s.Gate.Verify(ctx)
	if audit.OK {
		return []doctor.Diagnosis{doctor.Fine("the chain of %d events is intact", audit.Events)}, nil
	}
	return []doctor.Diagnosis{doctor.Found(doctor.Fault, "compare it with git log and a backup, and find out who can write to the database",
		"the record has been tampered with: %s", strings.Join(audit.Faults, "; "))}, err
}

func (s *Service) probeJobs(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	listing, err := s.Scheduler.List(ctx)
	told := func(f doctor.Diagnosis) { // the scheduler has posted it
		f.Unposted = true
		findings = append(findings, f)
	}
	for _, fault := range listing.Faults {
		told(doctor.Found(doctor.Fault, "propose a correction of that entry", "%s", fault))
	}
	channels := s.settings.Load().Channels()
	for _, job := range listing.Jobs {
		switch last := job.Last; {
		case job.Overdue:
			findings = append(findings, doctor.Found(doctor.Fault, "restart aerie serve; logs/aerie.log says what held it up", "%s is overdue", job.ID))
		case last != nil && last.Cause != "" && (last.State != schedule.Skipped || !job.Task):
			told(doctor.Found(doctor.Fault, "mend that, then run aerie cron run "+job.ID, "for %s, %s", last.Due.Format("Mon 2 Jan 15:04"), last.Summary()))
		}
		channel := strings.TrimLeft(job.Channel, "#~")
		if channel != "" && len(channels) > 0 && !slices.ContainsFunc(channels, func(c string) bool { return strings.EqualFold(c, channel) }) {
			findings = append(findings, doctor.Found(doctor.Note, "add it to the chat's channels in aerie.yaml", "%s posts in the first channel, since %s is not set up", job.ID, job.Channel))
		}
	}
	jobs, _, _ := s.jobs(ctx) // List has just read them
	for _, job := range jobs {
		for _, path := range s.promptFiles(job.Prompt) {
			findings = append(findings, s.unapproved(ctx, path.Name)...)
		}
	}
	if findings = append(findings, s.unapproved(ctx, s.settings.Load().Schedule.File)...); len(findings) == 0 {
		findings = []doctor.Diagnosis{doctor.Fine("%d scheduled, and none is overdue", len(listing.Jobs))}
	}
	return findings, err
}

func (s *Service) probeSoul(ctx context.Context) ([]doctor.Diagnosis, error) {
	rules, faults, err := s.soulRules(ctx)
	findings := s.unapproved(ctx, s.settings.Load().Agent.Soul)
	for _, fault := range faults {
		findings = append(findings, doctor.Found(doctor.Fault, "propose a correction of its front matter", "%s", fault))
	}
	if rules.VaultWrite != nil && !slices.ContainsFunc(s.Gate.Roots(), func(r change.Root) bool { return r.Name == vaultRoot }) {
		findings = append(findings, doctor.Found(doctor.Fault, "name the vault's root "+vaultRoot+" in aerie.yaml", "vault_write narrows nothing, since no root is named %s", vaultRoot))
	}
	switch {
	case s.settings.Load().Agent.Soul == "":
		findings = append(findings, doctor.Found(doctor.Note, "name it in agent.soul", "none is set, so its prose rules are not enforced"))
	case !rules.Present:
		findings = append(findings, doctor.Found(doctor.Note, "propose front matter with focus, routes or vault_write; docs/schedule.md has the form",
			"it has no front matter for Aerie, so its prose rules are not enforced"))
	case len(findings) == 0:
		findings = append(findings, doctor.Fine("its front matter is enforced"))
	}
	return findings, err
}

// unapproved notes an edit, made outside the gate, of a file that Aerie obeys.
func (s *Service) unapproved(ctx context.Context, place string) []doctor.Diagnosis {
	path, err := s.files.Locate(place)
	if err != nil || !s.Gate.Drifted(ctx, path) {
		return nil
	}
	return []doctor.Diagnosis{doctor.Found(doctor.Note, "propose any change to it: the card shows that edit too, and a yes approves both",
		"%s was edited outside the gate, and Aerie goes by the last approved version", place)}
}
