package cronspec

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change/text"
)

// Words says the schedule in English, as in "at 09:30, Monday to Friday". It goes by
// the values and not by their spelling, so "*/45" is not called "every 45 minutes".
func (s Spec) Words() string {
	if s == (Spec{}) {
		return "never"
	}
	return s.timeWords() + ", " + s.dayWords()
}

func (s Spec) timeWords() string {
	times, minutes, hours := s.times(), s.minutes.values(), s.hours.values()
	clock := func(d time.Duration) string { return anyYear.Add(d).Format("15:04") }
	if len(times) <= 6 {
		var each []string
		for _, t := range times {
			each = append(each, clock(t))
		}
		return "at " + text.List(each, "and")
	}
	step, even := times[1]-times[0], true
	for i := 2; i < len(times); i++ {
		even = even && times[i]-times[i-1] == step
	}
	switch {
	case even && times[0] == 0 && times[len(times)-1]+step == day:
		return text.Every(int(step.Seconds()))
	case even:
		return fmt.Sprintf("%s from %s to %s", text.Every(int(step.Seconds())), clock(times[0]), clock(times[len(times)-1]))
	case len(hours) == 24:
		return fmt.Sprintf("at minute %s of every hour", spans(minutes, strconv.Itoa))
	}
	return fmt.Sprintf("at minute %s of hour %s", spans(minutes, strconv.Itoa), spans(hours, strconv.Itoa))
}

func (s Spec) dayWords() string {
	const sunday set = 1
	fromMonday := (s.weekdays&^sunday | s.weekdays&sunday<<7).values()
	weekdays := spans(fromMonday, func(n int) string { return time.Weekday(n % 7).String() })
	days := "on the " + spans(s.days.values(), ordinal)
	months, within := "the month", ""
	if values := s.months.values(); len(values) < 12 {
		months = spans(values, func(n int) string { return time.Month(n).String() })
		within = " in " + months
	}
	allDays, allWeekdays := len(s.days.values()) == 31, len(fromMonday) == 7
	switch {
	case s.either && (allDays || allWeekdays) && allDays != allWeekdays:
		return "every day" + within + " (a day of the month OR a weekday is enough, and one of the two lists them all)"
	case allDays && allWeekdays:
		return "every day" + within
	case allDays && strings.Contains(weekdays, " to "):
		return weekdays + within
	case allDays:
		return "every " + weekdays + within
	case allWeekdays:
		return days + " of " + months
	case s.either:
		return fmt.Sprintf("%s of %s and also every %s%s (the day of the month OR the weekday is enough; they need not coincide)",
			days, months, weekdays, within)
	}
	return fmt.Sprintf("%s of %s, but only on %s", days, months, weekdays)
}

// spans lists rising values, with three or more in a row as "a to b".
func spans(values []int, name func(int) string) string {
	var parts []string
	for i := 0; i < len(values); i++ {
		last := i
		for last+1 < len(values) && values[last+1] == values[last]+1 {
			last++
		}
		part := name(values[i])
		if last-i >= 2 {
			part, i = part+" to "+name(values[last]), last
		}
		parts = append(parts, part)
	}
	return text.List(parts, "and")
}

func ordinal(n int) string {
	if n/10 != 1 && n%10 >= 1 && n%10 <= 3 {
		return strconv.Itoa(n) + [...]string{"st", "nd", "rd"}[n%10-1]
	}
	return strconv.Itoa(n) + "th"
}
