// Package watch notices changes that are made to watched files outside the gate, and files
// them as proposals.
//
// Start with Watcher.Look, which compares each file with how it last saw it; it alone decides
// what has changed. Run calls it when the system reports a change, and polls as a
// safety net. judge.go turns changed files into cards.
package watch

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
)

const (
	// settle is how long a file must stay as it is, so that a burst of saves is one card.
	settle = 500 * time.Millisecond
	// A file that never settles is taken as it is after maxWaits times its wait, or as many seconds.
	maxWaits = 30
	// A file is put back up to maxReverts times in a row, and then gets one more card at once.
	// For its next card it must settle for firstBackoff, and twice as long for each one after
	// that, until the owner answers or the file is left alone for twice maxBackoff.
	maxReverts   = 3
	firstBackoff = 10 * time.Second
	maxBackoff   = time.Hour
)

// Config is what a Watcher needs. Every field but Authors, Writer and Prepare is required.
type Config struct {
	Gate *gate.Gate
	// Notify tells the owner of a change that no card can show.
	Notify func(context.Context, change.Notice) error
	// Authors, if set, says what is known of who made each of some edits, by its file.
	Authors func([]Edit) map[string]Author
	// Writer, if set, returns the agent's conversation that has just written a file, or 0.
	Writer func(file string) int64
	// Prepare, if set, is called before each look, and may put another policy in force.
	Prepare func(context.Context) error
	// Runner runs git.
	Runner *process.Runner
	Now    func() time.Time
	Log    *slog.Logger
}

// Watcher keeps track of the watched files. It is safe for concurrent use.
type Watcher struct {
	Config

	mu       sync.Mutex
	policy   *policy.Policy
	searches []*search
	files    map[string]*file
	streams  map[batchKey]*stream
	// digested is the last day on which Digest had nothing left to do.
	digested time.Time
	// looked is the time of the last look.
	looked time.Time
	// sawChange is set by a look that finds a file or a folder changed, after which other paths may need watching.
	sawChange atomic.Bool
}

// New returns a Watcher, which does nothing until Run or Look is called.
func New(c Config) (*Watcher, error) {
	if c.Gate == nil || c.Notify == nil || c.Runner == nil || c.Now == nil || c.Log == nil {
		return nil, errors.New("the watcher needs Gate, Notify, Runner, Now and Log")
	}
	return &Watcher{Config: c, files: map[string]*file{}, streams: map[batchKey]*stream{}}, nil
}

// file is what the watcher remembers of one watched file.
type file struct {
	stamp stamp
	// since is when it first changed after it was last judged, or zero if it has not.
	// changed is when it last did, and retry the earliest time to judge it.
	since, changed, retry time.Time
	// preexisting is true if the file was there when the watcher started, and has not changed since.
	preexisting bool
	// target is where its path led when it last changed.
	target string
	// unanswered counts its cards in a row that the owner has not answered. card is the last of them.
	unanswered int
	card       int64
}

func (f *file) wait() time.Duration {
	if f.unanswered <= maxReverts {
		return settle
	}
	return min(firstBackoff<<min(f.unanswered-maxReverts-1, 20), maxBackoff)
}

// due is when the file is to be judged, if it stays as it is.
func (f *file) due() time.Time {
	due := slices.MinFunc([]time.Time{f.changed.Add(f.wait()), f.since.Add(maxWaits * max(f.wait(), time.Second))}, time.Time.Compare)
	return slices.MaxFunc([]time.Time{due, f.retry}, time.Time.Compare)
}

// update reports whether the file has changed since it was last seen.
func (f *file) update(name string, now time.Time) bool {
	found := stampOf(name)
	if found == f.stamp && !f.changed.IsZero() {
		return false
	}
	if now.Sub(f.changed) > 2*maxBackoff {
		f.unanswered = 0
	}
	cameOrWent := found == (stamp{}) || (f.stamp == (stamp{}) && !f.preexisting)
	f.stamp, f.preexisting = found, f.preexisting && f.changed.IsZero()
	f.target, _, _ = fspath.Follow(name) // A loop of symlinks leads to no file.
	// A deletion leaves no time of its own, and a file that came with its folder has an old one.
	for dir := name; cameOrWent && dir != "/"; dir = filepath.Dir(dir) {
		found.changed = max(found.changed, stampOf(filepath.Dir(dir)).changed)
	}
	// It has settled for part of the time already.
	f.changed = now.Add(-min(max(time.Since(time.Unix(0, found.changed)), 0), settle))
	if f.since.IsZero() {
		f.since = now
	}
	return true
}

// Look checks every watched file once, and acts on those that have changed and settled.
func (w *Watcher) Look(ctx context.Context) (failures error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Prepare != nil { // If that fails, the files of the policy that is in force are still watched.
		unprepared := w.Prepare(ctx)
		defer func() { failures = errors.Join(unprepared, failures) }()
	}
	if err := w.find(ctx); err != nil {
		return err
	}
	now := w.Now()
	if now.Before(w.looked) {
		w.setBack(now.Sub(w.looked))
	}
	w.looked = now
	var settled []string
	anyDue := false
	for name, f := range w.files {
		if f.update(name, now) {
			w.sawChange.Store(true)
		}
		if f.since.IsZero() {
			if f.stamp == (stamp{}) && now.Sub(f.changed) > 2*maxBackoff {
				delete(w.files, name) // a search finds it if it comes back
			}
			continue
		}
		if f.unanswered > maxReverts && w.answered(ctx, f.card) {
			f.unanswered = 0
		}
		// Files that were written in one go are judged together, though the first is due a moment sooner.
		if anyDue = anyDue || !now.Before(f.due()); f.due().Sub(now) < settle/4 {
			settled = append(settled, name)
		}
	}
	if !anyDue {
		return nil
	}
	settled, err := w.withoutUntouched(ctx, settled)
	slices.Sort(settled)
	return errors.Join(err, w.judge(ctx, settled))
}

// setBack follows a clock that was set back, so that no file waits for the time to come round again.
func (w *Watcher) setBack(by time.Duration) {
	shift := func(times ...*time.Time) {
		for _, t := range times {
			if !t.IsZero() {
				*t = t.Add(by)
			}
		}
	}
	for _, f := range w.files {
		shift(&f.since, &f.changed, &f.retry)
	}
	for _, s := range w.streams {
		shift(&s.last, &s.heldSince)
	}
}

// Record looks at one file under `watch: record` now, and does not wait for it to settle.
func (w *Watcher) Record(ctx context.Context, name string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Gate.Judge(name).Watch != change.WatchRecord || (w.files[name] == nil && !fspath.Exists(name)) {
		return nil
	}
	if w.files[name] == nil {
		w.files[name] = &file{}
	}
	if w.files[name].update(name, w.Now()); w.files[name].since.IsZero() {
		return nil
	}
	return w.judge(ctx, []string{name})
}

// find loads the policy if it is a new one, and adds the files that have appeared.
func (w *Watcher) find(ctx context.Context) error {
	var names []string
	p := w.Gate.Policy()
	starting := p != w.policy
	if starting {
		var err error
		if names, err = w.Gate.Approved.Names(ctx, true); err != nil { // some may have been deleted meanwhile
			return err
		}
		maps.DeleteFunc(w.files, func(name string, _ *file) bool { return !p.Judge(name).Watched() })
		w.policy, w.searches = p, searches(p)
		w.sawChange.Store(true)
	}
	for _, s := range w.searches {
		if s.outdated() {
			names = append(names, s.matches()...)
			w.sawChange.Store(true)
		}
	}
	for _, name := range names {
		if w.files[name] == nil && p.Judge(name).Watched() {
			w.files[name] = &file{preexisting: starting}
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
