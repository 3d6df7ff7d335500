package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/history"
	"aerie/internal/server/api"
)

type record struct {
	// Asked is the file or folder, and When what was typed for a rewind that could not be filed.
	Asked, When string
	Events      []change.Event
	Next        int64
}

func (s *Site) history(r *http.Request) (p page[record], err error) {
	p.Title, p.Tab, p.Data.Asked = "History", "history", strings.TrimSpace(r.FormValue("path"))
	if path, err := s.Gate.Disk.Locate(p.Data.Asked); err == nil {
		p.Title = "History of " + path.Name
	}
	p.Data.Events, err = s.Gate.Events(r.Context(), gate.EventFilter{Path: p.Data.Asked, Before: number(r, "before")}, perPage+1)
	if change.Actionable(err) {
		p.Trouble, err = &trouble{err.Error(), change.Hint(err)}, nil
	}
	if len(p.Data.Events) > perPage {
		p.Data.Events, p.Data.Next = p.Data.Events[:perPage], p.Data.Events[perPage-1].Seq
	}
	return p, err
}

// rewind files one, of just the files whose history was shown, and leads to its page.
func (s *Site) rewind(w http.ResponseWriter, r *http.Request) {
	var paths []string
	if path := strings.TrimSpace(r.FormValue("path")); path != "" {
		paths = []string{path}
	}
	var filed change.Proposal
	when, err := history.ParseWhen(r.PostFormValue("when"), s.LocalNow())
	if err == nil {
		filed, _, err = s.Gate.Rewind(context.WithoutCancel(r.Context()), when, paths, "", change.Origin{Actor: s.Owner()})
	}
	if err == nil {
		goTo(w, r, fmt.Sprintf("%s/proposals/%d", base(r), filed.ID))
		return
	}
	p, unreadable := s.history(r)
	if unreadable != nil {
		s.fail(w, r, unreadable)
		return
	}
	p.Trouble, p.Data.When = &trouble{err.Error(), change.Hint(err)}, r.PostFormValue("when")
	render(s, w, r, api.StatusOf(err), "history", p)
}
