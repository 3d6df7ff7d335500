package daily_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// TestADay lives from one morning's brief to the next, and checks both what the model is sent and what happens.
func TestADay(t *testing.T) {
	t.Parallel()
	r, m, a := &apptest.Room{World: apptest.New(t)}, modeltest.New(t, "anthropic"), newLiveAsana(t)
	r.Owner, a.now, m.FollowsUp = r.Terminal(), r.Now, true
	a.tasks[0].DueOn = new("2027-01-04")
	r.Write("hermes/config.yaml", apptest.Morning)
	r.Write("hermes/USER.md", "The owner is a morning person.\n")
	r.Configure(strings.Replace(apptest.WithEagle, "agent: {", "agent: {log_tables: [mood], ", 1) + m.Settings() + a.settings(true))
	r.SetClock("04 09:00")
	r.Start()
	r.Connected()
	r.AsSQLRole("CREATE TABLE public.mood (day date, score int)")
	say := func(words string, steps ...modeltest.Step) {
		m.Script(steps...)
		r.Owner.Say("", words)
	}
	silent := modeltest.Step{Text: "[SILENT]"}

	m.Script(modeltest.Step{Text: "Today, send the invoice and sort the attic."})
	r.Tick()
	r.TickAt("04 09:30")
	r.Hears("Today, send the invoice")
	sent := apptest.LastSeen(m)
	assert.Contains(t, sent.System, "You are Eagle", "The owner is a morning person.")
	assert.Contains(t, sent.Text, "## Open, with no date\n\n- Sort the attic",
		`{"gid":"11","name":"Send the invoice","due":"2027-01-04","link":"https://app.asana.com/0/1/11","notes":"It is for March."}`)
	assert.Lacks(t, sent.Text, "previous answer")

	// The model makes two calls, and the owner gets one card.
	say("The invoice is done, move the dentist to Friday, and add: call the bank",
		apptest.Calling("propose_tasks", `{"title": "finish the invoice", "changes": [{"gid": "11", "completed": true}]}`),
		apptest.Calling("propose_tasks", `{"title": "plan", "then": "ask when to call", "changes": [{"gid": "12", "due": "2030-03-08"}, {"name": "Call the bank"}]}`),
		modeltest.Step{Text: "Here they are."})
	assert.Contains(t, apptest.LastSeen(m).Text, "Today, send the invoice")
	assert.Contains(t, r.Card(2)[0].Text, "· free", "+Send the invoice · done", "-Dentist · open, due Tue 5 Mar", "+Dentist · open, due Fri 8 Mar", "+add: Call the bank")
	assert.Equal(t, len(r.Heard("rejects it")), 1)
	say("ok", modeltest.Step{Text: "When do you want to call the bank?"})
	r.Hears("When do you want to call the bank?")
	assert.Contains(t, apptest.LastSeen(m).Last, "is applied", "go on with it")
	bothHold(r.World, a, strings.Replace(allChanged, "2030-03-04", "2027-01-04", 1))

	say("Remind me at 4", apptest.Calling("set_reminder", `{"text": "call the bank", "at": "%s 16:00"}`, r.Now().UTC().Format("2006-01-02")), silent)
	r.Hears("Reminder 1 is set for today,", "at 16:00", "call the bank")
	say("Mood today is 4", apptest.Calling("add_row", `{"table": "mood", "values": {"day": "2030-03-04", "score": 4}}`), silent)
	r.Hears("Logged in mood", "remove row 1")
	say("remove row 1")
	r.Hears("Removed from mood")
	say("No, the attic is for the weekend", apptest.Calling("log_correction", `{"correction": "the attic is for the weekend"}`), modeltest.Step{Text: "Fine."})

	r.Stop()
	r.SetClock("04 18:10")
	r.Start()
	r.Tick()
	r.Hears("Reminder, late", "call the bank")
	r.TickAt("04 18:11")
	for range 6 {
		r.Decide("reject", r.Propose(gatetest.Append("os:prompts/brief.md", "More.\n")).ID)
	}
	assert.Eventually(t, "the rejections to be logged", func() bool { return r.SQL("SELECT count(*) FROM corrections_log") == "7" })

	m.Script(modeltest.Step{Status: 400, Text: "the prompt was blocked"})
	r.TickAt("05 09:30")
	r.Hears("The model failed")
	assert.Contains(t, apptest.LastSeen(m).Text, "previous answer", "Today, send the invoice and sort the attic.", "the attic is for the weekend", `"name":"Call the bank"`)
	assert.Lacks(t, apptest.LastSeen(m).Text, `"name":"Send the invoice"`)
	say("why was there no proper brief?", modeltest.Step{Calls: []modeltest.Call{{Name: "job_runs", Arguments: `{"job": "morning"}`}, {Name: "doctor"}}}, modeltest.Step{Text: "The model refused."})
	assert.Contains(t, apptest.LastSeen(m).Last, "the prompt was blocked", "Today, send the invoice", "audit")

	assert.Equal(t, len(r.Heard("Reminder, late")), 1)
	assert.Equal(t, len(r.Heard("SILENT")), 0)
	assert.Equal(t, r.State(1), change.Superseded)
	assert.Equal(t, r.SQL("SELECT count(*) FROM mood"), "0")
	assert.Equal(t, r.Git("rev-list", "--count", "HEAD"), "1")
}
