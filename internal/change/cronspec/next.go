package cronspec

import "time"

const day = 24 * time.Hour

// The rarest schedule, 29 February on one weekday, can wait 40 years.
const horizonYears = 41

// anyYear starts a search whose answer does not depend on the year.
var anyYear = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// RunLayout is how the time of a run is shown.
const RunLayout = "Mon 2006-01-02 15:04 MST"

// Next returns the first run strictly after a time, on the clock of zone. It is zero if
// there is none, as when the zone always skips the only hour of a schedule with a star.
//
// A schedule at a fixed time runs once: right after the gap if its time is skipped, and
// on the first pass if it repeats. One with * in its minute or hour follows the clock.
func (s Spec) Next(after time.Time, zone *time.Location) time.Time {
	// The walk goes through stretches of one UTC offset, and holds readings of the clock
	// as UTC times. It starts early, to learn whether after lies in a second pass.
	horizon := after.AddDate(horizonYears, 0, 0)
	var unseen time.Time // the clock has shown, or jumped over, every reading before this
	for start := after.Add(-2 * day); start.Before(horizon); {
		offset, end := stretch(start.In(zone), horizon)
		reading := func(t time.Time) time.Time { return t.UTC().Add(offset) }
		from := reading(later(start, after.Add(time.Nanosecond)))
		if s.fixed {
			if start.After(after) && !s.first(unseen, from).IsZero() {
				return start.In(zone)
			}
			from = later(from, unseen)
		}
		if found := s.first(from, reading(end)); !found.IsZero() {
			return found.Add(-offset).In(zone)
		}
		start, unseen = end, later(unseen, reading(end))
	}
	return time.Time{}
}

// Runs returns the next n runs, or as many as there are.
func (s Spec) Runs(after time.Time, zone *time.Location, n int) (runs []time.Time) {
	for range n {
		if after = s.Next(after, zone); after.IsZero() {
			break
		}
		runs = append(runs, after)
	}
	return runs
}

// ShortestGap is the least time between two runs, clock changes aside, and a day at most.
func (s Spec) ShortestGap() time.Duration {
	times, gap := s.times(), day
	for i := 1; i < len(times); i++ {
		gap = min(gap, times[i]-times[i-1])
	}
	if len(times) < 2 {
		return gap
	}
	overnight := day + times[0] - times[len(times)-1]
	for date := anyYear; overnight < gap && date.Year() < anyYear.Year()+horizonYears; date = date.Add(day) {
		if s.on(date) && s.on(date.Add(day)) {
			return overnight
		}
	}
	return gap
}

// times lists the runs of one day, from midnight.
func (s Spec) times() (all []time.Duration) {
	minutes := s.minutes.values()
	for _, hour := range s.hours.values() {
		for _, minute := range minutes {
			all = append(all, time.Duration(hour*60+minute)*time.Minute)
		}
	}
	return all
}

// stretch returns the offset at t, and a later time until which it holds.
func stretch(t, horizon time.Time) (time.Duration, time.Time) {
	_, seconds := t.Zone()
	_, end := t.ZoneBounds()
	switch {
	case end.IsZero():
		end = horizon
	case !end.After(t): // past a zone's table, ZoneBounds ends a leap year a day early
		end = t.Truncate(time.Hour).Add(time.Hour)
	}
	return time.Duration(seconds) * time.Second, end
}

// first returns the first matching reading in [from, to), or zero.
func (s Spec) first(from, to time.Time) time.Time {
	for t := from.Add(time.Minute - time.Nanosecond).Truncate(time.Minute); t.Before(to); {
		switch {
		case !s.months.has(int(t.Month())):
			t = time.Date(t.Year(), t.Month()+1, 1, 0, 0, 0, 0, time.UTC)
		case !s.on(t):
			t = t.Truncate(day).Add(day)
		case !s.hours.has(t.Hour()):
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes.has(t.Minute()):
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}

func (s Spec) on(date time.Time) bool {
	byDay, byWeekday := s.days.has(date.Day()), s.weekdays.has(int(date.Weekday()))
	return s.months.has(int(date.Month())) && (byDay && byWeekday || s.either && (byDay || byWeekday))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
