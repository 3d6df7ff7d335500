package doctor_test

import (
	"os"
	"regexp"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestTheDoctorFindsCommandsAndSecretsAsTheServiceDoes(t *testing.T) {
	w := apptest.Started(t, `  - {match: "os:sync.js", tier: approval, verify: [no-such-checker]}
model: {provider: anthropic, name: a, key: "env:NO_SUCH_KEY"}
agent:
  mcp_servers:
    - {name: a, command: [sh], token: "file:a.token", tools: [x]}
    - {name: b, command: [sh], token: "cmd:echo ran >> asked; echo second-secret", tools: [x]}
`)
	w.Write("home/a.token", "first-secret")
	w.Must(w.WatchHealth())
	assert.Equal(t, w.Read("home/asked"), gatetest.Absent)

	report := w.Examine().String()
	assert.Contains(t, report, "❌ commands: rules[6].verify runs no-such-checker, which is not on PATH", "❌ secrets: model.key cannot be read from the variable NO_SUCH_KEY",
		"agent.mcp_servers[0].token", "✅ secrets: the service can read agent.mcp_servers[1].token", "✅ postgres")
	assert.Lacks(t, report, "first-secret", "second-secret")
	assert.Equal(t, w.Read("home/asked"), "ran\n")
}

func TestTheDoctor(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	out, err := r.CLI("", "doctor")
	r.Must(err)
	assert.Contains(t, out, "✅ database", "✅ git", "✅ roots: os", "✅ chat", "✅ audit", "✅ heartbeat", "✅ executor")

	r.Reload("status: {path: ../status.md}\nactivitywatch: {url: '" + chattest.NewZulip(t).URL + "'}\n")
	r.Write("status.md", "old")
	r.Must(os.Chtimes(r.Path("status.md"), time.Time{}, time.Now().Add(-41*time.Minute)))
	r.AsSQLRole("INSERT INTO executor_runs (state, updated_at) VALUES ('running', now() - interval '1 day'), ('complete', now() - interval '1 day')")
	r.Must(os.RemoveAll(r.Path("hermes")))
	r.Fails([]string{"doctor"}, "❌ status.md", "older than 40 minutes", "❌ activitywatch: the sync is stale", "❌ activity: activity_daily has no row for today",
		"❌ executor: these runs are stuck, with no change for over an hour: 1 (running)\n", "❌ roots: hermes", "Fix: ")

	t.Log("the service posts each once, through a restart, and again only after it was mended")
	look := func() {
		for range 3 {
			r.Must(r.WatchHealth())
		}
	}
	look()
	r.Stop()
	r.Start()
	look()
	assert.Equal(t, len(r.Heard("❌ executor")), 1)
	for _, state := range []string{"abandoned", "testing"} {
		r.AsSQLRole("UPDATE executor_runs SET state = '" + state + "' WHERE id = 1")
		look()
	}
	assert.Equal(t, len(r.Heard("❌ executor")), 2)

	r.Stop()
	r.Must(os.Chtimes(r.Home.Heartbeat(), time.Time{}, time.Now().Add(-time.Hour)))
	r.Fails([]string{"doctor"}, "❌ service", "Fix: start it: aerie serve", "❌ heartbeat: it is stale", "✅ database", "❌ status.md")
}

func TestTheDoctorSaysWhenTheSettingsAreNotInForce(t *testing.T) {
	w := apptest.Started(t, "")
	assert.Contains(t, w.Examine().String(), "✅ settings: aerie.yaml loads, and is in force")
	w.Configure("expire_after: 1h\n")
	assert.Contains(t, w.Examine().String(), "❌ settings: aerie.yaml differs from the settings in force, in expire_after\n   Fix: run aerie reload")
	w.Reload("expire_after: 1h\n")
	assert.Contains(t, w.Examine().String(), "✅ settings")
	w.Reload("executor: {parallel: 7}\n")
	assert.Contains(t, w.Examine().String(), "in executor.parallel\n   Fix: restart aerie serve")
}

func TestAFixThatEditsTheSettingsSaysHowToPutThemInForce(t *testing.T) {
	w := apptest.Started(t, `  - {match: "os:sync.js", tier: approval, verify: [no-such-checker]}
model: {provider: anthropic, name: a, key: "env:NO_SUCH_KEY", window: 1000}
activitywatch: {url: '`+chattest.NewZulip(t).URL+`'}
schedule: {file: 'os:crons.yaml'}
`)
	w.Must(os.RemoveAll(w.Path("hermes")))
	_, _ = w.Sync(t.Context()) // It fails, which the doctor is to report.
	w.Write("home/aerie.yaml", "no such key: 1\n")
	namesASetting, seen := regexp.MustCompile(`aerie\.yaml|\b(schedule|model|agent|activitywatch|asana|database|backup)\.[a-z]+`), 0
	for _, f := range w.Examine().Findings {
		if namesASetting.MatchString(f.Fix) {
			assert.Contains(t, f.Fix, "aerie reload")
			seen++
		}
	}
	assert.Equal(t, seen >= 6, true)
}
