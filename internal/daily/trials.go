package daily

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/daily/activity"
	"aerie/internal/daily/adoption"
	"aerie/internal/daily/asana"
	"aerie/internal/daily/corrections"
	"aerie/internal/platform/postgres"
)

// trials make each of Aerie's writes to the owner's tables, with the code that makes the real ones.
func (d *Daily) trials() []adoption.Trial {
	on := func(table string, write func(*Daily, context.Context) error, gids ...string) adoption.Trial {
		return adoption.Trial{Table: table, Write: func(ctx context.Context, pool *pgxpool.Pool) error {
			for _, gid := range gids { // The status page and the tools join the tables on these, as text.
				if _, err := pool.Exec(ctx, "SELECT FROM public."+table+" WHERE "+gid+" = ''::text"); err != nil {
					return err
				}
			}
			onCopy := &Daily{Config: d.Config, Corrections: &corrections.Log{Pool: pool, Zone: d.Zone}}
			onCopy.DB = &postgres.DB{SQL: pool}
			return write(onCopy, ctx)
		}}
	}
	return []adoption.Trial{
		on("sync_state", (*Daily).trySyncState),
		on("tasks", func(d *Daily, ctx context.Context) error { return d.asanaTrial().TryTasks(ctx) }, "gid"),
		on("task_edges", func(d *Daily, ctx context.Context) error { return d.asanaTrial().TryEdges(ctx) }, "task_gid", "depends_on_gid"),
		on("stories", func(d *Daily, ctx context.Context) error { return d.asanaTrial().TryStories(ctx) }, "task_gid"),
		on("activity_daily", func(d *Daily, ctx context.Context) error { return d.activityTrial().TryDays(ctx) }),
		on("task_annotations", (*Daily).tryAnnotations, "task_gid"),
		on("corrections_log", (*Daily).tryCorrections),
		on("executor_runs", func(d *Daily, ctx context.Context) error { return d.TryRuns(ctx, d.DB.SQL, d.Now()) }),
	}
}

func (d *Daily) asanaTrial() *asana.Mirror { return &asana.Mirror{Pool: d.DB.SQL, Now: d.Now} }

func (d *Daily) activityTrial() *activity.Mirror {
	return &activity.Mirror{Pool: d.DB.SQL, Now: d.Now, Zone: d.Zone()}
}

func (d *Daily) trySyncState(ctx context.Context) error {
	for _, row := range []string{"asana", activity.Source} {
		for _, failure := range []string{strings.Repeat("trial ", 100), ""} {
			if err := d.saveOutcome(ctx, row, failure); err != nil {
				return err
			}
		}
	}
	if err := d.asanaTrial().TryPlace(ctx); err != nil {
		return err
	}
	return d.activityTrial().TryPlace(ctx)
}

// tryAnnotations snoozes a task with no note, and then gives it a note and no snooze.
func (d *Daily) tryAnnotations(ctx context.Context) error {
	tools, gids := toolSet{Daily: d}, []string{asana.TrialTask}
	if err := tools.annotate(ctx, gids, nil, new(d.LocalNow().AddDate(0, 0, 2).Format(time.DateOnly))); err != nil {
		return err
	}
	return tools.annotate(ctx, gids, new(strings.Repeat("trial ", 1000)), new(""))
}

// tryCorrections logs, on one day, a correction with every field, and two with only their words.
func (d *Daily) tryCorrections(ctx context.Context) error {
	long := strings.Repeat("trial ", 1000)
	whole := corrections.Correction{Source: "proposal", OriginalPlan: long, Correction: long, DeferredGids: []string{asana.TrialTask}, ReasonTag: "a_trial_of_any_reason"}
	for _, c := range []corrections.Correction{whole, {Correction: "trial"}, {Correction: "trial"}} {
		if _, err := d.Corrections.Add(ctx, c, d.Now()); err != nil {
			return err
		}
	}
	return nil
}
