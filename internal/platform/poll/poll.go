// Package poll repeats a small job beside some other work.
package poll

import (
	"context"
	"sync"
	"time"
)

// UntilNext returns the time to the clock's next multiple of period. Loops that wait by it wake
// together, and waking is most of what they cost an idle service.
func UntilNext(period time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(period).Add(period).Sub(now)
}

// Every calls step once in each period, in the background. stop returns when it has ended.
func Every(ctx context.Context, period time.Duration, step func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(UntilNext(period)):
				step(ctx)
			}
		}
	})
	return func() { cancel(); done.Wait() }
}
