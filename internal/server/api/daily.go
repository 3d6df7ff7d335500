package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/daily/calendar"
	"aerie/internal/daily/corrections"
	"aerie/internal/platform/postgres"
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
	route(s, http.MethodGet, "/v1/agenda", "List one day's events", func(ctx context.Context, in *struct {
		Date string `query:"date" doc:"YYYY-MM-DD, tomorrow, yesterday or a weekday. Left out, today"`
	}) (*reply[calendar.Agenda], error) {
		return replyWith(s.Daily.Agenda(ctx, in.Date))
	})
	route(s, http.MethodPost, "/v1/corrections", "Log a correction", func(ctx context.Context, in *struct{ Body corrections.Correction }) (*corrected, error) {
		row, err := s.Daily.Corrections.Add(ctx, in.Body, s.Now())
		return &corrected{Status: http.StatusCreated, Body: row}, err
	})
}

// The limits of POST /v1/sql.
const (
	QueryTime  = 30 * time.Second
	QueryRows  = 10_000
	QueryBytes = 8 << 20
)

// Query is the body of POST /v1/sql.
type Query struct {
	Query string `json:"query" doc:"One statement that returns rows"`
}

// Psql is how to run psql as the SQL role.
type Psql struct {
	Program string `json:"program"`
	// Env holds the PG variables, with the role's password.
	Env []string `json:"env"`
}

func (s *Server) sqlRoutes() {
	route(s, http.MethodPost, "/v1/sql", "Run a query as the reading role", s.query)
	route(s, http.MethodPost, "/v1/psql", "Get the SQL role's login", forOwner(s, func(ctx context.Context, _ *struct{}) (Psql, error) {
		program, err := s.Daily.Client(ctx, "psql")
		env := slices.DeleteFunc(postgres.ClientEnv(s.DB.SQL.Config().ConnConfig), func(entry string) bool { return !strings.HasPrefix(entry, "PG") })
		return Psql{Program: program, Env: append(env, "PGTZ="+postgres.ZoneName(s.LocalNow()))}, err
	}))
}

func (s *Server) query(ctx context.Context, in *struct{ Body Query }) (*reply[postgres.Result], error) {
	ctx, cancel := s.untilStopping(ctx)
	defer cancel()
	result, err := s.DB.Query(ctx, in.Body.Query, postgres.Limits{Time: QueryTime, Rows: QueryRows, Bytes: QueryBytes, Zone: postgres.ZoneName(s.LocalNow())})
	if !actor(ctx).Owner {
		maskRows(result)
	}
	return replyWith(result, err)
}

func maskRows(result postgres.Result) {
	for i := range result.Columns {
		column := &result.Columns[i]
		column.Name = text.Mask(column.Name)
		for _, row := range result.Rows {
			if row[i] != nil && !column.Numeric() {
				*row[i] = text.MaskUnder(column.Name, *row[i])
			}
		}
	}
}
