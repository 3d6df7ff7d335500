package history

import (
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// When is a point in history: just before a proposal, or else a time.
type When struct {
	Proposal int64
	Time     time.Time
}

func (w When) String() string {
	if w.Proposal != 0 {
		return "just before #" + strconv.FormatInt(w.Proposal, 10)
	}
	return w.Time.Format("Mon 2006-01-02 15:04 MST")
}

var (
	agoPattern = text.LazyRegexp(`^(\d{1,5}) ?(s|m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$`)
	dayPattern = text.LazyRegexp(`^(today|yesterday|\d{4}-\d\d?-\d\d?)?(?:t| at | )?(.*)$`)
)

// ParseWhen reads a point in history as a person writes it. now is in the owner's zone. A day
// stands for its start, and a time of day for the last time that the clock showed it.
func ParseWhen(written string, now time.Time) (When, error) {
	words := strings.ToLower(strings.Join(strings.Fields(written), " "))
	if id, err := strconv.ParseInt(strings.TrimPrefix(words, "#"), 10, 64); err == nil && id > 0 {
		return When{Proposal: id}, nil
	}
	at, ok := parseTime(words, now)
	if !ok {
		return When{}, change.Errorf(change.ErrInvalid, "%q is no point in time", text.Clip(written, 60)).
			Hintf("give a proposal's number, today, yesterday, a span such as 3h or 2d, a date such as %s, or a time such as 14:30", now.Format(time.DateOnly))
	}
	if at = at.In(now.Location()); at.After(now) {
		return When{}, change.Errorf(change.ErrInvalid, "%s is in the future", When{Time: at}).Hintf("give an earlier time; it is now %s", When{Time: now})
	}
	return When{Time: at}, nil
}

func parseTime(words string, now time.Time) (_ time.Time, ok bool) {
	if at, err := time.Parse(time.RFC3339Nano, strings.ToUpper(words)); err == nil {
		return at, true
	}
	if span, err := time.ParseDuration(words); err == nil {
		return now.Add(-span), span > 0
	}
	if m := agoPattern().FindStringSubmatch(words); m != nil {
		count, _ := strconv.Atoi(m[1]) // The pattern lets only digits through.
		if days, isDays := map[byte]int{'d': 1, 'w': 7}[m[2][0]]; isDays {
			return now.AddDate(0, 0, -count*days), true
		}
		span, err := time.ParseDuration(m[1] + m[2][:1])
		return now.Add(-span), err == nil
	}
	m := dayPattern().FindStringSubmatch(words)
	day, ok := now, words != ""
	switch m[1] {
	case "", "today":
	case "yesterday":
		day = now.AddDate(0, 0, -1)
	default:
		var err error
		day, err = time.Parse("2006-1-2", m[1])
		ok = err == nil
	}
	clock, valid := parseClock(m[2])
	at := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), now.Location())
	if m[1] == "" && at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return at, ok && valid
}

func parseClock(words string) (_ time.Time, ok bool) {
	for _, layout := range []string{"", "15:04", "15:04:05", "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, strings.ReplaceAll(words, " ", "")); err == nil {
			return clock, true
		}
	}
	return time.Time{}, false
}
