package tool

import (
	"cmp"
	"context"
	"strings"

	"aerie/internal/change"
	"aerie/internal/model"
)

// Runs is the executor, as the tools use it.
type Runs struct {
	// Ask proposes to start a run for each task.
	Ask func(context.Context, change.Origin, []change.Task) ([]change.Proposal, error)
	// Recent says how the latest runs stand.
	Recent func(context.Context) (string, error)
	// Move takes the conversation to a repository.
	Move func(ctx context.Context, repo string) (string, error)
	// Edit makes a request of a change to a file of a repository that is in no root.
	Edit func(ctx context.Context, repo, path string, after change.Version) (change.Request, error)
}

type runArguments struct {
	Repo     string   `json:"repo,omitempty" jsonschema:"The repository's name. Default: the current one"`
	Tasks    []string `json:"tasks" jsonschema:"One text for each run, with all that the coding agent needs to know. They run side by side"`
	TaskGid  string   `json:"task_gid,omitempty" jsonschema:"The Asana task that it is about"`
	Isolated *bool    `json:"isolated,omitempty" jsonschema:"Leave it out. Only the owner may turn isolation off"`
	Apply    *bool    `json:"apply,omitempty" jsonschema:"false proposes and merges nothing: the patch or branch is the result"`
	Merge    *bool    `json:"merge,omitempty" jsonschema:"false lands one commit, even where the worker's own would be kept"`
}

type moveArguments struct {
	Repo string `json:"repo" jsonschema:"The repository's name, or ~ for none"`
}

func (s Set) runTools() []model.Tool {
	tools := []model.Tool{
		model.NewTool("start_run", "Hand a bug or a code change to a coding agent, which works in its own copy of the repository. "+
			"The owner must say yes before it starts, and again to its diff. It takes minutes, so do not wait for it.", writes, s.startRun),
		model.NewTool("list_runs", "See how the latest runs stand, with their errors, patches and branches.", reads, func(ctx context.Context, in Paging) (string, error) {
			recent, err := s.Runs.Recent(ctx)
			if err != nil {
				return "", err
			}
			return in.page(cmp.Or(recent, "There are no runs."))
		}),
	}
	if s.From.Chat == "" {
		return tools
	}
	return append(tools, model.NewTool("change_repository", "Move this conversation to one of the owner's repositories. From then on a relative path starts there.", writes,
		func(ctx context.Context, in moveArguments) (string, error) { return s.Runs.Move(ctx, in.Repo) }))
}

func (s Set) startRun(ctx context.Context, in runArguments) (string, error) {
	reach, err := s.Files(ctx)
	if err != nil {
		return "", err
	}
	var tasks []change.Task
	for _, text := range in.Tasks {
		tasks = append(tasks, change.Task{Repo: cmp.Or(in.Repo, reach.Workspace.Name), Text: text, Asana: in.TaskGid, Isolated: in.Isolated, Apply: in.Apply, Merge: in.Merge})
	}
	proposals, err := s.Runs.Ask(ctx, s.From, tasks)
	var said strings.Builder
	for _, p := range proposals {
		said.WriteString(summary(p))
	}
	return said.String(), err
}
