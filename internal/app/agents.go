package app

import (
	"context"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/change"
	"aerie/internal/eagle/tool"
	"aerie/internal/gate/intercept"
	"aerie/internal/model"
	"aerie/internal/server/api"
	"aerie/internal/server/mcp"
)

// NewMCP makes the MCP server. It can list its tools with no service behind it.
func NewMCP(call mcp.Caller) *sdk.Server { return mcp.New(Version(), forAgents(tool.Set{}), call) }

func forAgents(set tool.Set) []model.Tool { return append(set.Tools(), set.Wait()) }

func (s *Service) agentRoutes(stopping context.Context) api.Agents {
	use := func(ctx context.Context, agent string, call model.Call) model.Result {
		if call.Name == tool.WaitName { // it must not hold up the service's end
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(stopping, cancel)()
		}
		return model.Use(ctx, forAgents(s.toolSet(change.Origin{Actor: api.NamedAgent(agent)})), call)
	}
	return api.Agents{
		Use: use, MCP: mcp.Handler(sync.OnceValue(func() *sdk.Server { return NewMCP(use) })),
		Intercept: (&intercept.Writes{Gate: s.Gate}).File,
	}
}
