// Package mcp serves Aerie's tools to other agents, over the Model Context Protocol.
package mcp

import (
	"context"
	"net/http"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/model"
)

const instructions = `Aerie guards the files that make you what you are: prompts, SOUL.md, settings, cron jobs and the owner's tables.
To change one, read it and call the propose tool that fits. The owner gets the diff and decides; no tool can confirm it.
Then go on with other work, or call wait_for_decision. Never write a governed file another way.`

// Caller runs a tool for the agent of that name, which may be empty.
type Caller func(ctx context.Context, agent string, call model.Call) model.Result

// New makes a server that lists tools, and leaves running them to call.
func New(version string, tools []model.Tool, call Caller) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "aerie", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	no := false
	for _, tool := range tools {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, DestructiveHint: &no, OpenWorldHint: &no}
		server.AddTool(&sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema, Annotations: hints},
			func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				agent := ""
				if client := req.ClientInfo(); client != nil {
					agent = client.Name
				}
				result := call(ctx, agent, model.Call{Name: tool.Name, Arguments: string(req.Params.Arguments)})
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
			})
	}
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*sdk.ListToolsResult); ok && list != nil {
				list.Tools = slices.DeleteFunc(list.Tools, func(listed *sdk.Tool) bool {
					return slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Unlisted && t.Name == listed.Name })
				})
			}
			return result, err
		}
	})
	return server
}

// Handler serves streamable HTTP. The caller checks the token, and bounds the body.
func Handler(server func() *sdk.Server) http.Handler {
	// From this revision on each request names its client. Before it, only a session does.
	const sessionless = "2026-07-28"
	handler := func(stateless bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server() },
			&sdk.StreamableHTTPOptions{Stateless: stateless, JSONResponse: true, SessionTimeout: 7 * 24 * time.Hour, MaxRequestBodyBytes: -1})
	}
	newer, older := handler(true), handler(false)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet: // Aerie never speaks first, and an open stream would hold up its end
			w.Header().Set("Allow", "POST, DELETE")
			w.WriteHeader(http.StatusMethodNotAllowed)
		case r.Header.Get("Mcp-Protocol-Version") >= sessionless:
			newer.ServeHTTP(w, r)
		default:
			older.ServeHTTP(w, r)
		}
	})
}
