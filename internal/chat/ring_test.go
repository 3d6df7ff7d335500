package chat_test

import (
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// ringing lists the first words of the posts that mention the owner.
func ringing(r *apptest.Room) string {
	var starts []string
	for _, post := range r.Owner.Posts() {
		if last := post.Text[strings.LastIndexByte(post.Text, '\n')+1:]; strings.HasPrefix(last, "@**|12**") || last == "@owner" {
			starts = append(starts, strings.Join(strings.Fields(post.Text)[:2], " "))
		}
	}
	return strings.Join(starts, ", ")
}

func TestOnlyCardsThatWaitAndFailuresRing(t *testing.T) {
	onEachServer(t, func(t *testing.T, s apptest.Server) {
		notify := func(n change.Notice) {
			n.Key = n.Text
			s.Must(s.Service.Chat.Notify(t.Context(), n))
			s.Hears(n.Text)
		}
		_, card := s.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		s.Owner.Say(card.Thread, "show 1")
		s.Owner.Say(card.Thread, "ok")
		s.Hears("#1 applied")
		s.Posted(gatetest.Append("os:auto/a.md", "at once"))
		notify(change.Notice{Topic: change.Briefs, Text: "A brief"})
		notify(change.Notice{Topic: change.Failures, Text: "It failed"})
		notify(change.Notice{Topic: change.Failures, Mended: true, Text: "It works"})
		s.Posted(gatetest.Append(gatetest.BriefPath, "b"))
		s.Pass(60 * time.Hour)
		s.Must(s.Service.Sweep(t.Context()))
		s.Hears("Reminder")
		assert.Equal(t, ringing(s.Room), "**#1 a, It failed, **#3 a, ⏰ Reminder:")

		s.Owner.Say("", "doctor")
		assert.Equal(t, strings.Count(s.Hears("Checks that pass").Text, "✅"), 1)
	})
}

func TestTheQuietHoursHoldTheRinging(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := &apptest.Room{World: apptest.New(t), Owner: z.As(chattest.ZulipOwner)}
	r.Configure("chat:\n  quiet_hours: 22:00-7:00\n" + z.Settings())
	r.SetClock("04 23:00")
	r.Start()
	sweepAt := func(at string) {
		r.SetClock(at)
		r.Must(r.Service.Sweep(t.Context()))
		r.Settled()
	}
	r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Posted(gatetest.Append("hermes:SOUL.md", "b"))
	r.Owner.Say("", "no 1")
	sweepAt("05 06:59")
	assert.Equal(t, ringing(r), "")
	sweepAt("05 07:00")
	assert.Lacks(t, r.Hears("Good morning", "1 pending", "#2 a change").Text, "#1", "Failures")
	sweepAt("05 07:01")
	assert.Equal(t, ringing(r), "Good morning.")

	r.SetClock("05 23:00")
	r.Posted(gatetest.Append(gatetest.BriefPath, "c"))
	r.Owner.Say("", "no 2 3")
	r.Becomes(3, change.Rejected)
	sweepAt("06 07:00")
	assert.Equal(t, ringing(r), "Good morning.")
}
