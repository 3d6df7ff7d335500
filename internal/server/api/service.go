package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/history"
	"aerie/internal/gate/proposals"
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

// Link logs in to the review page, once.
type Link struct {
	URL  string `json:"url"`
	Path string `json:"path"`
}

// Words is the body of POST /v1/commands, and its answer.
type Words struct {
	Text string `json:"text"`
}

func (s *Server) command(ctx context.Context, in *struct{ Body Words }) (Words, error) {
	command, asked, ok := feature.Match(s.Commands, in.Body.Text)
	if !ok {
		var usages []string
		for _, c := range s.Commands {
			usages = append(usages, c.Usage)
		}
		return Words{}, change.Errorf(change.ErrNotFound, "%q is no command", text.Clip(in.Body.Text, 100)).Hintf("use one of: %s", strings.Join(usages, ", "))
	}
	ctx, cancel := s.untilStopping(ctx)
	defer cancel()
	asked.From = change.Origin{Actor: actor(ctx)}
	said, err := command.Run(ctx, asked)
	return Words{text.Safe(said)}, err
}

// Health is the body of GET /healthz.
type Health struct {
	Status string `json:"status"`
}

func (s *Server) serviceRoutes() {
	route(s, http.MethodGet, "/healthz", "Say whether the service is ready", func(ctx context.Context, _ *struct{}) (*reply[Health], error) {
		return replyWith(Health{"ok"}, s.Doctor.Health(ctx))
	})
	route(s, http.MethodGet, "/v1/events", "Read the record", s.events)
	route(s, http.MethodGet, "/v1/blame", "Say which proposal wrote each line of a file", func(ctx context.Context, in *struct {
		Path string `query:"path" required:"true"`
	}) (*reply[history.Blamed], error) {
		return replyWith(s.Gate.Blame(ctx, in.Path))
	})
	route(s, http.MethodGet, "/v1/explain", "Say what policy makes of a path", s.explain)
	route(s, http.MethodGet, "/v1/placed", "Say whether the gate made a file that has just appeared", forOwner(s, s.placed))
	route(s, http.MethodGet, "/v1/audit", "Verify the record", func(ctx context.Context, _ *struct{}) (*reply[change.Audit], error) {
		return replyWith(s.Gate.Verify(ctx))
	})
	route(s, http.MethodGet, "/v1/doctor", "Say what is wrong", forOwner(s, func(ctx context.Context, _ *struct{}) (doctor.Report, error) {
		return s.Doctor.Examine(ctx), nil
	}))
	route(s, http.MethodPost, "/v1/schema-page", "Bring the schema's page up to date", forOwner(s, func(ctx context.Context, _ *struct{}) (daily.SchemaPage, error) {
		return s.Daily.SchemaPage(ctx)
	}))
	route(s, http.MethodPost, "/v1/page/link", "Make a link that logs in to the review page", forOwner(s, func(context.Context, *struct{}) (Link, error) {
		return s.Invite(), nil
	}))
	route(s, http.MethodPost, "/v1/commands", "Run one of the commands that chat takes", forOwner(s, s.command))
	route(s, http.MethodPost, "/v1/reload", "Take up aerie.yaml", forOwner(s, func(ctx context.Context, _ *struct{}) (Reloaded, error) {
		return s.Reload(ctx)
	}))
}

func (s *Server) events(ctx context.Context, in *struct {
	Path   string `query:"path" doc:"A file or a folder, in full or by just its name"`
	Since  string `query:"since" doc:"A point in history, as POST /v1/rewind takes it"`
	Search string `query:"search" maxLength:"500"`
	Paging
}) (_ *reply[Events], err error) {
	filter := proposals.EventFilter{Path: in.Path, Search: in.Search, Before: in.Before}
	if in.Since != "" {
		if filter.Since, err = history.ParseWhen(in.Since, s.LocalNow()); err != nil {
			return nil, err
		}
	}
	events, err := s.Gate.Events(ctx, filter, in.Limit+1)
	if len(events) <= int(in.Limit) {
		return replyWith(Events{Events: events}, err)
	}
	return replyWith(Events{events[:in.Limit], &events[in.Limit-1].Seq}, err)
}

// Placed is the answer to a guard's question about a new file.
type Placed struct {
	By gate.Placement `json:"by" enum:"gate,outside,unknown"`
}

func (s *Server) placed(ctx context.Context, in *struct {
	File string `query:"file" required:"true" doc:"An absolute path with no symlink in it"`
}) (Placed, error) {
	by, err := s.Gate.Placed(ctx, in.File)
	return Placed{By: by}, err
}

func (s *Server) explain(ctx context.Context, in *struct {
	Path string `query:"path" required:"true"`
}) (*reply[change.Explanation], error) {
	path, err := s.Files.Locate(in.Path)
	if err != nil {
		return nil, err
	}
	v := s.Gate.Judge(path.Spellings()...)
	if !actor(ctx).Owner { // the agent is not told what stands in its way, nor what checks it
		if v.Verify = nil; v.Tier == change.Deny {
			v = change.Verdict{Tier: change.Deny, Barred: v.Barred}
		}
	}
	root, _ := change.RootOf(s.Gate.Roots(), path.File)
	named := slices.ContainsFunc(path.Spellings(), s.Gate.Policy().Names)
	return replyWith(change.Explanation{Path: path.Name, File: path.File, Links: path.Links, Named: named, NoCommit: root.NoCommit, Verdict: v}, nil)
}
