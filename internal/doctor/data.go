package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/platform/config"
)

// Data has the checks of the owner's tables. An empty corrections_log is normal, and has none.
type Data struct {
	// Reader is the reading role's.
	Reader   *pgxpool.Pool
	Settings *config.Settings
	// Now is the owner's local time.
	Now time.Time
}

// Probes lists those that apply.
func (d Data) Probes() []Probe {
	probes := []Probe{{Name: "executor", Run: d.executor}, {Name: "queries", Run: d.queries}}
	if d.Settings.Asana != nil {
		probes = append(probes, d.source("asana", "check asana.token and the network"))
	}
	if d.Settings.ActivityWatch != nil {
		probes = append(probes, d.source("activitywatch", "start ActivityWatch, or correct activitywatch.url"), Probe{Name: "activity", Run: d.activity})
	}
	return probes
}

func (d Data) source(name, fix string) Probe {
	const oldest = time.Hour
	return Probe{Name: name, Run: func(ctx context.Context) ([]Diagnosis, error) {
		var synced *time.Time
		var failure string
		err := d.Reader.QueryRow(ctx, "SELECT synced_at, coalesce(error, '') FROM sync_state WHERE source = $1", name).Scan(&synced, &failure)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
		last := "it has never been synced"
		if synced != nil {
			last = "it was last synced " + ago(d.Now.Sub(*synced))
		}
		stale := synced == nil || d.Now.Sub(*synced) > oldest
		switch {
		case failure != "": // one failure may pass, so it is posted only once the data is old
			f := Found(Fault, fix+", then run aerie sync", "the sync is stale: %s, and the last try failed: %s", last, failure)
			f.Unposted = !stale
			return one(f)
		case stale:
			return one(Found(Fault, "run aerie sync; the task status or sync in schedule.tasks keeps it fresh", "the sync is stale: %s", last))
		}
		return one(Fine("%s", last))
	}}
}

func (d Data) activity(ctx context.Context) ([]Diagnosis, error) {
	var present bool
	err := d.Reader.QueryRow(ctx, "SELECT EXISTS (SELECT FROM activity_daily WHERE bucket_day = $1::date)", d.Now.Format(time.DateOnly)).Scan(&present)
	if err != nil || present {
		return []Diagnosis{Fine("activity_daily has a row for today")}, err
	}
	f := Found(Fault, "if you have worked today, see that ActivityWatch's window and AFK watchers run, then run aerie sync", "activity_daily has no row for today")
	f.Unposted = d.Now.Hour() < 12 // no day has one when it begins
	return one(f)
}

func (d Data) queries(ctx context.Context) ([]Diagnosis, error) {
	var limit string
	if err := d.Reader.QueryRow(ctx, "SHOW temp_file_limit").Scan(&limit); err != nil {
		return nil, err
	}
	if limit == "-1" {
		return one(Found(Note, "have an administrator run GRANT SET ON PARAMETER temp_file_limit TO the user in database.url, then restart aerie serve",
			"an agent's query or rehearsal may write temporary files without limit"))
	}
	return one(Fine("their temporary files are limited to %s", limit))
}

func (d Data) executor(ctx context.Context) ([]Diagnosis, error) {
	var stuck string
	err := d.Reader.QueryRow(ctx, `SELECT coalesce(string_agg(id || ' (' || state || ')', ', ' ORDER BY updated_at), '') FROM executor_runs
		WHERE state::text NOT IN ('complete', 'abandoned', 'awaiting_approval') AND updated_at < $1::timestamptz`, d.Now.Add(-time.Hour)).Scan(&stuck)
	if err != nil || stuck == "" {
		return []Diagnosis{Fine("no run is stuck")}, err
	}
	return one(Found(Fault, "finish each, or in aerie psql: UPDATE executor_runs SET state = 'abandoned' WHERE id = <id>", "these runs are stuck, with no change for over an hour: %s", stuck))
}
