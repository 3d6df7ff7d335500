package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate"
	"aerie/internal/gate/history"
	"aerie/internal/gate/intercept"
)

// NewProposal is the body of POST /v1/proposals.
type NewProposal struct {
	Title    string `json:"title,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Replaces int64  `json:"replaces,omitempty" doc:"A pending proposal that this one supersedes"`
	Edits    []Edit `json:"edits,omitempty"`
	Patch    string `json:"patch,omitempty" doc:"A unified diff, in place of edits"`
	Root     string `json:"root,omitempty" doc:"The root that the patch's paths start from"`
	Dir      string `json:"dir,omitempty" doc:"A folder that the patch's paths may start from, if root is not given"`
	SQL      string `json:"sql,omitempty" doc:"A script. With edits or a patch it makes one set, which is applied whole or not at all"`
	Down     string `json:"down,omitempty" doc:"The script that takes sql back"`
}

// Rewind is the body of POST /v1/rewind.
type Rewind struct {
	When         string   `json:"when,omitempty" doc:"A proposal's number, today, yesterday, a span such as 3h, a date or a time, in the owner's zone"`
	Paths        []string `json:"paths,omitempty" maxItems:"200" doc:"The only files or folders to rewind"`
	Conversation int64    `json:"conversation,omitempty" doc:"In place of when and paths, a proposal: all that the conversation behind it changed is taken back"`
	Reason       string   `json:"reason,omitempty"`
}

// Edit is the part of a change.Edit that a caller may set.
type Edit = intercept.Edit

// Decision is the optional body of a decision.
type Decision struct {
	Digest string `json:"digest,omitempty" doc:"If set, it must be the proposal's"`
	Reason string `json:"reason,omitempty"`
}

// RejectAll is the optional body of POST /v1/proposals/reject-all.
type RejectAll struct {
	From   string `json:"from,omitempty" doc:"Only the proposals of this proposer"`
	Reason string `json:"reason,omitempty"`
}

// Answer is a proposal, and why a request did not go as asked, if it did not.
type Answer struct {
	change.Proposal
	Error string `json:"error,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

// Proposals is a page of proposals, newest first.
type Proposals struct {
	Proposals []change.Proposal `json:"proposals"`
	Next      *int64            `json:"next" doc:"Pass it as before to get the next page"`
}

type answer struct {
	Status int
	Body   Answer
}

type byID struct {
	ID int64 `path:"id"`
}

// Paging is the query of a route that answers in pages, newest first.
type Paging struct {
	Before int64 `query:"before" minimum:"0"`
	Limit  int32 `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

func (s *Server) read(ctx context.Context, in *struct {
	ID    int64 `path:"id"`
	Check bool  `query:"check" doc:"Also compare a pending proposal with its files as they are now, and set outdated"`
},
) (*reply[change.Proposal], error) {
	get := s.Gate.Get
	if in.Check {
		get = s.Gate.GetChecked
	}
	p, err := get(ctx, in.ID)
	return replyWith(shown(ctx, p), err)
}

func (s *Server) proposalRoutes() {
	route(s, http.MethodPost, "/v1/proposals", "Propose a change", s.propose)
	route(s, http.MethodPost, "/v1/rewind", "Propose to take back all that was applied since a point in history", s.rewind)
	route(s, http.MethodPost, "/v1/aliases", "Propose the shell alias by which an agent starts guarded", s.proposeAlias)
	route(s, http.MethodGet, "/v1/proposals", "List proposals", s.list)
	route(s, http.MethodGet, "/v1/proposals/{id}", "Read a proposal", s.read)
	s.decision("approve", "Apply a proposal", s.Gate.Approve)
	s.decision("reject", "Reject a proposal", s.Gate.Reject)
	route(s, http.MethodPost, "/v1/proposals/reject-all", "Reject every pending proposal", s.rejectAll)
	s.decision("withdraw", "Withdraw a proposal", s.Gate.Withdraw)
	s.decision("undo", "Propose the inverse of an applied proposal", func(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
		return s.Gate.Undo(ctx, id, d, change.Origin{})
	})
	s.decision("retry", "Propose a closed proposal's change again", func(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
		return s.Gate.Retry(ctx, id, d, change.Origin{})
	})
}

func (s *Server) propose(ctx context.Context, in *struct{ Body NewProposal }) (*answer, error) {
	b := in.Body
	req := change.Request{Kind: change.KindSet, Title: b.Title, Reason: b.Reason, Replaces: b.Replaces, SQL: b.SQL, Down: b.Down, Origin: change.Origin{Actor: actor(ctx)}}
	for _, e := range b.Edits {
		req.Edits = append(req.Edits, e.Change())
	}
	if b.Patch != "" {
		req.Patch = &change.Patch{Text: b.Patch, Root: b.Root, Dir: b.Dir}
	}
	p, fresh, err := s.Gate.Propose(ctx, req)
	return filed(ctx, p, fresh, err)
}

func (s *Server) rewind(ctx context.Context, in *struct{ Body Rewind }) (*answer, error) {
	if b := in.Body; b.Conversation != 0 && (b.When != "" || len(b.Paths) > 0) {
		return nil, change.Errorf(change.ErrInvalid, "a rewind of a conversation takes no when and no paths").Hintf("leave those out")
	} else if b.Conversation != 0 {
		p, fresh, err := s.Gate.RewindConversation(ctx, b.Conversation, b.Reason, change.Origin{Actor: actor(ctx)})
		return filed(ctx, p, fresh, err)
	}
	when, err := history.ParseWhen(in.Body.When, s.LocalNow())
	if err != nil {
		return nil, err
	}
	p, fresh, err := s.Gate.Rewind(ctx, when, in.Body.Paths, in.Body.Reason, change.Origin{Actor: actor(ctx)})
	return filed(ctx, p, fresh, err)
}

// filed answers a request that was to make a proposal.
func filed(ctx context.Context, p change.Proposal, fresh bool, err error) (*answer, error) {
	switch {
	case err != nil && (p.ID == 0 || !errors.Is(err, change.ErrConflict)):
		return nil, err
	case p.State == change.Refused:
		next := "propose it again without that fault, or leave it"
		if p.Tier == change.Deny {
			next = "leave it to the owner"
		}
		return respond(ctx, http.StatusUnprocessableEntity, p, change.Errorf(change.ErrInvalid, "proposal %d was refused: %s", p.ID, p.Outcome).
			Hintf("nothing was written; %s", next)), nil
	case fresh:
		return respond(ctx, http.StatusCreated, p, err), nil
	}
	return respond(ctx, http.StatusOK, p, err), nil
}

func (s *Server) list(ctx context.Context, in *struct {
	State string `query:"state"`
	Paging
}) (*reply[Proposals], error) {
	if in.State != "" && !slices.Contains(change.States, change.State(in.State)) {
		return nil, change.Errorf(change.ErrInvalid, "%q is not a state", in.State).Hintf("use one of %v", change.States)
	}
	page, next, err := s.Gate.List(ctx, change.State(in.State), in.Before, in.Limit)
	for i, p := range page {
		page[i] = shown(ctx, p)
	}
	if next == 0 {
		return replyWith(Proposals{Proposals: page}, err)
	}
	return replyWith(Proposals{page, &next}, err)
}

func (s *Server) rejectAll(ctx context.Context, in *struct{ Body *RejectAll }) (*reply[gate.Rejections], error) {
	body := cmp.Or(in.Body, &RejectAll{})
	return replyWith(s.Gate.RejectAll(ctx, change.Decision{By: actor(ctx), Reason: body.Reason}, gate.Selection{From: body.From}))
}

func (s *Server) decision(verb, summary string, decide func(context.Context, int64, change.Decision) (change.Proposal, error)) {
	route(s, http.MethodPost, "/v1/proposals/{id}/"+verb, summary, func(ctx context.Context, in *struct {
		ID   int64 `path:"id"`
		Body *Decision
	}) (*answer, error) {
		d := change.Decision{By: actor(ctx), Go: true, Named: true}
		if in.Body != nil {
			d.Digest, d.Reason = in.Body.Digest, in.Body.Reason
		}
		p, err := decide(ctx, in.ID, d)
		switch {
		case err == nil:
			return respond(ctx, http.StatusOK, p, nil), nil
		case errors.Is(err, change.ErrConflict) && p.ID != 0:
			return respond(ctx, http.StatusConflict, p, err), nil
		}
		return nil, err
	})
}

func respond(ctx context.Context, status int, p change.Proposal, why error) *answer {
	a := &answer{status, Answer{Proposal: shown(ctx, p)}}
	if why != nil {
		a.Body.Error, a.Body.Hint = why.Error(), change.Hint(why)
	}
	return a
}

// shown masks credentials for the agent's token, since what it reads goes to a model.
func shown(ctx context.Context, p change.Proposal) change.Proposal {
	if actor(ctx).Owner {
		p.Credentials = text.RememberedIn(p.Diff)
		for _, s := range p.Sections {
			p.Credentials = append(p.Credentials, text.RememberedIn(s.Body)...)
		}
		return p
	}
	p.Diff = text.Mask(p.Diff)
	for i := range p.Sections {
		p.Sections[i].Body = text.Mask(p.Sections[i].Body)
	}
	return p
}
