package schedule

import (
	"context"
	"fmt"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/schedule/store"
)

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
