package api

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/agents"
	"aerie/internal/gate/intercept"
	"aerie/internal/model"
	"aerie/internal/platform/build"
	"aerie/internal/server/mcp"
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
	route(s, http.MethodPost, "/v1/hook/news", "Tell an agent how its proposals ended", func(ctx context.Context, in *struct{ Body intercept.Conversation }) (*reply[intercept.News], error) {
		news, err := s.Agents.News(ctx, in.Body)
		return replyWith(intercept.News{Text: news}, err)
	})
	route(s, http.MethodPost, "/v1/hook/waiting", "Give an agent the skills that it has proposed", func(ctx context.Context, in *struct{ Body intercept.Conversation }) (*reply[intercept.Waiting], error) {
		files, err := s.Agents.Waiting(ctx, in.Body)
		return replyWith(intercept.Waiting{Files: files}, err)
	})
	route(s, http.MethodPost, "/v1/hook/reads", "Say what an agent's conversation reads from outside", func(ctx context.Context, in *struct{ Body intercept.Conversation }) (*reply[struct{}], error) {
		return replyWith(struct{}{}, s.Agents.Provenance.Note(ctx, in.Body))
	})
	route(s, http.MethodPost, "/v1/hook/done", "Say that an agent's turn has ended", func(_ context.Context, in *struct{ Body intercept.Conversation }) (*reply[struct{}], error) {
		s.Agents.Done(in.Body)
		return replyWith(struct{}{}, nil)
	})
	route(s, http.MethodPost, "/v1/drafts", "File what a command changed in its copy", func(ctx context.Context, in *struct{ Body intercept.Draft }) (*reply[intercept.Intercepted], error) {
		return replyWith(s.Agents.FileDraft(ctx, in.Body, actor(ctx)))
	})
	route(s, http.MethodPost, "/v1/drafts/earlier", "Give the files that a draft starts from", func(ctx context.Context, in *struct{ Body intercept.Conversation }) (*reply[intercept.Earlier], error) {
		return replyWith(s.Agents.Earlier(ctx, in.Body, actor(ctx)))
	})
}

func (s *Server) intercept(ctx context.Context, in *struct{ Body intercept.Write }) (*reply[intercept.Intercepted], error) {
	// The hook may give up waiting, and the proposal is wanted all the same.
	return replyWith(s.Agents.File(context.WithoutCancel(ctx), in.Body))
}

// useTool runs a tool for the agent of that name.
func (s *Server) useTool(ctx context.Context, agent string, call model.Call) model.Result {
	if call.Name == agents.WaitName {
		var cancel context.CancelFunc
		ctx, cancel = s.untilStopping(ctx)
		defer cancel()
	}
	s.Gate.LearnSecrets()
	return model.Use(ctx, s.Agents.ToolsFor(agent), call)
}

// mcpServer returns a function that gives the MCP server, which is made anew when a reload has changed its tools.
func (s *Server) mcpServer() func() *sdk.Server {
	var servers sync.Map // by whether Aerie has a schedule of its own
	return func() *sdk.Server {
		scheduled := s.Gate.Policy().Scheduled
		server, made := servers.Load(scheduled)
		if !made {
			server, _ = servers.LoadOrStore(scheduled, mcp.New(build.Version(), s.Agents.ToolsFor(""), s.useTool))
		}
		return server.(*sdk.Server) // nothing else is stored
	}
}
