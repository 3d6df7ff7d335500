package api

import (
	"context"
	"net/http"

	"aerie/internal/daily/corrections"
)

// StatusPage is status.md as it was just written.
type StatusPage struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

type corrected struct {
	Status int
	Body   corrections.Row
}

func (s *Server) statusRoutes() {
	route(s, http.MethodPost, "/v1/status", "Sync the sources and write status.md", func(ctx context.Context, _ *struct{}) (*reply[StatusPage], error) {
		ctx, cancel := s.untilStopping(ctx)
		defer cancel()
		page, err := s.Daily.Status(ctx)
		return replyWith(StatusPage{Path: s.Settings().Status.Path, Text: page}, err)
	})
	route(s, http.MethodPost, "/v1/corrections", "Log a correction", func(ctx context.Context, in *struct{ Body corrections.Correction }) (*corrected, error) {
		row, err := s.Daily.Corrections.Add(ctx, in.Body, s.Now())
		return &corrected{Status: http.StatusCreated, Body: row}, err
	})
}
