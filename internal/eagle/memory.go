package eagle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/eagle/memory"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
)

// backend returns nil while memory is off.
func (e *Eagle) backend(settings *config.Settings) (memory.Backend, error) {
	switch settings.Memory.Backend {
	case config.MemoryLocal:
		return memory.Local{Storage: e.Memories, Reasoner: e.reasoner(), SummaryTokens: int(settings.Memory.SummaryTokens)}, nil
	case config.MemoryHindsight:
		h, err := settings.Memory.Hindsight.With(e.Environ)
		if err != nil {
			return nil, err
		}
		workspace := "default"
		if len(settings.Roots) > 0 {
			workspace = settings.Roots[0].Name
		}
		return memory.Hindsight{Storage: e.Memories, Settings: h, Workspace: workspace, Token: func(ctx context.Context) (string, error) {
			return h.APIToken.Reveal(ctx, e.Home, "memory.hindsight.api_token")
		}}, nil
	}
	return nil, nil
}

func (e *Eagle) reasoner() memory.Reasoner {
	return memory.Reasoner{Think: e.Thinker.Think, Instructions: e.prompt, Room: func(ctx context.Context) (int, error) {
		window, err := e.Thinker.window(ctx, "")
		return min(60_000, 2*int(window)), err
	}}
}

// recollect returns memory's part of the system prompt, and its tools, for a turn in which
// user says something. It never fails a turn.
func (e *Eagle) recollect(ctx context.Context, user, conversation, said string) (prompt string, tools []model.Tool) {
	settings := e.Settings()
	backend, err := e.backend(settings)
	if backend != nil {
		tools = backend.Tools(user, conversation)
		prompt, err = backend.Prompt(ctx, user, conversation, said)
	}
	if err != nil {
		e.Log.WarnContext(ctx, "a turn goes on without memory", "err", err, "hint", change.Hint(err))
	}
	for i, tool := range tools { // a turn can outlast its backend
		tools[i].Run = func(ctx context.Context, arguments json.RawMessage) (string, error) {
			if now := e.Settings().Memory.Backend; now != settings.Memory.Backend {
				return "", change.Errorf(change.ErrConflict, "memory has just been switched to %s", now).Hintf("go on without %s", tool.Name)
			}
			return tool.Run(ctx, arguments)
		}
	}
	return prompt, tools
}

// remember is told of each turn that was answered.
func (e *Eagle) remember(ctx context.Context, user, conversation, said, answer string) error {
	backend, err := e.backend(e.Settings())
	if backend == nil {
		return err
	}
	return backend.Remember(ctx, user, conversation, said, answer)
}

// MaintainMemory does memory's background work. The service calls it each minute.
func (e *Eagle) MaintainMemory(ctx context.Context) error {
	backend, err := e.backend(e.Settings())
	if backend == nil {
		return err
	}
	return backend.Maintain(ctx)
}

// curiosity is the task of that name. Its summary is for all to read, so it holds no finding.
func (e *Eagle) curiosity(ctx context.Context) (string, error) {
	settings := e.Settings()
	backend, err := e.backend(settings)
	if err != nil {
		return "", err
	}
	if backend == nil {
		return "Memory is off, so there is nowhere to store a finding. Turn it on: aerie memory use local", nil
	}
	users, err := e.Memories.Queries.Users(ctx, settings.Memory.Backend)
	if err != nil {
		return "", err
	}
	if len(users) == 0 {
		return "Nobody has talked to Eagle with this memory yet.", nil
	}
	free := memory.Curiosity{Storage: e.Memories, Backend: backend, Reasoner: e.reasoner(), Steps: int(settings.Memory.CuriositySteps)}
	var lines []string
	for _, user := range users {
		if e.Settings().Memory.Backend != settings.Memory.Backend {
			break
		}
		stored, failure := free.Explore(ctx, user, e.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle}, Task: "curiosity", For: user}))
		lines, err = append(lines, fmt.Sprintf("Findings stored for %s: %d", user, stored)), errors.Join(err, failure)
		if stored > 0 && failure == nil {
			err = errors.Join(err, e.tellFindings(ctx, user))
		}
	}
	return strings.Join(lines, "\n"), err
}

// ViewMemory shows what is remembered of a user.
func (e *Eagle) ViewMemory(ctx context.Context, user string) (memory.View, error) {
	settings := e.Settings()
	backend, err := e.backend(settings)
	if err != nil {
		return memory.View{}, err
	}
	view, err := e.Memories.View(ctx, user)
	view.Backend = settings.Memory.Backend
	if h, ok := backend.(memory.Hindsight); ok {
		view.Bank = h.Bank(user)
	}
	return view, err
}

// UseMemory switches to the named backend, in aerie.yaml and at once.
func (e *Eagle) UseMemory(ctx context.Context, name string) error {
	e.switching.Lock()
	defer e.switching.Unlock()
	if _, err := e.Settings().Memory.Hindsight.With(e.Environ); err != nil && name == config.MemoryHindsight {
		return err
	}
	if err := amend.SetMemory(e.Home, name); err != nil {
		return err
	}
	if err := e.Reload(ctx); err != nil {
		return err
	}
	if now := e.Settings().Memory.Backend; now != name {
		return change.Errorf(change.ErrConflict, "aerie.yaml now says %s, but AERIE_MEMORY__BACKEND keeps memory %s", name, now).Hintf("unset it, and restart aerie serve")
	}
	return nil
}

func (e *Eagle) prompt(ctx context.Context, name string) (string, error) {
	return e.Gate.Approved.Instructions(ctx, e.Settings().Agent.Prompts, name)
}
