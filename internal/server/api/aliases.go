package api

import (
	"context"

	"aerie/internal/change"
)

// NewAlias is the body of POST /v1/aliases.
type NewAlias struct {
	Title  string `json:"title"`
	Reason string `json:"reason,omitempty"`
	File   string `json:"file" doc:"The absolute path of a shell's start-up file"`
	Old    string `json:"old,omitempty" doc:"A line of Aerie's to take out"`
	New    string `json:"new,omitempty" doc:"A line of Aerie's to add at the end"`
}

// proposeAlias is the owner's alone, since the file lies in no root.
func (s *Server) proposeAlias(ctx context.Context, in *struct{ Body NewAlias }) (*answer, error) {
	if err := s.onlyOwner(ctx); err != nil {
		return nil, err
	}
	b := in.Body
	p, fresh, err := s.Gate.Propose(ctx, change.Request{
		Kind: change.KindAlias, Title: b.Title, Reason: b.Reason, Origin: change.Origin{Actor: actor(ctx)},
		Edits: []change.Edit{{Path: b.File, Old: &b.Old, New: &b.New}},
	})
	return filed(ctx, p, fresh, err)
}
