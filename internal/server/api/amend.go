package api

import (
	"context"
	"net/http"

	"aerie/internal/change"
	"aerie/internal/gate/amend"
)

// Parts is what can be edited in a proposal, or left out of it.
type Parts struct {
	Digest string       `json:"digest"`
	Parts  []amend.Part `json:"parts"`
}

// Amendment is the body of POST /v1/proposals/{id}/edit.
type Amendment struct {
	amend.Amendment
	Digest string `json:"digest,omitempty" doc:"If set, it must be the proposal's"`
}

func (s *Server) amendRoutes() {
	route(s, http.MethodGet, "/v1/proposals/{id}/parts", "Read the texts of a pending proposal, to edit them", func(ctx context.Context, in *byID) (*reply[Parts], error) {
		p, err := s.Gate.Amendable(ctx, in.ID, change.Decision{By: actor(ctx)})
		if err != nil {
			return nil, err
		}
		return replyWith(Parts{p.Digest, amend.Parts(p)}, nil)
	})
	route(s, http.MethodPost, "/v1/proposals/{id}/edit", "Replace a pending proposal with your own version of it", func(ctx context.Context, in *struct {
		ID   int64 `path:"id"`
		Body Amendment
	}) (*answer, error) {
		p, err := s.Gate.Amend(ctx, in.ID, change.Decision{By: actor(ctx), Digest: in.Body.Digest}, in.Body.Amendment, change.Origin{})
		return filed(ctx, p, true, err)
	})
}
