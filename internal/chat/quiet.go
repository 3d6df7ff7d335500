package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
)

// Holds is what keeps messages waiting, or from ringing, at one time.
type Holds struct{ Focus, QuietHours bool }

// Holds returns those of now. Maintain has work to do when they change.
func (h *Hub) Holds(ctx context.Context) Holds { return Holds{h.Delivery(ctx).Focused, h.quiet()} }

func (h *Hub) quiet() bool { return h.Settings().Chat.Quiet(h.LocalNow()) }

// ringAfterQuietHours rings once, when the quiet hours are over, for what was posted in them and still needs the owner.
func (l *link) ringAfterQuietHours(ctx context.Context) error {
	h := l.hub
	if h.Settings().Chat.QuietHours == "" || h.quiet() || l.Name() == Terminal {
		return nil
	}
	return pgx.BeginFunc(ctx, h.DB.Service, func(tx pgx.Tx) error {
		q := h.store.WithTx(tx)
		unrung, err := q.TakeUnrung(ctx, l.Account())
		if err != nil || len(unrung) == 0 {
			return err
		}
		var failures int
		var asked bool
		for _, row := range unrung {
			if asks(row) {
				asked = true
			} else {
				failures++
			}
		}
		m := message.New("Good morning.")
		waiting, err := h.Gate.Pending(ctx)
		if err != nil {
			return err
		}
		if asked = asked && len(waiting) > 0; asked {
			m.Blocks = slices.Concat(m.Blocks, card.Grouped(waiting).Blocks)
		}
		if failures > 0 {
			m.Line("\nFailures that were posted in the quiet hours: %d. `doctor` says how things stand.", failures)
		} else if !asked {
			return nil
		}
		return l.enqueueIn(ctx, q, outgoing{
			key: fmt.Sprint("morning ", unrung[0].ID), subject: "After the quiet hours", message: m, rings: true, channel: h.Delivery(ctx).Routes[change.Cards],
		})
	})
}

// asks reports whether a message that would have rung asks for an answer, and does not tell of a failure.
func asks(row store.TakeUnrungRow) bool {
	if row.CardOf != 0 {
		return row.CardState != string(change.Failed)
	}
	return strings.HasPrefix(row.Key, "reminder ") || strings.HasPrefix(row.Key, "summary ")
}
