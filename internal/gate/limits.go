package gate

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// An agent may make requestBurst requests at once, and one more each second. A large one counts
// once more for each bytesForRequest. The holders of one token name themselves, so together they
// get only namesForToken times the limits of one.
const (
	requestBurst    = 1000
	bytesForRequest = 128 << 10
	namesForToken   = 3
)

// rates has a token bucket for each agent, and one for all that share an id.
type rates struct {
	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	// noted is when a refusal was last put on record.
	noted time.Time
}

// take reports whether the agent has cost left, and if not, whether that is due to be recorded.
func (r *rates) take(agent change.Actor, cost int, now time.Time) (allowed, record bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
	bucket := func(key string, size int) *rate.Limiter {
		if r.buckets[key] == nil {
			r.buckets[key] = rate.NewLimiter(rate.Limit(size), size*requestBurst)
		}
		return r.buckets[key]
	}
	own, shared := bucket("one "+agent.String(), 1), bucket("all "+agent.ID, namesForToken)
	if own.TokensAt(now) >= float64(cost) && shared.AllowN(now, cost) {
		return own.AllowN(now, cost), false
	}
	if record = now.Sub(r.noted) > time.Minute; record {
		r.noted = now
	}
	return false, record
}

// Admit counts a request of size bytes against an agent's rate limit, and fails with
// change.ErrTooFast past it. Nobody else is limited.
func (g *Gate) Admit(ctx context.Context, by change.Actor, size int) error {
	if by.ID != change.Agent && by.ID != change.Eagle {
		return nil
	}
	allowed, record := g.rates.take(by, 1+size/bytesForRequest, g.Now())
	if allowed {
		return nil
	}
	refusal := change.Errorf(change.ErrTooFast, "%s is past the rate limit of %d requests at once and then one each second, where each %d KiB counts as one",
		by, requestBurst, bytesForRequest>>10).Hintf("wait a minute, and propose less often")
	if record {
		if err := g.Note(ctx, change.Event{Type: change.EventInvalid, Actor: by.String(), Detail: refusal.Message}); err != nil {
			return err
		}
	}
	return refusal
}

// checkRoom holds the draft's proposer to the limit of pending proposals. The owner and the watcher
// always get through, and so does the gate when it replaces a proposal.
func (t *transaction) checkRoom(ctx context.Context, d *draft) error {
	by := d.Origin.Actor
	if by.Owner || d.Outside != "" || d.moved != "" {
		return nil
	}
	open, err := t.CountOpen(ctx, store.CountOpenParams{Name: by.Name, ID: by.ID})
	if err != nil {
		return err
	}
	limit := fmt.Sprint(change.MaxPending, " pending proposals")
	if size := int64(change.SizeOf(d.plan.Files)); open.OwnBytes+size > change.MaxPendingBytes || open.SharedBytes+size > namesForToken*change.MaxPendingBytes {
		limit = fmt.Sprint(change.MaxPendingBytes>>20, " MiB in pending proposals")
	} else if open.Own < change.MaxPending && open.Shared < namesForToken*change.MaxPending {
		return nil
	}
	return change.Errorf(change.ErrTooLarge, "the limit of %s is reached for %s", limit, by).
		Hintf("withdraw some, or wait until the owner has decided them: aerie list --state pending")
}
