package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/chat/chattest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

func TestTheSameReminderFromTwoThreadsComesInBoth(t *testing.T) {
	t.Parallel()
	g, m := chattest.NewTelegram(t), modeltest.New(t, "openai")
	r := &apptest.Room{World: apptest.New(t), Owner: g.As(chattest.TelegramOwner)}
	r.Configure(m.Settings() + "chat:\n" + g.Settings())
	r.SetClock("04 09:00")
	r.Start()
	r.Connected()
	set := apptest.Calling("set_reminder", `{"text": "call the bank", "at": "%s 16:00"}`, r.Now().UTC().Format("2006-01-02"))
	m.Script(set, modeltest.Step{Text: "One is set."}, set, modeltest.Step{Text: "Another is set."})
	r.Owner.Say("", "remind me")
	r.Hears("One is set.")
	r.Owner.Say(fmt.Sprint(chattest.TelegramGroup, "/7"), "remind us")
	r.Hears("Another is set.")
	r.TickAt("04 16:00")
	r.Settled()
	assert.Equal(t, len(r.Heard("⏰ Reminder:", "call the bank")), 2)
}

func TestRemindersComeOnceInTheirOwnThread(t *testing.T) {
	t.Parallel()
	z, m := chattest.NewZulip(t), modeltest.New(t, "openai")
	r := &apptest.Room{World: apptest.New(t), Owner: z.As(chattest.ZulipOwner)}
	r.Configure(m.Settings() + "chat:\n" + z.Settings())
	r.SetClock("04 09:00")
	r.Start()
	r.Connected()
	set := func(text, at string) modeltest.Call {
		return modeltest.Call{Name: "set_reminder", Arguments: fmt.Sprintf(`{"text": %q, "at": "%s %s"}`, text, r.Now().UTC().Format("2006-01-02"), at)}
	}
	m.Script(modeltest.Step{Calls: []modeltest.Call{set("call the bank", "16:00"), set("call the bank", "16:00"), set("stretch", "11:00"), set("too late", "08:00"), set("odd", "4pm")}},
		modeltest.Step{Text: "They are set."})
	asked := r.Owner.Say("", "remind me")
	r.Hears("They are set.")
	assert.Contains(t, apptest.LastSeen(m).Last, "at 08:00 UTC is past", "YYYY-MM-DD HH:MM")
	assert.Equal(t, len(r.Heard("is set for today,")), 2)
	assert.Equal(t, len(r.All()), 0)

	r.Owner.Say("", "reminders")
	listed := r.Hears("Reminder 1, today").Text
	assert.Equal(t, strings.Index(listed, "stretch") < strings.Index(listed, "call the bank"), true)
	r.Owner.Say("", "cancel reminder 2")
	r.Hears("Reminder 2 is cancelled")

	r.TickAt("04 15:59")
	r.Settled()
	assert.Equal(t, len(r.Heard("⏰ Reminder:")), 0)
	r.TickAt("04 16:00")
	assert.Equal(t, r.Hears("⏰ Reminder:", "call the bank").Thread, asked.Thread)

	// It is as if Aerie had been cut off between posting the reminder and noting that.
	r.Stop()
	r.SQL("UPDATE aerie.reminders SET state = 'waiting' WHERE id = 1")
	r.Start()
	r.Tick()
	r.Owner.Say("", "reminders")
	r.Hears("No reminder waits.")
	assert.Equal(t, len(r.Heard("⏰ Reminder:"))+len(r.Heard("⏰ Reminder, late")), 1)
}
