package web

import (
	"cmp"
	"net/http"
	"slices"

	"aerie/internal/doctor"
)

func (s *Site) doctor(r *http.Request) (page[doctor.Report], error) {
	report, order := s.Doctor.Examine(r.Context()), []doctor.Level{doctor.Fault, doctor.Note, doctor.OK}
	slices.SortStableFunc(report.Findings, func(a, b doctor.Diagnosis) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	return page[doctor.Report]{Title: "Doctor", Tab: "doctor", Data: report}, nil
}
