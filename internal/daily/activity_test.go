package daily_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestSyncCountsAnAudibleTabInFrontAsActive(t *testing.T) {
	w, _ := withActivityWatch(t, `[{"project": "calls", "rules": ["meet.example"]}, {"project": "site", "rules": ["site"]}, {"project": "wrong", "rules": ["true"]}]`,
		// An hour's call with hands off the keyboard after five minutes. For ten of the rest, the other machine is in use.
		watchEvent{"win", "09 12:00:00", 2 * time.Hour, `"title": "Standup - Browser"`},
		watchEvent{"afk", "09 12:00:00", 5 * time.Minute, `"status": "not-afk"`}, watchEvent{"afk", "09 12:05:00", 4 * time.Hour, `"status": "afk"`},
		watchEvent{"web", "09 12:00:00", time.Hour, `"title": "Standup", "url": "https://meet.example", "audible": true`},
		watchEvent{"win2", "09 12:20:00", 10 * time.Minute, `"title": "site"`}, watchEvent{"afk2", "09 12:20:00", 10 * time.Minute, `"status": "not-afk"`},
		// Neither the silent tab counts, nor music behind another window.
		watchEvent{"web", "09 13:00:00", time.Hour, `"title": "Standup", "url": "https://meet.example", "audible": false`},
		watchEvent{"win", "09 14:00:00", time.Hour, `"title": "site"`}, watchEvent{"web", "09 14:00:00", time.Hour, `"title": "Radio", "audible": true`})
	synced(w)
	assert.Equal(t, w.SQL(heldActivity), "9 calls 3000, 9 site 600")
}

func TestActivityWatchIsSentItsKey(t *testing.T) {
	const key = "watch-secret"
	w, server := withActivityWatch(t, "[]\n", watchEvent{"afk", "09 14:00:00", time.Hour, `"status": "not-afk"`}, watchEvent{"win", "09 14:00:00", time.Hour, `"title": "site"`})
	server.edit(func() {
		server.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			refused := r.Header.Get("Authorization") != "Bearer "+key
			if refused {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return refused
		}
	})
	syncFails(w, "401", "activitywatch.key")

	w.Stop()
	w.Write("home/watch.key", key+"\n")
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "activitywatch: {", "activitywatch: {key: 'file:watch.key', ", 1))
	w.Start()
	assert.Equal(t, synced(w), "ActivityWatch: 1 h 00 min of work today")
	assert.Contains(t, unclassifiedTime(w, `{}`), `"site": 1 h 00 min`)
	r := w.Propose(gatetest.Put("os:aw-projects.json", `[{"project": "site", "rules": ["site"]}]`))
	assert.Contains(t, r.Body, "unclassified → site")
	assert.Lacks(t, r.Body+apptest.Findings(r)+w.Log.String(), key)
}
