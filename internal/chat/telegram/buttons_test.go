package telegram_test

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
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// phone is a world with the owner on Telegram.
type phone struct {
	*apptest.Room
	*chattest.Telegram
	owner chattest.TelegramUser
}

func newPhone(t *testing.T) phone {
	t.Helper()
	t.Parallel()
	g := chattest.NewTelegram(t)
	return phone{apptest.TelegramRoom(t, g), g, g.As(chattest.TelegramOwner)}
}

// shows waits until a post has those buttons.
func (p phone) shows(post chattest.Post, labels string) chattest.Face {
	p.T.Helper()
	assert.Eventually(p.T, fmt.Sprintf("the buttons %q", labels), func() bool { return p.Face(post).Labels == labels })
	return p.Face(post)
}

// send presses as a user, and returns what the bot answers.
func (p phone) send(by chattest.TelegramUser, post chattest.Post, data string) (toast string) {
	p.T.Helper()
	press := by.Press(post, data)
	assert.Eventually(p.T, "the press to be answered", func() (answered bool) {
		toast, answered = p.Toast(press)
		return answered
	})
	return toast
}

// tap presses a button that has been there long enough to be read.
func (p phone) tap(post chattest.Post, label string) {
	p.T.Helper()
	p.Settled()
	p.Pass(2 * time.Second)
	p.send(p.owner, post, p.Face(post).Data[label])
}

func TestAFreeCardTakesOnePressAndCanBeUndone(t *testing.T) {
	p := newPhone(t)
	id, card := p.Posted(gatetest.Append(gatetest.BriefPath, "weather"))
	apply := p.shows(card, "Apply | Reject").Data["Apply"]
	assert.Equal(t, p.Face(card).Silent, false)
	p.owner.Press(card, apply)
	assert.Equal(t, p.send(p.owner, card, apply), "#1 is applied.")
	face := p.shows(card, "Undo")
	assert.Contains(t, face.Text, "+weather", "✅ #1 is applied.")
	assert.Lacks(t, face.Text, "rejects it")
	assert.Equal(t, p.Face(p.Hears("#1 applied")).Silent, true)
	assert.Equal(t, p.CommitsOf(id), 1)

	p.Settled()
	p.SQL("UPDATE aerie.chat_posts SET changed_at = now() + interval '1 hour' WHERE changed_at IS NOT NULL") // However slow the machine, Undo has only just appeared.
	assert.Contains(t, p.send(p.owner, card, face.Data["Undo"]), "double tap")
	assert.Equal(t, len(p.All()), 1)
	p.Pass(time.Hour)
	p.tap(card, "Undo")
	p.send(p.owner, card, face.Data["Undo"])
	p.shows(card, "")
	assert.Equal(t, p.Read(gatetest.BriefFile), gatetest.BriefText)
	assert.Equal(t, len(p.All()), 2)
	assert.Equal(t, len(p.Heard("changes nothing")), 0)
}

func TestTheApprovalTierTakesASecondPress(t *testing.T) {
	p := newPhone(t)
	id, card := p.Posted(gatetest.Append("os:sync.js", "a"))
	apply := p.Face(card).Data["Apply"]
	p.Stop() // All three are heard at one moment, before any button could have changed.
	for _, data := range []string{apply, apply, strings.Replace(apply, "apply", "sure", 1)} {
		p.owner.Press(card, data)
	}
	p.Start()
	p.Stays(id)
	p.shows(card, "Back | Yes, apply #1")
	p.tap(card, "Back")
	p.shows(card, "Apply | Reject")
	p.Settled()
	p.Pass(time.Minute)
	assert.Contains(t, p.send(p.owner, card, strings.Replace(apply, "apply", "sure", 1)), "Press Yes")
	p.Stays(id)
	p.tap(card, "Yes, apply #1")
	p.Becomes(id, change.Applied)
	assert.Contains(t, p.Get(id).DecidedBy, "telegram:6000000012")
}

func TestWhatDestroysDataNeedsATypedNumber(t *testing.T) {
	p := newPhone(t)
	p.AsSQLRole("CREATE TABLE public.notes (body text)", "INSERT INTO public.notes VALUES ('mine')")
	id := p.OfferSQL("DROP TABLE notes", "").ID
	card := p.Card(id)[0]
	reject := p.shows(card, "Reject").Data["Reject"]
	for _, action := range []string{"apply", "sure", "sure"} {
		p.Settled()
		p.Pass(time.Minute)
		assert.Contains(t, p.send(p.owner, card, strings.Replace(reject, "no", action, 1)), "typed go 1")
	}
	p.Owner.Say("", p.Owner.Quote(card)+"go")
	p.Stays(id)
	p.Owner.Say("", "/go@aerie_bot 1")
	p.Becomes(id, change.Applied)
}

func TestForgedPressesAndMessagesDecideNothing(t *testing.T) {
	p := newPhone(t)
	id, card := p.Posted(gatetest.Append(gatetest.BriefPath, "a"))
	other, otherCard := p.Posted(gatetest.Append("hermes:SOUL.md", "b"))
	apply := p.Face(card).Data["Apply"]
	assert.Contains(t, p.send(p.As(chattest.TelegramStranger), card, apply), "Only an approver")
	assert.Contains(t, p.send(p.owner, otherCard, apply), "not pressed on the card")
	assert.Contains(t, p.send(p.owner, card, apply[:len(apply)-1]+"x"), "another version")
	for _, data := range []string{strings.Replace(apply, "apply 1", "apply 2", 1), "go 1", "apply 1", ""} {
		assert.Contains(t, p.send(p.owner, card, data), "no button of a card")
	}
	for _, field := range []string{"forward_origin", "via_bot", "sender_chat", "sender_business_bot"} {
		p.owner.SayWith("", "go 1", map[string]string{field: "user"})
	}
	p.Owner.Say("-5/0", "go 1") // The settings name no such group.
	p.Owner.Say("", "/go@another_bot 1")
	p.Stays(id, other)

	p.Owner.Say("", p.Owner.Quote(otherCard)+"no, not now")
	p.Becomes(other, change.Rejected)
	assert.Contains(t, p.shows(otherCard, "").Text, "#2 is rejected")
	p.Hears("#2 rejected")
	p.Owner.Say("", p.Owner.Quote(p.Hears("it was forwarded"))+"ok")
	p.Hears("replies to a message that is no card")
	p.Stays(id)
}

func TestACardThatIsDecidedElsewhereLosesItsButtons(t *testing.T) {
	p := newPhone(t)
	id := p.Propose(gatetest.Put("os:prompts/long.md", strings.Repeat("a line of a long text\n", 500))).ID
	parts := p.Card(id)
	last := parts[len(parts)-1]
	assert.Equal(t, fmt.Sprint(len(parts), p.Face(parts[0]).Labels, p.Face(parts[0]).Silent, p.Face(last).Silent), fmt.Sprint(4, "", true, false))
	_, expiring := p.Posted(gatetest.Append(gatetest.BriefPath, "a"))

	p.Down(true)
	p.Decide("reject", id)
	p.Must(p.Service.Chat.Maintain(t.Context()))
	p.Stop()
	p.Down(false)
	p.Start()
	assert.Contains(t, p.shows(last, "").Text, "+a line of a long text", "#1 is rejected")
	p.Connected()
	p.Pass(100 * time.Hour)
	p.Must(p.Service.Sweep(t.Context()))
	assert.Contains(t, p.shows(expiring, "").Text, "#2 is expired")
}

func TestBothCopiesOfACardThatWasSentTwiceWork(t *testing.T) {
	p := newPhone(t)
	lost := false
	p.Faults(func(r *http.Request) chattest.Fault {
		if lost || !strings.HasSuffix(r.URL.Path, "/sendMessage") {
			return chattest.None
		}
		lost = true
		return chattest.DropAfter
	})
	id := p.Propose(gatetest.Append("os:sync.js", "a")).ID
	assert.Eventually(t, "both copies", func() bool { return len(p.Heard("**#1 ")) == 2 })
	copies := p.Heard("**#1 ")
	p.tap(copies[0], "Apply")
	p.shows(copies[0], "Back | Yes, apply #1")
	p.tap(copies[0], "Yes, apply #1")
	p.Becomes(id, change.Applied)
	for _, each := range copies {
		assert.Contains(t, p.shows(each, "Undo").Text, "#1 is applied")
	}
}

func TestBriefsEagleAndTryWorkInAGroupsTopic(t *testing.T) {
	t.Parallel()
	g, m := chattest.NewTelegram(t), modeltest.New(t, "openai")
	p := phone{&apptest.Room{World: apptest.New(t), Owner: g.As(chattest.TelegramOwner)}, g, g.As(chattest.TelegramOwner)}
	p.Write("hermes/config.yaml", apptest.Morning)
	p.Configure(apptest.WithEagle + m.Settings() + "chat:\n" + g.Settings())
	p.SetClock("04 09:00")
	p.Start()
	p.Connected()
	m.Script(modeltest.Step{Text: "Send [the invoice](https://app.asana.com/0/1/11), <b>now</b>. [Or this](tg://user?id=1)"},
		apptest.Calling("propose_edit", `{"path": "os:prompts/brief.md", "append": "Be short.", "title": "shorten", "reason": "You asked."}`), modeltest.Step{Text: "Here it is."},
		modeltest.Step{Text: "A short brief."})
	p.TickAt("04 09:30")
	brief := p.Hears("> Send [the invoice](https://app.asana.com/0/1/11), <b>now</b>. Or this")
	assert.Equal(t, fmt.Sprint(brief.Thread, " ", p.Face(brief).Silent), fmt.Sprint(chattest.TelegramGroup, "/7 false"))

	p.Owner.Say(brief.Thread, p.Owner.Quote(brief)+"make it shorter")
	card := p.Card(1)[0]
	assert.Equal(t, card.Thread, brief.Thread)
	assert.Contains(t, card.Text, "tg://user?id=6000000012")
	p.shows(card, "Apply | Reject | Try")
	p.tap(card, "Try")
	assert.Equal(t, p.Hears("A short brief.").Thread, brief.Thread)
	p.Owner.Say(brief.Thread, "/go")
	p.Becomes(1, change.Applied)
}

func TestADoubleTapOnBackRejectsNothing(t *testing.T) {
	p := newPhone(t)
	id, card := p.Posted(gatetest.Append("os:sync.js", "a"))
	p.tap(card, "Apply")
	p.shows(card, "Back | Yes, apply #1")
	p.tap(card, "Back")
	reject := p.shows(card, "Apply | Reject").Data["Reject"]
	p.Settled()
	p.SQL("UPDATE aerie.chat_posts SET changed_at = now() + interval '1 hour' WHERE changed_at IS NOT NULL") // However slow the machine, Reject has only just appeared.
	assert.Contains(t, p.send(p.owner, card, reject), "double tap")
	p.Stays(id)
	p.Pass(time.Hour)
	p.tap(card, "Reject")
	p.Becomes(id, change.Rejected)
}

func TestAnUndoButtonThatFailsSaysWhy(t *testing.T) {
	p := newPhone(t)
	_, card := p.Posted(gatetest.Put(gatetest.BriefPath, "first\n"))
	p.tap(card, "Apply")
	p.shows(card, "Undo")
	later, laterCard := p.Posted(gatetest.Put(gatetest.BriefPath, gatetest.BriefText))
	p.tap(laterCard, "Apply")
	p.Becomes(later, change.Applied)
	p.tap(card, "Undo")
	p.Settled()
	assert.Equal(t, len(p.Heard("changes nothing")), 0)
	assert.Equal(t, len(p.Heard("Not done", "left to undo")), 1)
}
