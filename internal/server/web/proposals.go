package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const perPage = 30

// number reads one from the path or the query. What is none is 0, which names nothing.
func number(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(cmp.Or(chi.URLParam(r, name), r.URL.Query().Get(name)), 10, 64)
	return max(n, 0)
}

type inbox struct {
	Waiting, Closed []change.Proposal
	// Before and Next are of the closed ones' pages.
	Before, Next int64
}

func (s *Site) inbox(r *http.Request) (p page[inbox], err error) {
	p.Title, p.Data.Before = "Inbox", number(r, "before")
	if p.Data.Before == 0 {
		if p.Data.Waiting, err = s.Gate.Pending(r.Context()); err != nil {
			return p, err
		}
	}
	for p.Data.Next = p.Data.Before; len(p.Data.Closed) < perPage; {
		var some []change.Proposal
		some, p.Data.Next, err = s.Gate.List(r.Context(), "", p.Data.Next, perPage)
		p.Data.Closed = append(p.Data.Closed, slices.DeleteFunc(some, func(p change.Proposal) bool { return p.State == change.Pending || p.PartOf() != 0 })...)
		if err != nil || p.Data.Next == 0 {
			break
		}
	}
	return p, err
}

// statement returns the start of a script, without the comments that head it.
func statement(script string) string {
	lines := slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "--") })
	return text.Clip(strings.Join(strings.Fields(text.Script(strings.Join(lines, "\n"))), " "), 60)
}

type proposal struct {
	change.Proposal
	Leading, Trailing []change.Section
	Layout            layout
	Queue             queue
	Split, MayConfirm bool
	// New says that a button has just led here. Its own buttons are then folded away, as those of a
	// closed proposal always are, so that a second press of the first lands on none of them.
	New bool
	// Undo is its undo that is open or in force.
	Undo int64
	// OpensUndo says that the owner has followed a link in order to undo it.
	OpensUndo bool
	// Masked are the lines that hold a credential, which are shown only if Reveal is set.
	Masked []string
	Reveal bool
}

// Automatic reports whether a rule decided it, and no person.
func (p proposal) Automatic() bool { return p.DecidedVia == change.ViaAuto }

// TakesReason reports whether its page has a field for a reason.
func (p proposal) TakesReason() bool { return p.State == change.Pending || (p.Undoable && p.Undo == 0) }

// RetryWords name the button that retries it.
func (p proposal) RetryWords() string {
	switch {
	case !p.CanReverseAnew():
		return "Propose it again"
	case p.Undoes != 0:
		return "Make a new undo"
	}
	return "Make a new rewind"
}

// Lengthy reports whether it fills more than a few screens of a phone. Its buttons then stay in
// sight, and Approve needs a tick that comes after its last line.
func (p proposal) Lengthy() bool {
	const mostRows, rowWidth = 100, 40
	rows := strings.Count(p.Diff, "\n") + len(p.Diff)/rowWidth
	for _, s := range p.Sections {
		rows += strings.Count(s.Body, "\n") + len(s.Body)/rowWidth
	}
	return rows > mostRows
}

// queue is where a proposal stands among those that wait, oldest first.
type queue struct {
	// Place counts from 1, and is 0 for a proposal that does not wait.
	Place, Length int
	// Next follows it, or is the oldest if none does. Its ID is 0 if no other waits.
	Next change.Proposal
}

func queueAround(id int64, pending []change.Proposal) queue {
	q := queue{Length: len(pending)}
	next, waits := slices.BinarySearchFunc(pending, id, func(p change.Proposal, id int64) int { return cmp.Compare(p.ID, id) })
	if waits {
		next++
		q.Place = next
	}
	if q.Length > 0 && pending[next%q.Length].ID != id {
		q.Next = pending[next%q.Length]
	}
	return q
}

func (s *Site) proposal(r *http.Request) (page[proposal], error) {
	p, err := s.Gate.GetChecked(r.Context(), number(r, "id"))
	if err != nil {
		return page[proposal]{}, err
	}
	whole, err := s.Gate.WithBody(r.Context(), p.ID)
	if p.Body = whole.Body; err != nil {
		return page[proposal]{}, err
	}
	pending, err := s.Gate.Pending(r.Context())
	shown := proposal{Proposal: p, Layout: laidOut(p), Queue: queueAround(p.ID, pending), Split: r.URL.Query().Get("view") == "split", MayConfirm: s.Owner().Approver}
	shown.Undo, shown.New = s.Gate.UndoOf(r.Context(), p.ID), r.URL.Query().Has("new")
	shown.OpensUndo = r.URL.Query().Has("undo")
	shown.Masked, shown.Reveal = p.MaskedLines(), r.URL.Query().Has("reveal")
	if p.Kind == change.KindLand { // Its sections have what the worker and the tests printed.
		for i, section := range p.Sections {
			p.Sections[i].Body = output(section.Body)
		}
	}
	shown.Leading, shown.Trailing = p.AroundDiff()
	result := page[proposal]{Title: fmt.Sprintf("#%d %s", p.ID, p.Title), Data: shown}
	if p.State == change.Applying {
		result.Reload = reloadWhileBusy
	}
	return result, err
}
