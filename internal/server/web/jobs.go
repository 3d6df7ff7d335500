package web

import (
	"cmp"
	"net/http"
	"slices"

	"aerie/internal/change"
	"aerie/internal/schedule"
)

func (s *Site) jobs(r *http.Request) (page[schedule.Listing], error) {
	listing, err := s.Scheduler.List(r.Context())
	live := slices.ContainsFunc(listing.Jobs, func(job schedule.Listed) bool { return job.Last != nil && job.Last.Busy() })
	return page[schedule.Listing]{Title: "Jobs", Tab: "jobs", Live: live, Data: listing}, err
}

type jobRuns struct {
	// Job is empty for the runs of all jobs, which include those that have left the schedule.
	Job  string
	Runs []schedule.Run
	Next int64
}

func (s *Site) jobRuns(r *http.Request) (p page[jobRuns], err error) {
	p.Data.Job = r.URL.Query().Get("job")
	p.Title, p.Tab = "Runs of "+cmp.Or(p.Data.Job, "all jobs"), "jobs"
	if err := change.CheckEncoding("the job's name", p.Data.Job); err != nil {
		return p, err
	}
	p.Data.Runs, err = s.Scheduler.Runs(r.Context(), p.Data.Job, number(r, "before"), perPage+1)
	if len(p.Data.Runs) > perPage {
		p.Data.Runs, p.Data.Next = p.Data.Runs[:perPage], p.Data.Runs[perPage-1].ID
	}
	p.Live = slices.ContainsFunc(p.Data.Runs, schedule.Run.Busy)
	return p, err
}
