package app

import (
	"context"
	"path"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/eagle/review"
	"aerie/internal/eagle/wiki"
	"aerie/internal/model"
)

// review is the task of that name.
func (s *Service) review(ctx context.Context) (string, error) {
	r := review.Review{
		Pool: s.db.SQL, Gate: s.Gate, Plan: s.files.Plan, IsPrompt: s.isPrompt, Ask: s.taskModel(review.Task),
		Notify: s.Chat.Notify, Now: s.localNow(),
	}
	return r.Run(ctx)
}

// wikiIngest is the task of that name.
func (s *Service) wikiIngest(ctx context.Context) (string, error) {
	in := wiki.Ingest{Gate: s.Gate, Locate: s.files.Locate, Ask: s.taskModel(wiki.Task), Ledger: s.Home.Path("wiki-ingest.ledger"), Now: s.localNow()}
	if m := s.settings.Load().Model; m != nil {
		// At about four bytes a token, that leaves most of the window for the pages.
		in.BatchBytes = int(m.Window / 2)
	}
	return in.Run(ctx)
}

// isPrompt reports whether a file is Markdown in agent.prompts, or under a rule labelled prompt.
func (s *Service) isPrompt(file change.Path) bool {
	inFolder := false
	if place := s.settings.Load().Agent.Prompts; place != "" {
		folder, err := s.files.Locate(path.Join(place, "system.md"))
		inFolder = err == nil && strings.HasPrefix(file.File, path.Dir(folder.File)+"/")
	}
	return path.Ext(file.File) == ".md" && (inFolder || s.Gate.Judge(file.Spellings()...).Label == "prompt")
}

// taskModel returns a way to ask the model under the task's prompt. Besides the tools that it is
// given, the model can only read files.
func (s *Service) taskModel(task string) func(context.Context, string, ...model.Tool) error {
	return func(ctx context.Context, text string, own ...model.Tool) error {
		if m := s.settings.Load().Model; m != nil && m.Provider == "command" {
			return change.Errorf(change.ErrConflict, "%s needs tools, which the provider command lacks: set model.provider to anthropic or openai", task)
		}
		system, err := s.instructions(ctx, task+".md")
		if err != nil {
			return err
		}
		tools := slices.DeleteFunc(s.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle}, Task: task}), func(t model.Tool) bool {
			return !slices.Contains([]string{"list_files", "read_file", "search_files"}, t.Name)
		})
		_, err = model.Whole(s.think(ctx, task, model.Request{
			System: system + "\nThe roots are: " + change.RootNames(s.Gate.Roots()) + "\n", Tools: append(tools, own...),
			Messages: []model.Message{{Role: model.User, Text: text}},
		}, 0))
		return err
	}
}
