//go:build real

package daily_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/servertest"
)

func TestRealActivityWatch(t *testing.T) {
	server := servertest.Server{Program: "activitywatch/bin/aw-server", Ready: "/api/0/info"}.Start(t)
	w := apptest.New(t)
	w.Write("os/aw-projects.json", `[{"project": "site", "rules": ["café"]}, {"project": "calls", "rules": ["meet.example"]}]`)
	w.Git("add", ".")
	w.Git("commit", "-qm", "projects")
	w.Configure(fmt.Sprintf("schedule: {tasks: []}\nactivitywatch: {url: %q, key: unused, projects: 'os:aw-projects.json'}\n", server))
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "timezone: UTC", "timezone: America/New_York", 1))
	w.Pass(time.Until(time.Date(2026, 3, 9, 20, 0, 0, 0, time.UTC)))
	w.Start()
	syncFails(w, "aw-watcher-window")

	post := func(bucket, path, body string) {
		t.Helper()
		assert.Equal(t, servertest.Send(t, http.MethodPost, server+"/api/0/buckets/"+url.PathEscape(bucket+"_my desk")+path, body), http.StatusOK)
	}
	for bucket, kind := range map[string]string{"win": "currentwindow", "afk": "afkstatus", "web": "web.tab.current"} {
		post(bucket, "", fmt.Sprintf(`{"client": "test", "type": %q, "hostname": "my desk"}`, kind))
	}
	event := func(start string, length time.Duration, data string) string {
		return fmt.Sprintf(`{"timestamp": "2026-03-%sZ", "duration": %f, "data": {%s}}`, start, length.Seconds(), data)
	}
	add := func(bucket, start string, length time.Duration, data string) {
		t.Helper()
		post(bucket, "/events", event(start, length, data))
	}
	const here, away = `"status": "not-afk"`, `"status": "afk"`
	// One event lasts from the evening of the 7th, over the 23 hours of the 8th, into the 9th.
	add("win", "08T04:00:00", 25*time.Hour, `"app": "Code", "title": "café.md"`)
	add("afk", "08T04:00:00", 25*time.Hour, here)
	// A call of half an hour, with hands off the keyboard.
	add("afk", "09T12:00:00", time.Hour, away)
	add("win", "09T12:00:00", time.Hour, `"app": "Browser", "title": "Standup - Browser"`)
	add("web", "09T12:00:00", 30*time.Minute, `"title": "Standup", "url": "https://meet.example", "audible": true, "tabCount": 2`)
	// More events than a page would hold.
	add("afk", "09T14:00:00", 2*time.Hour, here)
	var many []string
	for i := range 1200 {
		many = append(many, event(fmt.Sprintf("09T14:%02d:%02d", i/60, i%60), time.Second, fmt.Sprintf(`"app": "Mail", "title": "letter %d"`, i)))
	}
	post("win", "/events", "["+strings.Join(many, ",")+"]")
	assert.Equal(t, synced(w), "ActivityWatch: 1 h 50 min of work today")
	assert.Equal(t, w.SQL(heldActivity), "7 site 3600, 8 site 82800, 9 calls 1800, 9 site 3600, 9 unclassified 1200")

	// A watcher sends heartbeats, which the server joins into an event that grows.
	for _, at := range []string{"09T15:00:00.250", "09T15:01:00.250", "09T15:02:00.250"} {
		post("win", "/heartbeat?pulsetime=61", event(at, 0, `"app": "Chess", "title": "a game"`))
		synced(w)
	}
	assert.Contains(t, w.SQL(heldActivity), "9 unclassified 1320")
	assert.Contains(t, unclassifiedTime(w, `{}`), `app "Mail": 20 min`, `title "a game": 2 min`)
	assert.Contains(t, w.Propose(gatetest.Replace("os:aw-projects.json", `"café"`, `"café", "letter"`)).Body, "unclassified → site: 20 min")
}

func TestRealRadicale(t *testing.T) {
	server := servertest.Server{Program: "radicale/bin/radicale", AddressFlag: "--hosts", Ready: "/.web/",
		Args: []string{"--config", "", "--auth-type", "none", "--storage-filesystem-folder", "collections"}}.Start(t)
	feed := strings.Replace(server, "//", "//owner:open-sesame@", 1) + "/owner/work/"
	assert.Equal(t, servertest.Send(t, "MKCALENDAR", feed, ""), http.StatusCreated)
	assert.Equal(t, servertest.Send(t, http.MethodPut, feed+"standup.ics", strings.ReplaceAll(`BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:standup
SUMMARY:Standup\, café
DTSTART;TZID=America/New_York:20270104T090000
DURATION:PT30M
RRULE:FREQ=WEEKLY
END:VEVENT
BEGIN:VEVENT
UID:standup
RECURRENCE-ID;TZID=America/New_York:20270111T090000
SUMMARY:Late standup
DTSTART;TZID=America/New_York:20270112T110000
DURATION:PT30M
END:VEVENT
END:VCALENDAR
`, "\n", "\r\n")), http.StatusCreated)
	w := apptest.Started(t, fmt.Sprintf("schedule: {tasks: []}\ncalendars: [{name: work, url: %q}]\n", strings.Replace(feed, "http", "webcal", 1)))
	w.SetClock("04 07:00")
	assert.Contains(t, synced(w), "8 events")
	for date, want := range map[string]string{"2027-01-04": "14:00–14:30", "2027-01-11": "No event", "2027-01-12": "Late standup", "2027-03-15": "13:00–13:30"} {
		shown, err := w.CLI("", "agenda", date)
		w.Must(err)
		assert.Contains(t, shown, want)
	}
	assert.Equal(t, w.SQL("SELECT title FROM calendar_events ORDER BY starts_at LIMIT 1"), "Standup, café")
}
