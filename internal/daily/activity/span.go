package activity

import (
	"slices"
	"sort"
	"time"
)

// longestGap between two events of a bucket is taken for the watcher's polling, and closed.
const longestGap = 5 * time.Second

// span is a stretch of time, and what filled it.
type span struct {
	start, end time.Time
	data       Data
	// audible says that a browser's tab was making sound.
	audible bool
}

func (s span) silent() bool { return !s.audible }

// timeline is spans in order, none of which overlap.
type timeline []span

// flatten gives each instant to the span that began last. The one that it interrupted
// goes on afterwards.
func flatten(spans []span) (flat timeline) {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start.Compare(b.start) })
	var open []span
	for i, s := range spans {
		open = append(open, s)
		for at := s.start; len(open) > 0; {
			top := open[len(open)-1]
			interrupted := i+1 < len(spans) && spans[i+1].start.Before(top.end)
			if interrupted {
				top.end = spans[i+1].start
			}
			if top.end.After(at) {
				flat, at = append(flat, span{at, top.end, top.data, top.audible}), top.end
			}
			if interrupted {
				break
			}
			open = open[:len(open)-1]
		}
	}
	return flat
}

// closeGaps lengthens each span to meet one that soon follows it.
func closeGaps(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start.Compare(b.start) })
	last := 0 // the span that reaches furthest so far
	for i, s := range spans {
		if gap := s.start.Sub(spans[last].end); gap > 0 && gap <= longestGap {
			spans[last].end = s.start
		}
		if !s.end.Before(spans[last].end) {
			last = i
		}
	}
	return spans
}

// within returns the parts of t that lie between start and end.
func (t timeline) within(start, end time.Time) (parts timeline) {
	for _, s := range t[sort.Search(len(t), func(i int) bool { return t[i].end.After(start) }):] {
		if !s.start.Before(end) {
			break
		}
		if s.start.Before(start) {
			s.start = start
		}
		if s.end.After(end) {
			s.end = end
		}
		parts = append(parts, s)
	}
	return parts
}

// filledFrom adds the parts of other that lie in the gaps of t.
func (t timeline) filledFrom(other timeline) timeline {
	spans := slices.Clone(t)
	for _, rest := range other {
		for _, taken := range t.within(rest.start, rest.end) {
			before := rest
			before.end, rest.start = taken.start, taken.end
			spans = append(spans, before)
		}
		spans = append(spans, rest)
	}
	return flatten(spans)
}

// date is the local date of t, as midnight in UTC, where every day is as long as the next.
func date(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// dawn is the first instant of a date in zone.
func dawn(day time.Time, zone *time.Location) time.Time {
	t := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if t.Day() != day.Day() { // the clocks skipped midnight
		_, t = t.ZoneBounds()
	}
	return t
}
