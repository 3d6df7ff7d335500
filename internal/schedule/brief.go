package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/model"
	"aerie/internal/platform/poll"
	"aerie/internal/schedule/store"
)

func (s *Scheduler) brief(ctx context.Context, job Job, status string) store.EndRunParams {
	if !s.Writer.Present() {
		return store.EndRunParams{State: Waiting, Output: "*No model is set up, so this is the status page itself.*\n\n" + status}
	}
	answer, err := s.write(ctx, job, feature.Brief{MCPTools: job.MCPTools}, status)
	switch {
	case err != nil:
		return store.EndRunParams{State: Waiting, Cause: change.WithHint(err), Output: "*The model failed, or its prompt could not be read, so this is the status page itself.*\n\n" + status}
	case model.Silent(answer):
		return store.EndRunParams{State: Silent, Output: answer}
	}
	return store.EndRunParams{State: Waiting, Output: answer + s.postscript(ctx, job)}
}

// longestPrevious bounds a job's last answer, which may have been the whole status page.
const longestPrevious = 2000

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
		brief.Materials = append(brief.Materials, feature.Material{Name: "this job's previous answer, of " + last.Due.In(job.Zone).Format(when), Text: text.Clip(last.Output, longestPrevious)})
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return "", err
	}
	answer, shortened, err := s.Writer.WriteBrief(ctx, brief)
	if len(shortened) > 0 && answer != "" && !model.Silent(answer) {
		answer += "\n\n*To fit its window, the model was not given all of: " + strings.Join(shortened, "; ") + ".*"
	}
	return answer, err
}

// postPatience is how long a run waits for its brief to be posted. After that it is left to Tick.
const postPatience = 10 * time.Second

func noticeKey(run int64) string { return fmt.Sprint("run ", run) }

// awaitPost returns once the run's brief is posted, or once it is clear that this will take a while.
func (s *Scheduler) awaitPost(ctx context.Context, run int64) error {
	began := time.Now()
	return poll.Retry(ctx, poll.Growing(5*time.Millisecond, 250*time.Millisecond), func() (bool, error) {
		posting, err := s.notePosting(ctx, run)
		return posting != change.Sending || time.Since(began) >= postPatience, err
	})
}

// notePosting asks chat about a brief that waits, and ends the wait if it was posted or refused.
func (s *Scheduler) notePosting(ctx context.Context, run int64) (change.Posting, error) {
	posting, err := s.Chat.Posting(ctx, noticeKey(run))
	if err != nil || posting == change.Sending || posting == change.Held {
		return posting, err
	}
	end := store.EndWaitParams{ID: run, State: Delivered}
	if posting == change.NotPosted {
		end.State, end.Cause = Failed, "chat refused its brief"
	}
	ended, err := s.store().EndWait(ctx, end)
	for _, r := range ended {
		s.logRun(r.Job, r.State, r.Due, r.Cause)
	}
	return posting, err
}

// followBriefs notes which of the waiting briefs have been posted. While none waits, it asks nothing.
func (s *Scheduler) followBriefs(ctx context.Context) error {
	if s.noneWaits.Swap(true) {
		return nil
	}
	runs, err := s.store().WaitingRuns(ctx)
	if err != nil || len(runs) > 0 {
		s.noneWaits.Store(false)
	}
	for _, run := range runs {
		if err == nil {
			_, err = s.notePosting(ctx, run)
		}
	}
	return err
}
