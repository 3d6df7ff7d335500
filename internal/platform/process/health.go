package process

import (
	"context"
	"errors"
	"fmt"
	"time"

	"aerie/internal/change"
)

// AwaitHealth runs each command again and again until it passes. If one has not passed within its
// time, the error has that command's own words.
func (r *Runner) AwaitHealth(ctx context.Context, all []change.Health) error {
	for _, h := range all {
		if err := r.untilPassed(ctx, h); err != nil {
			return fmt.Errorf("health (%s) did not pass within %s: %w", Spell(h.Argv), h.Within, err)
		}
	}
	return nil
}

func (r *Runner) untilPassed(ctx context.Context, h change.Health) (failure error) {
	const pause = 500 * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, h.Within, errors.New("it was still running"))
	defer cancel()
	for {
		_, err := r.run(ctx, Job{Dir: h.Dir, Argv: h.Argv})
		if err == nil {
			return nil
		}
		if failure == nil || ctx.Err() == nil { // A try that was cut short says less than the one before.
			failure = err
		}
		select {
		case <-ctx.Done():
			return failure
		case <-time.After(pause):
		}
	}
}
