package mattermost_test

import (
	"fmt"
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

func TestACardRingsAnApproverWhoWasRenamed(t *testing.T) {
	t.Parallel()
	m := chattest.NewMattermost(t)
	r := apptest.MattermostRoom(t, m)
	m.Rename(chattest.MattermostOwner, "renamed")
	m.Rename(chattest.MattermostBot, "nest")
	r.Owner.Say(chattest.MattermostTownSquare, "@nest pending")
	r.Hears("Nothing is pending")
	_, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	assert.Equal(t, strings.Join(m.Mentioned(card), " "), chattest.MattermostOwner)
}

func TestOthersTextMentionsNobody(t *testing.T) {
	t.Parallel()
	m := chattest.NewMattermost(t)
	m.Longest = 1000
	r := apptest.MattermostRoom(t, m)
	for i, prose := range []string{
		"@channel, (@stranger) x.@all -@HERE \\@owner *a*@all",
		"&#64;channel &#x40;all &commat;here @&#111;wner",
		"https://social.test/@stranger and ` https://social.test/@here",
		"<b>@all</b>\n\n<div>\n@here\n</div>",
		"`one\n\n@all two`",
		"```\n" + strings.Repeat("a line of code that is cut in two by the limit @all\n", 30) + "```",
		strings.Repeat("@a ", 250) + "@all",
	} {
		r.Must(r.Service.Chat.Notify(t.Context(), change.Notice{Key: fmt.Sprint(i), Text: "A brief", Prose: prose}))
	}
	r.Must(r.Service.Chat.Notify(t.Context(), change.Notice{Key: "last", Text: "The end", Prose: "```\n@dataclass\n```"}))
	r.Hears("The end", "> @dataclass\n")
	assert.Equal(t, len(r.Owner.Posts()) > 8, true)
	for _, post := range r.Owner.Posts() {
		if rung := m.Mentioned(post); rung != nil {
			t.Errorf("%q mentions %v", post.Text, rung)
		}
	}
}

func TestARefusedUploadIsAFaultOnlyWhileItsProposalWaits(t *testing.T) {
	t.Parallel()
	m := chattest.NewMattermost(t)
	r := apptest.MattermostRoom(t, m)
	m.RefuseUploads(true)
	id := r.Propose(gatetest.Put("os:prompts/long.md", strings.Repeat("one line ", 40_000))).ID
	r.Hears("The card of #1 could not be posted")
	r.Fails([]string{"chat", "status"}, "disabled")
	r.Owner.Direct("no 1")
	r.Becomes(id, change.Rejected)
	assert.Eventually(t, "the fault to end", func() bool { return !strings.Contains(fmt.Sprint(r.Examine()), "does not work") })
}
