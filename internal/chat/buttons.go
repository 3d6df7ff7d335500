package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/feature"
	"aerie/internal/platform/postgres"
)

// doubleTap is how soon after a button has appeared a press on it is taken for a tap on the one that it replaced.
const doubleTap = time.Second

// What a post's buttons are for.
const (
	forAnswer = "answer"
	forUndo   = "undo"
)

// The actions of the buttons. In the approval tier, pressApply only brings up pressSure and pressBack.
const (
	pressApply  = "apply"
	pressSure   = "sure"
	pressBack   = "back"
	pressReject = "no"
	pressTry    = "try"
	pressUndo   = "undo"
)

// press is a button's data, which binds it to a proposal, its digest and a post. Anyone's client can send any data.
type press struct {
	action         string
	proposal, post int64
	digest         string
}

func (b press) String() string {
	return fmt.Sprintf("%s %d %d %.20s", b.action, b.proposal, b.post, b.digest)
}

// readPress returns the zero value for data that no button has.
func readPress(data string) (b press) {
	_, err := fmt.Sscanf(data, "%s %d %d %s", &b.action, &b.proposal, &b.post, &b.digest)
	if err != nil || !slices.Contains([]string{pressApply, pressSure, pressBack, pressReject, pressTry, pressUndo}, b.action) {
		return press{}
	}
	return b
}

// buttonsFor says what the buttons of a proposal's card are for, if it gets any.
func (l *link) buttonsFor(p change.Proposal) string {
	switch _, can := l.Transport.(transport.Buttons); {
	case can && p.State.Open():
		return forAnswer
	case can && undoable(p):
		return forUndo
	}
	return ""
}

func undoable(p change.Proposal) bool {
	return p.State == change.Applied && p.Undoable && p.UndoneBy == 0
}

// buttons are those of a card as its proposal stands. armed says that the first of two presses has been made.
func (h *Hub) buttons(ctx context.Context, p change.Proposal, post int64, armed bool) (row []transport.Button) {
	add := func(applies bool, label, action string) {
		if applies {
			row = append(row, transport.Button{Label: label, Data: press{action, p.ID, post, p.Digest}.String()})
		}
	}
	yes, no := "Apply", "Reject"
	if p.Observed {
		yes, no = "Keep", "Put back"
	}
	switch {
	case !p.State.Open():
		add(undoable(p), "Undo", pressUndo)
	case armed: // The second press is not where the first was.
		add(true, "Back", pressBack)
		add(true, fmt.Sprintf("Yes, %s #%d", strings.ToLower(yes), p.ID), pressSure)
	default:
		add(!p.Destructive, yes, pressApply)
		add(true, no, pressReject)
		add(h.Tryable(ctx, p), "Try", pressTry)
	}
	return row
}

// closeNextCard gives one card whose proposal has ended its outcome, and reports whether there was one.
func (l *link) closeNextCard(ctx context.Context) (bool, error) {
	if _, can := l.Transport.(transport.Buttons); !can {
		return false, nil
	}
	row, err := postgres.OrZero(l.hub.store.NextOutdatedPost(ctx, l.Account()))
	if err != nil || row.CardOf == 0 {
		return false, err
	}
	return true, l.redraw(ctx, row.CardOf, row.AerieChatPost.ID, row.AerieChatPost.MessageID, "")
}

// redraw gives a message, which is the post or a copy of it, the buttons that its proposal calls for.
// Once that has ended, the outcome takes the place of the card's last line.
func (l *link) redraw(ctx context.Context, proposal, id int64, message, armedBy string) error {
	l.redrawing.Lock() // Or else the buttons of an open proposal could overtake its outcome.
	defer l.redrawing.Unlock()
	p, err := l.hub.Gate.WithoutDiff(ctx, proposal)
	if err != nil {
		return err
	}
	row, err := l.hub.store.ButtonPost(ctx, store.ButtonPostParams{ID: id, Transport: l.Account(), Proposal: proposal})
	if err != nil {
		return err
	}
	stored := row.AerieChatPost
	post, next := transport.Post{Buttons: l.hub.buttons(ctx, p, id, armedBy != "")}, store.ChangeButtonsParams{ID: id, Buttons: forAnswer, ArmedBy: armedBy}
	if !p.State.Open() {
		post.Text = stored.Text[:strings.LastIndexByte(stored.Text, '\n')+1] + verdict(p)
		if message == stored.MessageID {
			next.Buttons = forUndo
		}
	}
	if stored.Buttons == forUndo && message == stored.MessageID { // It has its outcome already.
		post.Text = ""
	}
	if buttons, ok := l.Transport.(transport.Buttons); ok {
		if err := buttons.Rewrite(ctx, message, post); err != nil {
			return l.serverFailure(err)
		}
	}
	next.Now = l.hub.Now()
	return l.hub.store.ChangeButtons(ctx, next)
}

// verdict is an outcome in one short line, for which a full post still has room.
func verdict(p change.Proposal) string {
	if p.State == change.Applied {
		return fmt.Sprintf("✅ #%d is %s.", p.ID, p.Standing())
	}
	return fmt.Sprintf("**#%d is %s.**", p.ID, p.Standing())
}

// acknowledge answers the event, if it is a press.
func (t *turn) acknowledge(ctx context.Context, words string) {
	if buttons, ok := t.Transport.(transport.Buttons); ok && t.Kind == transport.Pressed {
		buttons.Acknowledge(ctx, t.Press, words)
	}
}

// pressed returns the post whose button an approver pressed, and its proposal. why is set if it had no such button.
func (t *turn) pressed(ctx context.Context, b press) (post store.AerieChatPost, p change.Proposal, why string, err error) {
	row, err := t.hub.store.ButtonPost(ctx, store.ButtonPostParams{ID: b.post, Transport: t.Account(), Proposal: b.proposal})
	if errors.Is(err, pgx.ErrNoRows) {
		return post, p, "it is no button of a card", nil
	}
	if err != nil {
		return post, p, "", err
	}
	p, err = t.hub.Gate.WithoutDiff(ctx, b.proposal)
	switch post = row.AerieChatPost; {
	case post.MessageID != t.Message && !t.Offered: // A post that was sent twice has a copy that Aerie does not know.
		why = "it was not pressed on the card"
	case b.String() != press{b.action, p.ID, post.ID, p.Digest}.String():
		why = "it is for another version of the proposal"
	}
	return post, p, why, err
}

// runPress acts on an approver's press.
func (t *turn) runPress(ctx context.Context) error {
	b := readPress(t.Text)
	post, p, why, err := t.pressed(ctx, b)
	if err != nil {
		return err
	}
	redraw := func(words, armedBy string) error {
		t.acknowledge(ctx, words)
		return t.redraw(ctx, p.ID, post.ID, t.Message, armedBy)
	}
	tooSoon := (post.ChangedAt != nil && t.At.Sub(*post.ChangedAt) < doubleTap) || (b.action == pressUndo && post.Buttons != forUndo)
	ownWork := slices.Contains(t.foundOpen, p.ID) // It is being taken again, after a crash.
	switch {
	case why != "":
		t.acknowledge(ctx, "That does not count: "+why+".")
		return t.record(ctx, p.ID, why)
	case ownWork:
	case tooSoon && (b.action == pressSure || b.action == pressUndo || (b.action == pressReject && p.State == change.Pending)):
		t.acknowledge(ctx, "That looked like a double tap. Press again if you mean it.")
		return nil
	case b.action == pressUndo && undoable(p):
		t.acknowledge(ctx, "")
		t.command = reply.Command{Verb: reply.Undo, ID: p.ID}
		inverse, err := t.hub.Gate.Undo(ctx, p.ID, change.Decision{By: t.actor}, change.Origin{Chat: t.Account(), Thread: t.Thread, Message: t.Message})
		if err := t.reportResult(ctx, inverse, err); err != nil {
			return err
		}
		return t.redraw(ctx, p.ID, post.ID, t.Message, "")
	case p.State != change.Pending || b.action == pressUndo:
		return redraw(fmt.Sprintf("#%d is %s.", p.ID, p.Standing()), "")
	case b.action == pressBack:
		return redraw("", "")
	case b.action == pressTry:
		t.acknowledge(ctx, "The preview is being written.")
		t.Text = fmt.Sprint("try ", p.ID)
		if command, asked, ok := feature.Match(t.hub.Commands, t.Text); ok {
			return t.run(ctx, command, asked)
		}
		return nil
	case b.action == pressReject:
	case p.Destructive:
		return redraw(fmt.Sprintf("This one needs a typed go %d.", p.ID), "")
	case p.Tier != change.Free && (b.action != pressSure || post.ArmedBy != t.User):
		return redraw("This is in the approval tier. Press Yes to confirm it.", t.User)
	}
	t.acknowledge(ctx, "")
	if t.command = (reply.Command{Verb: reply.Confirm, ID: p.ID, SaidGo: b.action == pressSure}); b.action == pressReject {
		t.command.Verb = reply.Reject
	}
	if err := t.decideOne(ctx, p.ID); err != nil || post.MessageID == t.Message {
		return err
	}
	return t.redraw(ctx, p.ID, post.ID, t.Message, "")
}
