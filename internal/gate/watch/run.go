package watch

import (
	"context"
	"path/filepath"
	"time"

	"aerie/internal/gate/policy"
	"aerie/internal/platform/fswatch"
	"aerie/internal/platform/poll"
)

const (
	// slowPoll finds what the system does not report, such as a write through a hard link or on a network disk.
	slowPoll = 30 * time.Second
	// fastPoll is for when the system reports nothing, or a file is waiting for its card.
	fastPoll = 1500 * time.Millisecond
	// gather lets the reports of one burst share a look. It is shorter than settle, so it delays no card.
	gather = settle / 2
)

// Run looks at the files whenever there is reason to, until ctx ends. If the system cannot
// watch them all, Run polls instead, and tries again when the settings are reloaded.
func (w *Watcher) Run(ctx context.Context) {
	wake := make(chan struct{}, 1)
	events := fswatch.New(func() { poll.Wake(wake) })
	defer events.Close()
	var failing bool
	var unwatchable *policy.Policy
	for reported := true; ctx.Err() == nil; {
		replaced, current := w.Gate.Current.Replaced(), w.Gate.Policy()
		err := w.Look(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.WarnContext(ctx, "the watcher could not finish, and will go on trying", "err", err)
		}
		failing = err != nil
		if (w.sawChange.Swap(false) || reported) && current != unwatchable {
			if err := events.Follow(w.interest()); err != nil {
				w.Log.WarnContext(ctx, "the system cannot report on the watched files, so the watcher polls them", "err", err)
				unwatchable = current
			}
		}
		reported = sleep(ctx, w.pause(failing || current == unwatchable), wake, replaced)
	}
}

// sleep returns after pause, or sooner if the system reports a change or the policy is replaced. It says
// whether there was a report.
func sleep(ctx context.Context, pause time.Duration, wake, replaced <-chan struct{}) (reported bool) {
	for end := time.Now().Add(pause); ; {
		select {
		case <-wake:
			end, reported = time.Now().Add(min(time.Until(end), gather)), true
			if time.Now().Before(end) {
				continue
			}
		case <-ctx.Done():
		case <-replaced:
		case <-time.After(time.Until(end)):
		}
		return reported
	}
}

// pause says how long the next look can wait if the system reports nothing.
func (w *Watcher) pause(polling bool) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	pause, now := poll.UntilNext(slowPoll), w.Now()
	if polling {
		pause = fastPoll
	}
	for _, f := range w.files {
		if !f.since.IsZero() {
			pause = min(pause, fastPoll, f.due().Sub(now))
		}
	}
	return max(pause, 50*time.Millisecond)
}

// interest lists the watched files, and every path at which a rule could find a new one.
func (w *Watcher) interest() fswatch.Interest {
	w.mu.Lock()
	defer w.mu.Unlock()
	in := fswatch.NewInterest()
	for _, s := range w.searches {
		for path := range s.visited {
			in.Add(path, s.dir)
		}
	}
	for name, f := range w.files {
		// Most files are plain ones in a folder that has been resolved already.
		if in.Folders[filepath.Dir(name)] && f.target == name {
			in.Paths[name] = true
		} else {
			in.Add(name, filepath.Dir(name))
		}
	}
	return in
}
