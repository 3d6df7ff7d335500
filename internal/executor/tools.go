package executor

import (
	"cmp"
	"context"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/model"
)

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

// Tools are those with which a model starts and follows runs.
func (e *Executor) Tools(from change.Origin) []model.Tool {
	tools := []model.Tool{
		model.NewTool("start_run", "Hand a bug or a code change to a coding agent, which works in its own copy of the repository. "+
			"The owner must say yes before it starts, and again to its diff. It takes minutes, so do not wait for it.", feature.Writes,
			func(ctx context.Context, in runArguments) (string, error) { return e.startRun(ctx, from, in) }),
		feature.Reading("list_runs", "See how the latest runs stand, with their errors, patches and branches.", func(ctx context.Context) (string, error) {
			runs, err := e.List(ctx, 0, 20)
			var said []string
			for _, run := range runs {
				said = append(said, run.String())
			}
			return cmp.Or(strings.Join(said, "\n\n"), "There are no runs."), err
		}),
	}
	if from.Chat == "" {
		return tools
	}
	return append(tools, model.NewTool("change_repository", "Move this conversation to one of the owner's repositories. From then on a relative path starts there.", feature.Writes,
		func(ctx context.Context, in moveArguments) (string, error) { return e.Move(ctx, from, in.Repo) }))
}

func (e *Executor) startRun(ctx context.Context, from change.Origin, in runArguments) (string, error) {
	workspace, err := e.Workspace(ctx, from)
	if err != nil {
		return "", err
	}
	var tasks []change.Task
	for _, text := range in.Tasks {
		tasks = append(tasks, change.Task{Repo: cmp.Or(in.Repo, workspace.Name), Text: text, Asana: in.TaskGid, Isolated: in.Isolated, Apply: in.Apply, Merge: in.Merge})
	}
	started, err := e.Ask(ctx, from, "", tasks...)
	var said strings.Builder
	for _, p := range started.Proposals {
		said.WriteString(feature.Summary(p))
	}
	return said.String(), err
}
