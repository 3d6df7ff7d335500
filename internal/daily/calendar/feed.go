// Package calendar reads iCalendar feeds, and mirrors their coming events to the owner's table. Start reading at Parse.
//
// A series keeps its local hour across a clock change, so every time here is first a reading of a wall clock, held
// as if it were in UTC, and becomes an instant only through its zone.
package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"aerie/internal/change/text"
)

// Event is one occurrence. An all-day one starts and ends at midnight in the owner's zone, and ends on the day after its last.
type Event struct {
	Calendar, Title, Location string
	Start, End                time.Time
	AllDay                    bool
	// Busy is false for one that its calendar shows as free time.
	Busy bool
}

// During reports whether any of it lies in a span.
func (e Event) During(from, to time.Time) bool {
	return e.Start.Before(to) && (e.End.After(from) || !e.Start.Before(from))
}

// Feed is one calendar.
type Feed struct {
	zones  *zones
	series [][]component
}

// unreadable stands in for a line that does not parse. Its value is the line's name.
const unreadable = "X-AERIE-UNREADABLE"

// Parse reads a feed. owner is the zone of its days, and of a time for which it names none.
func Parse(source string, owner *time.Location) (*Feed, error) {
	source = strings.TrimSpace(strings.TrimPrefix(source, "\uFEFF"))
	if !strings.HasPrefix(source, "BEGIN:VCALENDAR") {
		return nil, errors.New("it is not iCalendar, which starts with BEGIN:VCALENDAR")
	}
	if !strings.HasSuffix(source, "END:VCALENDAR") {
		return nil, errors.New("it breaks off before END:VCALENDAR")
	}
	f, places := &Feed{zones: newZones(owner)}, map[string]int{}
	// Some exports hold several calendars, one after another.
	for _, one := range strings.SplitAfter(source, "\nEND:VCALENDAR") {
		if strings.TrimSpace(one) == "" {
			continue
		}
		parsed, err := ics.ParseCalendarWithOptions(strings.NewReader(one), ics.WithPropertyParser(leniently), ics.WithUnknownPropertyHandler(ics.AcceptUnknownPropertyHandler))
		if err != nil {
			return nil, fmt.Errorf("it is not well-formed iCalendar: %w", err)
		}
		f.zones.add(parsed)
		for _, event := range parsed.Events() {
			c := component(event.Properties)
			place, seen := places[c.value("UID")]
			if !seen || c.value("UID") == "" {
				place, f.series = len(f.series), append(f.series, nil)
				places[c.value("UID")] = place
			}
			f.series[place] = append(f.series[place], c)
		}
	}
	return f, nil
}

// leniently keeps one bad line from costing the whole feed.
func leniently(line ics.ContentLine) (*ics.BaseProperty, error) {
	property, err := ics.ParseProperty(ics.ContentLine(strings.TrimRight(string(line), " \t\r")))
	if err != nil || property == nil {
		name := string(line)[:strings.IndexAny(string(line)+":", ":;")]
		return &ics.BaseProperty{IANAToken: unreadable, Value: strings.ToUpper(name)}, nil //nolint:nilerr // Its event says so, if the line matters.
	}
	property.IANAToken = strings.ToUpper(property.IANAToken)
	return property, nil
}

// Between returns the events that lie in a span, in order. unread names each that may lie there and cannot be read, with the cause.
func (f *Feed) Between(from, to time.Time) (events []Event, unread []string) {
	for _, components := range f.series {
		found, err := f.expand(components, from, to)
		if err != nil && mayReach(components, from, to) {
			unread = append(unread, fmt.Sprintf("“%s” cannot be read: %v", components[0].title(), err))
		} else if err == nil {
			events = append(events, found...)
		}
	}
	Sort(events)
	return events, unread
}

// Sort puts events in the order of a day, in which all-day ones come first.
func Sort(events []Event) {
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(a.Start.Compare(b.Start), b.End.Compare(a.End)) })
}

// mayReach is false only for events that do not repeat, and whose dates are clear of a span in any zone.
func mayReach(components []component, from, to time.Time) bool {
	return slices.ContainsFunc(components, func(c component) bool {
		first, startErr := time.Parse(dateForm, fmt.Sprintf("%.8s", c.value("DTSTART")))
		last, endErr := time.Parse(dateForm, fmt.Sprintf("%.8s", cmp.Or(c.value("DTEND"), c.value("DTSTART"))))
		repeats := c.value("RRULE")+c.value("RDATE")+c.value(unreadable) != ""
		return startErr != nil || (first.Before(to.Add(day)) && (repeats || endErr != nil || last.After(from.Add(-2*day))))
	})
}

// component is the lines of an event, or of one of a zone's offsets.
type component []ics.IANAProperty

func (c component) all(name string) (found []ics.BaseProperty) {
	for _, p := range c {
		if p.IANAToken == name {
			found = append(found, p.BaseProperty)
		}
	}
	return found
}

// first has an empty value if there is no such line.
func (c component) first(name string) ics.BaseProperty {
	return append(c.all(name), ics.BaseProperty{})[0]
}

func (c component) value(name string) string { return c.first(name).Value }

func (c component) title() string { return cmp.Or(text.Line(c.value("SUMMARY"), 300), "(no title)") }

func parameter(p ics.BaseProperty, name string) string {
	return strings.Join(p.ICalParameters[name], ",")
}
