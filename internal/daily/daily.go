// Package daily is the owner's data: it syncs Asana, ActivityWatch, calendars and tasks in notes into the owner's tables, writes
// the status page from them, and keeps the log of corrections. Start reading at Offer.
package daily

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/daily/activity"
	"aerie/internal/daily/adoption"
	"aerie/internal/daily/asana"
	"aerie/internal/daily/corrections"
	"aerie/internal/daily/notes"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/check"
	"aerie/internal/model"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/required"
	"aerie/internal/target/schema"
	"aerie/internal/target/set"
)

// Config is what Daily is made of.
type Config struct {
	feature.Core
	Notify func(context.Context, change.Notice) error
	Client postgres.Client
	// TryRuns makes the executor's writes, on a throwaway copy of the owner's tables.
	TryRuns func(context.Context, *pgxpool.Pool, time.Time) error
	// AgentJobs lists the jobs that other agents run by themselves.
	AgentJobs func(context.Context) []change.JobStatus
}

// Daily keeps the owner's tables and the status page.
type Daily struct {
	Config
	Corrections *corrections.Log

	tables  *schema.Target
	adopted *adoption.Examiner
	// syncing is held during a sync, and guards asana, notes and counted.
	syncing chan struct{}
	asana   *asana.Client
	// counted is unknown after a start, so the first sync counts the week again.
	counted counting
	notes   notes.Mirror
	// unread names the events that each calendar's last sync could not read, by its row of sync_state.
	unread sync.Map
}

// New makes the feature, and clears away what a crash left of a rehearsal.
func New(ctx context.Context, c Config) (d *Daily, err error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	d = &Daily{
		Config: c, syncing: make(chan struct{}, 1), asana: asana.NewClient(), notes: notes.Mirror{Pool: c.DB.SQL},
		Corrections: &corrections.Log{Pool: c.DB.SQL, Zone: c.Zone, Proposal: c.Gate.WithoutDiff, RejectedWith: c.Gate.RejectedWith},
	}
	if d.tables, err = schema.New(d.tablesConfig()); err != nil {
		return nil, err
	}
	d.adopted = adoption.New(adoption.Config{DB: c.DB, OnCopy: d.tables.OnCopy, Trials: d.trials(), Now: c.Now})
	return d, d.tables.Open(ctx)
}

// Offer is this feature's part of the service.
func (d *Daily) Offer() feature.Offer {
	return feature.Offer{
		Targets:     map[change.Kind]gate.Target{change.KindSQL: d.tables, change.KindSet: set.Target{Files: d.Files, Schema: d.tables}, change.KindAsana: d.taskTarget()},
		Checks:      []gate.Check{check.Plain(activity.Check), d.checkMoves, d.checkSignal},
		Subscribers: []gate.Subscriber{{Name: "corrections", Wants: d.Corrections.Wants, Handle: d.Corrections.Handle}},
		Commands: []feature.Command{
			{Usage: "status", Help: "writes and shows the status page", Run: feature.NoArgs(d.Status)},
			{Usage: "agenda", Help: "shows today's events", Run: func(ctx context.Context, _ feature.Asked) (string, error) { return d.agendaInWords(ctx, "") }},
			{Usage: "sync", Help: "brings the sources up to date", Run: feature.NoArgs(d.Sync)},
			{Usage: "unsnooze <task>", Help: "has a snoozed task show again", Quick: true, Run: d.unsnooze},
			{Usage: "remove row <number>", Help: "takes back a row that was logged", Quick: true, Run: feature.WithNumber(d.removeRow)},
		},
		Tasks:  map[string]feature.Task{"sync": d.Sync, "status": d.statusTask, schema.PageTask: d.schemaPageTask},
		Tools:  []func(change.Origin) []model.Tool{d.Tools, feature.InConversation(func(change.Origin) []model.Tool { return []model.Tool{d.UnclassifiedTool()} })},
		Probes: d.probes(),
		Starts: []func(context.Context) error{d.startSample},
		Loops:  []func(context.Context){d.watchAdopted},
	}
}

// sampleRows adds tasks and a week of activity around the day $1, unless there are tasks.
//
//go:embed sample.sql
var sampleRows string

// startSample gives a new sample home its tasks and activity, and files the change that
// `aerie init --sample` left for the first start.
func (d *Daily) startSample(ctx context.Context) error {
	b, err := os.ReadFile(d.Home.Waiting())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := d.DB.SQL.Exec(ctx, sampleRows, d.LocalNow().Format(time.DateOnly)); err != nil {
		d.Log.WarnContext(ctx, "the sample starts with empty tables", "err", err)
	}
	var req change.Request
	if err == nil {
		err = json.Unmarshal(b, &req)
	}
	if err == nil {
		req.Origin.Actor = change.Actor{ID: "sample"}
		_, _, err = d.Gate.Propose(ctx, req)
	}
	if err != nil {
		d.Log.WarnContext(ctx, "the sample's first change could not be proposed", "err", err)
	}
	return os.Remove(d.Home.Waiting())
}
