package calendar_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aerie/internal/daily/calendar"
	"aerie/internal/platform/assert"
)

func midnight(t *testing.T, date string) time.Time {
	t.Helper()
	berlin, err := time.LoadLocation("Europe/Berlin")
	assert.Equal(t, err, nil)
	at, err := time.ParseInLocation(time.DateOnly, date, berlin)
	assert.Equal(t, err, nil)
	return at
}

// feed has one event for each argument, whose lines are parted by |.
func feed(events ...string) string {
	var b strings.Builder
	for _, lines := range events {
		fmt.Fprintf(&b, "BEGIN:VEVENT|%s|END:VEVENT|", lines)
	}
	return strings.ReplaceAll("BEGIN:VCALENDAR|VERSION:2.0|"+b.String()+"END:VCALENDAR|", "|", "\r\n")
}

func inFile(t *testing.T, content string) calendar.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "work.ics")
	assert.Equal(t, os.WriteFile(path, []byte(content), 0o600), nil)
	return calendar.Source{Name: "work", Path: path}
}

// dayOf lists a day's events, and then what could not be read.
func dayOf(t *testing.T, source calendar.Source, date string) string {
	t.Helper()
	from := midnight(t, date)
	events, unread, err := source.Read(t.Context(), from, from.AddDate(0, 0, 1))
	assert.Equal(t, err, nil)
	var lines []string
	for _, e := range events {
		lines = append(lines, e.On(from).Hours+" "+e.Title)
	}
	return strings.Join(append(lines, unread...), "; ")
}

func TestRealExportsHaveTheirRightDays(t *testing.T) {
	const dir = "../../../../shared/samples/calendars"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("there is no shared/samples/calendars beside the repository")
	}
	for _, line := range strings.Split(strings.Trim(string(table), "\n"), "\n")[1:] {
		cells := strings.Split(line, "\t")
		from := midnight(t, cells[1])
		events, unread, err := calendar.Source{Path: filepath.Join(dir, cells[0])}.Read(t.Context(), from, from.AddDate(0, 0, 1))
		var got []string
		for _, e := range events {
			if e.AllDay {
				got = append(got, e.Start.Format(time.DateOnly))
			} else {
				got = append(got, e.Start.UTC().Format("2006-01-02T15:04Z"))
			}
		}
		slices.Sort(got)
		if want := strings.Fields(cells[2]); err != nil || len(unread) > 0 || !slices.Equal(got, want) {
			t.Errorf("%s on %s has %v, want %v; unread %v, error %v", cells[0], cells[1], got, want, unread, err)
		}
	}
}

func TestADayHasWhatItsCalendarMeans(t *testing.T) {
	const weekly = "UID:1|SUMMARY:Standup|DTSTART;TZID=America/New_York:20300304T090000|DURATION:PT30M|RRULE:FREQ=WEEKLY"
	for name, c := range map[string]struct {
		events []string
		days   map[string]string
	}{
		"a series keeps its own hour while two zones change their clocks": {[]string{weekly},
			map[string]string{"2030-03-04": "15:00–15:30 Standup", "2030-03-05": "", "2030-03-11": "14:00–14:30 Standup", "2030-04-01": "15:00–15:30 Standup"}},
		"an occurrence is left out": {[]string{weekly + "|EXDATE:20300311T130000Z"}, map[string]string{"2030-03-11": "", "2030-03-18": "14:00–14:30 Standup"}},
		"an occurrence is moved to another day": {[]string{"UID:1|SUMMARY:Late standup|RECURRENCE-ID:20300311T130000Z|DTSTART:20300312T160000Z|DTEND:20300312T170000Z", weekly},
			map[string]string{"2030-03-11": "", "2030-03-12": "17:00–18:00 Late standup"}},
		"an occurrence is cancelled":  {[]string{weekly, "UID:1|RECURRENCE-ID:20300311T130000Z|STATUS:CANCELLED"}, map[string]string{"2030-03-11": ""}},
		"a date ends a timed series":  {[]string{weekly + ";UNTIL=20300311"}, map[string]string{"2030-03-11": "14:00–14:30 Standup", "2030-03-18": ""}},
		"the later version counts":    {[]string{"UID:1|SEQUENCE:2|SUMMARY:New|DTSTART:20300304T100000Z", "UID:1|SEQUENCE:1|SUMMARY:Old|DTSTART:20300304T080000Z"}, map[string]string{"2030-03-04": "11:00 New"}},
		"a zone has a Windows name":   {[]string{"SUMMARY:Call|DTSTART;TZID=Pacific Standard Time:20300304T080000"}, map[string]string{"2030-03-04": "17:00 Call"}},
		"a time has no zone":          {[]string{`SUMMARY:Lunch\, then a walk|DTSTART:20300304T120000`}, map[string]string{"2030-03-04": "12:00 Lunch, then a walk"}},
		"an all-day end is exclusive": {[]string{"SUMMARY:Away|DTSTART;VALUE=DATE:20300304|DTEND;VALUE=DATE:20300306"}, map[string]string{"2030-03-03": "", "2030-03-05": "all day Away", "2030-03-06": ""}},
		"an event passes midnight":    {[]string{"SUMMARY:Train|DTSTART:20300304T220000|DTEND:20300305T060000"}, map[string]string{"2030-03-05": "Mon 22:00–06:00 Train"}},
		"an unknown zone is named, and costs no other event": {[]string{"SUMMARY:Odd|DTSTART;TZID=Office time:20300304T080000", "SUMMARY:Plain|DTSTART:20300304T080000Z"},
			map[string]string{"2030-03-04": `09:00 Plain; “Odd” cannot be read: its time zone "Office time" is unknown`, "2030-04-04": ""}},
		"a rule never ends": {[]string{"SUMMARY:Tick|DTSTART:20000101T000000Z|RRULE:FREQ=SECONDLY"}, map[string]string{"2030-03-04": `“Tick” cannot be read: its rule "FREQ=SECONDLY" repeats more often than Aerie follows`}},
	} {
		t.Run(name, func(t *testing.T) {
			for date, want := range c.days {
				assert.Equal(t, date+" "+dayOf(t, inFile(t, feed(c.events...)), date), date+" "+want)
			}
		})
	}
}

func TestAFeedIsReadHoweverItWasSaved(t *testing.T) {
	clean := feed("SUMMARY:Caf| é|DTSTART:20300304T080000Z")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	assert.Equal(t, err, nil)
	for _, saved := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\r", ""), "\r\n" + clean + "\r\n\r\n", wide} {
		assert.Equal(t, dayOf(t, inFile(t, saved), "2030-03-04"), "09:00 Café")
	}
}

func TestAFeedThatFailsDoesNotShowItsAddress(t *testing.T) {
	whole := feed("SUMMARY:Call|DTSTART:20300304T080000Z")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, has := map[string]string{"whole": whole, "cut": whole[:60], "login": "<html>Sign in</html>"}[r.FormValue("as")]
		if !has {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, body)
	}))
	at := func(as string) calendar.Source {
		return calendar.Source{URL: strings.Replace(server.URL, "http", "webcal", 1) + "/private-7f3a?as=" + as}
	}
	assert.Equal(t, dayOf(t, at("whole"), "2030-03-04"), "09:00 Call")
	fails := func(as, want string) {
		_, _, err := at(as).Read(t.Context(), time.Now(), time.Now())
		assert.Contains(t, fmt.Sprint(err), want)
		assert.Lacks(t, fmt.Sprint(err), "7f3a")
	}
	fails("cut", "breaks off")
	fails("login", "not iCalendar")
	fails("gone", "404")
	server.Close()
	fails("whole", "refused")
}

func TestFreeHoursLieBetweenBusyEvents(t *testing.T) {
	from := midnight(t, "2030-03-04")
	events, _, err := inFile(t, feed("DTSTART:20300304T090000|DURATION:PT2H", "DTSTART:20300304T093000|DURATION:PT30M", "DTSTART:20300304T111500|DURATION:PT45M",
		"DTSTART:20300304T140000|DURATION:PT1H|TRANSP:TRANSPARENT", "DTSTART;VALUE=DATE:20300304", "DTSTART:20300304T170000|DURATION:PT3H")).Read(t.Context(), from, from.AddDate(0, 0, 1))
	assert.Equal(t, err, nil)
	assert.Equal(t, calendar.FreeHours(events, from), "08:00–09:00, 12:00–17:00")
	assert.Equal(t, calendar.FreeHours(events, from.Add(13*time.Hour)), "13:00–17:00")
	assert.Equal(t, calendar.FreeHours(events, from.Add(19*time.Hour)), "")
}
