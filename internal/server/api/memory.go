package api

import (
	"cmp"
	"context"
	"net/http"

	"aerie/internal/eagle/memory"
)

// MemoryUser is the body of POST /v1/memory/clear, and its answer.
type MemoryUser struct {
	User string `json:"user"`
}

// MemoryBackend is the body of POST /v1/memory/backend, and its answer.
type MemoryBackend struct {
	Backend string `json:"backend"`
}

// Journal is one user's newest entries, oldest first.
type Journal struct {
	User    string         `json:"user"`
	Entries []memory.Entry `json:"entries"`
}

func (s *Server) memoryRoutes() {
	type whose struct {
		User string `query:"user" doc:"Left out, the main approver"`
	}
	type page struct {
		User  string `query:"user" doc:"Left out, the main approver"`
		Limit int64  `query:"limit" default:"20" minimum:"1"`
	}
	route(s, http.MethodGet, "/v1/memory", "Show what is remembered of a user", forOwner(s, func(ctx context.Context, in *whose) (memory.View, error) {
		return s.Eagle.ViewMemory(ctx, cmp.Or(in.User, s.Eagle.MainUser(ctx)))
	}))
	route(s, http.MethodPost, "/v1/memory/clear", "Forget a user", forOwner(s, func(ctx context.Context, in *struct{ Body MemoryUser }) (MemoryUser, error) {
		if in.Body.User == "" {
			in.Body.User = s.Eagle.MainUser(ctx)
			return in.Body, s.Eagle.ClearPerson(ctx, in.Body.User)
		}
		return in.Body, s.Eagle.Memories.Clear(ctx, in.Body.User)
	}))
	route(s, http.MethodPost, "/v1/memory/backend", "Switch the memory backend", forOwner(s, func(ctx context.Context, in *struct{ Body MemoryBackend }) (MemoryBackend, error) {
		return in.Body, s.Eagle.UseMemory(ctx, in.Body.Backend)
	}))
	route(s, http.MethodGet, "/v1/journal", "Show Eagle's journal for a user", forOwner(s, func(ctx context.Context, in *page) (Journal, error) {
		in.User = cmp.Or(in.User, s.Eagle.MainUser(ctx))
		entries, err := s.Eagle.Memories.Journal(ctx, in.User, in.Limit)
		return Journal{in.User, entries}, err
	}))
}
