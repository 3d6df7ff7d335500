package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/amend"
)

// formLimit is the most bytes that a request may bring. An edit has room for the most text that a diff shows, as a browser encodes it.
func formLimit(r *http.Request) int64 {
	if strings.HasSuffix(r.URL.Path, "/edit") {
		return 4 * change.MaxDiffBytes
	}
	return 64 << 10
}

// editor is the form in which the owner changes a proposal.
type editor struct {
	change.Proposal
	// NewTitle and the parts' texts are what was typed, if the form has come back with a failure.
	NewTitle string
	Parts    []editedPart
	// Closed says that it can no longer be saved. What was typed is still shown, so that it is not lost.
	Closed bool
}

type editedPart struct {
	amend.Part
	Whole choice
	Hunks []choice
}

// choice is a box that leaves something out. Diff is set for a hunk.
type choice struct {
	Name, Diff string
	Ticked     bool
}

// The form has a part's text under its place in the list, since a browser may change the characters of a field's name.
func textField(place int) string { return fmt.Sprint("text-", place) }

func (s *Site) editor(r *http.Request) (page[editor], error) {
	p, closed := s.Gate.Amendable(r.Context(), number(r, "id"), change.Decision{By: s.Owner()})
	if closed != nil && p.ID == 0 {
		return page[editor]{}, closed
	}
	form := page[editor]{Title: fmt.Sprintf("Edit #%d", p.ID), Data: editor{Proposal: p, NewTitle: p.Title, Closed: closed != nil}}
	if closed != nil {
		form.Trouble = s.explain(r, closed)
	}
	if r.PostForm.Has("title") {
		form.Data.NewTitle = r.PostForm.Get("title")
	}
	box := func(name, diff string) choice {
		return choice{name, diff, slices.Contains(r.PostForm["without"], name)}
	}
	for i, part := range amend.Parts(p) {
		if part.Text != nil && r.PostForm.Has(textField(i)) {
			part.Text = new(r.PostForm.Get(textField(i)))
		}
		shown := editedPart{Part: part, Whole: box(part.Name, "")}
		for n, hunk := range part.Hunks {
			shown.Hunks = append(shown.Hunks, box(fmt.Sprintf("%s#%d", part.Name, n+1), hunk))
		}
		form.Data.Parts = append(form.Data.Parts, shown)
	}
	return form, nil
}

// saveEdit leads to the replacement. After a failure it shows the form again, as it was sent.
func (s *Site) saveEdit(w http.ResponseWriter, r *http.Request) {
	next, failure := s.amended(context.WithoutCancel(r.Context()), r)
	if failure == nil {
		s.sendOn(w, r, next)
		return
	}
	show(s, "edit", func(r *http.Request) (page[editor], error) {
		form, err := s.editor(r)
		form.Trouble = s.explain(r, failure)
		return form, err
	})(w, r)
}

func (s *Site) amended(ctx context.Context, r *http.Request) (change.Proposal, error) {
	if err := r.ParseForm(); err != nil {
		return change.Proposal{}, change.Errorf(change.ErrTooLarge, "the form could not be read: %v", err).Hintf("go back, and send less text")
	}
	p, err := s.Gate.WithBody(ctx, number(r, "id"))
	if err != nil {
		return p, err
	}
	asked := amend.Amendment{Title: r.PostForm.Get("title"), Without: r.PostForm["without"], Texts: map[string]string{}}
	for i, part := range amend.Parts(p) {
		if r.PostForm.Has(textField(i)) {
			asked.Texts[part.Name] = r.PostForm.Get(textField(i))
		}
	}
	return s.Gate.Amend(ctx, p.ID, change.Decision{By: s.Owner(), Digest: r.PostForm.Get("digest")}, asked, change.Origin{})
}

// Editable reports whether the page offers Edit.
func (p proposal) Editable() bool { return amend.Check(p.Proposal) == nil }
