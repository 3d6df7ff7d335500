package calendar

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Agenda is one day. Its JSON form is public.
type Agenda struct {
	Date   string        `json:"date"`
	Events []AgendaEvent `json:"events"`
	// Problems names each calendar that is stale, and each event that cannot be read.
	Problems []string `json:"problems,omitempty"`
}

// AgendaEvent is an event on an agenda. Its JSON form is public.
type AgendaEvent struct {
	Title    string `json:"title"`
	Start    string `json:"start" doc:"An RFC 3339 time, or a date for an all-day event"`
	End      string `json:"end" doc:"For an all-day event, the day after its last"`
	AllDay   bool   `json:"all_day"`
	Calendar string `json:"calendar"`
	Location string `json:"location,omitempty"`
	Hours    string `json:"hours" doc:"Its time on that day, in words"`
}

// On returns the event as the agenda of the day that starts at midnight lists it.
func (e Event) On(midnight time.Time) AgendaEvent {
	form := time.RFC3339
	if e.AllDay {
		form = time.DateOnly
	}
	return AgendaEvent{Title: e.Title, Start: e.Start.Format(form), End: e.End.Format(form), AllDay: e.AllDay, Calendar: e.Calendar, Location: e.Location, Hours: e.hours(midnight)}
}

func (e Event) hours(midnight time.Time) string {
	clock := func(at time.Time) string {
		if at.Before(midnight) || at.After(midnight.AddDate(0, 0, 1)) {
			return at.Format("Mon 15:04")
		}
		return at.Format("15:04")
	}
	switch {
	case e.AllDay:
		return "all day"
	case e.End.Equal(e.Start):
		return clock(e.Start)
	}
	return clock(e.Start) + "–" + clock(e.End)
}

// FreeHours lists the gaps of half an hour or more between a day's events, which are in order, from now on and from 08:00 to 18:00.
func FreeHours(events []Event, now time.Time) string {
	const opens, closes, shortest = 8, 18, 30 * time.Minute
	at := func(hour int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day(), hour, 0, 0, 0, now.Location())
	}
	var gaps []string
	free := slices.MaxFunc([]time.Time{at(opens), now.Truncate(time.Minute)}, time.Time.Compare)
	for _, e := range append(slices.Clone(events), Event{Start: at(closes), End: at(24), Busy: true}) {
		if e.AllDay || !e.Busy || e.Start.After(at(closes)) {
			continue
		}
		if e.Start.Sub(free) >= shortest {
			gaps = append(gaps, fmt.Sprintf("%s–%s", free.Format("15:04"), e.Start.Format("15:04")))
		}
		if e.End.After(free) {
			free = e.End
		}
	}
	return strings.Join(gaps, ", ")
}
