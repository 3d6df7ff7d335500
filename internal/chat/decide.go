package chat

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
)

// For this long after an agent withdraws a card, a bare yes in that thread may have been
// meant for it, and so needs a number.
const swapWindow = time.Minute

// postedCard is one card on one transport.
type postedCard struct {
	id, proposal int64
	posts        []store.CardPostsRow
}

func (c postedCard) complete() bool {
	return !slices.ContainsFunc(c.posts, func(p store.CardPostsRow) bool { return !p.Sent || p.Refused })
}

func (c postedCard) in(thread string) bool {
	return slices.ContainsFunc(c.posts, func(p store.CardPostsRow) bool { return p.Sent && p.Thread == thread })
}

// cards returns those that wait, and those of one proposal besides, oldest first.
func (t *turn) cards(ctx context.Context, proposal int64) (cards []postedCard, err error) {
	rows, err := t.hub.store.CardPosts(ctx, store.CardPostsParams{Transport: t.Account(), Proposal: proposal})
	for _, row := range rows {
		if len(cards) == 0 || cards[len(cards)-1].id != row.Card {
			cards = append(cards, postedCard{id: row.Card, proposal: row.CardOf})
		}
		last := &cards[len(cards)-1]
		last.posts = append(last.posts, row)
	}
	return cards, err
}

// waitingHere returns the pending proposals with a card in this thread: those whose card
// had begun when the reply was written, and those that came later.
func (t *turn) waitingHere(ctx context.Context) (older, newer []change.Proposal, err error) {
	cards, err := t.cards(ctx, 0)
	if err != nil {
		return nil, nil, err
	}
	waiting, err := t.hub.Gate.Pending(ctx)
	for _, p := range waiting {
		first := slices.IndexFunc(cards, func(c postedCard) bool { return c.proposal == p.ID && c.in(t.Thread) })
		if first >= 0 && cards[first].posts[0].Position < t.Position {
			older = append(older, p)
		} else if first >= 0 {
			newer = append(newer, p)
		}
	}
	return older, newer, err
}

// decide confirms or rejects the proposals that the reply means.
func (t *turn) decide(ctx context.Context) (err error) {
	if t.command.ID != 0 {
		t.meant = t.command.Numbers()
	}
	// Were the meaning worked out anew after a crash, it could fall on another proposal.
	if t.meant == nil {
		if t.meant, err = t.impliedProposals(ctx); err != nil {
			return err
		}
		if t.meant == nil {
			return nil
		}
		if err := t.hub.store.KeepMeaning(ctx, store.KeepMeaningParams{ID: t.row, Meant: t.meant}); err != nil {
			return err
		}
	}
	for _, id := range t.meant {
		if err := t.decideOne(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

var cardHeading = regexp.MustCompile(`\*\*#(\d+) `)

// impliedProposals returns the proposals that a reply with no number is about. If that is not
// certain, it asks for the number and returns none.
func (t *turn) impliedProposals(ctx context.Context) ([]int64, error) {
	here, later, err := t.waitingHere(ctx)
	if err != nil {
		return nil, err
	}
	pulled, err := t.hub.store.PulledSince(ctx, store.PulledSinceParams{Transport: t.Account(), Thread: t.Thread, Since: t.hub.Now().Add(-swapWindow)})
	if err != nil {
		return nil, err
	}
	// What counts is how many were pending when it was written, which may be long ago.
	closed, err := t.hub.store.ClosedUnseen(ctx, store.ClosedUnseenParams{Transport: t.Account(), Thread: t.Thread, Position: t.Position})
	if err != nil {
		return nil, err
	}
	interrupted, err := t.followsNotice(ctx)
	if err != nil {
		return nil, err
	}
	ask := func(why string, among []change.Proposal) ([]int64, error) {
		return nil, t.ignore(ctx, 0, why, t.askNumber(among))
	}
	quoted := cardHeading.FindStringSubmatch(t.Quote)
	switch {
	case len(here) == 0 && len(later) > 0:
		return nil, t.ignore(ctx, later[0].ID, fmt.Sprintf("it is older than the card of #%d", later[0].ID), "Read the card, then answer again.")
	case len(here) == 0:
		elsewhere, err := t.hub.Gate.Pending(ctx)
		if err != nil {
			return nil, err
		}
		return ask("nothing is pending in this thread", elsewhere)
	case t.Elsewhere:
		return ask("it was not written in the card's thread", here)
	case t.MaybeMoved:
		return ask("it or the card was moved here after it was written", here)
	case pulled && t.command.Verb != reply.Reject:
		return ask("a card in this thread was withdrawn a moment ago", here)
	case t.command.Verb == reply.OkAll:
		return t.freeProposals(ctx, here)
	case len(here) > 1:
		return ask(fmt.Sprintf("%d proposals are pending in this thread", len(here)), here)
	case closed:
		return ask("another proposal was pending in this thread when it was written", here)
	case quoted != nil && quoted[1] != strconv.FormatInt(here[0].ID, 10):
		return ask("it quotes the card of another proposal", here)
	case t.ReplyTo != "":
		return ask("it replies to a message that is no card", here)
	case interrupted:
		return ask("something else was posted after the card", here)
	}
	return []int64{here[0].ID}, nil
}

// followsNotice reports whether a plain yes or no may be meant for a notice, such as a reminder or a brief,
// that was posted after the last waiting card of its thread. A private chat is one thread for all of them.
func (t *turn) followsNotice(ctx context.Context) (bool, error) {
	if !t.plainYesOrNo() || t.Name() == Terminal {
		return false, nil
	}
	notice, err := t.lastInThread(ctx, noticeKeys)
	if err != nil || notice.Position == 0 {
		return false, err
	}
	cards, err := t.cards(ctx, 0)
	return !slices.ContainsFunc(cards, func(card postedCard) bool {
		return card.in(t.Thread) && card.posts[0].Position > notice.Position && card.posts[0].Position < t.Position
	}), err
}

func (t *turn) askNumber(among []change.Proposal) string {
	if len(among) == 0 {
		return "Nothing else is pending either."
	}
	word := "go"
	if t.command.Verb == reply.Reject {
		word = "no"
	}
	return fmt.Sprintf("Which one? Give its number, as in `%s %d`.\n%s", word, among[0].ID, card.List(among[:min(len(among), 10)]).Markdown())
}

// freeProposals picks what `ok all` takes, and says what it leaves, and why.
func (t *turn) freeProposals(ctx context.Context, here []change.Proposal) (free []int64, err error) {
	pending, err := t.hub.Gate.Pending(ctx)
	if err != nil {
		return nil, err
	}
	const mostNamed = 20
	m, left, elsewhere := message.New("`ok all` leaves what needs an answer of its own:"), 0, 0
	for _, p := range pending {
		var why string
		switch {
		case !slices.ContainsFunc(here, func(h change.Proposal) bool { return h.ID == p.ID }):
			elsewhere++
			continue
		case p.Destructive:
			why = "it " + p.Danger()
		case p.Tier != change.Free:
			why = "it is in the approval tier"
		case p.NeedsNumber:
			why = fmt.Sprintf("it took the place of #%d", p.Replaces)
		default:
			free = append(free, p.ID)
			continue
		}
		if left++; left <= mostNamed {
			m.Line("* #%d %s, since %s: `go %[1]d`", p.ID, message.Inline(p.Title, 60), why)
		}
	}
	if left > mostNamed {
		m.Line("* and %d more: see `pending`", left-mostNamed)
	}
	if elsewhere > 0 {
		m.Line("* %d with no card above it in this thread: see `pending`", elsewhere)
	}
	if left+elsewhere == 0 {
		return free, nil
	}
	return free, t.answer(ctx, "left", m)
}

func (t *turn) decideOne(ctx context.Context, id int64) error {
	g := t.hub.Gate
	p, err := g.Get(ctx, id)
	if err != nil {
		return t.reportResult(ctx, p, err)
	}
	// After a crash, the reply must not take its own work for someone else's, and tell of it again.
	if p.State.Open() && !slices.Contains(t.foundOpen, id) {
		if err := t.hub.store.KeepFoundOpen(ctx, store.KeepFoundOpenParams{ID: t.row, Proposal: id}); err != nil {
			return err
		}
		t.foundOpen = append(t.foundOpen, id)
	}
	d := change.Decision{By: t.actor, Reason: text.Clip(t.command.Reason, change.MaxReason), Go: t.command.SaidGo, Named: t.command.ID != 0}
	if p.Destructive && (len(t.command.Several) > 1 || t.command.Implied) { // It needs a go of its own, with its number.
		d.Named = false
	}
	if t.command.Verb == reply.Reject {
		p, err = g.Reject(ctx, id, d)
		return t.reportResult(ctx, p, err)
	}
	if p.State == change.Pending && t.Kind != transport.Pressed { // Buttons come with the last part of a card.
		if why, next, err := t.whyCardUnseen(ctx, id); err != nil {
			return err
		} else if why != "" {
			return t.ignore(ctx, id, why, next)
		}
	}
	p, err = g.Approve(ctx, id, d)
	return t.reportResult(ctx, p, err)
}

// whyCardUnseen says why the reply cannot have been an answer to the proposal's whole, true
// card, and what to do about it. It returns "" if it can.
func (t *turn) whyCardUnseen(ctx context.Context, id int64) (why, next string, err error) {
	cards, err := t.cards(ctx, id)
	if err != nil {
		return "", "", err
	}
	cards = slices.DeleteFunc(cards, func(c postedCard) bool {
		reactedTo := slices.ContainsFunc(c.posts, func(p store.CardPostsRow) bool { return p.MessageID == t.Message })
		return c.proposal != id || !c.complete() || (t.Kind == transport.Reacted && !reactedTo)
	})
	if len(cards) == 0 {
		return fmt.Sprintf("the card of #%d has not been posted here in full", id), fmt.Sprintf("Wait for it or ask with `show %d`, then answer again.", id), nil
	}
	cards = slices.DeleteFunc(cards, func(c postedCard) bool {
		last := c.posts[len(c.posts)-1]
		return last.Position >= t.Position && (t.Kind != transport.Reacted || last.MessageID != t.Message)
	})
	if len(cards) == 0 {
		return fmt.Sprintf("it is older than the card of #%d", id), "Read the whole card, then answer again.", nil
	}
	// The card that it answers is the latest in its own thread, or else the latest of all.
	card := cards[len(cards)-1]
	for _, c := range cards {
		if c.in(t.Thread) {
			card = c
		}
	}
	history, ok := t.Transport.(transport.History)
	if !ok { // Nobody but Aerie can edit its posts there.
		return "", "", nil
	}
	posts, err := t.hub.store.Posts(ctx, card.id)
	for _, post := range posts {
		intact := false
		if !post.Edited {
			if intact, err = history.Intact(ctx, post.MessageID, storedPost(post)); err != nil {
				return "", "", t.serverFailure(err)
			}
		}
		if !intact {
			return fmt.Sprintf("the card of #%d was edited or deleted after it was posted, or the bot can no longer read it", id), fmt.Sprintf("`show %d` posts the true one; answer that.", id), nil
		}
	}
	return "", "", err
}
