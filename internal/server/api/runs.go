package api

import (
	"context"
	"net/http"

	"aerie/internal/change"
	"aerie/internal/executor"
)

// NewRuns is the body of POST /v1/runs.
type NewRuns struct {
	Repo     string   `json:"repo"`
	Tasks    []string `json:"tasks"`
	TaskGid  string   `json:"task_gid,omitempty"`
	Isolated *bool    `json:"isolated,omitempty"`
	Apply    *bool    `json:"apply,omitempty"`
	Merge    *bool    `json:"merge,omitempty"`
}

// Runs is a page of runs, newest first.
type Runs struct {
	Runs []executor.Run `json:"runs"`
	Next *int64         `json:"next" doc:"Pass it as before to get the next page"`
}

// More is the body of POST /v1/runs/{id}/continue.
type More struct {
	Text string `json:"text"`
}

func (s *Server) runRoutes() {
	e, from := s.Executor, func(ctx context.Context) change.Origin { return change.Origin{Actor: actor(ctx)} }
	route(s, http.MethodPost, "/v1/runs", "Start runs, or propose to", func(ctx context.Context, in *struct{ Body NewRuns }) (*reply[executor.Started], error) {
		var tasks []change.Task
		for _, text := range in.Body.Tasks {
			b := in.Body
			tasks = append(tasks, change.Task{Repo: b.Repo, Text: text, Asana: b.TaskGid, Isolated: b.Isolated, Apply: b.Apply, Merge: b.Merge})
		}
		return replyWith(e.Ask(ctx, from(ctx), "", tasks...))
	})
	route(s, http.MethodGet, "/v1/runs", "List runs", func(ctx context.Context, in *Paging) (*reply[Runs], error) {
		runs, err := e.List(ctx, in.Before, in.Limit+1)
		if len(runs) <= int(in.Limit) {
			return replyWith(Runs{Runs: runs}, err)
		}
		return replyWith(Runs{runs[:in.Limit], &runs[in.Limit-1].ID}, err)
	})
	route(s, http.MethodGet, "/v1/runs/{id}", "Read a run", func(ctx context.Context, in *byID) (*reply[executor.Run], error) {
		return replyWith(e.Get(ctx, in.ID))
	})
	route(s, http.MethodGet, "/v1/runs/{id}/log", "Read a piece of a run's log", forOwner(s, func(ctx context.Context, in *struct {
		ID     int64 `path:"id"`
		Offset int64 `query:"offset" minimum:"0"`
	}) (executor.Output, error) {
		return e.Output(ctx, in.ID, in.Offset)
	}))
	route(s, http.MethodPost, "/v1/runs/{id}/cancel", "End a run, or discard its worktree", forOwner(s, func(ctx context.Context, in *byID) (executor.Run, error) {
		return e.Cancel(ctx, in.ID)
	}))
	route(s, http.MethodPost, "/v1/runs/{id}/retry", "Start a run's task again", forOwner(s, func(ctx context.Context, in *byID) (executor.Started, error) {
		return e.Retry(ctx, from(ctx), in.ID)
	}))
	route(s, http.MethodPost, "/v1/runs/{id}/continue", "Ask a run for more", forOwner(s, func(ctx context.Context, in *struct {
		ID   int64 `path:"id"`
		Body More
	}) (executor.Run, error) {
		return e.Continue(ctx, from(ctx), in.ID, in.Body.Text)
	}))
}
