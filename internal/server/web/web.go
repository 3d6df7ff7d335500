// Package web is the review page: embedded templates, and nothing loaded from elsewhere.
//
// Every page works without scripts. All text goes through html/template, and what came from a
// file or a model is also masked, as on a card.
// Start reading at Site.Handler in web.go.
package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/time/rate"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/required"
	"aerie/internal/server/api"
)

// Prefix begins the path of each page but the first, which is /.
const Prefix = "/review"

//go:embed pages static
var files embed.FS

// Config is what the pages call.
type Config struct {
	api.Config
	// Owner is who decides here, with the rights of the moment.
	Owner func() change.Actor
	// Key goes into the hash of each login, so that a new one ends them all.
	Key string
	// Hosts lists the names that it is served under, besides this machine's own.
	Hosts func() []string
}

// Site has the pages.
type Site struct {
	Config

	templates func() *template.Template
	strangers rate.Sometimes
	mu        sync.Mutex
	// invited has the links that are still good, each with its last moment.
	invited map[string]time.Time
	// setbacks has the last form that failed for each login.
	setbacks map[string]setback
}

// Serves reports whether a path is the site's.
func Serves(path string) bool {
	return path == "/" || path == Prefix || strings.HasPrefix(path, Prefix+"/")
}

// New makes the site.
func New(c Config) (*Site, error) {
	// A stranger's request is recorded only now and then, or anyone could fill the record.
	s := &Site{Config: c, invited: map[string]time.Time{}, setbacks: map[string]setback{}, strangers: rate.Sometimes{Interval: time.Minute}}
	s.templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{
			"safe": text.Safe, "script": text.Script, "long": long, "coloured": coloured, "output": output, "hint": hinted,
			"when": s.when, "zoned": zoned, "zone": zoneName, "ownZone": func() string { return zoneName(s.Zone().String()) },
			"markdown": markdown, "ending": ending, "beyond": beyond, "statement": statement, "size": size,
			"words": func(s string) string { return strings.ReplaceAll(s, "_", " ") },
		}).ParseFS(files, "pages/*.html"))
	})
	return s, required.Fields(c)
}

// Handler returns the pages.
func (s *Site) Handler() http.Handler {
	router := chi.NewRouter()
	router.Use(s.guard)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) { s.turnAway(w, r, "") })
	router.Handle(Prefix+"/static/{file}", http.StripPrefix(Prefix, http.FileServerFS(files)))
	router.Get(loginPath, s.login)
	router.Route(Prefix+"/{login}", func(r chi.Router) {
		r.Use(s.loggedIn)
		r.NotFound(func(w http.ResponseWriter, r *http.Request) {
			s.fail(w, r, change.Errorf(change.ErrNotFound, "there is no such page"))
		})
		r.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) { goTo(w, r, formPage(r)) })
		r.Get("/", show(s, "inbox", s.inbox))
		r.Get("/proposals/{id}", show(s, "proposal", s.proposal))
		r.Get("/proposals/{id}/pictures/{side:before|after}", s.picture)
		r.Get("/proposals/{id}/edit", show(s, "edit", s.editor))
		r.Post("/proposals/{id}/edit", s.saveEdit)
		r.Post("/proposals/{id}/{verb}", s.decide)
		r.Get("/history", show(s, "history", s.history))
		r.Post("/history", s.rewind)
		r.Get("/blame", show(s, "blame", s.blame))
		r.Get("/memory", show(s, "memory", s.memory))
		r.Get("/jobs", show(s, "jobs", s.jobs))
		r.Get("/jobs/runs", show(s, "job runs", s.jobRuns))
		r.Get("/runs", show(s, "runs", s.runs))
		r.Get("/runs/{id}", show(s, "run", s.run))
		r.Get("/corrections", show(s, "corrections", s.corrections))
		r.Get("/status", show(s, "status", s.status))
		r.Get("/backups", show(s, "backups", s.backups))
		r.Get("/doctor", show(s, "doctor", s.doctor))
		r.Post("/logout", s.logout)
	})
	return router
}

// page is what a template gets.
type page[T any] struct {
	Title string
	// Tab is the path, after Base, of the tab that it is under.
	Tab, Base string
	// Waiting counts the pending proposals.
	Waiting int
	// Reload is after how many seconds a page that shows unfinished work reloads itself, or 0.
	Reload  int
	Trouble *trouble
	// Typed is the text that came with a form that failed.
	Typed string
	Data  T
}

type tab struct{ Path, Name string }

// Tabs lists the navigation.
func (page[T]) Tabs() []tab {
	return []tab{
		{"", "Inbox"}, {"history", "History"}, {"memory", "Memory"}, {"jobs", "Jobs"}, {"runs", "Runs"},
		{"corrections", "Corrections"}, {"status", "Status"}, {"backups", "Backups"}, {"doctor", "Doctor"},
	}
}

func show[T any](s *Site, name string, load func(*http.Request) (page[T], error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := load(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		pending, err := s.Gate.Pending(r.Context())
		if err != nil {
			s.fail(w, r, err)
			return
		}
		failed, status := s.takeSetback(r), http.StatusOK
		p.Waiting, p.Typed, p.Trouble = len(pending), failed.typed, cmp.Or(failed.trouble, p.Trouble)
		if p.Trouble != nil {
			status = p.Trouble.status
		}
		render(s, w, r, status, name, p)
	}
}

func render[T any](s *Site, w http.ResponseWriter, r *http.Request, status int, name string, p page[T]) {
	if status != http.StatusUnauthorized {
		p.Base = base(r)
	}
	var html bytes.Buffer
	if err := s.templates().ExecuteTemplate(&html, name, p); err != nil {
		s.Log.ErrorContext(r.Context(), "a page could not be made", "page", name, "err", err)
		http.Error(w, "The page could not be made. logs/aerie.log in Aerie's home says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser has gone
}

// when writes a time in the owner's zone, as short as it can be read without doubt.
func (s *Site) when(t time.Time) string {
	now := s.LocalNow()
	switch t = t.In(now.Location()); {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() == now.YearDay():
		return t.Format("today, 15:04")
	}
	return t.Format("Mon 2 Jan, 15:04")
}

// zoned writes a time in its own zone, and names that. A job can have another zone than its owner.
func zoned(t time.Time) string { return t.Format("Mon 2 Jan 2006, 15:04 MST") }

// zoneName spells out the one zone whose name says nothing on another device.
func zoneName(name string) string {
	if name == "Local" {
		return "the zone of Aerie's machine"
	}
	return name
}
