package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
)

const (
	// Prose takes about four bytes a token, and code and JSON fewer.
	bytesPerToken  = 3
	framing        = 16 // bytes around a message, call or result
	shortestResult = 300
	clipMark       = "\n[clipped: the rest does not fit the model's window]"
)

// ErrTooLong is the class of the error for a request that does not fit the model's window.
var ErrTooLong = fmt.Errorf("too long for the window: %w", change.ErrTooLarge)

func tokens(bytes int) int64 { return int64((bytes + bytesPerToken - 1) / bytesPerToken) }

func (m Message) size() int {
	n := framing + len(m.Text)
	for _, c := range m.Calls {
		n += framing + len(c.Name) + len(c.Arguments)
	}
	for _, r := range m.Results {
		n += framing + len(r.Text)
	}
	if m.original != nil {
		return max(n, int(m.original.tokens)*bytesPerToken)
	}
	return n
}

func (r Request) size() int {
	n := len(r.System)
	for _, t := range r.Tools {
		if t.Unlisted {
			continue
		}
		n += framing + len(t.Name) + len(t.Description) + len(t.Schema)
	}
	for _, m := range r.Messages {
		n += m.size()
	}
	return n
}

// Tokens estimates the request's size.
func (r Request) Tokens() int64 { return tokens(r.size()) }

// Room returns how many more bytes the request can take inside a window of that many tokens.
func (r Request) Room(window int64) int { return int(window)*bytesPerToken - r.size() }

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most-len(clipMark)], "") + clipMark
}

// send asks the provider for the next message. A request's size is only an estimate, and most servers
// do not tell their window, so a request that is refused as too long is shortened and sent again.
// Usage is set beside an error too, if the server reported any.
func (c *conversation) send(ctx context.Context, provider Provider) (Response, error) {
	sent, err := c.fit()
	if err != nil {
		return Response{}, err
	}
	res, err := provider.Complete(ctx, sent)
	for errors.Is(err, ErrTooLong) {
		c.window = sent.Tokens() * 3 / 4
		shorter, _ := c.fit() // The shortest form is worth a try even if it is over this guess.
		if shorter.size() >= sent.size() {
			break
		}
		sent, c.window = shorter, max(c.window, shorter.Tokens())
		res, err = provider.Complete(ctx, sent)
	}
	// Some servers report no usage, which must not lift the limits.
	if err == nil && res.Usage == (Usage{}) {
		res.Usage = Usage{Input: sent.Tokens(), Output: tokens(res.Message.size())}
	}
	return res, err
}

// fit returns the next request, inside the window. To make room it drops the oldest turns, never the
// last, and then clips results, the oldest first. What it takes out stays out for the rest of the run.
// If that is not enough, it returns the shortest request that it can make, and ErrTooLong.
func (c *conversation) fit() (Request, error) {
	req, window := &c.Request, c.window
	if len(req.Messages) == 0 {
		return Request{}, change.Errorf(change.ErrInvalid, "there is nothing to ask the model").Hintf("write a message")
	}
	over := func() int {
		if window <= 0 {
			return 0
		}
		return -req.Room(window)
	}
	if over() > 0 {
		markTrimmed(req.Messages)
	}
	for over() > 0 {
		next := slices.IndexFunc(req.Messages[1:], func(m Message) bool { return m.Role == User && len(m.Results) == 0 })
		if next < 0 {
			break
		}
		req.Messages = req.Messages[1+next:]
	}
	for _, m := range req.Messages {
		for i, r := range m.Results {
			m.Results[i].Text = clip(r.Text, max(len(r.Text)-over(), shortestResult))
		}
	}
	fitted := Request{System: req.System, Messages: alternate(req.Messages), Tools: req.Tools}
	if over() > 0 {
		return fitted, change.Errorf(ErrTooLong, "the request takes about %d tokens, and the model's window is %d", req.Tokens(), window).
			Hintf("shorten the message or the prompt, raise model.window, or use a model with a larger window")
	}
	return fitted, nil
}

// markTrimmed notes that what comes before the model's messages is no longer as it saw that.
func markTrimmed(messages []Message) {
	for _, m := range messages {
		if m.original != nil {
			m.original.trimmed = true
		}
	}
}
