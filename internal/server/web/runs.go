package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor"
	"aerie/internal/schedule"
)

// A page reloads after so many seconds while its work goes on, and while that waits for something else.
const (
	reloadWhileBusy    = 3
	reloadWhileWaiting = 10
)

// reloadFor returns the Reload of a page that shows some runs.
func reloadFor[Run interface {
	Busy() bool
	Ended() bool
}](runs ...Run) (seconds int) {
	for _, run := range runs {
		if run.Busy() {
			return reloadWhileBusy
		}
		if !run.Ended() {
			seconds = reloadWhileWaiting
		}
	}
	return seconds
}

type runs struct {
	Runs []executor.Run
	Next int64
}

func (s *Site) runs(r *http.Request) (p page[runs], err error) {
	p.Title, p.Tab = "Runs", "runs"
	if p.Data.Runs, err = s.Executor.List(r.Context(), number(r, "before"), perPage+1); len(p.Data.Runs) > perPage {
		p.Data.Runs, p.Data.Next = p.Data.Runs[:perPage], p.Data.Runs[perPage-1].ID
	}
	p.Reload = reloadFor(p.Data.Runs...)
	return p, err
}

func (s *Site) run(r *http.Request) (page[executor.Output], error) {
	const lastPiece = -1
	out, err := s.Executor.Output(r.Context(), number(r, "id"), lastPiece)
	return page[executor.Output]{Title: fmt.Sprint("Run ", out.Run.ID), Tab: "runs", Reload: reloadFor(out.Run), Data: out}, err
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
	var last []schedule.Run
	for _, job := range listing.Jobs {
		if job.Last != nil {
			last = append(last, *job.Last)
		}
	}
	return page[schedule.Listing]{Title: "Jobs", Tab: "jobs", Reload: reloadFor(last...), Data: listing}, err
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
	p.Reload = reloadFor(p.Data.Runs...)
	return p, err
}
