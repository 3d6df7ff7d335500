package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor"
	"aerie/internal/schedule"
)

type runs struct {
	Runs []executor.Run
	Next int64
}

func (s *Site) runs(r *http.Request) (p page[runs], err error) {
	p.Title, p.Tab = "Runs", "runs"
	if p.Data.Runs, err = s.Executor.List(r.Context(), number(r, "before"), perPage+1); len(p.Data.Runs) > perPage {
		p.Data.Runs, p.Data.Next = p.Data.Runs[:perPage], p.Data.Runs[perPage-1].ID
	}
	p.Live = slices.ContainsFunc(p.Data.Runs, executor.Run.Busy)
	return p, err
}

func (s *Site) run(r *http.Request) (page[executor.Output], error) {
	const lastPiece = -1
	out, err := s.Executor.Output(r.Context(), number(r, "id"), lastPiece)
	return page[executor.Output]{Title: fmt.Sprint("Run ", out.Run.ID), Tab: "runs", Live: out.Run.Busy(), Data: out}, err
}

// terminalCode matches a code for a colour, the cursor or the character set, once it is spelled out.
var terminalCode = text.LazyRegexp(`<U\+001B>(?:\[[0-9;:?]*[A-Za-z]|\(B)`)

// output makes what a program printed fit to show. It masks last, since a colour code may have
// split a credential. It is not for a diff, in which such a code is content and must be seen.
func output(printed string) string {
	plain := terminalCode().ReplaceAllString(text.Reveal(printed), "")
	return text.Safe(strings.ReplaceAll(plain, "<U+000D>", "\n"))
}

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
