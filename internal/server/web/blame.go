package web

import (
	"net/http"

	"aerie/internal/gate/history"
)

type blame struct {
	Path     string
	Passages []passage
	// Plain takes the place of the passages for a file that is too long for a table.
	Plain string
}

// passage is a run of lines that have one author.
type passage struct {
	history.Author
	Lines []history.BlamedLine
}

func (s *Site) blame(r *http.Request) (page[blame], error) {
	blamed, err := s.Gate.Blame(r.Context(), r.URL.Query().Get("path"))
	p := page[blame]{Title: "Who wrote " + blamed.Path, Tab: "history", Data: blame{Path: blamed.Path}}
	if len(blamed.Lines) > mostTableRows {
		p.Data.Plain = blamed.In(s.Zone())
		return p, err
	}
	for i, line := range blamed.Lines {
		if i == 0 || line.Author != blamed.Lines[i-1].Author {
			p.Data.Passages = append(p.Data.Passages, passage{Author: line.Author})
		}
		last := &p.Data.Passages[len(p.Data.Passages)-1]
		last.Lines = append(last.Lines, line)
	}
	return p, err
}
