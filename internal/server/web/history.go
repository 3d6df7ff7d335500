package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/history"
	"aerie/internal/gate/proposals"
)

type record struct {
	// Asked is the file or folder, and Search the words to look for.
	Asked, Search string
	// File is the one file that Asked means, if there is one.
	File string
	// Above are the folders that lead to Asked, and Inside is what it holds.
	Above, Inside []place
	Entries       []proposals.Entry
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
	shown.File = fileMeant(cmp.Or(name, shown.Asked), names)
	shown.Entries, err = s.Gate.Entries(r.Context(), proposals.EventFilter{Path: shown.Asked, Search: shown.Search, Before: number(r, "before")}, perPage+1)
	if change.Actionable(err) {
		p.Trouble, err = s.explain(r, err), nil
	}
	if len(shown.Entries) > perPage {
		shown.Entries, shown.Next = shown.Entries[:perPage], shown.Entries[perPage-1].Seq
	}
	p.Data = shown
	return p, err
}

// fileMeant returns the name that is spelled as asked, or else the only one that ends so in any letter case, or "".
func fileMeant(asked string, names []string) string {
	if slices.Contains(names, asked) {
		return asked
	}
	asked = strings.ToLower(asked)
	meant := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		name = ":" + strings.ToLower(name)
		return !strings.HasSuffix(name, "/"+asked) && !strings.HasSuffix(name, ":"+asked)
	})
	if len(meant) != 1 {
		return ""
	}
	return meant[0]
}

// ending says in a few words how a proposal ended, and who ended it.
func ending(p change.Proposal) string {
	switch {
	case p.State.Open():
		return "Proposed"
	case p.Recorded() && p.State == change.Applied:
		return "Recorded with no card"
	case p.DecidedVia == change.ViaAuto && p.State == change.Applied:
		return "Applied by a rule"
	case p.State == change.Applied:
		return "Approved by " + text.Safe(p.DecidedBy)
	case p.State == change.Superseded:
		return fmt.Sprint("Replaced by #", p.SupersededBy)
	}
	state := strings.ToUpper(string(p.State[:1])) + string(p.State[1:])
	if p.State == change.Rejected || p.State == change.Withdrawn {
		return state + " by " + text.Safe(p.DecidedBy)
	}
	return state
}

// beyond returns what an event's detail says besides its proposal's title.
func beyond(title, detail string) string {
	return strings.TrimLeft(strings.TrimPrefix(detail, title), ": ")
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

// place is a root, a folder or a file. Name is the last part of Path, with the sign that ends it.
type place struct{ Name, Path string }

// steps lists each root and folder on the way to root:path, and then that itself.
func steps(name string) (all []place) {
	for from := 0; from < len(name); {
		separator, to := "/", len(name)
		if from == 0 && !strings.HasPrefix(name, "/") {
			separator = ":"
		}
		if i := strings.Index(name[from:], separator); i >= 0 {
			to = from + i + 1
		}
		all, from = append(all, place{name[from:to], name[:to]}), to
	}
	return all
}

func above(name string) []place {
	way := steps(name)
	return way[:max(len(way)-1, 0)]
}

// inside lists what a folder holds of the named files, folders first. The empty folder holds the roots.
func inside(folder string, names []string) (held []place) {
	depth := len(steps(folder))
	for _, name := range names {
		way := steps(name)
		if len(way) > depth && (depth == 0 || strings.TrimSuffix(way[depth-1].Path, "/") == strings.TrimSuffix(folder, "/")) {
			held = append(held, way[depth])
		}
	}
	slices.SortFunc(held, func(a, b place) int {
		return cmp.Or(strings.Count(b.Name, "/")-strings.Count(a.Name, "/"), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(held)
}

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
