package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/reply"
)

// decide acts on a button, and leads to the proposal that came of it.
func (s *Site) decide(w http.ResponseWriter, r *http.Request) {
	// A second tap makes the browser drop the first request, which must not stop halfway.
	// The gate answers the repeat with the result of the first.
	now, err := s.decided(context.WithoutCancel(r.Context()), r)
	if reason := text.Safe(strings.TrimSpace(r.PostFormValue("reason"))); err == nil && reason != "" && reason != now.Outcome && reason != now.Reason {
		err = change.Errorf(change.ErrConflict, "that had been decided elsewhere already: proposal %d is %s", now.ID, now.Standing())
	}
	if err != nil {
		s.sendBack(w, r, formPage(r), err, r.PostFormValue("reason"))
		return
	}
	s.sendOn(w, r, now)
}

// decided gives the gate a decision on just the proposal whose digest the page showed.
func (s *Site) decided(ctx context.Context, r *http.Request) (change.Proposal, error) {
	p, err := s.Gate.WithoutDiff(ctx, number(r, "id"))
	if err != nil {
		return p, err
	}
	answer := strings.Join(strings.Fields(r.PostFormValue("answer")), " ")
	d := change.Decision{By: s.Owner(), Digest: r.PostFormValue("digest"), Reason: strings.TrimSpace(r.PostFormValue("reason")), Go: true}
	d.Named = !p.Destructive || strings.EqualFold(answer, fmt.Sprint("go ", p.ID))
	if d.Digest == "" {
		return p, change.Errorf(change.ErrInvalid, "the decision does not say which diff it is about").Hintf("use the buttons on the proposal's page")
	}
	// The Enter key sends "enter", since a form cannot tell in which field it was pressed. It is pressed
	// by habit, so it decides only where the owner has typed the answer itself.
	switch verb := chi.URLParam(r, "verb"); {
	case verb == "approve", verb == "enter" && answer != "":
		if d.Reason != "" && p.State == change.Pending { // As in chat, "ok but shorter" is no yes.
			return p, change.Errorf(change.ErrInvalid, "proposal %d was not approved: you typed a reason, and only a rejection takes one", p.ID).
				Hintf("press Reject to send the reason, or clear it and press Approve")
		}
		return s.Gate.Approve(ctx, p.ID, d)
	case reply.SaysYes(d.Reason):
		return p, change.Errorf(change.ErrInvalid, "nothing was decided: %q is a yes, and it stands in the field for a reason", d.Reason).
			Hintf("clear that field, and press the button for what you mean")
	case verb == "enter":
		return p, change.Errorf(change.ErrInvalid, "nothing was decided, since Enter presses no button here").Hintf("press the button for what you mean")
	case verb == "reject":
		return s.Gate.Reject(ctx, p.ID, d)
	case verb == "undo":
		return s.Gate.Undo(ctx, p.ID, d, change.Origin{})
	case verb == "retry":
		return s.Gate.RetryOverEdits(ctx, p.ID, d, change.Origin{})
	}
	return p, change.Errorf(change.ErrNotFound, "there is no such decision")
}
