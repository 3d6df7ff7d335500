package app

import (
	"context"

	"aerie/internal/model"
	"aerie/internal/server/api"
)

type memoryState struct{}

// openMemory runs at start, before the settings are loaded, so that it can bring them up to date.
func (s *Service) openMemory() error { return nil }

// recollect returns memory's part of the system prompt, and its tools, for a turn in which
// user says something. It never fails a turn.
func (s *Service) recollect(ctx context.Context, user, conversation, said string) (prompt string, tools []model.Tool) {
	return "", nil
}

// remember is told of each turn that was answered.
func (s *Service) remember(ctx context.Context, user, conversation, said, answer string) error {
	return nil
}

// TendMemory does memory's background work. The service calls it each minute.
func (s *Service) TendMemory(context.Context) error { return nil }

// curiosity is the task of that name.
func (s *Service) curiosity(context.Context) (string, error) { return "", nil }

func (s *Service) memoryRoutes() api.Memory { return api.Memory{} }
