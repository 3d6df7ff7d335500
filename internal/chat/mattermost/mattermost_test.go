package mattermost_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestMattermostsOwnTraps(t *testing.T) {
	t.Parallel()
	m := chattest.NewMattermost(t)
	m.Longest = 4000
	r := apptest.MattermostRoom(t, m)

	t.Log("the server's own limit, and a webhook under the owner's id")
	p := r.Propose(gatetest.Put("os:prompts/a.md", strings.Repeat("a line\n", 1000)))
	card := r.Card(p.ID)
	assert.Equal(t, apptest.DiffIn(card), p.Diff)
	m.Webhook(card[0].Thread, "go")
	r.Hears("does not count", "webhook")
	r.Stays(p.ID)

	t.Log("an answer among more posts than since= returns")
	r.Stop()
	m.Chatter(500)
	r.Owner.Say(card[0].Thread, "go")
	m.Chatter(700)
	r.Start()
	r.Becomes(p.ID, change.Applied)

	t.Log("an event that the socket lost")
	id, second := r.Posted(gatetest.Append(gatetest.BriefPath, "b"))
	r.Settled()
	m.SkipEvent()
	r.Owner.Say(second.Thread, "go")
	m.Chatter(1)
	r.Becomes(id, change.Applied)

	t.Log("a card that was deleted")
	id, third := r.Posted(gatetest.Append(gatetest.BriefPath, "c"))
	m.Delete(third)
	r.Owner.Direct("go 3")
	r.Hears("edited or deleted")
	r.Decide("reject", id)
	r.Hears("#3 rejected")
}
