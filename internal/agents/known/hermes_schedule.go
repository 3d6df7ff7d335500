package known

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
)

// parseHermesSchedule reads a schedule as the job tool takes it. Hermes 0.21 added forms, and
// changed what a bare "30m" means: until then once in 30 minutes, and since then every 30 minutes.
//
// What it returns can be given to the command of any version, so the added words are read whatever the version.
func parseHermesSchedule(written, zone string, now time.Time, since021 bool) (change.When, error) {
	written = strings.TrimSpace(written)
	lower := strings.ToLower(written)
	if m := regexp.MustCompile(`^(?:(every|in) +)?(\d{0,6}) *(m|mins?|minutes?|h|hrs?|hours?|d|days?)$`).FindStringSubmatch(lower); m != nil {
		count, _ := strconv.Atoi(cmp.Or(m[2], "1"))
		span := time.Duration(count) * map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[m[3][0]]
		if m[1] == "every" || (m[1] == "" && since021) {
			return change.When{Every: span}, nil
		}
		return change.When{At: now.Add(span).Truncate(time.Second)}, nil
	}
	if at, ok := parseMoment(written, cmp.Or(zone, "Local")); ok {
		return change.When{At: at}, nil
	}
	if cron, ok := daysAndTime(strings.TrimPrefix(lower, "every ")); ok {
		return change.When{Cron: cron}, nil
	}
	allowed := "0123456789*-,/ "
	if since021 { // It also takes the names of months and weekdays.
		allowed += "abcdefghijklmnopqrstuvwxyz"
	}
	if _, err := cronspec.Parse(written); err != nil || strings.Trim(lower, allowed) != "" {
		return change.When{}, fmt.Errorf(`the schedule %q is not of a form such as "in 30m", "every 2h", "every monday 9am", "0 9 * * 1-5" or "2030-01-31T14:00"`, written)
	}
	return change.When{Cron: written}, nil
}

// daysAndTime returns the cron expression for a phrase such as "mon, wed and fri at 9:30am" or "weekdays noon".
func daysAndTime(phrase string) (cron string, ok bool) {
	rest := strings.Fields(strings.ReplaceAll(phrase, ",", " "))
	var days []string
	for ; len(rest) > 0 && (rest[0] == "and" || cronWeekdays(rest[0]) != ""); rest = rest[1:] {
		if day := cronWeekdays(rest[0]); day != "" && !slices.Contains(days, day) {
			days = append(days, day)
		}
	}
	clock := strings.TrimPrefix(strings.Join(rest, ""), "at")
	clock = cmp.Or(map[string]string{"noon": "12", "midday": "12", "midnight": "0"}[clock], clock)
	for _, form := range []string{"15", "15:04", "3pm", "3:04pm"} {
		if at, err := time.Parse(form, clock); err == nil && len(days) > 0 {
			return fmt.Sprintf("%d %d * * %s", at.Minute(), at.Hour(), strings.Join(days, ",")), true
		}
	}
	return "", false
}

// cronWeekdays returns the weekday field for the name of a day or of several, or "".
func cronWeekdays(word string) string {
	switch word {
	case "day", "daily", "everyday":
		return "*"
	case "weekday", "weekdays":
		return "1-5"
	case "weekend", "weekends":
		return "0,6"
	case "weds":
		word = "wed"
	}
	for day := range time.Saturday + 1 {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return strconv.Itoa(int(day))
		}
	}
	return ""
}
