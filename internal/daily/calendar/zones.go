package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"aerie/internal/change/text"
)

const (
	day      = 24 * time.Hour
	dateForm = "20060102"
	timeForm = "20060102T150405"
)

// zone turns a wall clock's reading into an instant.
type zone func(wall time.Time) time.Time

func inLocation(location *time.Location) zone {
	return func(wall time.Time) time.Time {
		at := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, location)
		// A reading that a clock change skips has the offset from before the change.
		return at.Add(max(wall.Sub(wallOf(at)), 0))
	}
}

func wallOf(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// zones finds those that a feed names.
type zones struct {
	owner *time.Location
	// usual names the zone of a time that has none.
	usual     string
	described map[string]*ics.VTimezone
	found     map[string]zone
}

func newZones(owner *time.Location) *zones {
	return &zones{owner: owner, described: map[string]*ics.VTimezone{}, found: map[string]zone{"": inLocation(owner)}}
}

func (z *zones) add(calendar *ics.Calendar) {
	for _, p := range calendar.CalendarProperties {
		if p.IANAToken == "X-WR-TIMEZONE" {
			z.usual = p.Value
		}
	}
	for _, described := range calendar.Timezones() {
		z.described[component(described.Properties).value("TZID")] = described
	}
}

// countries has the zones of countries that have just one, for programs that write a country in place of its city.
var countries = map[string]string{
	"Europe/Austria": "Europe/Vienna", "Europe/Belgium": "Europe/Brussels", "Europe/Denmark": "Europe/Copenhagen", "Europe/France": "Europe/Paris",
	"Europe/Germany": "Europe/Berlin", "Europe/Italy": "Europe/Rome", "Europe/Netherlands": "Europe/Amsterdam", "Europe/Switzerland": "Europe/Zurich",
}

// named prefers the system's knowledge of a zone to the feed's description, which may cover only some years.
func (z *zones) named(name string) (_ zone, err error) {
	if found := z.found[name]; found != nil {
		return found, nil
	}
	location := loadLocation(strings.TrimPrefix(name, "TZID="))
	// To the system these are offsets that never change, but a feed may mean a zone that has summer time.
	isOffset := slices.Contains([]string{"EST", "MST", "GMT"}, name)
	switch described := z.described[name]; {
	case location != nil && (described == nil || !isOffset):
		z.found[name] = inLocation(location)
	case described != nil:
		z.found[name], err = fromDescription(described)
	default:
		err = fmt.Errorf("its time zone %q is unknown", text.Line(name, 80))
	}
	return z.found[name], err
}

// loadLocation also takes a Windows name, and a name behind a program's own prefix. It returns nil for any other.
func loadLocation(name string) *time.Location {
	for rest := name; rest != "" && rest != "Local"; _, rest, _ = strings.Cut(rest, "/") {
		if location, err := time.LoadLocation(cmp.Or(countries[rest], rest)); err == nil {
			return location
		}
	}
	return ics.WindowsTimezoneToIANA(name)
}

// change is a reading of the wall clock from which another offset holds.
type clockChange struct {
	at     time.Time
	offset time.Duration
}

func fromDescription(described *ics.VTimezone) (zone, error) {
	const firstYear, lastYear = 1970, 2200
	var changes []clockChange
	for _, part := range described.Components {
		c := component(part.UnknownPropertiesIANAProperties())
		start, startErr := time.Parse(timeForm, strings.TrimSuffix(c.value("DTSTART"), "Z"))
		offset, offsetErr := time.Parse("-0700", fmt.Sprintf("%.5s", c.value("TZOFFSETTO")))
		if startErr != nil || offsetErr != nil {
			return nil, errBadZone
		}
		starts := []time.Time{start}
		if written := c.value("RRULE"); written != "" {
			rule, err := rrule.StrToROption(written)
			if err != nil || rule.Freq != rrule.YEARLY {
				return nil, errBadZone
			}
			// Outlook's rules start in 1601, and others' in the year 1.
			rule.Dtstart, rule.Until = start.AddDate(max(firstYear-start.Year(), 0), 0, 0), cmp.Or(rule.Until, time.Date(lastYear, 1, 1, 0, 0, 0, 0, time.UTC))
			yearly, err := rrule.NewRRule(*rule)
			if err != nil {
				return nil, errBadZone
			}
			starts = append(starts, yearly.All()...)
		}
		for _, written := range listed(c.all("RDATE")) {
			if at, err := time.Parse(timeForm, written.Value); err == nil {
				starts = append(starts, at)
			}
		}
		for _, at := range starts {
			changes = append(changes, clockChange{at, wallOf(offset).Sub(offset)})
		}
	}
	if len(changes) == 0 {
		return nil, errBadZone
	}
	slices.SortStableFunc(changes, func(a, b clockChange) int { return a.at.Compare(b.at) })
	return func(wall time.Time) time.Time {
		next, _ := slices.BinarySearchFunc(changes, wall.Add(time.Second), func(c clockChange, at time.Time) int { return c.at.Compare(at) })
		return wall.Add(-changes[max(next-1, 0)].offset)
	}, nil
}

var errBadZone = errors.New("the feed's description of its time zone is malformed")

// listed returns a line for each value of lines that may hold several.
func listed(lines []ics.BaseProperty) (all []ics.BaseProperty) {
	for _, line := range lines {
		for value := range strings.SplitSeq(line.Value, ",") {
			line.Value = strings.TrimSpace(value)
			all = append(all, line)
		}
	}
	return all
}

// moment is a date or a time as a feed writes it.
type moment struct {
	wall          time.Time
	zone          zone
	isDate, isUTC bool
}

func (m moment) instant() time.Time { return m.zone(m.wall) }

// date is the day of an all-day series that a moment means. A midnight that is written in UTC may fall on the day before.
func (m moment) date() time.Time {
	if m.isUTC && m.wall.Second() != 59 {
		return m.wall.Add(day/2 - time.Second).Truncate(day)
	}
	return m.wall.Truncate(day)
}

// read takes a time with no zone of its own to be in that of its series, if there is one.
func (z *zones) read(line ics.BaseProperty, series zone) (m moment, err error) {
	written, name := line.Value, parameter(line, "TZID")
	if m.wall, err = time.Parse(dateForm, written); err == nil {
		m.zone, m.isDate = z.found[""], true
		return m, nil
	}
	written, m.isUTC = strings.CutSuffix(written, "Z")
	switch m.wall, err = time.Parse(timeForm, written); {
	case err != nil:
		err = fmt.Errorf("%q is no date and no time", text.Line(line.Value, 40))
	case m.isUTC:
		m.zone = inLocation(time.UTC)
	case name == "" && series != nil:
		m.zone = series
	default:
		m.zone, err = z.named(cmp.Or(name, z.usual))
	}
	return m, err
}
