package cronspec

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"aerie/internal/change"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWords(t *testing.T) {
	for written, want := range map[string]string{
		"30 9 * * 1-5":      "at 09:30, Monday to Friday",
		" 0 9,17 * * 7 ":    "at 09:00 and 17:00, every Sunday",
		"0 9 * * MON-sun":   "at 09:00, every day",
		"0 9 * * sun-sun":   "at 09:00, every Sunday",
		"0 9 * * 5-7":       "at 09:00, Friday to Sunday",
		"0 9 * * 1-7/2":     "at 09:00, every Monday, Wednesday, Friday and Sunday",
		"0 9 * * 2-7/2":     "at 09:00, every Tuesday, Thursday and Saturday",
		"* * * * *":         "every minute, every day",
		"*/45 * * * *":      "at minute 0 and 45 of every hour, every day",
		"*/15 9-17 * jun *": "every 15 minutes from 09:00 to 17:45, every day in June",
		"@hourly":           "every hour, every day",
		"@yearly":           "at 00:00, on the 1st of January",
		"0 9 13 * 5":        "at 09:00, on the 13th of the month and also every Friday (the day of the month OR the weekday is enough; they need not coincide)",
		"0 9 */11 * 5":      "at 09:00, on the 1st, 12th and 23rd of the month, but only on Friday",
	} {
		if got := must(Parse(written)).Words(); got != want {
			t.Errorf("%q is %q, want %q", written, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for written, want := range map[string]string{
		"": "has 0", "0 0 9 * * *": "has 6", ", * * * *": "minute", "*-5 * * * *": "minute", "*/0 * * * *": "minute",
		"0 24 * * *": "hour", "0 0 L * *": "day of the month", "0 0 * 13 *": "month", "0 0 * * 8": "weekday",
		"0 0 * * fri-mon": "weekday", "0 0 * * 1-7/0": "weekday", "0 0 30 2 *": "never fires", "0 0 31 4,6 *": "never fires",
		"@every 0s": "shorthand", "@reboot": "shorthand", "TZ=UTC": "zone",
	} {
		if _, err := Parse(written); err == nil || !strings.Contains(err.Error(), want) || change.Hint(err) == "" {
			t.Errorf("%q gave %v, want %q and a hint", written, err, want)
		}
	}
}

func TestShortestGap(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"*/5 * * * *": 5, "0,58 * * * *": 2, "0,58 9 * * *": 58, "0,59 0,23 * * *": 1, "0,59 0,23 * * 1": 59, "@weekly": 1440,
	} {
		if got := must(Parse(written)).ShortestGap(); got != want*time.Minute {
			t.Errorf("%q has the gap %v, want %v", written, got, want*time.Minute)
		}
	}
}

func TestKnownRuns(t *testing.T) {
	for _, c := range []struct{ written, zone, from, want string }{
		{"30 2 * * *", "America/New_York", "2026-03-08", "2026-03-08T03:00:00-04:00 2026-03-09T02:30:00-04:00"},
		{"30 1 * * *", "America/New_York", "2026-11-01", "2026-11-01T01:30:00-04:00 2026-11-02T01:30:00-05:00"},
		{"*/60 1 * * *", "America/New_York", "2026-11-01", "2026-11-01T01:00:00-04:00 2026-11-01T01:00:00-05:00"},
		{"0 9 * * *", "Pacific/Apia", "2011-12-30", "2011-12-31T00:00:00+14:00 2011-12-31T09:00:00+14:00"},
		{"0 9 13 * 5", "UTC", "2027-01-09", "2027-01-13T09:00:00Z 2027-01-15T09:00:00Z"},
		{"0 0 29 2 */7", "Europe/Berlin", "2061-01-01", "2088-02-29T00:00:00+01:00 2128-02-29T00:00:00+01:00"},
		{"* 2 8-14 3 */7", "America/New_York", "2026-01-01", ""},
	} {
		var got []string
		for _, run := range must(Parse(c.written)).Runs(must(time.Parse(time.DateOnly, c.from)), must(time.LoadLocation(c.zone)), 2) {
			got = append(got, run.Format(time.RFC3339))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q in %s runs at %v, want %s", c.written, c.zone, got, c.want)
		}
	}
}

// oracle wakes each minute as a cron daemon does, and remembers the furthest that the clock has read.
func oracle(s Spec, fixed bool, from, to time.Time, zone *time.Location) (runs []time.Time) {
	read := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	matches := func(r time.Time) bool { return s.minutes.has(r.Minute()) && s.hours.has(r.Hour()) && s.on(r) }
	furthest := read(from)
	for now := from.Add(time.Minute); now.Before(to); now = now.Add(time.Minute) {
		reading := read(now)
		due := !fixed && matches(reading)
		for fixed && furthest.Before(reading) {
			furthest = furthest.Add(time.Minute)
			due = due || matches(furthest)
		}
		if due {
			runs = append(runs, now)
		}
	}
	return runs
}

func TestClockChangesAgainstOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for _, shift := range []string{
		"America/New_York 2026-03-08", "America/New_York 2026-11-01", "America/Havana 2026-03-08", "America/Havana 2026-11-01",
		"America/Sao_Paulo 2018-02-18", "America/Sao_Paulo 2018-11-04", "Australia/Lord_Howe 2026-04-05", "Australia/Lord_Howe 2026-10-04",
		"Antarctica/Troll 2026-03-29", "Antarctica/Troll 2026-10-25", "Pacific/Chatham 2026-09-27", "Asia/Kathmandu 1986-01-01",
		"Pacific/Apia 2011-12-30", "Pacific/Kwajalein 1969-09-30", "Europe/Berlin 2040-12-31",
	} {
		name, date, _ := strings.Cut(shift, " ")
		zone, from := must(time.LoadLocation(name)), must(time.Parse(time.DateOnly, date)).Add(-day)
		to := from.Add(3 * day)
		for range 60 {
			clock := pick("0", "30", "59", "10,20,45", "0-59/20", "*/20", "*") + " " + pick("0", "1", "2", "3", "23", "0-3", "9", "*", "*/2")
			written := fmt.Sprint(clock, " ", pick("* * *", "* * *", "* * 0", "* * 5,6", "30 * 1"))
			s := must(Parse(written))
			want := oracle(s, !strings.Contains(clock, "*"), from, to, zone)
			starts := append([]time.Time{from}, want...)
			for range 100 {
				starts = append(starts, from.Add(time.Duration(random.Int64N(int64(3*day)))))
			}
			for _, start := range starts {
				i, _ := slices.BinarySearchFunc(want, start.Add(time.Nanosecond), time.Time.Compare)
				if got := s.Next(start, zone); i < len(want) && !got.Equal(want[i]) || i == len(want) && got.Before(to) {
					t.Fatalf("%q after %v runs at %v, want the first of %v", written, start.In(zone), got, want[i:min(i+1, len(want))])
				}
			}
		}
	}
}
