package telegram_test

import (
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// remind posts a notice in the private chat, which is one thread for everything.
func (p phone) remind(words string) {
	p.T.Helper()
	p.Must(p.Service.Chat.Notify(p.T.Context(), change.Notice{Key: words, Text: "⏰ Reminder:", Prose: words}))
	p.Hears(words)
}

func TestAnOkToALaterNoticeAppliesNoCard(t *testing.T) {
	p := newPhone(t)
	id, _ := p.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	p.remind("call the bank")
	for _, word := range []string{"ok", "👍", "no"} {
		p.Owner.Say("", word)
	}
	p.Stays(id)
	assert.Equal(t, len(p.Heard("something else was posted", "Give its number")), 3)

	p.Owner.Say("", "show 1")
	p.Settled()
	p.Owner.Say("", "ok")
	p.Becomes(id, change.Applied)
}
