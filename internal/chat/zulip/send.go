package zulip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change/text"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// destination is a topic of a channel, or the users of a direct conversation.
type destination struct {
	stream int64
	topic  string
	users  string
}

func (to destination) thread() string {
	if to.stream == 0 {
		return "dm/" + to.users
	}
	return topicThread(to.stream, to.topic)
}

func (t *Transport) Send(ctx context.Context, post transport.Post) (transport.Receipt, error) {
	to, err := t.destination(ctx, post)
	if err != nil {
		return transport.Receipt{}, err
	}
	content := fenceQuotes(post.Text)
	if post.FileName != "" {
		file, err := call[struct{ URL, URI string }](ctx, t, rest.Upload("/user_uploads", "filename", post.FileName, post.File))
		if err != nil {
			return transport.Receipt{}, rest.Refusal(err)
		}
		content += fmt.Sprintf("\n[%s](%s)", post.FileName, cmp.Or(file.URL, file.URI))
	}
	receipt, err := t.post(ctx, to, content)
	// The channel may be closed to the bot. If it is the content that is refused, it is refused in the first channel too.
	// What was meant for one person never goes there.
	if rest.Answer(err).Status == http.StatusBadRequest && to.stream != 0 && to.stream != t.server.Get().home {
		if to, err = t.newTopic("", post.Subject); err == nil {
			receipt, err = t.post(ctx, to, content)
		}
	}
	if rest.Answer(err).Code == "STREAM_DOES_NOT_EXIST" {
		return receipt, transport.ErrOutside
	}
	return receipt, rest.Refusal(err)
}

func (t *Transport) destination(ctx context.Context, post transport.Post) (destination, error) {
	thread := post.Thread
	if post.Message != "" && !strings.HasPrefix(thread, "dm/") {
		m, found, err := t.message(ctx, post.Message)
		switch {
		case err != nil:
			return destination{}, err
		case found && t.server.Get().subscribed[m.StreamID]:
			return destination{stream: m.StreamID, topic: m.Topic}, nil
		case found:
			thread = m.thread(t.server.Get().self)
		}
	}
	where, name, _ := strings.Cut(thread, "/")
	if where == "dm" {
		return destination{users: name}, nil
	}
	if stream, err := strconv.ParseInt(where, 10, 64); err == nil && t.server.Get().subscribed[stream] {
		return destination{stream: stream, topic: name}, nil
	}
	return t.newTopic(post.Channel, post.Subject)
}

// newTopic leaves room for the mark of a resolved topic, since the server cuts a long
// name silently. The name keeps nothing that a notice about it could render.
func (t *Transport) newTopic(channel, subject string) (destination, error) {
	s := t.server.Get()
	stream := cmp.Or(s.channels[channel], s.home)
	if stream == 0 {
		return destination{}, transport.ErrOutside
	}
	subject = strings.NewReplacer("@", "", "*", "", "`", "", "[", "(", "]", ")", ">", ")", "<", "(").Replace(subject)
	return destination{stream: stream, topic: text.Line(subject, s.longestTopic-2)}, nil
}

func (t *Transport) post(ctx context.Context, to destination, content string) (transport.Receipt, error) {
	const emptyTopicFrom = 370
	req := rest.PostForm("/messages", "type", "stream", "to", decimal(to.stream), "topic", to.topic, "content", content)
	if to.stream == 0 {
		req = rest.PostForm("/messages", "type", "direct", "to", "["+to.users+"]", "content", content)
	}
	sent, err := call[struct{ ID int64 }](ctx, t, req)
	if to.topic != "" && badRequest(err) && t.server.Get().level >= emptyTopicFrom {
		// The channel may take only the empty topic. If it does not take that either, the first refusal says why.
		receipt, again := t.post(ctx, destination{stream: to.stream}, content)
		if rest.Answer(again).Status != http.StatusBadRequest {
			return receipt, again
		}
	}
	if err == nil && to.stream != 0 && to.topic == "" { // The server has a name of its own for that topic.
		m, found, err := t.message(ctx, decimal(sent.ID))
		if found || err != nil {
			return m.receipt(t.server.Get().self), err
		}
	}
	return transport.Receipt{Place: transport.Place{Thread: to.thread(), Message: decimal(sent.ID)}, Position: sent.ID}, err
}

// Find goes by the text and the place, since Zulip has no key for a message. The text alone does
// not do: an answer with the same words may have passed this post on its way to another thread.
func (t *Transport) Find(ctx context.Context, post transport.Post, after int64) (receipt transport.Receipt, found bool, err error) {
	to, err := t.destination(ctx, post)
	if err != nil && !errors.Is(err, transport.ErrOutside) {
		return receipt, false, err
	}
	var messages []message
	if after > 0 {
		messages, err = t.since(ctx, after, 0)
	} else {
		messages, err = t.newest(ctx, 0, "1000")
	}
	self := t.server.Get().self
	for _, m := range messages {
		beganThread := post.Place == transport.Place{} && !m.direct()
		if m.Sender == self && reads(m, post) && (beganThread || m.thread(self) == to.thread()) {
			return m.receipt(self), true, nil
		}
	}
	return receipt, false, err
}

// reads reports whether m holds the post's text, and nothing else but its file's link.
func reads(m message, post transport.Post) bool {
	more, ok := strings.CutPrefix(m.Content, strings.TrimSpace(fenceQuotes(post.Text)))
	if post.FileName == "" {
		return ok && strings.TrimSpace(more) == ""
	}
	link, linked := strings.CutPrefix(strings.TrimSpace(more), "["+post.FileName+"](")
	return ok && linked && !strings.ContainsAny(link, " \n")
}

func (t *Transport) Intact(ctx context.Context, id string, post transport.Post) (bool, error) {
	m, found, err := t.message(ctx, id)
	edited := (m.EditedAt != 0 && t.server.Get().level >= movesApart) || slices.ContainsFunc(m.History, func(r revision) bool { return r.Before != nil })
	return found && reads(m, post) && !edited, err
}
