package api

import (
	"context"
	"net/http"

	"aerie/internal/change/text"
	"aerie/internal/schedule"
)

// JobName is the body of POST /v1/cron/runs.
type JobName struct {
	Job string `json:"job"`
}

// JobRuns is a page of the jobs' runs, newest first.
type JobRuns struct {
	Runs []schedule.Run `json:"runs"`
	Next *int64         `json:"next" doc:"Pass it as before to get the next page"`
}

// Synced is the result of a sync. Error is set if a source could not be read.
type Synced struct {
	Summary string `json:"summary"`
	Error   string `json:"error,omitempty"`
}

func (s *Server) scheduleRoutes() {
	route(s, http.MethodGet, "/v1/cron", "List the scheduled jobs", func(ctx context.Context, _ *struct{}) (*reply[schedule.Listing], error) {
		return replyWith(s.Scheduler.List(ctx))
	})
	route(s, http.MethodGet, "/v1/cron/runs", "List the runs of the jobs, with what each said", forOwner(s, func(ctx context.Context, in *struct {
		Paging
		Job string `query:"job"`
	}) (JobRuns, error) {
		runs, err := s.Scheduler.Runs(ctx, in.Job, in.Before, in.Limit+1)
		if len(runs) <= int(in.Limit) {
			return JobRuns{Runs: runs}, err
		}
		return JobRuns{runs[:in.Limit], &runs[in.Limit-1].ID}, err
	}))
	route(s, http.MethodPost, "/v1/cron/runs", "Run a job now, and wait for it", forOwner(s, func(ctx context.Context, in *struct{ Body JobName }) (schedule.Run, error) {
		ctx, cancel := s.untilStopping(ctx)
		defer cancel()
		return s.Scheduler.Run(ctx, in.Body.Job)
	}))
	route(s, http.MethodPost, "/v1/sync", "Bring the sources up to date", forOwner(s, func(ctx context.Context, _ *struct{}) (result Synced, _ error) {
		ctx, cancel := s.untilStopping(ctx)
		defer cancel()
		var err error
		if result.Summary, err = s.Daily.Sync(ctx); err != nil {
			result.Error = text.Safe(err.Error())
		}
		return result, nil
	}))
}

// untilStopping is for a long wait, which must not hold up the service's end.
func (s *Server) untilStopping(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.Stopping, cancel)
	return ctx, func() { stop(); cancel() }
}
