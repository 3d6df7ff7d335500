package known

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestHermesSchedulesAreRead(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	check := func(written string, since021 bool, want change.When) {
		got, err := parseHermesSchedule(written, "Europe/Oslo", now, since021)
		if !sameTime(got, want) || (err != nil) != (want == change.When{}) {
			t.Errorf("%q gave %v, %v", written, got, err)
		}
	}
	for written, want := range map[string]change.When{
		"30m": {At: now.Add(30 * time.Minute)}, "Every 2 hours": {Every: 2 * time.Hour}, "0 9 * * 1-5": {Cron: "0 9 * * 1-5"},
		"2030-01-01T14:00": {At: now.Add(time.Hour)}, "2030-01-01 14:00:00Z": {At: now.Add(2 * time.Hour)},
		"soon": {}, "0 9 * * MON": {}, "61 * * * *": {},
	} {
		check(written, false, want)
	}
	for written, want := range map[string]change.When{
		"30m": {Every: 30 * time.Minute}, "every hour": {Every: time.Hour}, "every day": {Every: 24 * time.Hour}, "In 2h": {At: now.Add(2 * time.Hour)},
		"every monday 9am": {Cron: "0 9 * * 1"}, "Every Mon, weds and thurs at 12:30 AM": {Cron: "30 0 * * 1,3,4"}, "weekdays at 14:05": {Cron: "5 14 * * 1-5"},
		"every day at noon": {Cron: "0 12 * * *"}, "weekends 7": {Cron: "0 7 * * 0,6"}, "every sun 12pm": {Cron: "0 12 * * 0"}, "0 9 * * MON-FRI": {Cron: "0 9 * * MON-FRI"},
		"every monday": {}, "every monday 13pm": {}, "every monday 24:00": {}, "every 9am": {}, "every month 9am": {}, "in a while": {}, "@daily": {}, "0 9 ? * 1": {},
	} {
		check(written, true, want)
	}
}

// hermesJob returns the job that a call of the tool makes of before, or else the refusal, and the arguments of each `hermes cron` that would make it.
func hermesJob(t *testing.T, p Place, before *change.Job, input string) (job, commands string) {
	t.Helper()
	accesses, err := Hermes.Tools["cronjob"](Call{Tool: "cronjob", Input: []byte(input), Place: p})
	assert.Equal(t, err, nil)
	edit, err := accesses[0].Job()
	if err != nil {
		return err.Error(), ""
	}
	after := *cmp.Or(before, &change.Job{Prompt: "Look.", When: change.When{Every: time.Hour}})
	after.Name, after.Paused, after.Settings = *cmp.Or(edit.Name, &after.Name), *cmp.Or(edit.Paused, &after.Paused), map[string]string{}
	maps.Copy(after.Settings, cmp.Or(before, &after).Settings)
	maps.Copy(after.Settings, edit.Settings)
	if after, err = checkHermesJob(p, before, after); err != nil {
		return err.Error(), ""
	}
	var ran []string
	assert.Equal(t, changeHermesJob(t.Context(), func(_ context.Context, argv ...string) (string, error) {
		ran = append(ran, strings.Join(argv[4:], " "))
		return "Created job: a1", nil
	}, p, before, &after), nil)
	return fmt.Sprint(after.Paused, " ", after.Settings), strings.Join(ran, "; ")
}

func TestHermesJobsAreMadeWithTheFlagsThatItsCommandHas(t *testing.T) {
	checkout := func(version, flags string) Place {
		return place(t, "hermes-agent/hermes_cli/__init__.py", `__version__ = "`+version+`"`, "hermes-agent/hermes_cli/subcommands/cron.py", flags)
	}
	old := checkout("0.19.0", `"--deliver"`)
	current := checkout("0.21.5", `"--failure-deliver" "--monitor-script" "--monitor-url" "--continuity" "--paused" "--model"`)
	stored := &change.Job{ID: "a1", Name: "Prices", Prompt: "Look.", When: change.When{Every: time.Hour}, Paused: true,
		Settings: map[string]string{"monitor_url": "https://shop.example", "context_from": "self,b2", "failure_deliver": "local"}}
	const create, update = `{"action": "create", "deliver": "local", `, `{"action": "update", "job_id": "a1", `
	for _, c := range []struct {
		place                Place
		before               *change.Job
		input, job, commands string
	}{
		{current, nil, create + `"paused": true, "monitor": "HTTPS://shop.example", "continuity": true, "failure_deliver": "local"}`,
			"true map[context_from:self failure_deliver:local monitor_url:HTTPS://shop.example]",
			"create --name=Look. --continuity --failure-deliver=local --monitor-url=HTTPS://shop.example --paused -- every 60m Look."},
		{current, nil, create + `"paused": false, "monitor": "", "continuity": false, "failure_deliver": "", "repeat": "forever", "attach_to_session": false}`,
			"false map[]", "create --name=Look. -- every 60m Look."},
		{current, nil, create + `"repeat": "3", "context_from": ["self"]}`, "false map[context_from:self repeat:3]", "create --name=Look. --continuity --repeat=3 -- every 60m Look."},
		{current, stored, update + `"monitor": "prices.sh", "name": " ", "paused": false, "continuity": true}`,
			"true map[context_from:self,b2 failure_deliver:local monitor_script:prices.sh]", "edit --monitor-script=prices.sh --monitor-url= -- a1"},
		{current, stored, update + `"continuity": false, "failure_deliver": ""}`,
			"true map[context_from:b2 monitor_url:https://shop.example]", "edit --no-continuity --failure-deliver= -- a1"},
		{current, stored, update + `"context_from": ["c3"]}`, "hermes cron cannot set context_from, so leave that out", ""},
		{current, stored, update + `"no_agent": true, "script": "a.sh"}`, "it can have one monitor at most, and none with no_agent", ""},
		{current, nil, create + `"attach_to_session": true}`, "hermes cron cannot set attach_to_session, so leave that out", ""},
		{current, nil, create + `"repeat": "often"}`, `repeat is "often", and must be a whole number, "once" or "forever"`, ""},
		{old, nil, create + `"paused": true, "attach_to_session": true}`, "true map[]", "create --name=Look. -- every 60m Look.; pause -- a1"},
		{old, nil, create + `"monitor": "prices.sh"}`, "hermes cron cannot set monitor_script, so leave that out", ""},
		{place(t), nil, create + `"monitor": "prices.sh"}`, "false map[monitor_script:prices.sh]", "create --name=Look. --monitor-script=prices.sh -- every 60m Look."},
	} {
		job, commands := hermesJob(t, c.place, c.before, c.input)
		assert.Equal(t, job, c.job)
		assert.Equal(t, commands, c.commands)
	}

	t.Log("a removed job that the owner had pinned to a model can be brought back only by the later command")
	pinned := change.Job{Prompt: "Look.", When: stored.When, Settings: map[string]string{"model": "small"}}
	_, err := checkHermesJob(current, nil, pinned)
	assert.Equal(t, err, nil)
	_, err = checkHermesJob(old, nil, pinned)
	assert.Contains(t, fmt.Sprint(err), "cannot set model")
}

func TestAllThatAHermesJobRunsIsListed(t *testing.T) {
	jobs, err := listHermesJobs(t.Context(), nil, place(t, hermesStore, `{"jobs": [{"id": "a", "schedule": {"kind": "interval", "minutes": 30}, "monitor_script": "a.py",
		"monitor_url": null, "monitor_state": {"last_output_hash": "f"}, "interpreter": "/opt/python", "failure_deliver": "slack", "context_from": ["self"]}]}`))
	assert.Equal(t, err, nil)
	assert.Equal(t, fmt.Sprint(jobs[0].Settings), "map[context_from:self failure_deliver:slack interpreter:/opt/python monitor_script:a.py]")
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
