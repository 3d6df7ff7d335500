package app

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/eagle"
	"aerie/internal/model"
)

func (s *Service) newEagle() *eagle.Eagle {
	e := &eagle.Eagle{
		Pool: s.db.Service, Think: s.answer, Hold: s.Chat.Hold, Reply: s.Chat.Reply, Now: s.Now, Log: s.Log,
		Proposal: s.Gate.Get, RejectedWith: s.Gate.RejectedWith,
		Remember: func(ctx context.Context, turn eagle.Turn, answer string) error {
			return s.remember(ctx, turn.Origin.For, turn.Conversation(), turn.Said, answer)
		},
	}
	s.Chat.Assistant = chat.Assistant{
		Present: func() bool { return s.settings.Load().Model != nil },
		Hear: func(ctx context.Context, key string, from change.Origin, said, brief string) (func(context.Context) error, error) {
			return e.Hear(ctx, key, eagle.Turn{Origin: from, Said: said}, brief)
		},
		Tryable: func(ctx context.Context, p change.Proposal) bool {
			_, ok := s.jobUsing(ctx, p)
			return ok
		},
	}
	return e
}

// answer builds the system prompt anew for each turn, so that an applied change holds at once.
func (s *Service) answer(ctx context.Context, turn eagle.Turn, messages []model.Message) (model.Outcome, error) {
	own, err := s.instructions(ctx, "system.md")
	if err != nil {
		return model.Outcome{}, err
	}
	personality, err := s.personality(ctx, "AGENTS.md", "USER.md", "memories/USER.md")
	if err != nil {
		return model.Outcome{}, err
	}
	memory, memoryTools := s.recollect(ctx, turn.Origin.For, turn.Conversation(), turn.Said)
	tools, limits, hangUp := s.toolsFor(ctx, turn.Origin)
	defer hangUp()
	settings := s.settings.Load()
	facts := fmt.Sprintf("It is now %s. The roots are %s.", s.localNow().Format("Monday 2 January 2006, 15:04 MST"), change.RootNames(s.Gate.Roots()))
	if settings.Agent.Prompts != "" {
		facts += " The prompts are in " + settings.Agent.Prompts + "."
	}
	for _, repo := range settings.Executor.Repos {
		facts += " " + repo.Name + " is a repository for start_run."
	}
	if workspace, err := s.Executor.Workspace(ctx, turn.Origin); err == nil && workspace.Name != "" {
		facts += " The current repository is " + workspace.Name + ", and a relative path starts there."
	}
	system := strings.Join([]string{own, personality, memory, facts + limits}, "\n\n")
	return s.think(ctx, "conversation", model.Request{System: system, Messages: messages, Tools: append(tools, memoryTools...)}, 0)
}

// personality is SOUL.md and the named files beside it, each under its name.
func (s *Service) personality(ctx context.Context, beside ...string) (string, error) {
	soul := s.settings.Load().Agent.Soul
	if soul == "" {
		return "", nil
	}
	root, rel, _ := strings.Cut(soul, ":")
	places := []string{soul}
	for _, name := range beside {
		places = append(places, root+":"+path.Join(path.Dir(rel), name))
	}
	var b strings.Builder
	for _, place := range places {
		file, err := s.approved(ctx, place)
		if err != nil && !change.Actionable(err) { // a hidden one is left out
			return "", err
		}
		if file.Exists {
			fmt.Fprintf(&b, "# %s\n\n%s\n", place, strings.TrimPrefix(file.Text, "\uFEFF"))
		}
	}
	return b.String(), nil
}

// toolsFor returns Aerie's tools and those of the owner's servers, and what to tell the model
// that it cannot reach.
func (s *Service) toolsFor(ctx context.Context, from change.Origin) (tools []model.Tool, limits string, hangUp func()) {
	if m := s.settings.Load().Model; m == nil || m.Provider == "command" {
		return nil, "\nYou have Aerie's tools only if its MCP server is among your own. If it is not, say so when a request needs one.", func() {}
	}
	theirs, unreachable, hangUp := s.serverTools(ctx)
	if len(unreachable) > 0 {
		limits = "\nThese cannot be reached now. Say so if a request needs them:\n" + strings.Join(unreachable, "\n")
	}
	return append(s.Tools(from), theirs...), limits, hangUp
}

// briefWriter runs a job through the tool loop.
type briefWriter struct {
	service  *Service
	readOnly bool
}

func (w briefWriter) Answer(ctx context.Context, prompt string) (string, error) {
	tools, limits, hangUp := w.service.toolsFor(ctx, change.Origin{Actor: change.Actor{ID: change.Eagle}})
	defer hangUp()
	tools = slices.DeleteFunc(tools, func(t model.Tool) bool { return w.readOnly && !t.ReadOnly })
	outcome, err := w.service.think(ctx, "brief", model.Request{System: strings.TrimSpace(limits), Messages: []model.Message{{Role: model.User, Text: prompt}}, Tools: tools}, 0)
	return outcome.Text, err
}
