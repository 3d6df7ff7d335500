package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
	"aerie/internal/server/api"
)

// trouble is a failure as the page words it.
type trouble struct {
	Cause, Hint string
	status      int
}

// explain logs an error that is not the request's fault, and puts its likely cause in its place.
func (s *Site) explain(r *http.Request, err error) *trouble {
	if api.StatusOf(err) == http.StatusInternalServerError && r.Context().Err() == nil {
		s.Log.ErrorContext(r.Context(), "a request to the page failed", "err", err)
		err = cmp.Or(s.Doctor.Health(r.Context()), err) // A full disk says more than what it led to.
	}
	status := api.StatusOf(err)
	switch {
	case status >= http.StatusInternalServerError && postgres.Down(err):
		return &trouble{"Postgres is down, or cannot be reached, so Aerie can show and decide nothing for now.",
			"try again in a moment. Aerie restarts a database of its own, and any other must be started where it runs.", http.StatusServiceUnavailable}
	case status == http.StatusInternalServerError:
		return &trouble{err.Error(), "try again; logs/aerie.log in Aerie's home has more", status}
	}
	return &trouble{err.Error(), change.Hint(err), status}
}

// fail shows a page that has only the trouble. Its data is the address to try again, if that may help.
func (s *Site) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := page[string]{Title: "That did not work", Tab: "none", Trouble: s.explain(r, err), Typed: r.PostFormValue("reason")}
	if p.Trouble.status >= http.StatusInternalServerError {
		p.Data = r.URL.RequestURI()
	}
	render(s, w, r, p.Trouble.status, "trouble", p)
}

// setback is a form that failed. It waits here while the browser is sent back to the form's page,
// so that reloading that page sends nothing again.
type setback struct {
	path, typed string
	trouble     *trouble
}

// sendBack leads to an address, whose page then shows the error and what was typed.
func (s *Site) sendBack(w http.ResponseWriter, r *http.Request, address string, err error, typed string) {
	failed := setback{typed: typed, trouble: s.explain(r, err)}
	failed.path, _, _ = strings.Cut(address, "?")
	s.mu.Lock()
	s.setbacks[base(r)] = failed
	s.mu.Unlock()
	goTo(w, r, address)
}

// sendOn leads to the proposal that came of a form.
func (s *Site) sendOn(w http.ResponseWriter, r *http.Request, p change.Proposal) {
	s.mu.Lock()
	delete(s.setbacks, base(r))
	s.mu.Unlock()
	address := fmt.Sprintf("%s/proposals/%d", base(r), p.ID)
	if p.State == change.Pending {
		address += "?new"
	}
	goTo(w, r, address)
}

// takeSetback returns the page's setback, if it has one. The trouble is given once, and what was
// typed stays until the next form is sent.
func (s *Site) takeSetback(r *http.Request) setback {
	s.mu.Lock()
	defer s.mu.Unlock()
	failed := s.setbacks[base(r)]
	if failed.path != r.URL.Path {
		return setback{}
	}
	s.setbacks[base(r)] = setback{path: failed.path, typed: failed.typed}
	return failed
}

// formPage is the page that has the form for a request's address.
func formPage(r *http.Request) string {
	var id int64
	if _, err := fmt.Sscanf(strings.TrimPrefix(r.URL.Path, base(r)), "/proposals/%d", &id); err != nil {
		return base(r) + "/"
	}
	return fmt.Sprintf("%s/proposals/%d", base(r), id)
}
