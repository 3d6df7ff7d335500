package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/feature"
	"aerie/internal/gate/amend"
	"aerie/internal/gate/history"
	"aerie/internal/platform/postgres"
)

// turn is the handling of one event. A crash may make it run twice, so all that it
// does is idempotent.
type turn struct {
	*link
	transport.Event
	row int64
	// meant holds the proposals that a reply with no number was taken to mean.
	meant   []int64
	command reply.Command
	actor   change.Actor
	// notForAerie says that it was said where Aerie does not listen.
	notForAerie bool
	// foundOpen holds the proposals that were still open when the reply first reached them.
	foundOpen []int64
	// about holds the proposals that it may decide, and busyProposals those that earlier replies are still at work on.
	about, busyProposals []int64
	done                 chan struct{}
}

// read works out which command the event is, and which proposals it may decide.
func (t *turn) read(ctx context.Context) error {
	switch t.Kind {
	case transport.Moved, transport.Edited, transport.Lost:
		return nil
	case transport.Pressed:
		if b := readPress(t.Text); b.proposal != 0 {
			t.about = []int64{b.proposal}
		}
		return nil
	case transport.Reacted:
		card, err := postgres.OrZero(t.hub.store.CardOfMessage(ctx, store.CardOfMessageParams{Transport: t.Account(), MessageID: t.Message}))
		if err != nil || card.CardOf+card.Follows == 0 {
			return err
		}
		t.command, t.Thread = reply.Parse(t.Text), card.Thread
		if t.command.ID = card.CardOf; card.CardOf == 0 {
			t.command.ID, t.Taint = card.Follows, "it is on the reminder, not on the card"
		}
	default:
		heard, err := t.forAerie(ctx)
		if t.notForAerie = !heard; t.notForAerie {
			return err
		}
		t.command = reply.Parse(t.Text)
		if quoted := reply.Parse(t.Quote); t.Text == "" && quoted.Decides() {
			t.command, t.Taint = quoted, "it only quotes an answer"
		}
		if err := t.readReply(ctx); err != nil {
			return err
		}
	}
	switch {
	case !t.command.Decides() || t.command.Verb == reply.NoAll:
	case t.command.ID != 0:
		t.about = t.command.Numbers()
	case t.meant != nil:
		t.about = t.meant
	default:
		cards, err := t.cards(ctx, 0)
		if err != nil {
			return err
		}
		for _, card := range cards {
			if card.in(t.Thread) {
				t.about = append(t.about, card.proposal)
			}
		}
	}
	return nil
}

// readReply takes a word with no number, written as a reply to a card, to be about that card.
func (t *turn) readReply(ctx context.Context) error {
	if t.ReplyTo == "" || t.command.ID != 0 || !slices.Contains([]reply.Verb{reply.Confirm, reply.Reject, reply.Undo, reply.Retry, reply.Show}, t.command.Verb) {
		return nil
	}
	card, err := postgres.OrZero(t.hub.store.CardOfMessage(ctx, store.CardOfMessageParams{Transport: t.Account(), MessageID: t.ReplyTo}))
	t.command.ID = cmp.Or(card.CardOf, card.Follows)
	t.command.Implied = t.command.ID != 0
	return err
}

func (t *turn) handle(ctx context.Context) error {
	q := t.hub.store
	switch t.Kind {
	case transport.Moved:
		return q.MovePosts(ctx, store.MovePostsParams{Transport: t.Account(), Messages: t.Messages, Thread: t.Thread})
	case transport.Edited:
		return q.MarkEdited(ctx, store.MarkEditedParams{Transport: t.Account(), Messages: t.Messages})
	case transport.Lost:
		return t.repostLost(ctx)
	default:
	}
	if t.notForAerie || (t.Kind == transport.Reacted && t.command.ID == 0) { // Such a reaction is on no card.
		return nil
	}
	admitted, err := t.checkSender(ctx)
	switch {
	case err != nil:
		return err
	case !admitted:
		t.acknowledge(ctx, "Only an approver can answer this.")
		return nil
	case t.Kind == transport.Pressed:
		return t.runPress(ctx)
	}
	return t.runReply(ctx)
}

// checkSender finds out who speaks, and whether their words count.
func (t *turn) checkSender(ctx context.Context) (bool, error) {
	t.actor = change.Actor{ID: t.Name() + ":" + t.User}
	_, _, asks := feature.Match(t.hub.Commands, t.Text)
	switch {
	case !t.Approver(t.User):
		return false, t.record(ctx, t.command.ID, "the sender is not an approver")
	case t.Taint != "" && t.command.Decides():
		return false, t.ignore(ctx, t.command.ID, t.Taint, "Type your answer as a new message.")
	case t.Taint != "":
		return false, nil
	case t.Name() == Terminal:
		t.actor = change.Actor{ID: Owner, Owner: true, Approver: t.hub.Settings().MayApproveLocally()}
		return true, nil
	case t.Kind != transport.Pressed && !t.command.Decides() && !asks && !t.hub.Assistant.Present():
		if command, err := t.asAnswer(ctx); command == "" {
			return err == nil, err
		}
	}
	person := transport.Person{Name: t.UserName}
	if history, ok := t.Transport.(transport.History); ok {
		var err error
		if person, err = history.Person(ctx, t.User); err != nil {
			return false, t.serverFailure(err)
		}
	}
	t.actor.Name = text.Line(person.Name, 60)
	switch {
	case person.Bot: // answering a bot could start an endless exchange
		return false, t.record(ctx, t.command.ID, "the sender is a bot")
	case person.Deactivated:
		return false, t.ignore(ctx, t.command.ID, "the sender's account is deactivated", "")
	}
	t.actor.Owner, t.actor.Approver = true, true
	return true, nil
}

func (t *turn) runReply(ctx context.Context) error {
	g, c := t.hub.Gate, t.command
	from := change.Origin{Chat: t.Account(), Thread: t.Thread, Message: t.Message}
	if c.ID == 0 && (c.Verb == reply.Undo || c.Verb == reply.Retry || c.Verb == reply.Show) {
		return t.answer(ctx, "number", message.New("Which one? Give its number, as in `%s 12`.", c.Verb))
	}
	if len(c.Several) > reply.MaxNumbers {
		return t.answer(ctx, "number", message.New("That names more than the limit of %d proposals, so nothing is done. Name fewer at a time.", reply.MaxNumbers))
	}
	switch c.Verb {
	case reply.Confirm, reply.Reject, reply.OkAll:
		if t.plainYesOrNo() {
			if passed, err := t.answerQuestion(ctx); passed || err != nil {
				return err
			}
		}
		if toEagle, err := t.answersEagle(ctx); err != nil {
			return err
		} else if toEagle && t.hub.Assistant.Present() {
			return t.askEagle(ctx)
		}
		return t.decide(ctx)
	case reply.NoAll:
		return t.rejectAll(ctx)
	case reply.Undo:
		for _, id := range slices.Backward(c.Numbers()) { // The newest goes first, as it may rest on the others.
			p, err := g.Undo(ctx, id, change.Decision{By: t.actor}, from)
			if err := t.reportResult(ctx, p, err); err != nil {
				return err
			}
		}
		return nil
	case reply.Rewind:
		return t.rewind(ctx, from)
	case reply.Retry:
		for _, id := range c.Numbers() {
			p, err := g.Retry(ctx, id, change.Decision{By: t.actor}, from)
			if err := t.reportResult(ctx, p, err); err != nil {
				return err
			}
		}
		return nil
	case reply.Only:
		p, err := g.Amend(ctx, c.ID, change.Decision{By: t.actor}, amend.Amendment{Only: c.Files}, from)
		if change.Actionable(err) && c.MayBeTalk() && t.hub.Assistant.Present() {
			return t.askEagle(ctx)
		}
		return t.reportResult(ctx, p, err)
	case reply.Show:
		p, err := g.Get(ctx, c.ID)
		if err != nil {
			return t.reportResult(ctx, p, err)
		}
		if err := t.enqueue(ctx, outgoing{key: t.key("show"), place: t.Place, about: p, isCard: true, answer: true}); err != nil {
			return err
		}
		return t.hub.store.TellIn(ctx, store.TellInParams{Transport: t.Account(), Key: t.key("show"), OtherKey: cardKey(p.ID)})
	case reply.Pending:
		waiting, err := g.Pending(ctx)
		if err != nil {
			return err
		}
		return t.answer(ctx, "pending", card.Grouped(waiting))
	case reply.Help:
		return t.answer(ctx, "help", t.hub.help())
	default:
		if command, asked, ok := feature.Match(t.hub.Commands, t.Text); ok {
			return t.run(ctx, command, asked)
		}
		if passed, err := t.answerQuestion(ctx); passed || err != nil {
			return err
		}
		return t.talk(ctx)
	}
}

func (t *turn) rewind(ctx context.Context, from change.Origin) error {
	if t.command.When == "" {
		return t.answer(ctx, "number", message.New("To when? Say it as in `rewind 12`, `rewind 3h`, `rewind today` or `rewind 14:30`."))
	}
	from.Actor = t.actor
	when, err := history.ParseWhen(t.command.When, t.hub.LocalNow())
	if err != nil {
		return t.answer(ctx, "trouble", card.Error(err))
	}
	p, _, err := t.hub.Gate.Rewind(ctx, when, nil, "", from)
	if err == nil && p.State == change.Refused {
		return t.answer(ctx, "trouble", card.Error(p.Unmet(change.Pending)))
	}
	return t.reportResult(ctx, p, err)
}

func (t *turn) talk(ctx context.Context) error {
	if t.Wordless && t.Addressed {
		return t.answer(ctx, "talk", message.New("Aerie reads only text. Type or dictate it instead."))
	}
	if t.Text != "" && t.hub.Assistant.Present() {
		return t.askEagle(ctx)
	}
	here, _, err := t.waitingHere(ctx)
	if err != nil {
		return err
	}
	if t.Text == "" || (len(here) == 0 && !t.Addressed) {
		return nil
	}
	return t.answer(ctx, "talk", message.New("That decides nothing. Answer with just `go` or `no, <reason>`, or ask for `help`."))
}

// reportResult reports what the gate did with a reply. A proposal's own thread hears of it
// through announce; a reply from elsewhere, or a late one, gets an answer of its own.
func (t *turn) reportResult(ctx context.Context, p change.Proposal, failure error) error {
	if failure != nil && !change.Actionable(failure) {
		return failure
	}
	if p.ID == 0 {
		return t.answer(ctx, "trouble "+text.Line(failure.Error(), 60), card.Error(failure))
	}
	if err := t.hub.announce(ctx, p); err != nil {
		return err
	}
	asked := p.ID
	if p.YesFrom != 0 && p.State == change.Applied {
		asked = p.YesFrom
	}
	home, err := t.cardPlace(ctx, asked)
	if err != nil {
		return err
	}
	cardHere := home.Thread == t.Thread || (p.Origin.Chat == t.Account() && p.Origin.Message == t.Message)
	mine := slices.Contains(t.foundOpen, cmp.Or(p.YesFrom, p.ID)) || slices.Contains(t.foundOpen, p.ID) || p.Origin.Message == t.Message
	key := fmt.Sprint("about ", p.ID)
	switch {
	case failure != nil && (p.State.Open() || p.DecidedBy == "" || t.command.Verb == reply.Undo || t.command.Verb == reply.Retry):
		return t.answer(ctx, key, card.Error(failure))
	case p.State.Open() && p.Origin.Message != t.Message:
		return t.answer(ctx, key, message.New("That is waiting as #%d. `show %[1]d` posts its card.", p.ID))
	case p.State.Open() || (cardHere && mine):
		return nil
	case mine:
		return t.answer(ctx, key, card.Outcome(p))
	}
	late := message.New("That changes nothing: #%d is already %s.", p.ID, p.Standing())
	late.Blocks = append(late.Blocks, card.Outcome(p).Blocks...)
	return t.answer(ctx, key, late)
}

func (t *turn) key(what string) string { return fmt.Sprint("reply ", t.row, " ", what) }

func (t *turn) answer(ctx context.Context, what string, m message.Message) error {
	return t.enqueue(ctx, outgoing{key: t.key(what), message: m, place: t.Place, answer: true})
}

func (t *turn) record(ctx context.Context, proposal int64, why string) error {
	return t.hub.Gate.Note(ctx, change.Event{
		Type: change.EventIgnored, Proposal: proposal, Actor: t.actor.String(),
		Detail: fmt.Sprintf("%q did not count: %s", text.Line(t.Text+t.Quote, 60), why),
	})
}

// ignore records an approver's answer that does not count, and tells them why.
func (t *turn) ignore(ctx context.Context, proposal int64, why, next string) error {
	if err := t.record(ctx, proposal, why); err != nil {
		return err
	}
	return t.answer(ctx, fmt.Sprint("ignored ", proposal), message.New("That answer does not count: %s. %s", why, next))
}
