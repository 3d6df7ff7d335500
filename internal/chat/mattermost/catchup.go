package mattermost

import (
	"cmp"
	"context"
	"math"
	"slices"

	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

const (
	// Each channel's id names its cursor: the time from which its posts may be unheard.
	// The cursor begun says only that there has been a first catch-up.
	begun = "begun"
	// A post can appear a little after a later one, so a cursor stays this many ms behind.
	overlap = 5000
)

// CatchUp reads each of the bot's channels on from its cursor, and the reactions to each
// waiting card. It passes them on in the order in which they were made.
func (t *Transport) CatchUp(ctx context.Context, in transport.Inbox) error {
	t.catching.Lock()
	defer t.catching.Unlock()
	s := t.server.Get()
	if s.team == "" { // the bot is in no channel, which inspect reports
		return nil
	}
	_, notFirst, err := in.Cursor(ctx, begun)
	if err != nil {
		return err
	}
	heard, err := t.reactions(ctx, in, s.self)
	if err != nil {
		return err
	}
	channels, err := call[[]channel](ctx, t, rest.Get("/users/me/teams/"+s.team+"/channels"))
	if err != nil && !gone(err) {
		return err
	}
	reached := map[string]int64{begun: 0}
	for _, c := range channels {
		from, known, err := in.Cursor(ctx, c.ID)
		if err != nil {
			return err
		}
		// What a channel held before the bot first saw it is no answer. A direct
		// conversation that is new, though, was begun in order to say something.
		past, pages := !known && (!notFirst || !direct(c.Type)), math.MaxInt
		if past {
			pages = 1
		}
		posts, err := t.history(ctx, c.ID, from, pages)
		if gone(err) { // The bot has just left it.
			continue
		}
		if err != nil {
			return err
		}
		reached[c.ID], t.types[c.ID] = from, c.Type
		for _, p := range slices.Backward(posts) {
			if past {
				reached[c.ID] = p.CreatedAt + 1
				continue
			}
			reached[c.ID] = p.CreatedAt - overlap
			if e, ok := t.said(p); ok {
				heard = append(heard, e)
			}
		}
	}
	slices.SortStableFunc(heard, func(a, b transport.Event) int { return cmp.Compare(a.Position, b.Position) })
	if err := in.Hear(ctx, heard...); err != nil {
		return err
	}
	for _, c := range append(channels, channel{ID: begun}) {
		if position, read := reached[c.ID]; read {
			if err := in.Advance(ctx, c.ID, position); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Transport) reactions(ctx context.Context, in transport.Inbox, self user) (heard []transport.Event, err error) {
	waiting, err := in.Waiting(ctx)
	if err != nil {
		return nil, err
	}
	for _, card := range waiting {
		reactions, err := call[[]reaction](ctx, t, rest.Get("/posts/"+card.Message+"/reactions"))
		if err != nil && !gone(err) {
			return nil, err
		}
		for _, r := range reactions {
			if e, ok := r.event(self); ok {
				heard = append(heard, e)
			}
		}
	}
	return heard, nil
}
