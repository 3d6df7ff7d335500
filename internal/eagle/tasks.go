package eagle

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
func (e *Eagle) review(ctx context.Context) (string, error) {
	r := review.Review{
		Pool: e.DB.SQL, Gate: e.Gate, Plan: e.Files.Plan, IsPrompt: e.isPrompt, Ask: e.taskModel(review.Task),
		Notify: e.Chat.Notify, Now: e.LocalNow(),
	}
	return r.Run(ctx)
}

// wikiIngest is the task of that name.
func (e *Eagle) wikiIngest(ctx context.Context) (string, error) {
	in := wiki.Ingest{Gate: e.Gate, Locate: e.Files.Locate, Ask: e.taskModel(wiki.Task), Ledger: e.Home.Path("wiki-ingest.ledger"), Now: e.LocalNow()}
	if window, err := e.Thinker.window(ctx, ""); err == nil { // Otherwise asking the model fails too, and says why.
		// At about four bytes a token, that leaves most of the window for the pages.
		in.BatchBytes = int(window / 2)
	}
	return in.Run(ctx)
}

// isPrompt reports whether a file is Markdown in agent.prompts, or under a rule labelled prompt.
func (e *Eagle) isPrompt(file change.Path) bool {
	inFolder := false
	if place := e.Settings().Agent.Prompts; place != "" {
		folder, err := e.Files.Locate(path.Join(place, "system.md"))
		inFolder = err == nil && strings.HasPrefix(file.File, path.Dir(folder.File)+"/")
	}
	return path.Ext(file.File) == ".md" && (inFolder || e.Gate.Judge(file.Spellings()...).Label == "prompt")
}

// taskModel returns a way to ask the model under the task's prompt. Besides the tools that it is
// given, the model can only read files.
func (e *Eagle) taskModel(task string) func(context.Context, string, ...model.Tool) error {
	return func(ctx context.Context, text string, own ...model.Tool) error {
		if m := e.Settings().Model; m != nil && m.Provider == "command" {
			return change.Errorf(change.ErrConflict, "%s needs tools, which the provider command lacks: set model.provider to anthropic or openai", task)
		}
		system, err := e.prompt(ctx, task+".md")
		if err != nil {
			return err
		}
		tools := slices.DeleteFunc(e.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle}, Task: task}), func(t model.Tool) bool {
			return !slices.Contains([]string{"list_files", "read_file", "search_files"}, t.Name)
		})
		_, err = model.Whole(e.Thinker.Think(ctx, task, model.Request{
			System: system + "\nThe roots are: " + change.RootNames(e.Gate.Roots()) + "\n", Tools: append(tools, own...),
			Messages: []model.Message{{Role: model.User, Text: text}},
		}, 0))
		return err
	}
}
