package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/doctor/store"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/platform/required"
)

// Config is what a Doctor is made of.
type Config struct {
	*config.Live
	DB     *postgres.DB
	Runner *process.Runner
	Record Record
	Notify func(context.Context, change.Notice) error
	// Probes are the features'. AgentProbes makes those of other agents, which need only this machine.
	Probes      []Probe
	AgentProbes func(Machine, []string) []Probe
}

// Record is the gate, as far as the doctor looks at it.
type Record interface {
	Pending(context.Context) ([]change.Proposal, error)
	WithoutDiff(context.Context, int64) (change.Proposal, error)
	Stuck(context.Context) ([]string, error)
	Verify(context.Context) (change.Audit, error)
}

// Doctor examines a running service.
type Doctor struct {
	Config

	watch watch
	// started are the settings that the service started with.
	started    *config.Settings
	writeCheck writeCheck
}

// New makes a doctor.
func New(c Config) (*Doctor, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	return &Doctor{Config: c, started: c.Settings()}, nil
}

// Examine runs every check. Where a pending proposal changes the file that a fault is in, the fix names it first.
func (d *Doctor) Examine(ctx context.Context) Report {
	report := Examine(ctx, d.probes(ctx))
	mendable := func(f Diagnosis) bool { return f.Level != OK && f.File != "" }
	if !slices.ContainsFunc(report.Findings, mendable) {
		return report
	}
	pending, _ := d.Record.Pending(ctx) // Without them, the usual fixes stand.
	for _, listed := range slices.Backward(pending) {
		p, _ := d.Record.WithoutDiff(ctx, listed.ID)
		for i, f := range report.Findings {
			if mendable(f) && slices.ContainsFunc(p.Paths, func(path change.Path) bool { return slices.Contains(path.Spellings(), f.File) }) {
				report.Findings[i].Fix, report.Findings[i].File = fmt.Sprintf("proposal %d (%s) waits, and may mend it: aerie show %[1]d. Or else %[3]s", p.ID, p.Title, f.Fix), ""
			}
		}
	}
	return report
}

func (d *Doctor) probes(ctx context.Context) []Probe {
	machine := Machine{Home: d.Home, Settings: d.Settings(), Runner: d.Runner, Now: d.LocalNow(), Postgres: d.DB.Major}
	always := slices.Concat([]Probe{found("settings", d.settingsFinding()), found("database", databaseFinding(d.checkDatabase(ctx)))},
		machine.Probes(), d.AgentProbes(machine, d.Environ), machine.SecretProbes(d.Environ))
	more := append(slices.Clone(d.Probes), Probe{Name: "gate", Run: d.probeGate}, Probe{Name: "audit", Run: d.probeAudit, Costly: true})
	if d.DB.Service.Ping(ctx) != nil {
		more = slices.DeleteFunc(more, func(p Probe) bool { return !p.Offline })
	}
	return append(always, more...)
}

// ExamineStopped runs the checks that can be made while the service is down. why is the cause of that.
func ExamineStopped(ctx context.Context, home homedir.Home, environ []string, why error, agentProbes func(Machine, []string) []Probe) Report {
	probes := []Probe{found("service", Found(Fault, change.Hint(why), "%v, so no job runs, and chat, the sources and the record go unchecked", why))}
	settings, err := config.Load(home, environ)
	if err != nil {
		return Examine(ctx, append(probes, found("settings", Found(Fault, change.Hint(err), "%v", err))))
	}
	probes = append(probes, found("settings", Fine("aerie.yaml loads")), Probe{Name: "database", Run: func(ctx context.Context) ([]Diagnosis, error) {
		url, err := settings.Database.URL.Reveal(ctx, home, "database.url")
		if err == nil && url == "" {
			return []Diagnosis{Found(Note, "", "it is private, and runs only with the service")}, nil
		}
		var conn *pgx.Conn
		if err == nil {
			if conn, err = pgx.Connect(ctx, url); err == nil {
				err = conn.Close(ctx)
			}
		}
		return []Diagnosis{databaseFinding(err)}, nil
	}})
	runner := &process.Runner{Env: func() []string { return process.Environ(nil) }}
	machine := Machine{Home: home, Settings: settings, Runner: runner, Now: time.Now()}
	return Examine(ctx, slices.Concat(probes, machine.Probes(), agentProbes(machine, environ)))
}

func found(name string, f Diagnosis) Probe {
	return Probe{Name: name, Run: func(context.Context) ([]Diagnosis, error) { return []Diagnosis{f}, nil }}
}

// settingsFinding compares aerie.yaml with the settings in force.
func (d *Doctor) settingsFinding() (f Diagnosis) {
	written, err := config.Load(d.Home, d.Environ)
	switch {
	case err != nil:
		f = Found(Fault, "correct aerie.yaml, and run aerie reload; docs/reference/settings.md lists every key", "%v", err)
	case len(written.NeedRestart(d.started)) > 0:
		f = Found(Fault, "restart aerie serve", "aerie.yaml differs from the settings in force, in %s", strings.Join(written.NeedRestart(d.started), ", "))
	case len(written.Differing(d.Settings())) > 0:
		f = Found(Fault, "run aerie reload", "aerie.yaml differs from the settings in force, in %s", strings.Join(written.Differing(d.Settings()), ", "))
	default:
		return Fine("aerie.yaml loads, and is in force")
	}
	f.Unposted = true // The owner may be in the middle of editing it.
	return f
}

func databaseFinding(err error) Diagnosis {
	if err == nil {
		return Fine("it answers")
	}
	if fix := change.Hint(err); fix != "" {
		return Found(Fault, fix, "%v", err)
	}
	return Found(Fault, "start Postgres, or correct database.url and restart aerie serve; a private one logs to logs/postgres.log", "it cannot be reached: %v", err)
}

func (d *Doctor) probeGate(ctx context.Context) (findings []Diagnosis, _ error) {
	stuck, err := d.Record.Stuck(ctx)
	for _, line := range stuck {
		f := Found(Fault, "mend that; Aerie tries again every few seconds", "%s", line)
		f.Unposted = true // The gate's own event has told the owner.
		findings = append(findings, f)
	}
	if len(findings) == 0 {
		findings = append(findings, Fine("every change that was begun is settled"))
	}
	return findings, err
}

func (d *Doctor) probeAudit(ctx context.Context) ([]Diagnosis, error) {
	audit, err := d.Record.Verify(ctx)
	if audit.OK {
		return []Diagnosis{Fine("the chain of %d events is intact", audit.Events)}, nil
	}
	return []Diagnosis{Found(Fault, "compare it with git log and a backup, and find out who can write to the database",
		"the record has been tampered with: %s", strings.Join(audit.Faults, "; "))}, err
}

// watch is what Watch remembers from one look to the next.
type watch struct {
	mu sync.Mutex
	// bad has the checks that were bad at the last look. A fault is posted when it is seen
	// twice running, since much is stale for a moment after a laptop wakes.
	bad      map[string]bool
	thorough time.Time
}

// Pause says how long to wait before the next Watch. Each writes to the disk, so they are seldom while all is well.
// A fault is posted when it is seen twice, a whole minute apart.
func (d *Doctor) Pause() time.Duration {
	d.watch.mu.Lock()
	defer d.watch.mu.Unlock()
	if len(d.watch.bad) > 0 {
		return time.Minute
	}
	return 5 * time.Minute
}

// Watch posts once when a check goes bad, and again only after it has been good.
func (d *Doctor) Watch(ctx context.Context) error {
	probes, now, w := d.probes(ctx), d.Now(), &d.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	probes = slices.DeleteFunc(probes, func(p Probe) bool { return p.OnRequest })
	if now.Sub(w.thorough).Abs() < time.Hour {
		probes = slices.DeleteFunc(probes, func(p Probe) bool { return p.Costly && !w.bad[p.Name] })
	} else {
		w.thorough = now
	}
	report, bad, q := Examine(ctx, probes), map[string]bool{}, store.New(d.DB.Service)
	defer func() { w.bad = bad }()
	for _, probe := range probes {
		faults := slices.DeleteFunc(slices.Clone(report.Findings), func(f Diagnosis) bool { return f.Check != probe.Name || f.Level != Fault })
		if len(faults) == 0 {
			if err := q.MarkGood(ctx, probe.Name); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(faults, func(f Diagnosis) bool { return !f.Unposted })
		if bad[probe.Name] = true; i < 0 || !w.bad[probe.Name] {
			continue
		}
		since, err := q.MarkBad(ctx, store.MarkBadParams{Name: probe.Name, Now: now})
		if err == nil {
			err = d.Notify(ctx, change.Notice{
				Key: fmt.Sprint("doctor ", probe.Name, " ", since.UnixMicro()), Topic: change.Failures, Subject: "Aerie's health",
				Text: "⚠️ The doctor found a fault.", Prose: Report{Findings: faults}.InChat(),
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
