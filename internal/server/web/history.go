package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/history"
	"aerie/internal/gate/proposals"
)

type record struct {
	// Asked is the file or folder, and Search the words to look for.
	Asked, Search string
	IsFile        bool
	// Above are the folders that lead to Asked, and Inside is what it holds.
	Above, Inside []place
	Events        []change.Event
	Next          int64
}

func (s *Site) history(r *http.Request) (p page[record], err error) {
	shown := record{Asked: strings.TrimSpace(r.FormValue("path")), Search: strings.TrimSpace(r.FormValue("search"))}
	names, err := s.Gate.NamesOnRecord(r.Context())
	if err != nil {
		return p, err
	}
	name := s.fullName(shown.Asked)
	if p.Title, p.Tab = "History", "history"; shown.Asked != "" {
		p.Title += " of " + cmp.Or(name, shown.Asked)
	}
	if name != "" || shown.Asked == "" {
		shown.Above, shown.Inside = above(name), inside(name, names)
	}
	shown.IsFile = slices.ContainsFunc(names, func(n string) bool {
		return n == name || strings.HasSuffix(n, "/"+shown.Asked) || strings.HasSuffix(n, ":"+shown.Asked)
	})
	shown.Events, err = s.Gate.Events(r.Context(), proposals.EventFilter{Path: shown.Asked, Search: shown.Search, Before: number(r, "before")}, perPage+1)
	if change.Actionable(err) {
		p.Trouble, err = s.explain(r, err), nil
	}
	if len(shown.Events) > perPage {
		shown.Events, shown.Next = shown.Events[:perPage], shown.Events[perPage-1].Seq
	}
	p.Data = shown
	return p, err
}

// fullName writes a file or a folder as root:path. It is empty if only a part of the path was given.
func (s *Site) fullName(asked string) string {
	path, err := s.Gate.Disk.Locate(asked)
	if err != nil {
		return ""
	}
	if root, isRoot := strings.CutSuffix(path.Name, ":."); isRoot {
		return root + ":"
	}
	return path.Name
}

// rewind files one, of just the files whose history was shown, and leads to its page.
func (s *Site) rewind(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimSpace(r.FormValue("path"))
	var paths []string
	if path != "" {
		paths = []string{path}
	}
	var filed change.Proposal
	when, err := history.ParseWhen(r.PostFormValue("when"), s.LocalNow())
	if err == nil {
		filed, _, err = s.Gate.Rewind(context.WithoutCancel(r.Context()), when, paths, "", change.Origin{Actor: s.Owner()})
	}
	if err != nil {
		s.sendBack(w, r, base(r)+"/history?"+url.Values{"path": {path}, "search": {r.FormValue("search")}}.Encode(), err, r.PostFormValue("when"))
		return
	}
	s.sendOn(w, r, filed)
}
