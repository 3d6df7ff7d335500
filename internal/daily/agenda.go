package daily

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/calendar"
	"aerie/internal/daily/status"
	"aerie/internal/platform/config"
)

// The mirror has the events from so many days back to so many ahead.
const mirroredBack, mirroredAhead = 7, 56

// calendarRow starts the name of each calendar's row of sync_state.
const calendarRow = "calendar "

func (d *Daily) midnight() time.Time {
	now := d.LocalNow()
	return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
}

func (d *Daily) calendarSource(ctx context.Context, c config.Calendar) (_ calendar.Source, err error) {
	source := calendar.Source{Name: c.Name, Path: c.Path}
	source.URL, err = d.Reveal(ctx, c.URL, "the url of the calendar "+c.Name)
	return source, err
}

func (d *Daily) syncCalendar(ctx context.Context, c config.Calendar) (string, error) {
	source, err := d.calendarSource(ctx, c)
	if err != nil {
		return "", err
	}
	events, unread, err := source.Read(ctx, d.midnight().AddDate(0, 0, -mirroredBack), d.midnight().AddDate(0, 0, mirroredAhead))
	if err != nil {
		return "", err
	}
	d.unread.Store(calendarRow+c.Name, unread)
	return withUnread(text.Count(len(events), "event"), unread), calendar.Mirror{Pool: d.DB.SQL}.Replace(ctx, c.Name, events)
}

// withUnread adds to a summary the first few things that could not be read.
func withUnread(summary string, unread []string) string {
	const most = 5
	if len(unread) > most {
		unread = append(unread[:most:most], fmt.Sprintf("%d more cannot be read", len(unread)-most))
	}
	return strings.Join(append([]string{summary}, unread...), "; ")
}

// Agenda reads one day from the calendars themselves. written is a date, today, tomorrow, yesterday, a weekday, or empty for today.
// For a calendar that cannot be read, it does with the mirror, and says so.
func (d *Daily) Agenda(ctx context.Context, written string) (calendar.Agenda, error) {
	from, err := dayNamed(written, d.midnight())
	if err != nil {
		return calendar.Agenda{}, err
	}
	calendars, to := d.Settings().Calendars, from.AddDate(0, 0, 1)
	if len(calendars) == 0 {
		return calendar.Agenda{}, change.Errorf(change.ErrNotFound, "no calendar is set up").Hintf("add calendars: [{name: work, url: ADDRESS}] to aerie.yaml, and run aerie reload")
	}
	agenda := calendar.Agenda{Date: from.Format(time.DateOnly), Events: []calendar.AgendaEvent{}}
	var all []calendar.Event
	for _, c := range calendars {
		var events []calendar.Event
		var problems []string
		source, failure := d.calendarSource(ctx, c)
		if failure == nil {
			events, problems, failure = source.Read(ctx, from, to)
		}
		if failure != nil {
			problems = []string{"it is stale, and has only what its last sync kept of the weeks around that: " + text.Line(failure.Error(), 300)}
			if events, err = (calendar.Mirror{Pool: d.DB.Reader}).Between(ctx, []string{c.Name}, from, to); err != nil {
				return agenda, err
			}
		}
		for _, problem := range problems {
			agenda.Problems = append(agenda.Problems, c.Name+": "+problem)
		}
		all = append(all, events...)
	}
	calendar.Sort(all)
	for _, e := range all {
		agenda.Events = append(agenda.Events, e.On(from))
	}
	return agenda, nil
}

func dayNamed(written string, today time.Time) (time.Time, error) {
	written = strings.ToLower(cmp.Or(strings.TrimSpace(written), "today"))
	for ahead := -1; ahead < 7; ahead++ {
		day := today.AddDate(0, 0, ahead)
		if written == map[int]string{-1: "yesterday", 0: "today", 1: "tomorrow"}[ahead] || (ahead >= 0 && written == strings.ToLower(day.Weekday().String())) {
			return day, nil
		}
	}
	day, err := time.ParseInLocation(time.DateOnly, written, today.Location())
	if err != nil {
		return day, change.Errorf(change.ErrInvalid, "%q is no day", text.Line(written, 40)).Hintf("write it as %s, or say today, tomorrow or a weekday", today.Format(time.DateOnly))
	}
	return day, nil
}

// agendaInWords is Agenda for chat and for a model.
func (d *Daily) agendaInWords(ctx context.Context, written string) (string, error) {
	agenda, err := d.Agenda(ctx, written)
	if err != nil {
		return "", err
	}
	return eventLines(agenda.Events, agenda.Problems, "Nothing is in the calendar on "+agenda.Date+"."), nil
}

func eventLines(events []calendar.AgendaEvent, problems []string, none string) string {
	const most = 30
	var lines []string
	for _, e := range events[:min(len(events), most)] {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s · %s · %s", e.Hours, status.Inert(e.Title, 120), status.Inert(e.Location, 60)), " · "))
	}
	if len(events) > most {
		lines = append(lines, fmt.Sprintf("…and %d more.", len(events)-most))
	}
	if len(lines) == 0 {
		lines = []string{none}
	}
	for _, problem := range problems[:min(len(problems), mostOfAKind)] {
		lines = append(lines, "- ⚠️ "+status.Inert(problem, 400))
	}
	return strings.Join(lines, "\n")
}

// calendarSection has today's events from the mirror, and the free hours between them.
func (d *Daily) calendarSection(ctx context.Context) (status.Section, error) {
	var names, problems []string
	for _, c := range d.Settings().Calendars {
		unread, _ := d.unread.Load(calendarRow + c.Name)
		listed, _ := unread.([]string)
		names, problems = append(names, c.Name), append(problems, listed...)
	}
	today := d.midnight()
	events, err := calendar.Mirror{Pool: d.DB.Reader}.Between(ctx, names, today, today.AddDate(0, 0, 1))
	var fresh int
	err = errors.Join(err, d.DB.Reader.QueryRow(ctx, `SELECT count(*) FROM sync_state WHERE source IN (SELECT $1 || unnest($2::text[])) AND error IS NULL AND synced_at > $3`,
		calendarRow, names, d.Now().Add(-time.Hour)).Scan(&fresh))
	if fresh < len(names) {
		problems = append([]string{"A calendar is stale, so events may be missing here."}, problems...)
	}
	var listed []calendar.AgendaEvent
	for _, e := range events {
		listed = append(listed, e.On(today))
	}
	body := eventLines(listed, problems, "No event is known.")
	if free := calendar.FreeHours(events, d.LocalNow()); free != "" {
		body += "\n\nFree: " + free
	}
	return status.Section{Signal: "calendar", Title: "Today's calendar", Body: body}, err
}
