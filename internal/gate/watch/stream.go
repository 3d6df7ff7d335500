package watch

import (
	"context"
	"slices"
	"time"
)

const (
	// Files that change less than streamGap apart, with no answer in between, are a stream. The
	// first streamCards of them get their cards at once.
	streamGap   = 30 * time.Second
	streamCards = 3
	// The rest wait until none has been added for minQuiet, or twice the stream's longest pause.
	minQuiet = 5 * time.Second
	// A stream that does not end gets a card this often.
	longestStream = 3 * time.Minute
)

// stream is the files that are changed one after another, as by a slow sync tool.
type stream struct {
	seen map[string]bool
	// last is when its latest file was seen, and pause the longest time between two.
	last  time.Time
	pause time.Duration
	// held are the files that wait for its end, since heldSince.
	held      []string
	heldSince time.Time
	// card is its latest proposal.
	card int64
}

// streamOf returns the stream that a batch goes on with, or a new one.
func (w *Watcher) streamOf(ctx context.Context, b *batch) *stream {
	s := w.streams[b.batchKey]
	switch {
	case s == nil:
	case slices.ContainsFunc(b.names, func(name string) bool { return slices.Contains(s.held, name) }):
		return s
	case len(s.held) > 0 && w.Now().Before(s.due()):
		return s
	case w.Now().Sub(s.last) < streamGap && !w.answered(ctx, s.card):
		return s
	}
	s = &stream{seen: map[string]bool{}, last: w.Now()}
	w.streams[b.batchKey] = s
	return s
}

// due is when the held files get their card, if no other is added.
func (s *stream) due() time.Time {
	return slices.MinFunc([]time.Time{s.last.Add(max(minQuiet, 2*s.pause)), s.heldSince.Add(longestStream)}, time.Time.Compare)
}

// add takes in changed files, and reports whether they come late in the stream, and so share a card.
func (s *stream) add(names []string, now time.Time) (late bool) {
	late = len(s.seen) >= streamCards
	for _, name := range names {
		if !s.seen[name] {
			s.seen[name], s.pause, s.last = true, max(s.pause, min(now.Sub(s.last), streamGap)), now
		}
	}
	return late
}

// hold keeps the files back, with those that it has already, unless the stream has ended.
func (w *Watcher) hold(s *stream, names []string) bool {
	if len(s.held) == 0 {
		s.heldSince = w.Now()
	}
	if !w.Now().Before(s.due()) {
		s.held = nil
		return false
	}
	s.held = append(s.held, names...)
	for _, name := range s.held {
		if f := w.files[name]; f != nil {
			f.retry = s.due()
		}
	}
	return true
}
