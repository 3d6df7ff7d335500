package eagle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/eagle/tool/servers"
	"aerie/internal/feature"
	"aerie/internal/model"
)

// toolsFor returns Aerie's tools and those of the owner's MCP servers, what to tell the model
// that it cannot reach, and the way to hang up on the servers. job is zero in a conversation.
func (e *Eagle) toolsFor(ctx context.Context, from change.Origin, usual []string, job feature.Brief) (tools []model.Tool, limits string, hangUp func()) {
	if m := e.Settings().Model; m == nil || m.Provider == "command" {
		return nil, "\nYou have Aerie's tools only if its MCP server is among your own. If it is not, say so when a request needs one.", func() {}
	}
	listed, unreachable := e.lent(ctx, job.MCPTools)
	for i, server := range e.Settings().Agent.MCPServers {
		token, err := e.Reveal(ctx, server.Token, fmt.Sprintf("agent.mcp_servers[%d].token", i))
		if err != nil {
			unreachable = append(unreachable, fmt.Sprintf("%s cannot be reached: %v", server.Name, err))
			continue
		}
		own := feature.MCPServer{Name: server.Name, Command: server.Command, Env: e.ChildEnv(), URL: server.URL}
		if token != "" {
			own.Headers, own.Secrets = map[string]string{"Authorization": "Bearer " + token}, []string{token}
		}
		listed = append(listed, servers.Server{MCPServer: own, Tools: server.Tools})
	}
	theirs, missing, hangUp := servers.Connect(ctx, listed)
	if unreachable = append(unreachable, missing...); len(unreachable) > 0 {
		limits = "\nThese cannot be reached now. Say so if a request needs them:\n" + strings.Join(unreachable, "\n")
	}
	if tools = e.Tools(from); job.Preview {
		tools, theirs = readOnly(tools), readOnly(theirs)
	}
	return append(model.OnlyWhenAsked(tools, usual...), theirs...), limits, hangUp
}

func readOnly(tools []model.Tool) []model.Tool {
	return slices.DeleteFunc(tools, func(t model.Tool) bool { return !t.ReadOnly })
}

// AgentServers names the MCP servers whose tools a job can be given.
func (e *Eagle) AgentServers(ctx context.Context) (names []string) {
	for _, server := range e.Servers(ctx) {
		names = append(names, server.Name)
	}
	return names
}

// lent returns the agents' servers that have a job's tools. Each runs in the guard, since its agent may be able to change its program.
func (e *Eagle) lent(ctx context.Context, tools []string) (listed []servers.Server, unreachable []string) {
	if len(tools) == 0 {
		return nil, nil
	}
	approved := e.Servers(ctx)
	start, _ := e.Thinker.Sandbox(ctx, "", "") // The doctor says so if the owner does without one.
	for _, written := range tools {
		name, tool, _ := strings.Cut(written, ".")
		i := slices.IndexFunc(listed, func(s servers.Server) bool { return s.Name == name })
		if j := slices.IndexFunc(approved, func(s feature.MCPServer) bool { return s.Name == name }); j < 0 {
			unreachable = append(unreachable, name+" is no longer among the agent's MCP servers")
			continue
		} else if i < 0 {
			i, listed = len(listed), append(listed, servers.Server{MCPServer: approved[j], Start: start})
			listed[i].Env = slices.Concat(e.ChildEnv(), listed[i].Env)
		}
		if tool == "" {
			listed[i].AllReading = true
		} else {
			listed[i].Tools = append(listed[i].Tools, tool)
		}
	}
	return listed, unreachable
}
