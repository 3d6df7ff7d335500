package calendar_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/daily/calendar"
	"aerie/internal/platform/assert"
)

func TestARuleForADayThatNoMonthHasIsNamed(t *testing.T) {
	source := inFile(t, feed("UID:1|SUMMARY:Odd|DTSTART:20261201T100000|RRULE:FREQ=MONTHLY;BYDAY=20MO", "UID:2|SUMMARY:Lunch|DTSTART:20270104T120000"))
	assert.Contains(t, dayOf(t, source, "2027-01-04"), "12:00 Lunch", "“Odd” cannot be read")
}

func TestAZoneThatIsNamedForItsWinterHasItsSummerTime(t *testing.T) {
	const zone = "BEGIN:VTIMEZONE|TZID:EST|" +
		"BEGIN:STANDARD|DTSTART:20071104T020000|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU|TZOFFSETTO:-0500|END:STANDARD|" +
		"BEGIN:DAYLIGHT|DTSTART:20070311T020000|RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU|TZOFFSETTO:-0400|END:DAYLIGHT|END:VTIMEZONE|BEGIN:VEVENT"
	content := strings.Replace(feed("UID:1|SUMMARY:Call|DTSTART;TZID=EST:20270701T090000"), "BEGIN:VEVENT", strings.ReplaceAll(zone, "|", "\r\n"), 1)
	assert.Equal(t, dayOf(t, inFile(t, content), "2027-07-01"), "15:00 Call")
}

func TestAnAddressThatIsGivenAsAPathIsNotRepeated(t *testing.T) {
	from := midnight(t, "2027-01-04")
	_, _, err := calendar.Source{Path: filepath.Join(t.TempDir(), "https://example.test/private-7f3a.ics")}.Read(t.Context(), from, from)
	assert.Equal(t, fmt.Sprint(err), "its file cannot be opened: no such file or directory")
}

func TestARedirectIsNotToldTheAddress(t *testing.T) {
	next := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, r.Referer(), "")
		fmt.Fprint(w, feed("UID:1|SUMMARY:Lunch|DTSTART:20270104T120000"))
	}))
	defer next.Close()
	first := httptest.NewServer(http.RedirectHandler(next.URL, http.StatusFound))
	defer first.Close()
	assert.Equal(t, dayOf(t, calendar.Source{URL: first.URL + "/private-7f3a.ics"}, "2027-01-04"), "12:00 Lunch")
}
