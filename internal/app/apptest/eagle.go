package apptest

import (
	"fmt"
	"testing"

	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// Morning is a schedule with one job, the morning brief.
const Morning = `crons:
  - {id: morning, schedule: "30 9 * * *", prompt: "Run: os:prompts/brief.md", channel: "#daily"}
`

// WithEagle is the settings that Eagle needs, apart from a model.
const WithEagle = "schedule: {file: 'hermes:config.yaml'}\nagent: {soul: 'hermes:SOUL.md', prompts: 'os:prompts'}\nlocal_approvals: true\n"

// EagleRoom has the owner in the terminal, a scripted model, and the job morning.
func EagleRoom(t *testing.T, wire, more string) (*Room, *modeltest.Server) {
	t.Helper()
	t.Parallel()
	r, m := &Room{World: New(t)}, modeltest.New(t, wire)
	r.Owner = r.Terminal()
	r.Write("hermes/config.yaml", Morning)
	r.Configure(WithEagle + m.Settings() + more)
	r.SetClock("04 09:00")
	r.Start()
	r.Connected()
	return r, m
}

// Calling is a step in which the model calls one tool. The arguments are a format for JSON text.
func Calling(name, arguments string, args ...any) modeltest.Step {
	return modeltest.Step{Calls: []modeltest.Call{{Name: name, Arguments: fmt.Sprintf(arguments, args...)}}}
}

// LastSeen returns the model's latest request.
func LastSeen(m *modeltest.Server) modeltest.Seen {
	seen := m.Seen()
	return seen[len(seen)-1]
}

// Tick returns when all that is due has run and has been queued for chat.
func (w *World) Tick() {
	w.T.Helper()
	w.Must(w.Service.Scheduler.Tick(w.T.Context()))
	assert.Eventually(w.T, "the runs to end", func() bool {
		return w.SQL("SELECT count(*) FROM aerie.river_job WHERE queue = 'cron' AND state <> 'completed'") == "0"
	})
}

// TickAt sets the clock as SetClock does, and then ticks.
func (w *World) TickAt(at string) {
	w.T.Helper()
	w.SetClock(at)
	w.Tick()
}
