package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"aerie/internal/change"
	"aerie/internal/doctor"
)

func (s *Site) status(r *http.Request) (page[string], error) {
	written, err := s.Daily.RenderStatus(r.Context())
	return page[string]{Title: "Status", Tab: "status", Data: written}, err
}

type backups struct {
	doctor.Diagnosis
	Kept []change.Backup
}

func (s *Site) backups(*http.Request) (page[backups], error) {
	diagnosis, kept := s.Backups()
	return page[backups]{Title: "Backups", Tab: "backups", Data: backups{diagnosis, kept}}, nil
}

func size(bytes int64) string { return fmt.Sprintf("%.1f MiB", max(float64(bytes)/(1<<20), 0.1)) }

func (s *Site) doctor(r *http.Request) (page[doctor.Report], error) {
	report, order := s.Doctor.Examine(r.Context()), []doctor.Level{doctor.Fault, doctor.Note, doctor.OK}
	slices.SortStableFunc(report.Findings, func(a, b doctor.Diagnosis) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	return page[doctor.Report]{Title: "Doctor", Tab: "doctor", Data: report}, nil
}
