package activity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
)

const (
	// Source names ActivityWatch's row of sync_state.
	Source = "activitywatch"
	// Unclassified is the project of the time that no rule matches.
	Unclassified = "unclassified"

	// recountDays before today are counted again daily, for the events of a machine that reports late.
	recountDays = 7
	// overlap allows for the AFK watcher, which dates a change of state back.
	overlap = time.Hour
)

// Load reads a version of the projects file for use. A file that does not exist has no projects.
func Load(file change.Version) (Projects, error) {
	if !file.Exists {
		return nil, nil
	}
	projects, err := Parse(file.Text)
	if err == nil && !strings.HasPrefix(strings.TrimLeft(file.Text, "\uFEFF \t\r\n"), "[") {
		err = errors.New("the projects are not a list")
	}
	return projects, err
}

// sorter names the project of each span. It remembers its answers, since windows recur.
// The name of every personal project is "".
func (all Projects) sorter() func(Data) (string, error) {
	known := map[string]string{}
	return func(data Data) (string, error) {
		key := fmt.Sprintf("%q", map[string]string(data))
		if name, ok := known[key]; ok {
			return name, nil
		}
		p, err := all.Classify(data)
		switch {
		case err != nil:
			return "", err
		case p != nil && p.Personal:
			known[key] = ""
		case p != nil && p.Name != "":
			known[key] = p.Name
		default:
			known[key] = Unclassified
		}
		return known[key], nil
	}
}

// Mirror is one sync's setting. Two must not run at once on one database.
type Mirror struct {
	Server   Server
	Pool     *pgxpool.Pool
	Now      func() time.Time
	Zone     *time.Location
	Projects Projects
}

// Recount makes the next Sync start a week back, or earlier if it is further behind.
func (m *Mirror) Recount(ctx context.Context) error {
	now := m.Now()
	from := dawn(date(now, m.Zone).AddDate(0, 0, -recountDays), m.Zone).Add(overlap)
	var batch pgx.Batch
	batch.Queue(`INSERT INTO public.sync_state (source) SELECT $1::text EXCEPT SELECT source FROM public.sync_state`, Source)
	batch.Queue(`UPDATE public.sync_state SET watermark = least(watermark, $2), listed_at = $3 WHERE source = $1`, Source, from.UTC(), now.UTC())
	return storing(m.Pool.SendBatch(ctx, &batch).Close())
}

// Sync counts each day from the watermark's to today, and returns a line on what it did.
// Each day is saved whole, with the watermark. One of which the server knows nothing keeps its rows.
func (m *Mirror) Sync(ctx context.Context) (summary string, err error) {
	now := m.Now()
	watchers, err := m.Server.watchers(ctx)
	if err != nil {
		return "", err
	}
	watermark, err := m.watermark(ctx, now)
	if err != nil {
		return "", err
	}
	projectOf := m.Projects.sorter()
	var work time.Duration
	for day := date(watermark.Add(-overlap), m.Zone); !day.After(date(now, m.Zone)); day = day.AddDate(0, 0, 1) {
		end := dawn(day.AddDate(0, 0, 1), m.Zone)
		active, recorded, err := watchers.active(ctx, dawn(day, m.Zone), end)
		if err != nil {
			return "", err
		}
		totals := map[string]time.Duration{}
		work = 0
		for _, s := range active {
			if project, err := projectOf(s.data); err != nil {
				return "", err
			} else if project != "" {
				totals[project] += s.end.Sub(s.start)
				work += s.end.Sub(s.start)
			}
		}
		var batch pgx.Batch
		if recorded {
			replaceDay(&batch, day, totals)
		}
		if end.After(now) {
			end = now
		}
		batch.Queue(`UPDATE public.sync_state SET watermark = $2 WHERE source = $1`, Source, end.UTC())
		if err := m.Pool.SendBatch(ctx, &batch).Close(); err != nil {
			return "", storing(err)
		}
	}
	return spell(work) + " of work today", nil
}

// watermark starts the daily recount first, if that is due.
func (m *Mirror) watermark(ctx context.Context, now time.Time) (time.Time, error) {
	const query = `SELECT min(watermark), min(listed_at) FROM public.sync_state WHERE source = $1`
	var watermark, recounted *time.Time
	if err := m.Pool.QueryRow(ctx, query, Source).Scan(&watermark, &recounted); err != nil {
		return time.Time{}, storing(err)
	}
	if watermark != nil && recounted != nil && !watermark.After(now) && date(*recounted, m.Zone).Equal(date(now, m.Zone)) {
		return *watermark, nil
	}
	if err := m.Recount(ctx); err != nil {
		return time.Time{}, err
	}
	var from time.Time
	err := m.Pool.QueryRow(ctx, query, Source).Scan(&from, nil)
	return from, storing(err)
}

// replaceDay needs no unique key, and keeps the other columns of a row that stays.
func replaceDay(batch *pgx.Batch, day time.Time, totals map[string]time.Duration) {
	projects, seconds := slices.AppendSeq([]string{}, maps.Keys(totals)), []float64{}
	for _, project := range projects {
		seconds = append(seconds, totals[project].Round(time.Millisecond).Seconds())
	}
	// Of rows that repeat a project, all but one go, or its time would count twice.
	batch.Queue(`
		DELETE FROM public.activity_daily WHERE bucket_day = $1::date AND ctid NOT IN (
			SELECT DISTINCT ON (project) ctid FROM public.activity_daily WHERE bucket_day = $1::date AND project = ANY($2::text[]))`, day, projects)
	batch.Queue(`
		WITH n AS (SELECT unnest($2::text[]) AS project, unnest($3::float8[]) AS seconds),
		updated AS (
			UPDATE public.activity_daily a SET seconds = n.seconds FROM n
			WHERE a.bucket_day = $1::date AND a.project = n.project RETURNING a.project)
		INSERT INTO public.activity_daily (bucket_day, project, seconds)
		SELECT $1::date, project, seconds FROM n WHERE project NOT IN (SELECT project FROM updated)`, day, projects, seconds)
}

func storing(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("activity_daily or sync_state cannot be used: %w; `aerie doctor` names the conflict and its fix", err)
}

// The methods here write made-up rows as a sync would, so m.Pool must be on a throwaway copy.

// TryPlace writes ActivityWatch's row of sync_state, and reads it back.
func (m *Mirror) TryPlace(ctx context.Context) error {
	if err := m.Recount(ctx); err != nil {
		return err
	}
	_, err := m.watermark(ctx, m.Now())
	return err
}

// TryDays counts two days, and then counts them again with another result.
func (m *Mirror) TryDays(ctx context.Context) error {
	today := date(m.Now(), m.Zone)
	var batch pgx.Batch
	for _, totals := range []map[string]time.Duration{{Unclassified: time.Second, strings.Repeat("trial ", 20): 12 * time.Hour}, {Unclassified: 1500 * time.Millisecond}} {
		replaceDay(&batch, today.AddDate(0, 0, -1), totals)
		replaceDay(&batch, today, totals)
	}
	return m.Pool.SendBatch(ctx, &batch).Close()
}
