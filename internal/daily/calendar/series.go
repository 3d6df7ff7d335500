package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"aerie/internal/change/text"
)

// entry is an event with its times read. It is a single event, a series, or what takes the place of one of a series.
type entry struct {
	component
	start moment
	// It lasts so many days by the calendar, and then so long.
	days   int
	length time.Duration
}

func (f *Feed) entryOf(c component) (e entry, err error) {
	for _, line := range c.all(unreadable) {
		if slices.Contains([]string{"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "STATUS"}, line.Value) {
			return e, fmt.Errorf("its line %s is malformed", line.Value)
		}
	}
	if c.value("EXRULE") != "" {
		return e, errors.New("it has an EXRULE, which is no longer part of iCalendar")
	}
	start := c.first("DTSTART")
	if start.Value == "" { // The cancellation of one occurrence may have only this.
		start = c.first("RECURRENCE-ID")
	}
	e.component = c
	if e.start, err = f.zones.read(start, nil); err != nil {
		return e, err
	}
	switch {
	case c.value("DTEND") != "":
		end, err := f.zones.read(c.first("DTEND"), e.start.zone)
		if err != nil {
			return e, err
		}
		if e.start.isDate {
			e.days = int(end.date().Sub(e.start.wall) / day)
		} else {
			e.length = max(end.instant().Sub(e.start.instant()), 0)
		}
	case c.value("DURATION") != "":
		e.days, e.length, err = duration(c.value("DURATION"))
	}
	if e.start.isDate {
		e.days, e.length = max(e.days+int(e.length/day), 1), 0
	}
	return e, err
}

var durationForm = text.LazyRegexp(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,7})M)?(?:(\d{1,8})S)?)?$`)

func duration(written string) (days int, length time.Duration, _ error) {
	m := durationForm().FindStringSubmatch(written)
	if m == nil {
		return 0, 0, fmt.Errorf("%q is no duration", text.Line(written, 40))
	}
	part := func(i int) int { n, _ := strconv.Atoi(m[i]); return n } // A part that is left out is zero.
	return 7*part(1) + part(2), time.Duration(part(3)*3600+part(4)*60+part(5)) * time.Second, nil
}

// at returns the entry's event as it is when it starts at a moment, unless it is cancelled.
func (f *Feed) at(e entry, start moment) []Event {
	if strings.EqualFold(e.value("STATUS"), "CANCELLED") {
		return nil
	}
	return []Event{{
		Title: e.title(), Location: text.Line(e.value("LOCATION"), 200), AllDay: e.start.isDate, Busy: !strings.EqualFold(e.value("TRANSP"), "TRANSPARENT"),
		Start: start.instant().In(f.zones.owner), End: start.zone(start.wall.AddDate(0, 0, e.days)).Add(e.length).In(f.zones.owner),
	}}
}

// override takes the place of the occurrence that was to start at of, and perhaps of all after it.
type override struct {
	entry
	of moment
}

// expand returns the events, in a span, of all the components that share a UID.
func (f *Feed) expand(components []component, from, to time.Time) (events []Event, _ error) {
	// Of several versions of one event, the one with the highest number counts, and of equal ones the latest.
	sequence := func(c component) int { n, _ := strconv.Atoi(c.value("SEQUENCE")); return n }
	slices.SortStableFunc(components, func(a, b component) int {
		return cmp.Or(cmp.Compare(sequence(a), sequence(b)), strings.Compare(a.value("DTSTAMP"), b.value("DTSTAMP")))
	})
	var series entry
	var err error
	for _, c := range components {
		if c.value("RECURRENCE-ID") == "" {
			series, err = f.entryOf(c)
		}
	}
	overrides, overrideErr := f.overridesOf(components, series)
	if err := cmp.Or(err, overrideErr); err != nil {
		return nil, err
	}
	// An override of all that follows may move later occurrences into the span.
	horizon := to
	for _, o := range overrides {
		if events = append(events, f.at(o.entry, o.start)...); o.isForFuture() {
			horizon = horizon.Add(max(o.of.instant().Sub(o.start.instant()), 0))
		}
	}
	starts, err := f.starts(series, horizon)
	for _, start := range starts {
		e, original := series, start
		if slices.ContainsFunc(overrides, func(o override) bool { return series.isSame(o.of, original) }) {
			continue
		}
		for _, o := range overrides {
			if o.isForFuture() && o.of.instant().Before(original.instant()) {
				e, start.wall = o.entry, original.wall.Add(o.start.instant().Sub(o.of.instant()))
			}
		}
		if start.wall.AddDate(0, 0, e.days+1).Add(e.length).After(from) { // Most of a long series is long past.
			events = append(events, f.at(e, start)...)
		}
	}
	if strings.EqualFold(series.value("STATUS"), "CANCELLED") {
		return nil, nil
	}
	return slices.DeleteFunc(events, func(e Event) bool { return !e.During(from, to) }), err
}

func (o override) isForFuture() bool {
	return parameter(o.first("RECURRENCE-ID"), "RANGE") == "THISANDFUTURE"
}

// overridesOf returns them in the order of the series. A later component replaces an earlier one.
func (f *Feed) overridesOf(components []component, series entry) (overrides []override, _ error) {
	for _, c := range components {
		if c.value("RECURRENCE-ID") == "" {
			continue
		}
		e, entryErr := f.entryOf(c)
		of, err := f.zones.read(c.first("RECURRENCE-ID"), series.start.zone)
		if err := cmp.Or(entryErr, err); err != nil {
			return nil, err
		}
		overrides = append(slices.DeleteFunc(overrides, func(o override) bool { return series.isSame(o.of, of) }), override{e, of})
	}
	slices.SortFunc(overrides, func(a, b override) int { return a.of.instant().Compare(b.of.instant()) })
	return overrides, nil
}

// isSame reports whether two moments mean the same occurrence of a series. Programs mix dates and times there.
func (e entry) isSame(a, b moment) bool {
	switch {
	case a.wall.Sub(b.wall).Abs() > 2*day:
		return false
	case e.start.isDate:
		return a.date().Equal(b.date())
	case a.isDate || b.isDate:
		return a.wall.Truncate(day).Equal(b.wall.Truncate(day))
	}
	return a.instant().Equal(b.instant())
}

// starts returns when a series starts, from its beginning to a little past a horizon.
func (f *Feed) starts(series entry, horizon time.Time) (starts []moment, _ error) {
	if series.component == nil { // An invitation may be to just one occurrence.
		return nil, nil
	}
	starts = []moment{series.start}
	for _, rule := range series.all("RRULE") {
		repeats, err := f.repeats(series.start, rule.Value, horizon)
		if err != nil {
			return nil, fmt.Errorf("its rule %q %w", text.Line(rule.Value, 100), err)
		}
		starts = append(starts, repeats...)
	}
	for _, line := range listed(slices.Concat(series.all("RDATE"), series.all("EXDATE"))) {
		line.Value, _, _ = strings.Cut(line.Value, "/") // Of a period, the start will do.
		m, err := f.zones.read(line, series.start.zone)
		if err != nil {
			return nil, err
		}
		if starts = slices.DeleteFunc(starts, func(start moment) bool { return series.isSame(m, start) }); line.IANAToken == "RDATE" {
			if m.isDate && !series.start.isDate {
				m = moment{wall: m.wall.Add(series.start.wall.Sub(series.start.wall.Truncate(day))), zone: series.start.zone}
			}
			starts = append(starts, m)
		}
	}
	return starts, nil
}

// repeats returns the starts that a rule gives after the first.
func (f *Feed) repeats(first moment, written string, horizon time.Time) (starts []moment, err error) {
	const most = 200_000
	defer func() {
		if recover() != nil { // The library panics on a day that no month has, such as its twentieth Monday.
			starts, err = nil, errors.New("is malformed")
		}
	}()
	option, err := rrule.StrToROption(strings.Trim(strings.ToUpper(written), "; "))
	if err != nil {
		return nil, errors.New("is malformed")
	}
	// The library would search without end for an hour that never comes.
	if option.Freq > rrule.HOURLY || (option.Freq == rrule.HOURLY && len(option.Bymonthday)+len(option.Byyearday)+len(option.Bysetpos)+len(option.Byhour) > 0) {
		return nil, errors.New("repeats more often than Aerie follows")
	}
	ended := func(moment) bool { return false }
	if _, after, has := strings.Cut(strings.ToUpper(written), "UNTIL="); has {
		after, _, _ = strings.Cut(after, ";")
		until, _ := f.zones.read(ics.BaseProperty{Value: after}, first.zone) // The library has read it already.
		ended = func(m moment) bool {
			if until.isDate || first.isDate { // A date is the last day, whatever the hour.
				return m.wall.Truncate(day).After(until.date())
			}
			return m.wall.After(until.wall.Add(-day)) && m.instant().After(until.instant())
		}
	}
	option.Dtstart, option.Until = first.wall, horizon.UTC().Add(day)
	rule, err := rrule.NewRRule(*option)
	if err != nil {
		return nil, errors.New("is malformed")
	}
	next := rule.Iterator()
	for wall, ok := next(); ok && len(starts) < most; wall, ok = next() {
		m := first
		if m.wall = wall; ended(m) {
			break
		} else if !wall.Equal(first.wall) {
			starts = append(starts, m)
		}
	}
	if len(starts) == most {
		return nil, errors.New("repeats more often than Aerie follows")
	}
	return starts, nil
}
