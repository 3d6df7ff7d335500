package api

import (
	"context"
	"net/http"

	"aerie/internal/change"
	"aerie/internal/doctor"
)

// Events is a page of the record, newest first.
type Events struct {
	Events []change.Event `json:"events"`
	Next   *int64         `json:"next" doc:"Pass it as before to get the next page"`
}

// Reloaded is the result of a good reload.
type Reloaded struct {
	Roots int `json:"roots"`
	Rules int `json:"rules"`
	// NeedRestart lists the changed keys that a running service cannot take up.
	NeedRestart []string `json:"need_restart"`
}

// SchemaPage is the result of the task of that name.
type SchemaPage struct {
	// Proposal is the page's, or null if the page is up to date or has no place.
	Proposal *change.Proposal `json:"proposal"`
	// Outside is the diff of what was changed outside Aerie since the last look.
	Outside string `json:"outside"`
}

// Link logs in to the review page, once.
type Link struct {
	URL  string `json:"url"`
	Path string `json:"path"`
}

// Health is the body of GET /healthz.
type Health struct {
	Status string `json:"status"`
}

func (s *Server) serviceRoutes() {
	route(s, http.MethodGet, "/healthz", "Say whether the service is ready", func(ctx context.Context, _ *struct{}) (*reply[Health], error) {
		return replyWith(Health{"ok"}, s.Health(ctx))
	})
	route(s, http.MethodGet, "/v1/events", "Read the record", s.events)
	route(s, http.MethodGet, "/v1/explain", "Say what policy makes of a path", s.explain)
	route(s, http.MethodGet, "/v1/audit", "Verify the record", func(ctx context.Context, _ *struct{}) (*reply[change.Audit], error) {
		return replyWith(s.Gate.Verify(ctx))
	})
	route(s, http.MethodGet, "/v1/doctor", "Say what is wrong", forOwner(s, func(ctx context.Context, _ *struct{}) (doctor.Report, error) {
		return s.Examine(ctx), nil
	}))
	route(s, http.MethodPost, "/v1/schema-page", "Bring the schema's page up to date", forOwner(s, func(ctx context.Context, _ *struct{}) (SchemaPage, error) {
		return s.SchemaPage(ctx)
	}))
	route(s, http.MethodPost, "/v1/page/link", "Make a link that logs in to the review page", forOwner(s, func(context.Context, *struct{}) (Link, error) {
		return s.Invite(), nil
	}))
	route(s, http.MethodPost, "/v1/reload", "Take up aerie.yaml", forOwner(s, func(ctx context.Context, _ *struct{}) (Reloaded, error) {
		return s.Reload(ctx)
	}))
}

func (s *Server) events(ctx context.Context, in *struct {
	Path string `query:"path"`
	Paging
}) (_ *reply[Events], err error) {
	var path change.Path
	if in.Path != "" {
		if path, err = s.Locate(in.Path); err != nil {
			return nil, err
		}
	}
	events, err := s.Gate.Log(ctx, path.File, in.Before, in.Limit+1)
	if len(events) <= int(in.Limit) {
		return replyWith(Events{Events: events}, err)
	}
	return replyWith(Events{events[:in.Limit], &events[in.Limit-1].Seq}, err)
}

func (s *Server) explain(ctx context.Context, in *struct {
	Path string `query:"path" required:"true"`
}) (*reply[change.Explanation], error) {
	path, err := s.Locate(in.Path)
	if err != nil {
		return nil, err
	}
	v := s.Gate.Judge(path.Spellings()...)
	if !actor(ctx).Owner { // the agent is not told what stands in its way, nor what checks it
		if v.Verify = nil; v.Tier == change.Deny {
			v = change.Verdict{Tier: change.Deny, Barred: v.Barred}
		}
	}
	return replyWith(change.Explanation{Path: path.Name, File: path.File, Links: path.Links, Verdict: v}, nil)
}
