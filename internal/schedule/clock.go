package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/schedule/store"
)

// A clock that is set back by no more than clockSlack is only waited out, so that nothing runs twice.
// If what has been done lies further ahead, the clock was wrong then.
const clockSlack = 15 * time.Minute

// correctClock has the jobs go on from now if they were last accounted for under a clock that was
// ahead. It returns the jobs as they then stand.
func (s *Scheduler) correctClock(ctx context.Context, known []store.AerieCronJob, now time.Time) ([]store.AerieCronJob, error) {
	i := slices.IndexFunc(known, func(k store.AerieCronJob) bool { return k.AccountedUntil.Sub(now) > clockSlack })
	if i < 0 {
		return known, nil
	}
	read := known[i].AccountedUntil.In(s.Zone()).Format("2 January 2006 15:04")
	s.logHeartbeat("the clock was set back from %s", read)
	if err := s.alert(ctx, "clock "+read, "The clock has been set back: it had reached %s. Jobs go on by the time that it shows now.", read); err != nil {
		return nil, err
	}
	err := pgx.BeginFunc(ctx, s.DB.Service, func(tx pgx.Tx) error {
		q, since := store.New(tx), now.Add(-punctual)
		return errors.Join(q.UnskipRuns(ctx, store.UnskipRunsParams{Since: since, Now: now}), q.RedateRuns(ctx, store.RedateRunsParams{Since: since, Now: now}),
			q.AccountAgain(ctx, store.AccountAgainParams{Since: since, Now: now}))
	})
	if err != nil {
		return nil, fmt.Errorf("follow the clock back: %w", err)
	}
	return s.store().Jobs(ctx)
}
