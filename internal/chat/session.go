package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"aerie/internal/chat/reply"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
)

const (
	// Terminal is the name of the transport whose posts `aerie chat` reads.
	Terminal = "terminal"
	// Owner is the actor behind the owner's token.
	Owner = "owner"
	// shown is the cursor of the last post that some terminal has been given.
	shown = "shown"
)

// Page is a run of the terminal's posts. Its JSON form is public.
type Page struct {
	Posts []Line `json:"posts"`
	// Next is the position to read on from.
	Next int64 `json:"next"`
}

// Line is one post, in Markdown.
type Line struct {
	Position int64  `json:"position"`
	Text     string `json:"text"`
}

func (h *Hub) terminalLink() (*link, error) {
	links := *h.links.Load()
	if i := slices.IndexFunc(links, func(l *link) bool { return l.Name() == Terminal }); i >= 0 {
		return links[i], nil
	}
	return nil, errors.New("chat has stopped")
}

// Join begins a terminal session with the last briefs and alerts that no terminal has shown,
// and then the cards of all that is pending, or the summaries that stand for them.
func (h *Hub) Join(ctx context.Context) (Page, error) {
	page := Page{Posts: []Line{}}
	l, err := h.terminalLink()
	if err != nil {
		return page, err
	}
	// Their jobs may not have run yet, and a first line typed must find its card posted.
	if err := errors.Join(h.announcePending(ctx), l.endBursts(ctx), l.flush(ctx)); err != nil {
		return page, err
	}
	if page.Next, err = h.store.LastPosition(ctx, l.Account()); err != nil {
		return page, err
	}
	from, _, err := l.inbox.Cursor(ctx, shown)
	if err != nil {
		return page, err
	}
	missed, err := h.store.NoticesBetween(ctx, store.NoticesBetweenParams{Transport: l.Account(), After: from, Upto: page.Next})
	if err != nil {
		return page, err
	}
	for _, row := range slices.Backward(missed) {
		page.Posts = append(page.Posts, Line(row))
	}
	rows, err := h.store.WaitingPosts(ctx, store.WaitingPostsParams{Transport: l.Account(), Upto: page.Next})
	if err != nil {
		return page, err
	}
	for _, row := range rows {
		page.Posts = append(page.Posts, Line(row))
	}
	summaries, err := h.store.WaitingSummaries(ctx, store.WaitingSummariesParams{Transport: l.Account(), Upto: page.Next})
	if err != nil {
		return page, err
	}
	for _, row := range summaries {
		page.Posts = append(page.Posts, Line(row))
	}
	return page, l.inbox.Advance(ctx, shown, page.Next)
}

// Read returns the terminal's posts after a position. If there are none, it waits for
// some until ctx ends, and then returns an empty page.
func (h *Hub) Read(ctx context.Context, after int64) (Page, error) {
	l, err := h.terminalLink()
	if err != nil {
		return Page{}, err
	}
	for {
		progressed := *l.progressed.Load()
		page, err := h.page(context.WithoutCancel(ctx), after)
		if err != nil || len(page.Posts) > 0 {
			return page, err
		}
		select {
		case <-progressed:
		case <-ctx.Done():
			return page, nil
		}
	}
}

// Say acts on a line that was typed with the posts up to seen on the screen. It returns
// when the work is done, with all that has been posted since.
func (h *Hub) Say(ctx context.Context, line string, seen int64) (Page, error) {
	l, err := h.terminalLink()
	if err != nil {
		return Page{}, err
	}
	last, err := h.store.LastPosition(ctx, l.Account())
	if err != nil {
		return Page{}, err
	}
	e := transport.Event{Kind: transport.Said, User: Owner, Addressed: true, Key: rand.Text(), At: h.Now()}
	e.Quote, e.Text = reply.Unquote(line)
	e.Thread, e.Message, e.Position = Terminal, e.Key, min(seen, last)+1
	if err := l.inbox.Hear(ctx, e); err != nil {
		return Page{}, err
	}
	if err := errors.Join(l.await(ctx, e.Key), l.flush(ctx)); err != nil {
		return Page{}, err
	}
	return h.page(ctx, seen)
}

func (h *Hub) page(ctx context.Context, after int64) (Page, error) {
	page := Page{Posts: []Line{}, Next: after}
	rows, err := h.store.PostsAfter(ctx, store.PostsAfterParams{Transport: Terminal, After: after})
	for _, row := range rows {
		page.Posts, page.Next = append(page.Posts, Line(row)), row.Position
	}
	if len(rows) > 0 {
		err = h.store.AdvanceCursor(ctx, store.AdvanceCursorParams{Transport: Terminal, Name: shown, Position: page.Next})
	}
	return page, err
}
