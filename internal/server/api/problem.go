package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
	"aerie/internal/server/wire"
)

func newProblem(status int, detail, hint string) *wire.Problem {
	return &wire.Problem{Title: http.StatusText(status), Status: status, Detail: text.Safe(detail), Hint: text.Safe(hint)}
}

// Huma's own errors would echo the body, with any secret that is in it.
func init() { //nolint:gochecknoinits // huma has only this global for it
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var said []string
		for _, cause := range causes[:min(len(causes), 5)] {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				said = append(said, text.Clip(detail.Location+": "+detail.Message, 300))
			}
		}
		return newProblem(status, strings.Join(append([]string{message}, said...), "; "), "correct the request; docs/reference/api.md gives its fields")
	}
}

func writeProblem(w http.ResponseWriter, p *wire.Problem) {
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // the caller has gone
}

// StatusOf gives the status code of an error's class.
func StatusOf(err error) int {
	if outermost, ok := errors.AsType[*change.Error](err); ok { // Its cause may have another class.
		err = outermost.Class
	}
	for class, status := range map[error]int{
		change.ErrInvalid: http.StatusUnprocessableEntity, change.ErrTooLarge: http.StatusRequestEntityTooLarge,
		change.ErrTooFast:  http.StatusTooManyRequests,
		change.ErrNotFound: http.StatusNotFound, change.ErrForbidden: http.StatusForbidden,
		change.ErrConflict: http.StatusConflict, change.ErrUnavailable: http.StatusServiceUnavailable,
	} {
		if errors.Is(err, class) {
			return status
		}
	}
	return http.StatusInternalServerError
}

func (s *Server) problem(ctx context.Context, err error) *wire.Problem {
	if status := StatusOf(err); status != http.StatusInternalServerError {
		return newProblem(status, err.Error(), change.Hint(err))
	}
	if ctx.Err() == nil {
		s.Log.ErrorContext(ctx, "a request failed", "err", err)
	}
	// A full disk shows up as many different errors, a lost connection among them.
	if cause := s.Doctor.Health(ctx); ctx.Err() == nil && errors.Is(cause, change.ErrUnavailable) {
		return newProblem(http.StatusServiceUnavailable, cause.Error(), change.Hint(cause))
	}
	if postgres.Down(err) {
		return newProblem(http.StatusServiceUnavailable, "Postgres is down, or cannot be reached",
			"start the database server and try again; a private one is restarted by itself, and logs to logs/postgres.log")
	}
	return newProblem(http.StatusInternalServerError, err.Error(), "try again; logs/aerie.log in Aerie's home has more")
}
