package poll

import (
	"context"
	"sync"
	"time"
)

// lingering is how long a Pace stays lively after it was last stirred.
const lingering = 10 * time.Second

// Pace lets loops run often while something is going on, and seldom at rest. Whoever makes work for
// them, or sees that some will soon fall due, stirs it. The zero value is at rest.
type Pace struct {
	mu    sync.Mutex
	until time.Time
	// stirred is closed by the next Stir. It is nil while nobody rests.
	stirred chan struct{}
}

// Stir makes the pace lively for a while, and ends the rest of those who wait.
func (p *Pace) Stir() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.until = time.Now().Add(lingering)
	if p.stirred != nil {
		close(p.stirred)
		p.stirred = nil
	}
}

// Lively reports whether the pace has lately been stirred.
func (p *Pace) Lively() bool { return p.resting() == nil }

// resting returns nil if the pace is lively, and else a channel that is closed when it next is.
func (p *Pace) resting() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.until) {
		return nil
	}
	if p.stirred == nil {
		p.stirred = make(chan struct{})
	}
	return p.stirred
}

// Wait returns at the clock's next multiple of quick while the pace is lively. At rest it returns at the
// next multiple of slow, or as soon as the pace is stirred. It returns the error of ctx if that has ended.
func (p *Pace) Wait(ctx context.Context, quick, slow time.Duration) error {
	stirred, period := p.resting(), slow
	if stirred == nil {
		period = quick
	}
	select {
	case <-ctx.Done():
	case <-stirred:
	case <-time.After(UntilNext(period)):
	}
	return ctx.Err()
}
