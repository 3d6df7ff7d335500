package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"aerie/internal/change"
	"aerie/internal/server/api"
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
	for next := int64(0); p.Data.Before == 0; {
		var waiting []change.Proposal
		if waiting, next, err = s.Gate.List(r.Context(), change.Pending, next, change.MaxPending); err != nil {
			return p, err
		}
		for _, proposal := range waiting {
			proposal.Diff, proposal.Sections = "", nil // so that many large ones are not held at once
			p.Data.Waiting = append(p.Data.Waiting, proposal)
		}
		if next == 0 {
			break
		}
	}
	for p.Data.Next = p.Data.Before; len(p.Data.Closed) < perPage; {
		var some []change.Proposal
		some, p.Data.Next, err = s.Gate.List(r.Context(), "", p.Data.Next, perPage)
		p.Data.Closed = append(p.Data.Closed, slices.DeleteFunc(some, func(p change.Proposal) bool { return p.State == change.Pending })...)
		if err != nil || p.Data.Next == 0 {
			break
		}
	}
	return p, err
}

type proposal struct {
	change.Proposal
	Leading, Trailing []change.Section
	Split, MayConfirm bool
	// Undo is its undo that is open or in force.
	Undo int64
	// Masked are the lines that hold a credential, which are shown only if Reveal is set.
	Masked []string
	Reveal bool
	// Typed is the reason that came with a decision that did not go through.
	Typed string
}

// Automatic reports whether a rule decided it, and no person.
func (p proposal) Automatic() bool { return p.DecidedVia == change.ViaAuto }

func (s *Site) proposal(r *http.Request) (page[proposal], error) {
	p, err := s.Gate.Get(r.Context(), number(r, "id"))
	shown := proposal{Proposal: p, Split: r.URL.Query().Get("view") == "split", MayConfirm: s.Owner().Approver}
	shown.Undo = s.Gate.UndoOf(r.Context(), p.ID)
	shown.Masked, shown.Reveal = p.MaskedLines(), r.URL.Query().Has("reveal")
	shown.Leading, shown.Trailing = p.AroundDiff()
	return page[proposal]{Title: fmt.Sprintf("#%d %s", p.ID, p.Title), Data: shown}, err
}

// decide acts on a button, for just the proposal whose digest the page showed.
func (s *Site) decide(w http.ResponseWriter, r *http.Request) {
	// A second tap makes the browser drop the first request, which must not stop halfway.
	// The gate answers the repeat with the result of the first.
	ctx, id := context.WithoutCancel(r.Context()), number(r, "id")
	d := change.Decision{By: s.Owner(), Digest: r.PostFormValue("digest"), Reason: r.PostFormValue("reason"), Go: true}
	asked, err := s.Gate.Get(ctx, id)
	d.Named = !asked.Destructive || strings.EqualFold(strings.Join(strings.Fields(r.PostFormValue("answer")), " "), fmt.Sprint("go ", id))
	another := func(follow func(context.Context, int64, change.Decision, change.Origin) (change.Proposal, error)) (change.Proposal, error) {
		return follow(ctx, id, d, change.Origin{})
	}
	var now change.Proposal
	switch verb := chi.URLParam(r, "verb"); {
	case err != nil:
	case d.Digest == "":
		err = change.Errorf(change.ErrInvalid, "the decision does not say which diff it is about").Hintf("use the buttons on the proposal's page")
	case verb == "approve":
		now, err = s.Gate.Approve(ctx, id, d)
	case verb == "reject":
		now, err = s.Gate.Reject(ctx, id, d)
	case verb == "undo":
		now, err = another(s.Gate.Undo)
	case verb == "retry":
		now, err = another(s.Gate.Retry)
	default:
		err = change.Errorf(change.ErrNotFound, "there is no such decision")
	}
	if err == nil {
		goTo(w, r, fmt.Sprintf("%s/proposals/%d", base(r), now.ID))
		return
	}
	p, unreadable := s.proposal(r)
	if unreadable != nil {
		s.fail(w, r, unreadable)
		return
	}
	p.Trouble, p.Data.Typed = &trouble{err.Error(), change.Hint(err)}, d.Reason
	render(s, w, r, api.StatusOf(err), "proposal", p)
}
