// Package status makes status.md, the page that a brief starts from.
//
// Each section comes from a signal: a file with a title, a query and a template. The
// built-in ones are in signals/. A signal may be the agent's work, so its query can only
// read, its template is bounded, and its failure stays in its own section.
// Start reading at Page in status.go.
package status

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// mostTime is for each query, and again for each template.
const mostTime = 5 * time.Second

//go:embed signals
var builtIn embed.FS

var order = []string{"overdue", "due", "undated", "blocked", "work-time", "corrections", "executor-runs", "proposals", "sources"}

// Page is what status.md is made from, at one moment.
type Page struct {
	// Reader is the reading role's pool.
	Reader *pgxpool.Pool
	// Rehearsal, if set, is the login to a throwaway copy, which is read instead.
	Rehearsal *pgx.ConnConfig
	// Now is in the owner's time zone.
	Now time.Time
	// Sources names those that are set up, as sync_state does.
	Sources []string
	Pending func(context.Context) ([]change.Proposal, error)
	// Leading are the sections that no signal gives, which come first.
	Leading []Section
	// AgentJobs are those that other agents run by themselves. They get a section if there are any.
	AgentJobs []change.JobStatus
}

// Section is what one signal gave. If it failed, Failure says why.
type Section struct {
	Signal, Title, Body, Failure string
}

// Render returns the page. No signal can make it fail.
func (p Page) Render(ctx context.Context, owners []Signal) (string, error) {
	sections, err := p.Sections(ctx, owners)
	if sections == nil {
		return "", err
	}
	page := fmt.Sprintf("# Status\n\nAs of %s.\n", p.Now.Format("Monday 2 January 2006, 15:04 MST"))
	for _, s := range slices.Concat(p.Leading, sections) {
		if s.Failure != "" {
			s.Body = fmt.Sprintf("The signal %s failed: %s", Inert(s.Signal, mostCell), Inert(s.Failure, 500))
		}
		page += "\n" + join(s.Title, s.Body)
	}
	return page + agentJobs(p.AgentJobs), err
}

// agentJobs lists the jobs that need the owner first.
func agentJobs(jobs []change.JobStatus) string {
	const most = 20
	var troubled, fine []string
	for _, job := range jobs {
		line := "- " + Inert(fmt.Sprintf("%s: %s (%s). Next: %s. Last: %s", job.Agent, job.Name, job.Schedule, job.NextWords(), job.LastWords()), 400)
		if job.Overdue || job.Result == change.JobFailed {
			troubled = append(troubled, line)
		} else {
			fine = append(fine, line)
		}
	}
	lines := slices.Concat(troubled, fine)
	if len(lines) == 0 {
		return ""
	} else if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("- And %d more, which aerie cron list shows.", len(lines)-most))
	}
	return "\n" + join("The agents' own jobs", strings.Join(lines, "\n"))
}

// Sections runs the built-in signals and then the owner's. One of the owner's that has a built-in's name takes its place.
func (p Page) Sections(ctx context.Context, owners []Signal) ([]Section, error) {
	var signals []Signal
	for _, name := range order {
		source, err := builtIn.ReadFile("signals/" + name + ".yaml")
		signals = append(signals, Signal{Name: name + ".yaml", Source: string(source), Err: err, builtIn: true})
	}
	for _, own := range owners {
		if i := slices.IndexFunc(signals, func(s Signal) bool { return s.Name == own.Name }); i >= 0 {
			signals[i] = own
		} else {
			signals = append(signals, own)
		}
	}
	db, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Reader.Close()
	sections := make([]Section, len(signals))
	var running sync.WaitGroup
	for i, signal := range signals {
		running.Go(func() {
			title, body, err := p.section(ctx, db, signal)
			if sections[i] = (Section{Signal: signal.Name, Title: title, Body: body}); err != nil {
				sections[i].Failure = text.Mask(change.WithHint(err))
			}
		})
	}
	running.Wait()
	return sections, ctx.Err()
}

// Try runs a proposed signal, and reports the section that it would add, or why it is broken.
func (p Page) Try(ctx context.Context, signal Signal) change.Report {
	var title, body string
	db, err := p.open(ctx)
	if err == nil {
		defer db.Reader.Close()
		title, body, err = p.section(ctx, db, signal)
	}
	if err != nil {
		return change.Report{Findings: []change.Finding{change.Found(change.LevelError, "signal", "%s: %s", signal.Name, text.Line(change.WithHint(err), 500))}}
	}
	return change.Report{Sections: []change.Section{{Title: "What " + signal.Name + " would show in status.md", Format: "markdown", Body: join(title, body)}}}
}

// open returns a reading login whose sessions start with the page's zone, time and
// sources. Its connections end with the page.
func (p Page) open(ctx context.Context) (*postgres.DB, error) {
	config := p.Reader.Config()
	if login, copied := config.ConnConfig, p.Rehearsal; copied != nil {
		login.Database, login.User, login.Password = copied.Database, copied.User, copied.Password
	}
	session := config.ConnConfig.RuntimeParams
	session["timezone"] = postgres.ZoneName(p.Now)
	session["aerie.now"] = p.Now.Format(time.RFC3339Nano)
	session["aerie.sources"] = strings.Join(p.Sources, "\n")
	session["jit"] = "off" // compiling takes longer than any of these queries
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("log in as the reading role: %w", err)
	}
	return &postgres.DB{Reader: pool}, nil
}

// section returns a title even with an error.
func (p Page) section(ctx context.Context, db *postgres.DB, signal Signal) (title, body string, err error) {
	d, err := signal.parse()
	title = Inert(cmp.Or(strings.TrimSpace(d.Title), signal.Name), mostCell)
	if err != nil {
		return title, "", err
	}
	var result postgres.Result
	if strings.TrimSpace(d.SQL) != "" {
		if result, err = db.Query(ctx, strings.ReplaceAll(d.SQL, tasksMark, AllTasks(p.Now)), postgres.Limits{Time: mostTime, Rows: 10_000, Bytes: 1 << 20, BuiltIn: signal.builtIn}); err != nil {
			return title, "", err
		}
	}
	result, snoozed := withoutSnoozed(result)
	rows, more := shown(result)
	pending := sync.OnceValues(func() ([]change.Proposal, error) { return p.Pending(ctx) })
	body, err = execute(ctx, d.compiled, data{Rows: rows, Snoozed: snoozed, pending: pending})
	return title, cmp.Or(strings.TrimSpace(text.Reveal(body)+"\n\n"+more), "Nothing."), err
}

func join(title, body string) string { return "## " + title + "\n\n" + body + "\n" }
