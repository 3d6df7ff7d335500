package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/eagle/memory"
	"aerie/internal/eagle/memory/store"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

type memoryState struct {
	// shelf is made at its first use, when the database is open.
	shelf func() *memory.Shelf
	// switching keeps two edits of aerie.yaml apart.
	switching sync.Mutex
}

// openMemory runs at start, before the settings are loaded, so that it can bring them up to date.
func (s *Service) openMemory() error {
	s.memory.shelf = sync.OnceValue(func() *memory.Shelf {
		return &memory.Shelf{Queries: store.New(s.db.Service), Dir: s.Home.Path("memory"), Log: s.Log, Now: s.localNow}
	})
	if err := config.MigrateMemory(s.Home); err != nil {
		return change.Errorf(change.ErrConflict, "memories.enabled could not be turned into memory.backend: %v", err).
			Hintf("set memory.backend to local or off in %s, and start again", s.Home.Settings())
	}
	return nil
}

// backend returns nil while memory is off.
func (s *Service) backend(settings *config.Settings) (memory.Backend, error) {
	switch settings.Memory.Backend {
	case config.MemoryLocal:
		return memory.Local{Shelf: s.memory.shelf(), Mind: s.mind(settings), SummaryTokens: int(settings.Memory.SummaryTokens)}, nil
	case config.MemoryHindsight:
		h, err := settings.Memory.Hindsight.With(s.Environ)
		if err != nil {
			return nil, err
		}
		workspace := "default"
		if len(settings.Roots) > 0 {
			workspace = settings.Roots[0].Name
		}
		return memory.Hindsight{Shelf: s.memory.shelf(), Settings: h, Workspace: workspace, Token: func(ctx context.Context) (string, error) {
			return h.APIToken.Reveal(ctx, s.Home, "memory.hindsight.api_token")
		}}, nil
	}
	return nil, nil
}

func (s *Service) mind(settings *config.Settings) memory.Mind {
	mind := memory.Mind{Think: s.think, Instructions: s.instructions, Room: 60_000}
	if m := settings.Model; m != nil && m.Window > 0 {
		mind.Room = min(mind.Room, 2*int(m.Window))
	}
	return mind
}

// recollect returns memory's part of the system prompt, and its tools, for a turn in which
// user says something. It never fails a turn.
func (s *Service) recollect(ctx context.Context, user, conversation, said string) (prompt string, tools []model.Tool) {
	settings := s.settings.Load()
	backend, err := s.backend(settings)
	if backend != nil {
		tools = backend.Tools(user, conversation)
		prompt, err = backend.Prompt(ctx, user, conversation, said)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "a turn goes on without memory", "err", err, "hint", change.Hint(err))
	}
	for i, tool := range tools { // a turn can outlast its backend
		tools[i].Run = func(ctx context.Context, arguments json.RawMessage) (string, error) {
			if now := s.settings.Load().Memory.Backend; now != settings.Memory.Backend {
				return "", change.Errorf(change.ErrConflict, "memory has just been switched to %s", now).Hintf("go on without %s", tool.Name)
			}
			return tool.Run(ctx, arguments)
		}
	}
	return prompt, tools
}

// remember is told of each turn that was answered.
func (s *Service) remember(ctx context.Context, user, conversation, said, answer string) error {
	backend, err := s.backend(s.settings.Load())
	if backend == nil {
		return err
	}
	return backend.Remember(ctx, user, conversation, said, answer)
}

// TendMemory does memory's background work. The service calls it each minute.
func (s *Service) TendMemory(ctx context.Context) error {
	backend, err := s.backend(s.settings.Load())
	if backend == nil {
		return err
	}
	return backend.Tend(ctx)
}

// curiosity is the task of that name. Its summary is for all to read, so it holds no finding.
func (s *Service) curiosity(ctx context.Context) (string, error) {
	settings := s.settings.Load()
	backend, err := s.backend(settings)
	if err != nil {
		return "", err
	}
	if backend == nil {
		return "Memory is off, so there is nowhere to store a finding. Turn it on: aerie memory use local", nil
	}
	users, err := s.memory.shelf().Queries.Users(ctx, settings.Memory.Backend)
	if err != nil || len(users) == 0 {
		return "Nobody has talked to Eagle with this memory yet.", err
	}
	free := memory.Curiosity{Shelf: s.memory.shelf(), Backend: backend, Mind: s.mind(settings), Steps: int(settings.Memory.CuriositySteps)}
	var lines []string
	for _, user := range users {
		if s.settings.Load().Memory.Backend != settings.Memory.Backend {
			break
		}
		stored, failure := free.Explore(ctx, user, s.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle}, Task: "curiosity", For: user}))
		lines, err = append(lines, fmt.Sprintf("Findings stored for %s: %d", user, stored)), errors.Join(err, failure)
	}
	return strings.Join(lines, "\n"), err
}

func (s *Service) memoryRoutes() api.Memory {
	return api.Memory{Shelf: s.memory.shelf(), View: s.viewMemory, Use: s.useMemory}
}

func (s *Service) viewMemory(ctx context.Context, user string) (memory.View, error) {
	settings := s.settings.Load()
	backend, err := s.backend(settings)
	if err != nil {
		return memory.View{}, err
	}
	view, err := s.memory.shelf().View(ctx, user)
	view.Backend = settings.Memory.Backend
	if h, ok := backend.(memory.Hindsight); ok {
		view.Bank = h.Bank(user)
	}
	return view, err
}

func (s *Service) useMemory(ctx context.Context, name string) error {
	s.memory.switching.Lock()
	defer s.memory.switching.Unlock()
	if _, err := s.settings.Load().Memory.Hindsight.With(s.Environ); err != nil && name == config.MemoryHindsight {
		return err
	}
	if err := config.SetMemory(s.Home, name); err != nil {
		return err
	}
	if _, err := s.Reload(ctx); err != nil {
		return err
	}
	if now := s.settings.Load().Memory.Backend; now != name {
		return change.Errorf(change.ErrConflict, "aerie.yaml now says %s, but AERIE_MEMORY__BACKEND keeps memory %s", name, now).Hintf("unset it, and restart aerie serve")
	}
	return nil
}
