package api

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"aerie/internal/agents"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/model"
)

// ToolCall is the body of POST /v1/tools/{name}.
type ToolCall struct {
	Agent     string          `json:"agent,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// ToolResult is what a tool has to tell a model.
type ToolResult struct {
	Text    string `json:"text"`
	IsError bool   `json:"is_error"`
}

func (s *Server) agentRoutes() {
	route(s, http.MethodPost, "/v1/tools/{name}", "Run one of the MCP server's tools", func(ctx context.Context, in *struct {
		Name string `path:"name"`
		Body ToolCall
	}) (*reply[ToolResult], error) {
		result := s.useTool(ctx, in.Body.Agent, model.Call{Name: in.Name, Arguments: string(in.Body.Arguments)})
		return replyWith(ToolResult{Text: result.Text, IsError: result.IsError}, nil)
	})
	route(s, http.MethodPost, "/v1/hook", "File a write that the hook stopped", s.intercept)
}

func (s *Server) intercept(ctx context.Context, in *struct{ Body intercept.Write }) (*reply[intercept.Intercepted], error) {
	var edits []change.Edit
	for _, e := range in.Body.Edits {
		edit := e.Change()
		edit.All, edit.Loose = e.All, e.Loose
		edits = append(edits, edit)
	}
	if slices.ContainsFunc(edits, func(e change.Edit) bool { return e.Path != edits[0].Path }) {
		return nil, change.Errorf(change.ErrInvalid, "the edits are to several files").Hintf("send each file's by themselves")
	}
	// The hook may give up waiting, and the proposal is wanted all the same.
	from := change.Origin{Actor: change.NamedAgent(in.Body.Agent), Session: text.Line(in.Body.Session, 200)}
	p, fresh, err := s.Agents.Writes.File(context.WithoutCancel(ctx), from, edits)
	if p.ID == 0 {
		return nil, err
	}
	return replyWith(intercept.Intercepted{ID: p.ID, State: p.State, Outcome: p.Outcome, Repeated: !fresh}, nil)
}

// useTool runs a tool for the agent of that name.
func (s *Server) useTool(ctx context.Context, agent string, call model.Call) model.Result {
	if call.Name == agents.WaitName {
		var cancel context.CancelFunc
		ctx, cancel = s.untilStopping(ctx)
		defer cancel()
	}
	return model.Use(ctx, s.Agents.ToolsFor(agent), call)
}
