package daily

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/doctor"
)

// probes are the checks of the owner's tables. An empty corrections_log is normal, and has none.
func (d *Daily) probes() []doctor.Probe {
	hasAsana, hasActivity := func() bool { return d.Settings().Asana != nil }, func() bool { return d.Settings().ActivityWatch != nil }
	return []doctor.Probe{
		{Name: "queries", Run: d.probeQueries},
		{Name: "tables", Run: d.probeAdopted},
		d.probeSource("asana", "check asana.token and the network", hasAsana, "tasks", "task_edges", "stories"),
		d.probeSource("activitywatch", "start ActivityWatch, or correct activitywatch.url", hasActivity, "activity_daily"),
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
		stale := synced == nil || d.LocalNow().Sub(*synced) > oldest
		switch {
		case failure != "": // one failure may pass, so it is posted only once the data is old
			f := doctor.Found(doctor.Fault, fix+", then run aerie sync", "the sync is stale: %s, and the last try failed: %s", last, failure)
			f.Unposted = !stale
			return doctor.One(f)
		case stale:
			return doctor.One(doctor.Found(doctor.Fault, "run aerie sync; the task status or sync in schedule.tasks keeps it fresh", "the sync is stale: %s", last))
		}
		return doctor.One(doctor.Fine("%s", last))
	}}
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
