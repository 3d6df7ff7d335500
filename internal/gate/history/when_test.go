package history_test

import (
	"strings"
	"testing"
	"time"

	"aerie/internal/gate/history"
)

func TestParseWhen(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 3, 28, 10, 15, 0, 0, berlin) // The clocks went forward that night.
	for written, want := range map[string]string{
		"12": "just before #12", "#12": "just before #12", "Today": "03-28 00:00 CET", "yesterday": "03-27 00:00 CET",
		"3h": "03-28 07:15 CEST", "10h": "03-27 23:15 CET", "90m": "03-28 08:45", "2 hours ago": "03-28 08:15", "1d": "03-27 10:15 CET", "1w": "03-21 10:15",
		"2027-03-01": "03-01 00:00", "2027-03-01 18:30": "03-01 18:30", "2027-03-01T18:30": "03-01 18:30", "2027-03-01T18:30:00Z": "03-01 19:30 CET",
		"9:30": "03-28 09:30", "14:30": "03-27 14:30", "9 am": "03-28 09:00", "yesterday at 6:30pm": "03-27 18:30",
		"today 14:30": "in the future", "2028-01-01": "in the future",
		"": "no point in time", "0": "no point in time", "-3h": "no point in time", "soon": "no point in time", "2027-02-30": "no point in time", "1/3/2027": "no point in time",
	} {
		when, err := history.ParseWhen(written, now)
		got := when.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || (err != nil) == strings.ContainsAny(want, ":#") {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}
