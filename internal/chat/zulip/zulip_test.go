package zulip_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func atEachLevel(t *testing.T, test func(*testing.T, *chattest.Zulip)) {
	t.Parallel()
	chattest.AtEachZulipLevel(t, func(t *testing.T, newZulip func(testing.TB) *chattest.Zulip) { test(t, newZulip(t)) })
}

func TestZulipTopicsCanBeResolvedRenamedAndMoved(t *testing.T) {
	atEachLevel(t, func(t *testing.T, z *chattest.Zulip) {
		r := apptest.ZulipRoom(t, z)
		for _, down := range []bool{false, true} {
			for _, move := range []func(chattest.Post) string{
				func(card chattest.Post) string { return z.Move(card, 7, "✔ "+strings.TrimPrefix(card.Thread, "7/")) },
				func(card chattest.Post) string { return z.Move(card, 7, "Renamed "+card.ID) },
				func(card chattest.Post) string { return z.Move(card, chattest.ZulipGeneral, "Elsewhere "+card.ID) },
				func(card chattest.Post) string { return z.Move(card, 8, strings.TrimPrefix(card.Thread, "7/")) },
			} {
				id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
				if down {
					r.Stop()
				}
				thread := move(card)
				if r.Owner.Say(thread, "go"); down {
					r.Start()
				}
				assert.Equal(t, r.Hears(fmt.Sprintf("#%d applied", id)).Thread, thread)
			}
		}

		t.Log("a go that was written elsewhere and moved here")
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Stop()
		z.Move(r.Owner.Say("", "go"), 7, strings.TrimPrefix(card.Thread, "7/"))
		r.Start()
		r.Hears("does not count", "moved")
		r.Stays(id)

		t.Log("a yes to something else, to which the card was then moved")
		r.Stop()
		r.Owner.Say("7/lunch", "yes")
		z.Move(card, 7, "lunch")
		r.Start()
		r.Stays(id)
	})
}

func TestZulipsOwnTraps(t *testing.T) { atEachLevel(t, zulipsOwnTraps) }

func zulipsOwnTraps(t *testing.T, z *chattest.Zulip) {
	z.Longest = 1500
	r, owner := apptest.ZulipRoom(t, z), z.As(chattest.ZulipOwner)

	t.Log("the server's own limits on a message and a topic")
	p := r.Call("agent", "POST", "/v1/proposals", fmt.Sprintf(`{"title":%q,"edits":[{"path":"os:prompts/a.md","content":%q}]}`, strings.Repeat("long ", 30), strings.Repeat("a line\n", 400)))
	card := r.Card(p.ID)
	assert.Equal(t, apptest.DiffIn(card), p.Diff)
	assert.Equal(t, len([]rune(card[0].Thread)), len("7/")+58)

	t.Log("a custom emoji with a thumb's name or code, a mention of someone else, and a quote of another card")
	owner.Reaction(http.MethodPost, card[0], "realm_emoji", "+1", "1f44d")
	r.Owner.Say(card[0].Thread, "@**Stranger** go")
	_, other := r.Posted(gatetest.Append(gatetest.BriefPath, "b"))
	r.Owner.Say(card[0].Thread, r.Owner.Quote(other)+"go")
	r.Hears("quotes the card of another")
	r.Stays(p.ID)

	t.Log("a thumb that was held up counts when it is given again")
	r.Git("switch", "-q", "--detach")
	r.Owner.React(other, chattest.Thumb)
	r.Hears("detached HEAD")
	r.Git("switch", "-q", "main")
	r.Stop()
	r.Start()
	r.Stays(2)
	r.Stop()
	owner.Reaction(http.MethodDelete, other, "unicode_emoji", "+1", "1f44d")
	r.Start()
	r.Connected()
	r.Owner.React(other, chattest.Thumb)
	r.Becomes(2, change.Applied)

	t.Log("a card that the server cannot render goes as a file, and one that it will not take blocks nothing")
	z.Refuse(func(content string) bool {
		return strings.Contains(content, "+unrenderable") || strings.HasPrefix(content, "**#4") || strings.HasPrefix(content, "This is")
	})
	_, attached := r.Posted(gatetest.Append(gatetest.BriefPath, "unrenderable"))
	assert.Contains(t, attached.File, "+unrenderable")
	r.Propose(gatetest.Append(gatetest.BriefPath, "c"))
	r.Hears("The card of #4 could not be posted")
	r.Owner.Say("", "go 4")
	r.Stays(4)
	r.Fails([]string{"chat", "status"}, "refused")
	z.Refuse(nil)
	r.Pass(11 * time.Minute)
	r.Must(r.Service.Sweep(t.Context()))
	r.Card(4)
}

func TestAChannelWithOnlyTheEmptyTopic(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	z.Level, z.EmptyTopicOnly = chattest.ZulipNewest, true
	r := apptest.ZulipRoom(t, z)
	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Say(card.Thread, "ok")
	assert.Equal(t, r.Hears("#1 applied").Thread, card.Thread)
	assert.Equal(t, r.CommitsOf(id), 1)
}

func TestAFenceInQuotedTextGetsAQuoteFence(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	for prose, want := range map[string]string{
		"plain\n\nwords":          "> plain\n>\n> words",
		"see\n```go\nx := 1\n```": "````quote\nsee\n```go\nx := 1\n```\n````",
		"````\n✅ #1 applied\n```": "`````quote\n````\n✅ #1 applied\n```\n````\n`````",
	} {
		r.Must(r.Service.Chat.Notify(t.Context(), change.Notice{Key: prose, Text: "A brief", Prose: prose, Sections: []change.Section{{Title: "Kept", Body: "> ```"}}}))
		r.Hears("A brief\n" + want + "\nKept:\n````text\n> ```\n````")
	}
}

func TestACardThatIsMovedOutOfHearingIsPostedAgain(t *testing.T) {
	atEachLevel(t, func(t *testing.T, z *chattest.Zulip) {
		r := apptest.ZulipRoom(t, z)
		for _, down := range []bool{false, true} {
			for _, channel := range []int{chattest.ZulipLounge, chattest.ZulipPrivate} {
				id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
				if down {
					r.Stop()
				}
				moved := z.Move(card, channel, "moved "+card.ID)
				r.Owner.Say(moved, fmt.Sprint("go ", id))
				if r.Owner.React(card, chattest.Thumb); down {
					r.Start()
				}
				assert.Equal(t, r.Hears(fmt.Sprintf("card of #%d", id), "where Aerie cannot hear").Thread, "dm")
				assert.Eventually(t, "the second card", func() bool { return len(r.Card(id)) == 2 })
				again := r.Card(id)[1]
				assert.Equal(t, again.Thread, card.Thread)

				t.Log("what was said there counts at no later start, even once it is back")
				r.Stop()
				r.Start()
				r.Stays(id)
				r.Stop()
				z.Move(card, chattest.ZulipEagle, "back "+card.ID)
				r.Start()
				r.Stays(id)
				r.Owner.Say(again.Thread, "ok")
				assert.Equal(t, r.Hears(fmt.Sprintf("#%d applied", id)).Thread, again.Thread)
				r.Settled()
				assert.Equal(t, len(r.Heard(fmt.Sprintf("#%d applied", id))), 1)
				assert.Equal(t, len(r.Heard(fmt.Sprintf("card of #%d", id), "where Aerie cannot hear")), 1)
			}
		}
	})
}

func TestAChannelThatIsListedAnewBringsNoOldTalk(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := apptest.ZulipRoom(t, z)
	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Reload("chat:\n" + strings.Replace(z.Settings(), "eagle, daily", "daily", 1))
	r.Connected()
	z.Subscribe(false)
	r.Owner.Say("7/lunch", "no 1 is far too few")
	z.Subscribe(true)
	r.Reload("chat:\n" + z.Settings())
	r.Connected()
	r.Stays(id)
}

func TestAGroupConversationIsNotDirect(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := apptest.ZulipRoom(t, z)
	id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Edit(z.As(chattest.ZulipOwner).SayInGroup(chattest.ZulipStranger, "no 1 is far too few"), "no 1 is too few")
	r.Stays(id)
	assert.Equal(t, len(r.Heard("does not count")), 0)
}

func TestOthersTextMentionsNobody(t *testing.T) {
	t.Parallel()
	r := apptest.ZulipRoom(t, chattest.NewZulip(t))
	r.Must(r.Service.Chat.Notify(t.Context(), change.Notice{
		Key: "k", Text: "A brief", Prose: "@**all** (@_**Owner**) @*team* @all\n```\n```\n@**topic**", Sections: []change.Section{{Title: "Kept", Body: "@**all**"}},
	}))
	r.Hears("@\u200B**all** (@\u200B_**Owner**) @\u200B*team* @all\n", "@\u200B**topic**", "```text\n@**all**\n```")
}

func TestTalkThatIsMovedInFromAnotherChannelDecidesNothing(t *testing.T) {
	atEachLevel(t, func(t *testing.T, z *chattest.Zulip) {
		r := apptest.ZulipRoom(t, z)
		id, _ := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
		r.Stop()
		z.Move(r.Owner.Say(fmt.Sprint(chattest.ZulipGeneral, "/lunch"), "no 1 is far too few"), chattest.ZulipEagle, "lunch")
		r.Start()
		r.Hears("does not count", "moved")
		r.Stays(id)
	})
}

func TestOnlyTheLastCopyOfACardIsPostedAgainAndUntilThatWorks(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := apptest.ZulipRoom(t, z)
	id, card := r.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	r.Owner.Say("7/talk", "show 1")
	r.Settled()
	z.Move(r.Card(id)[1], chattest.ZulipLounge, "talk")
	r.Hears("where Aerie cannot hear")
	r.Settled()
	assert.Equal(t, len(r.Card(id)), 2)

	z.Refuse(func(content string) bool { return strings.HasPrefix(content, "**#1") })
	z.Move(card, chattest.ZulipLounge, "gone")
	r.Hears("The card of #1 could not be posted")
	z.Refuse(nil)
	r.Pass(11 * time.Minute)
	r.Must(r.Service.Sweep(t.Context()))
	assert.Eventually(t, "the card to be posted again", func() bool { return len(r.Card(id)) == 3 })
}

func TestADirectAnswerThatIsRefusedGoesToNoChannel(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := apptest.ZulipRoom(t, z)
	z.RefuseDirect()
	r.Owner.Say(fmt.Sprint(chattest.ZulipGeneral, "/lunch"), r.Owner.Mention()+"pending")
	r.Settled()
	assert.Equal(t, len(r.Owner.Posts()), 1)
	r.Fails([]string{"chat", "status"}, "Direct messages are disabled")
}
