// Package poll waits, tries again, and repeats work, for as long as a context lasts.
package poll

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// UntilNext returns the time to the clock's next multiple of period. Loops that wait by it wake
// together, and waking is most of what they cost an idle service.
func UntilNext(period time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(period).Add(period).Sub(now)
}

// Sleep returns after a pause, or with the error of ctx as soon as that ends.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// Retry calls try until it is done, with a pause between two tries. It returns try's first error, or that of ctx.
func Retry(ctx context.Context, pause func() time.Duration, try func() (done bool, _ error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		if err := Sleep(ctx, pause()); err != nil {
			return err
		}
	}
}

// Fixed is a pause for Retry that is always the same.
func Fixed(pause time.Duration) func() time.Duration { return func() time.Duration { return pause } }

// Growing is a pause for Retry that doubles each time, up to longest.
func Growing(first, longest time.Duration) func() time.Duration {
	return (&backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, MaxInterval: longest}).NextBackOff
}

// Until asks done often, until it says yes or ctx ends.
func Until(ctx context.Context, done func() bool) error {
	return Retry(ctx, Fixed(10*time.Millisecond), func() (bool, error) { return done(), nil })
}

// Every calls step once in each period, in the background. stop returns when it has ended.
func Every(ctx context.Context, period time.Duration, step func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for Sleep(ctx, UntilNext(period)) == nil {
			step(ctx)
		}
	})
	return func() { cancel(); done.Wait() }
}

// Wake leaves a signal in a channel that has room for one, unless one is there already.
func Wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
