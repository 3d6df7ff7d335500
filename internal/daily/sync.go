package daily

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/activity"
	"aerie/internal/daily/notes"
	"aerie/internal/platform/config"
)

// counting is what the rows of activity_daily depend on, besides the events.
type counting struct {
	projects  change.Version
	url, zone string
}

type source struct {
	// row names its row of sync_state.
	row, title string
	sync       func(context.Context, *config.Settings) (string, error)
}

// sources lists those that are set up.
func (d *Daily) sources(settings *config.Settings) (sources []source) {
	if settings.Asana != nil {
		sources = append(sources, source{"asana", "Asana", d.syncAsana})
	}
	if settings.ActivityWatch != nil {
		sources = append(sources, source{activity.Source, "ActivityWatch", d.syncActivity})
	}
	for _, c := range settings.Calendars {
		sources = append(sources, source{calendarRow + c.Name, "Calendar " + c.Name, func(ctx context.Context, _ *config.Settings) (string, error) { return d.syncCalendar(ctx, c) }})
	}
	if len(settings.Notes.Tasks) > 0 {
		sources = append(sources, source{notesRow, "Notes", d.syncNotes})
	}
	return sources
}

// forgetRemoved drops the rows of the calendars and the notes that have been taken out of the settings.
func (d *Daily) forgetRemoved(ctx context.Context, sources []source) error {
	rows, _ := d.DB.SQL.Query(ctx, `SELECT source::text FROM public.sync_state WHERE source LIKE $1 || '%' OR source = $2`, calendarRow, notesRow)
	synced, _ := pgx.CollectRows(rows, pgx.RowTo[string]) // If that table cannot be read, each source says so.
	var batch pgx.Batch
	for _, row := range synced {
		if slices.ContainsFunc(sources, func(s source) bool { return s.row == row }) {
			continue
		}
		if batch.Queue(`DELETE FROM public.sync_state WHERE source = $1`, row); row == notesRow {
			batch.Queue(`DELETE FROM public.note_tasks`)
			d.notes = notes.Mirror{Pool: d.DB.SQL}
		} else {
			batch.Queue(`DELETE FROM public.calendar_events WHERE calendar = $1`, strings.TrimPrefix(row, calendarRow))
		}
	}
	return d.DB.SQL.SendBatch(ctx, &batch).Close()
}

// Sync brings each source that is set up up to date. It returns a line for each, and an
// error if any failed. Calls take turns.
func (d *Daily) Sync(ctx context.Context) (summary string, err error) {
	select {
	case d.syncing <- struct{}{}:
		defer func() { <-d.syncing }()
	case <-ctx.Done():
		return "", fmt.Errorf("wait for the sync that is running: %w", ctx.Err())
	}

	settings := d.Settings()
	sources := d.sources(settings)
	if err := d.forgetRemoved(ctx, sources); err != nil {
		return "", err
	}
	if len(sources) == 0 {
		return "No source is set up. Add asana, activitywatch, calendars or notes to " + d.Home.Settings() + ".", nil
	}
	lines, failures, causes := make([]string, len(sources)), make([]error, len(sources)), make([]error, len(sources))
	var running sync.WaitGroup
	for i, source := range sources {
		running.Go(func() {
			line, cause := source.sync(ctx, settings)
			if err := d.recordSync(ctx, source.row, cause); err != nil {
				causes[i] = errors.Join(cause, err)
				line, failures[i] = "failed: "+err.Error(), fmt.Errorf("%s was not synced: %w", source.title, err)
			}
			lines[i] = source.title + ": " + line
		})
	}
	running.Wait()
	if err = errors.Join(failures...); err != nil {
		next := "run `aerie sync` to try again"
		if _, refused := errors.AsType[*pgconn.PgError](errors.Join(causes...)); refused {
			d.adopted.Doubt()
			next = "a table refused the rows, and `aerie doctor` gives the fix"
		}
		err = change.Errorf(change.ErrUnavailable, "%v", err).Hintf("what was synced before is kept; %s", next)
	}
	return strings.Join(lines, "\n"), err
}

// recordSync puts a sync's outcome in the source's row, even if ctx has ended, and
// returns the failure as the row has it.
func (d *Daily) recordSync(ctx context.Context, row string, failure error) error {
	var words string
	if failure != nil {
		if words = text.Line(change.WithHint(failure), 600); ctx.Err() != nil {
			words = "it was cut off before it had finished; the next sync goes on from there"
		}
		failure = errors.New(words)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := d.saveOutcome(ctx, row, words); err != nil {
		return errors.Join(failure, fmt.Errorf("write its row of sync_state: %w", err))
	}
	return failure
}

// saveOutcome takes an empty failure for a success.
func (d *Daily) saveOutcome(ctx context.Context, row, failure string) error {
	var batch pgx.Batch
	batch.Queue(`INSERT INTO public.sync_state (source) SELECT $1::text EXCEPT SELECT source FROM public.sync_state`, row)
	if failure == "" {
		batch.Queue(`UPDATE public.sync_state SET synced_at = $2, error = NULL WHERE source = $1`, row, d.Now().UTC())
	} else {
		batch.Queue(`UPDATE public.sync_state SET error = $2 WHERE source = $1`, row, failure)
	}
	return d.DB.SQL.SendBatch(ctx, &batch).Close()
}

func (d *Daily) syncAsana(ctx context.Context, settings *config.Settings) (string, error) {
	mirror, err := d.mirrorOf(ctx, settings.Asana, d.asana)
	if err != nil {
		return "", err
	}
	return mirror.Sync(ctx)
}

func (d *Daily) syncActivity(ctx context.Context, settings *config.Settings) (summary string, err error) {
	place := settings.ActivityWatch.Projects
	server, err := d.activityServer(ctx, settings.ActivityWatch)
	if err != nil {
		return "", err
	}
	mirror := activity.Mirror{Server: server, Pool: d.DB.SQL, Now: d.Now, Zone: d.Zone()}
	by := counting{url: settings.ActivityWatch.URL, zone: mirror.Zone.String()}
	if mirror.Projects, by.projects, err = d.approvedProjects(ctx, place); err != nil {
		return "", err
	}
	if by != d.counted {
		if err := mirror.Recount(ctx); err != nil {
			return "", err
		}
		d.counted = by
	}
	if summary, err = mirror.Sync(ctx); place != "" && !by.projects.Exists {
		summary += ", all unclassified, since " + place + " does not exist"
	}
	return summary, err
}

func (d *Daily) activityServer(ctx context.Context, watch *config.ActivityWatch) (activity.Server, error) {
	key, err := watch.Key.Reveal(ctx, d.Home, "activitywatch.key")
	return activity.Server{URL: watch.URL, Key: key}, err
}

// approvedProjects reads the projects file at place, which may be empty.
func (d *Daily) approvedProjects(ctx context.Context, place string) (projects activity.Projects, file change.Version, err error) {
	if place != "" {
		if file, err = d.Gate.Approved.InForce(ctx, place); err != nil {
			return nil, file, err
		}
	}
	if projects, err = activity.Load(file); err != nil {
		return nil, file, fmt.Errorf("%s cannot be used: %w; correct it", place, err)
	}
	return projects, file, nil
}

// checkMoves shows on the card what a change to the projects file would do to last week.
func (d *Daily) checkMoves(ctx context.Context, subject change.Subject) change.Report {
	note := func(why string) change.Report {
		return change.Report{Findings: []change.Finding{
			change.Found(change.LevelNote, "aw-projects", "the time that %s would move is not shown: %s", subject.Path.Name, why),
		}}
	}
	watch := d.Settings().ActivityWatch
	if watch == nil || watch.Projects == "" {
		if activity.IsProjectsFile(subject.Path) {
			return note("ActivityWatch is not set up to use it; set activitywatch.projects in aerie.yaml")
		}
		return change.Report{}
	}
	if path, err := d.Files.Locate(watch.Projects); err != nil || !slices.Contains(subject.Path.Spellings(), path.File) {
		return change.Report{}
	}
	after, err := activity.Load(subject.After)
	if err != nil {
		return note(err.Error())
	}
	before, _ := activity.Load(subject.Before) // a broken file sorted nothing
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	server, err := d.activityServer(ctx, watch)
	if err != nil {
		return note(err.Error())
	}
	body, err := server.Moves(ctx, before, after, d.Now(), d.Zone())
	if err != nil {
		return note(err.Error())
	}
	return change.Report{Sections: []change.Section{{Title: "Last week's time under these rules", Body: body}}}
}
