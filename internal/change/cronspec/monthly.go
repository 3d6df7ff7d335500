package cronspec

import (
	"time"

	"aerie/internal/change/text"
)

// Month is the span over which runs are counted.
const Month = 30 * day

// Monthly counts the runs of the Month that starts with a day, clock changes aside.
func (s Spec) Monthly(from time.Time) (count int) {
	first, each := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, time.UTC), len(s.times())
	for date := first; date.Sub(first) < Month; date = date.Add(day) {
		if s.on(date) {
			count += each
		}
	}
	return count
}

// Often reports whether it runs more than four times in an hour, which is more than about every 15 minutes.
func (s Spec) Often() bool { return len(s.minutes.values()) > 4 }

// MonthlyWords says how many model runs that is.
func MonthlyWords(count int) string {
	return text.Count(count, "model run") + " a month"
}
