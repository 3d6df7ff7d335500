// Package watch notices what is changed in the watched files outside the gate.
//
// It polls, which needs nothing of the file system and misses nothing after a sleep. At rest a
// round costs one stat for each watched file and each folder that a watching rule reaches.
package watch

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/process"
)

const (
	// settle is how long a file must stay as it is, so that a burst of saves is one card.
	settle = time.Second
	// A file that never settles is taken as it is after this many times its wait.
	restless = 30
	// A file is put back this often, and gets one card more at once. From then on, until the
	// owner answers or it is left alone for calm, each card needs it to settle twice as long.
	freeStrikes = 3
	firstWait   = 10 * time.Second
	calm        = time.Hour
)

// Watcher polls. Its exported fields are set once, before use.
type Watcher struct {
	Gate   *gate.Gate
	Notify func(context.Context, change.Notice) error
	// Runner runs git.
	Runner *process.Runner
	Now    func() time.Time

	mu       sync.Mutex
	policy   *policy.Policy
	searches []*search
	files    map[string]*file
	streams  map[batchKey]*stream
}

type file struct {
	stamp stamp
	// since is when it first changed after it was last judged, or zero if it has not.
	// changed is when it last did, and retry the earliest time to judge it.
	since, changed, retry time.Time
	// unseen says that it has not changed since the watcher took it up.
	unseen bool
	// strikes counts its cards in a row, of which card is the last.
	strikes int
	card    int64
}

func (f *file) wait() time.Duration {
	if f.strikes <= freeStrikes {
		return settle
	}
	return min(firstWait<<min(f.strikes-freeStrikes-1, 20), calm)
}

// due is when the file is to be judged, if it stays as it is.
func (f *file) due() time.Time {
	due := slices.MinFunc([]time.Time{f.changed.Add(f.wait()), f.since.Add(restless * f.wait())}, time.Time.Compare)
	return slices.MaxFunc([]time.Time{due, f.retry}, time.Time.Compare)
}

func (f *file) update(name string, now time.Time) {
	found := stampOf(name)
	if found == f.stamp && !f.changed.IsZero() {
		return
	}
	if now.Sub(f.changed) > 2*calm {
		f.strikes = 0
	}
	f.stamp, f.unseen = found, f.unseen && f.changed.IsZero()
	for found == (stamp{}) && name != "/" { // a deletion is no later than its folder's last change
		name = filepath.Dir(name)
		found = stampOf(name)
	}
	// It has settled for part of the time already.
	f.changed = now.Add(-min(max(time.Since(time.Unix(0, found.changed)), 0), settle))
	if f.since.IsZero() {
		f.since = now
	}
}

// Look takes one round, and acts on each file that has changed and settled.
func (w *Watcher) Look(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.find(ctx); err != nil {
		return err
	}
	now := w.Now()
	var settled []string
	anyDue := false
	for name, f := range w.files {
		if f.update(name, now); f.since.IsZero() {
			if f.stamp == (stamp{}) && now.Sub(f.changed) > 2*calm {
				delete(w.files, name) // a search finds it if it comes back
			}
			continue
		}
		if f.strikes > freeStrikes && w.answered(ctx, f.card) {
			f.strikes = 0
		}
		// Files that were written in one go are judged together, though the first is due a moment sooner.
		if anyDue = anyDue || !now.Before(f.due()); f.due().Sub(now) < settle/4 {
			settled = append(settled, name)
		}
	}
	if !anyDue {
		return nil
	}
	slices.Sort(settled)
	return w.judge(ctx, settled)
}

// Pause says how long to wait before the next round.
func (w *Watcher) Pause() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	pause, now := 1500*time.Millisecond, w.Now()
	for _, f := range w.files {
		if !f.since.IsZero() {
			pause = min(pause, f.due().Sub(now))
		}
	}
	return max(pause, 100*time.Millisecond)
}

// find takes up a new policy, and the files that have appeared.
func (w *Watcher) find(ctx context.Context) error {
	var names []string
	p := w.Gate.Policy()
	starting := p != w.policy
	if starting {
		var err error
		if names, err = w.Gate.Watched(ctx); err != nil { // some may have been deleted meanwhile
			return err
		}
		if w.files == nil {
			w.files, w.streams = map[string]*file{}, map[batchKey]*stream{}
		}
		maps.DeleteFunc(w.files, func(name string, _ *file) bool { return !p.Judge(name).Watched() })
		w.policy, w.searches = p, searches(p)
	}
	for _, s := range w.searches {
		names = append(names, s.matches()...)
	}
	for _, name := range names {
		if w.files[name] == nil && p.Judge(name).Watched() {
			w.files[name] = &file{unseen: starting}
		}
	}
	return nil
}

// answered reports whether a card is known to have had an answer.
func (w *Watcher) answered(ctx context.Context, card int64) bool {
	p, err := w.Gate.WithoutDiff(ctx, card)
	return err == nil && answered(p)
}

func answered(p change.Proposal) bool {
	return p.State == change.Applied || p.State == change.Rejected || p.State == change.Failed
}
