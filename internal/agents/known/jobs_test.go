package known

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestHermesSchedulesAreRead(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for written, want := range map[string]change.When{
		"30m": {At: now.Add(30 * time.Minute)}, "Every 2 hours": {Every: 2 * time.Hour}, "0 9 * * 1-5": {Cron: "0 9 * * 1-5"},
		"2030-01-01T14:00": {At: now.Add(time.Hour)}, "2030-01-01 14:00:00Z": {At: now.Add(2 * time.Hour)},
		"soon": {}, "0 9 * * MON": {}, "61 * * * *": {},
	} {
		got, err := parseHermesSchedule(written, "Europe/Oslo", now)
		if !sameTime(got, want) || (err != nil) != (want == change.When{}) {
			t.Errorf("%q gave %v, %v", written, got, err)
		}
	}
}

func TestHermesBookkeepingIsLeftOut(t *testing.T) {
	p := place(t, hermesStore, `{"jobs": [{"id": "a", "name": "n", "prompt": "p", "skills": ["x", "y"], "skill": "x", "model": "m", "no_agent": false, "enabled": true,
		"schedule": {"kind": "interval", "minutes": 90}, "repeat": {"times": 3, "completed": 1}, "last_status": "ok",
		"deliver": "origin", "origin": {"platform": "telegram", "chat_id": 12, "thread_id": null}}]}`)
	jobs, err := listHermesJobs(t.Context(), nil, p)
	assert.Equal(t, err, nil)
	assert.Equal(t, fmt.Sprint(jobs[0].When.Every, jobs[0].Limited, jobs[0].Settings), "1h30m0s true map[deliver:telegram:12 model:m repeat:3 skills:x,y]")
	_, err = checkHermesJob(p, nil, jobs[0])
	assert.Contains(t, fmt.Sprint(err), "cannot set model")
}

func TestAnOpenClawJobIsMadeAsItWasListed(t *testing.T) {
	const job = `{"delivery":{"mode":"announce","to":"12"},"enabled":false,"name":"true","payload":{"kind":"agentTurn","message":"42","timeoutSeconds":9},` +
		`"schedule":{"kind":"cron","expr":"0 9 * * *","tz":"Asia/Tokyo"},"trigger":{"script":"x"}}`
	var ran string
	run := func(_ context.Context, argv ...string) (string, error) {
		ran = argv[len(argv)-1]
		return `[{"id": "b", "declarationKey": "heartbeat:main"}, {"id": "a", "state": {"nextRunAtMs": 1},` + strings.TrimPrefix(job, "{") + "]", nil
	}
	p := place(t, openclawStore, "")
	jobs, err := listOpenClawJobs(t.Context(), run, p)
	assert.Equal(t, fmt.Sprint(len(jobs), err), "1 <nil>")
	assert.Equal(t, jobs[0].Name+jobs[0].Prompt, "true42")
	assert.Equal(t, changeOpenClawJob(t.Context(), run, p, nil, &jobs[0]), nil)
	assert.Equal(t, ran, job)
}
