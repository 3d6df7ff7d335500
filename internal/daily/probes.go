package daily

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/daily/status"
	"aerie/internal/doctor"
	"aerie/internal/platform/postgres"
)

// probes are the checks of the owner's tables. An empty corrections_log is normal, and has none.
func (d *Daily) probes() []doctor.Probe {
	hasAsana, hasActivity := func() bool { return d.Settings().Asana != nil }, func() bool { return d.Settings().ActivityWatch != nil }
	return []doctor.Probe{
		{Name: "queries", Run: d.probeQueries},
		{Name: "tables", Run: d.probeAdopted},
		{Name: "signals", Run: d.probeSignals, Costly: true},
		d.probeSource("asana", "check the network, or correct asana.token and run aerie reload", hasAsana, "tasks", "task_edges", "stories"),
		d.probeSource("activitywatch", "start ActivityWatch, or correct activitywatch.url and run aerie reload", hasActivity, "activity_daily"),
		{Name: "calendars and notes", Run: d.probeCalendarsAndNotes},
		{Name: "activity", Run: d.probeActivity},
	}
}

// probeSource says nothing while one of the source's tables needs a change, since no other fix would help.
func (d *Daily) probeSource(name, fix string, setUp func() bool, tables ...string) doctor.Probe {
	const oldest = time.Hour
	return doctor.Probe{Name: name, Run: func(ctx context.Context) ([]doctor.Diagnosis, error) {
		if !setUp() || d.waitsForTables(ctx, "sync_state") || d.waitsForTables(ctx, tables...) {
			return nil, nil
		}
		var synced *time.Time
		var failure string
		err := d.DB.Reader.QueryRow(ctx, "SELECT synced_at, coalesce(error, '') FROM sync_state WHERE source = $1", name).Scan(&synced, &failure)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
		last := "it has never been synced"
		if synced != nil {
			last = "it was last synced " + doctor.Ago(d.LocalNow().Sub(*synced))
		}
		stale := synced == nil || d.LocalNow().Sub(*synced).Abs() > oldest
		switch {
		case failure != "": // one failure may pass, so it is posted only once the data is old
			f := doctor.Found(doctor.Fault, fix+", then run aerie sync", "the sync is stale: %s, and the last try failed: %s", last, failure)
			f.Unposted = !stale
			return doctor.One(f)
		case stale:
			return doctor.One(doctor.Found(doctor.Fault, "run aerie sync; to keep it fresh, add the task status or sync to schedule.tasks, and run aerie reload", "the sync is stale: %s", last))
		}
		return doctor.One(doctor.Fine("%s", last))
	}}
}

func (d *Daily) probeCalendarsAndNotes(ctx context.Context) (all []doctor.Diagnosis, _ error) {
	for _, s := range d.sources(d.Settings()) {
		if s.row != notesRow && !strings.HasPrefix(s.row, calendarRow) {
			continue
		}
		found, err := d.probeSource(s.row, "check that it can be reached, or correct it in aerie.yaml and run aerie reload", func() bool { return true }).Run(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.Message = s.title + ": " + f.Message
			all = append(all, f)
		}
	}
	return all, nil
}

func (d *Daily) probeActivity(ctx context.Context) ([]doctor.Diagnosis, error) {
	if d.Settings().ActivityWatch == nil || d.waitsForTables(ctx, "sync_state", "activity_daily") {
		return nil, nil
	}
	var present bool
	err := d.DB.Reader.QueryRow(ctx, "SELECT EXISTS (SELECT FROM activity_daily WHERE bucket_day = $1::date)", d.LocalNow().Format(time.DateOnly)).Scan(&present)
	if err != nil {
		return nil, err
	}
	if present {
		return []doctor.Diagnosis{doctor.Fine("activity_daily has a row for today")}, nil
	}
	f := doctor.Found(doctor.Fault, "if you have worked today, see that ActivityWatch's window and AFK watchers run, then run aerie sync", "activity_daily has no row for today")
	f.Unposted = d.LocalNow().Hour() < 12 // no day has one when it begins
	return doctor.One(f)
}

func (d *Daily) probeQueries(ctx context.Context) ([]doctor.Diagnosis, error) {
	var limit string
	if err := d.DB.Reader.QueryRow(ctx, "SHOW temp_file_limit").Scan(&limit); err != nil {
		return nil, err
	}
	if limit == "-1" {
		return doctor.One(doctor.Found(doctor.Note, "have an administrator run GRANT SET ON PARAMETER temp_file_limit TO the user in database.url, then restart aerie serve",
			"an agent's query or rehearsal may write temporary files without limit"))
	}
	return doctor.One(doctor.Fine("their temporary files are limited to %s", limit))
}

// probeSignals runs each signal, since one that fails leaves a hole in every brief.
func (d *Daily) probeSignals(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	owners := d.signals(ctx)
	sections, err := d.statusPage().Sections(ctx, owners)
	if err != nil {
		return nil, err
	}
	for _, s := range sections {
		switch place := path.Join(d.Settings().Status.Signals, s.Signal); {
		case s.Failure == "":
		case slices.ContainsFunc(owners, func(own status.Signal) bool { return own.Name == s.Signal }):
			file, _ := d.Files.Locate(place) // If there is no such place, no proposal changes it.
			findings = append(findings, doctor.Found(doctor.Fault, "propose a correction of it, or its deletion", "%s fails: %s", s.Signal, s.Failure).In(file.File))
		case !d.waitsForTables(ctx, slices.Collect(maps.Keys(postgres.UsedColumns()))...): // If it does, the check of the tables has the fix.
			findings = append(findings, doctor.Found(doctor.Fault, "run aerie adopt if it may not read a table, or restart aerie serve to make one that was dropped; a signal of yours with this name would replace it",
				"the built-in %s fails: %s", s.Signal, s.Failure))
		default:
			findings = append(findings, doctor.Found(doctor.Note, "mend the tables first", "the built-in %s fails: %s", s.Signal, s.Failure))
		}
	}
	if len(findings) == 0 {
		return doctor.One(doctor.Fine("all %d work", len(sections)))
	}
	return findings, nil
}
