package app

import (
	"context"

	"aerie/internal/model"
	"aerie/internal/platform/config"
)

// provider makes the one that the settings name.
func (s *Service) provider(context.Context, *config.Model) (model.Provider, error) { return nil, nil }

// serverTools connects to the owner's MCP servers, and returns their listed tools, a line for
// each server or tool that cannot be reached, and the way to hang up.
func (s *Service) serverTools(context.Context) (tools []model.Tool, unreachable []string, hangUp func()) {
	return nil, nil, func() {}
}
