package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/model"
	"aerie/internal/schedule/store"
)

func (s *Scheduler) brief(ctx context.Context, job Job, status string) store.EndRunParams {
	if !s.Writer.Present() {
		return store.EndRunParams{State: Waiting, Output: "*No model is set up, so this is the status page itself.*\n\n" + status}
	}
	answer, err := s.write(ctx, job, feature.Brief{}, status)
	switch {
	case err != nil:
		return store.EndRunParams{State: Waiting, Cause: change.WithHint(err), Output: "*The model failed, or its prompt could not be read, so this is the status page itself.*\n\n" + status}
	case model.Silent(answer):
		return store.EndRunParams{State: Silent, Output: answer}
	}
	return store.EndRunParams{State: Waiting, Output: answer + s.postscript(ctx, job)}
}

// write gives the model the job's prompt, the status page, the open tasks and the job's last answer.
func (s *Scheduler) write(ctx context.Context, job Job, brief feature.Brief, status string) (string, error) {
	prompt, err := s.promptWithProposed(ctx, job, brief.Proposed)
	if err != nil {
		return "", err
	}
	const when = "Monday 2 January 2006, 15:04 MST"
	tasks, err := s.Sources.OpenTasks(ctx)
	if err != nil { // The owner's own table may lack a column, which is no reason to go without a brief.
		tasks = "They could not be read: " + err.Error()
	}
	brief.Job, brief.Model, brief.Prompt = job.ID, job.Model, fmt.Sprintf("%s\n\nIt is now %s.", prompt, s.Now().In(job.Zone).Format(when))
	brief.Materials = []feature.Material{{Name: "the status page", Text: status}, {Name: "the list of open tasks", Text: tasks}}
	last, err := s.store().LastAnswer(ctx, job.ID)
	if err == nil {
		brief.Materials = append(brief.Materials, feature.Material{Name: "this job's previous answer, of " + last.Due.In(job.Zone).Format(when), Text: last.Output})
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return "", err
	}
	answer, shortened, err := s.Writer.WriteBrief(ctx, brief)
	if len(shortened) > 0 && answer != "" && !model.Silent(answer) {
		answer += "\n\n*To fit its window, the model was not given all of: " + strings.Join(shortened, "; ") + ".*"
	}
	return answer, err
}
