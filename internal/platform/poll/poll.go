// Package poll repeats a small job beside some other work.
package poll

import (
	"context"
	"sync"
	"time"
)

// Every calls step after each pause, in the background. stop returns when it has ended.
func Every(ctx context.Context, pause time.Duration, step func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				step(ctx)
			}
		}
	})
	return func() { cancel(); done.Wait() }
}
