package chat

import (
	"context"
	"slices"

	"aerie/internal/change"
	"aerie/internal/chat/store"
)

func noticeKey(key string) string { return "notice " + key }

// Posting says how far the notice with that key has come, on the chat where it is least far.
// A chat that is no longer set up does not count.
func (h *Hub) Posting(ctx context.Context, key string) (change.Posting, error) {
	rows, err := h.store.CopiesOf(ctx, noticeKey(key))
	if err != nil || len(rows) == 0 {
		return change.Sending, err
	}
	all := []change.Posting{}
	for _, l := range *h.links.Load() {
		if i := slices.IndexFunc(rows, func(r store.CopiesOfRow) bool { return r.Transport == l.Account() }); i >= 0 {
			all = append(all, l.posting(ctx, rows[i]))
		}
	}
	if len(all) > 0 {
		return slices.Min(all), nil
	}
	if slices.ContainsFunc(rows, func(r store.CopiesOfRow) bool { return r.State != "sent" }) {
		return change.Held, nil
	}
	return change.Posted, nil
}

func (l *link) posting(ctx context.Context, row store.CopiesOfRow) change.Posting {
	switch status := l.status(); {
	case row.State == "sent":
		return change.Posted
	case row.State == "refused":
		return change.NotPosted
	case !status.Connected || status.Problem != "" || row.RetryAt != nil || (row.MayWait && l.hub.Delivery(ctx).Focused):
		return change.Held
	}
	return change.Sending
}
