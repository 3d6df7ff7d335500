package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/executor"
	"aerie/internal/schedule"
)

func (s *Site) jobs(r *http.Request) (page[schedule.Listing], error) {
	listing, err := s.Scheduler.List(r.Context())
	return page[schedule.Listing]{Title: "Jobs", Tab: "jobs", Data: listing}, err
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
	return p, err
}

func (s *Site) run(r *http.Request) (page[executor.Output], error) {
	const lastPiece = -1
	out, err := s.Executor.Output(r.Context(), number(r, "id"), lastPiece)
	return page[executor.Output]{Title: fmt.Sprint("Run ", out.Run.ID), Tab: "runs", Data: out}, err
}

// status leaves out any HTML that the page holds, and any link that would run a script.
func (s *Site) status(r *http.Request) (page[template.HTML], error) {
	source, err := s.Daily.RenderStatus(r.Context())
	var html strings.Builder
	if err == nil {
		err = goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(text.Safe(source)), &html)
	}
	return page[template.HTML]{Title: "Status", Tab: "status", Data: template.HTML(html.String())}, err //nolint:gosec // goldmark has escaped it
}

func (s *Site) doctor(r *http.Request) (page[doctor.Report], error) {
	report, order := s.Doctor.Examine(r.Context()), []doctor.Level{doctor.Fault, doctor.Note, doctor.OK}
	slices.SortStableFunc(report.Findings, func(a, b doctor.Diagnosis) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	return page[doctor.Report]{Title: "Doctor", Tab: "doctor", Data: report}, nil
}
