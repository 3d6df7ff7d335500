// Package cronspec reads cron schedules, says them in words, and finds their next runs.
//
// A schedule is five fields (minute, hour, day of the month, month, weekday), or @daily
// or one of its kin. It has no zone of its own. Its meaning is that of Debian's cron.
// Start reading at Parse.
package cronspec

import (
	"cmp"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"aerie/internal/change"
)

// Spec is a schedule. Specs are comparable, and the zero Spec never fires.
type Spec struct {
	minutes, hours, days, months, weekdays set
	// fixed: neither the minute nor the hour has a star. either: a day need match
	// only one of days and weekdays.
	fixed, either bool
}

// set has a bit for each value of a field.
type set uint64

func (s set) has(n int) bool { return s>>n&1 == 1 }

func (s set) values() (all []int) {
	for ; s != 0; s &= s - 1 {
		all = append(all, bits.TrailingZeros64(uint64(s)))
	}
	return all
}

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// Parse refuses a schedule that is malformed or never fires, with a *change.Error.
func Parse(written string) (Spec, error) {
	refuse := func(format string, args ...any) *change.Error {
		return change.Errorf(change.ErrInvalid, "the schedule %.80q "+format, append([]any{written}, args...)...)
	}
	plain := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(written)), "?", "*")
	parts := strings.Fields(cmp.Or(shorthands[plain], plain))
	switch {
	case strings.HasPrefix(plain, "tz="), strings.HasPrefix(plain, "cron_tz="):
		return Spec{}, refuse("names a zone").Hintf("give the timezone apart from the schedule")
	case strings.HasPrefix(plain, "@") && shorthands[plain] == "":
		return Spec{}, refuse("is not a known shorthand").
			Hintf(`write @hourly, @daily, @weekly, @monthly, @yearly, or five fields such as "*/15 * * * *"`)
	case len(parts) != len(fields):
		return Spec{}, refuse("needs 5 fields, and has %d", len(parts)).
			Hintf(`write minute, hour, day of the month, month and weekday, as in "30 9 * * 1-5"`)
	}
	s := Spec{
		fixed:  !strings.Contains(parts[0]+parts[1], "*"),
		either: parts[2][0] != '*' && parts[4][0] != '*',
	}
	for i, into := range []*set{&s.minutes, &s.hours, &s.days, &s.months, &s.weekdays} {
		for term := range strings.SplitSeq(parts[i], ",") {
			values := fields[i].read(term)
			if values == 0 {
				return Spec{}, refuse("has %.20q as its %s", term, fields[i].name).
					Hintf("write %s, a rising range a-b, a list a,b, * or a step */n", fields[i].takes)
			}
			*into |= values
		}
	}
	if s.Next(anyYear, time.UTC).IsZero() {
		return Spec{}, refuse("never fires: none of its months has such a day").Hintf("choose another day or month")
	}
	return s, nil
}

// field is one of the five. Its read gives the empty set for a malformed term.
type field struct {
	name, takes string
	read        func(term string) set
}

var fields = [...]field{
	{"minute", "0 to 59", reader(cron.Minute, func(s *cron.SpecSchedule) uint64 { return s.Minute })},
	{"hour", "0 to 23", reader(cron.Hour, func(s *cron.SpecSchedule) uint64 { return s.Hour })},
	{"day of the month", "1 to 31", reader(cron.Dom, func(s *cron.SpecSchedule) uint64 { return s.Dom })},
	{"month", "1 to 12 or jan to dec", reader(cron.Month, func(s *cron.SpecSchedule) uint64 { return s.Month })},
	{"weekday", "0 to 7 or mon to sun", readWeekdays},
}

// The library alone would take "*-5" for "*", and an empty term for no value.
var wellFormed = regexp.MustCompile(`^(?:\*|(\w+)(?:-(\w+))?)(/\d+)?$`)

func reader(place cron.ParseOption, pick func(*cron.SpecSchedule) uint64) func(string) set {
	const starMark = 1 << 63
	return func(term string) set {
		if !wellFormed.MatchString(term) {
			return 0
		}
		parsed, err := cron.NewParser(place).Parse(term)
		if s, ok := parsed.(*cron.SpecSchedule); ok && err == nil {
			return set(pick(s) &^ starMark)
		}
		return 0
	}
}

var readToSaturday = reader(cron.Dow, func(s *cron.SpecSchedule) uint64 { return s.Dow })

// readWeekdays adds Sunday as 7 and as the end of a range, which the library refuses.
func readWeekdays(term string) set {
	parts := wellFormed.FindStringSubmatch(term)
	if parts == nil {
		return 0
	}
	const sunday set = 1
	low, high, step := parts[1], parts[2], parts[3]
	switch {
	case low == "7" && (high == "" || high == "7" || high == "sun"):
		return readToSaturday("0-0" + step)
	case low == "7":
		return readToSaturday("0-" + high + step)
	case high == "7", high == "sun" && readToSaturday(low) != sunday:
		days := readToSaturday(low + "-6" + step)
		stride, _ := strconv.Atoi(strings.TrimPrefix(step, "/"))
		if days != 0 && (7-days.values()[0])%max(stride, 1) == 0 {
			days |= sunday
		}
		return days
	}
	return readToSaturday(term)
}
