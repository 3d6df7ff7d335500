package app

import (
	"context"
	"fmt"

	"aerie/internal/eagle/tool/servers"
	"aerie/internal/model"
	"aerie/internal/platform/config"
)

// provider makes the one that the settings name.
func (s *Service) provider(ctx context.Context, m *config.Model) (model.Provider, error) {
	if m.Provider == "command" {
		return model.Command{Argv: m.Command, Env: s.childEnv()}, nil
	}
	key, err := s.revealOptional(ctx, m.Key, "model.key")
	if err != nil {
		return nil, err
	}
	if m.Provider == "anthropic" {
		return model.Anthropic{Name: m.Name, Key: key, URL: m.URL}, nil
	}
	return model.OpenAI{Name: m.Name, Key: key, URL: m.URL}, nil
}

// serverTools connects to the owner's MCP servers, and returns their listed tools, a line for
// each server or tool that cannot be reached, and the way to hang up.
func (s *Service) serverTools(ctx context.Context) (tools []model.Tool, unreachable []string, hangUp func()) {
	var listed []servers.Server
	for i, server := range s.settings.Load().Agent.MCPServers {
		token, err := s.revealOptional(ctx, server.Token, fmt.Sprintf("agent.mcp_servers[%d].token", i))
		if err != nil {
			unreachable = append(unreachable, fmt.Sprintf("%s cannot be reached: %v", server.Name, err))
			continue
		}
		listed = append(listed, servers.Server{Name: server.Name, Command: server.Command, Env: s.childEnv(), URL: server.URL, Token: token, Tools: server.Tools})
	}
	tools, missing, hangUp := servers.Connect(ctx, listed)
	return tools, append(unreachable, missing...), hangUp
}

func (s *Service) revealOptional(ctx context.Context, secret config.Secret, key string) (string, error) {
	if secret == "" {
		return "", nil
	}
	return secret.Reveal(ctx, s.Home, key)
}
