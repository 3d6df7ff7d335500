package mattermost

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/chat/reply"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

type post struct {
	ID        string `json:"id"`
	User      string `json:"user_id"`
	Channel   string `json:"channel_id"`
	Root      string `json:"root_id"`
	Message   string `json:"message"`
	Type      string `json:"type"`
	Remote    string `json:"remote_id"`
	CreatedAt int64  `json:"create_at"`
	EditedAt  int64  `json:"edit_at"`
	DeletedAt int64  `json:"delete_at"`
	// Props are anyone's to set, so one can be a reason to refuse and never a reason to trust.
	Props map[string]json.RawMessage `json:"props"`
	Files []string                   `json:"file_ids"`
}

func (p post) receipt(isDirect bool) transport.Receipt {
	thread := p.Channel + "/" + cmp.Or(p.Root, p.ID)
	if isDirect {
		thread = p.Channel + "/"
	}
	return transport.Receipt{Place: transport.Place{Thread: thread, Message: p.ID}, Position: p.CreatedAt}
}

// said is the event for a post as it stands, unless it is the bot's own or a notice.
// The caller holds catching.
func (t *Transport) said(p post) (transport.Event, bool) {
	s, kind := t.server.Get(), t.types[p.Channel]
	self := s.self
	e := transport.Event{Kind: transport.Said, Key: "post " + p.ID, Receipt: p.receipt(direct(kind)), User: p.User, Taint: p.taint(), At: time.UnixMilli(p.CreatedAt)}
	mention := regexp.MustCompile(`^(?i:@` + regexp.QuoteMeta(self.Name) + `)(?:[,:]\s*|\s+|$)`)
	rest := strings.TrimSpace(p.Message)
	e.Quote, e.Text = reply.Unquote(mention.ReplaceAllString(rest, ""))
	named := regexp.MustCompile(`(?i)(?:^|[^\pL\pN])@` + regexp.QuoteMeta(self.Name) + `[._-]*(?:[^\pL\pN._-]|$)`)
	e.Addressed = kind == "D" || mention.MatchString(rest) || named.MatchString(e.Text)
	e.Elsewhere = kind != "D" && !slices.Contains(slices.Collect(maps.Values(s.channels)), p.Channel)
	e.Text = mention.ReplaceAllString(e.Text, "")
	return e, p.User != self.ID && p.DeletedAt == 0 && !strings.HasPrefix(p.Type, "system_")
}

// taint says why a post may not be its user's own words. A webhook needs no credential
// but its URL, and posts under the id of whoever made it.
func (p post) taint() string {
	for _, sign := range [][2]string{
		{"from_webhook", "a webhook"}, {"from_bot", "a bot"}, {"from_oauth_app", "an app"},
		{"from_plugin", "a plugin"}, {"override_username", "an integration"},
	} {
		if _, present := p.Props[sign[0]]; present {
			return "it was posted by " + sign[1]
		}
	}
	switch {
	case p.Remote != "":
		return "it was mirrored from another server"
	case p.EditedAt != 0:
		return "it was edited"
	case p.Type != "":
		return "it is not an ordinary post"
	}
	return ""
}

type reaction struct {
	User      string `json:"user_id"`
	Post      string `json:"post_id"`
	Emoji     string `json:"emoji_name"`
	Remote    string `json:"remote_id"`
	CreatedAt int64  `json:"create_at"`
}

var skinTone = regexp.MustCompile(`_(?:light|medium_light|medium|medium_dark|dark)_skin_tone$`)

// event is the event for a reaction that means something. The server keeps each name as
// it was given, so one emoji has several.
func (r reaction) event(self user) (transport.Event, bool) {
	e := transport.Event{Kind: transport.Reacted, Key: fmt.Sprint("reaction ", r.Post, " ", r.User, " ", r.Emoji, " ", r.CreatedAt), User: r.User}
	e.Message, e.Position = r.Post, r.CreatedAt
	switch skinTone.ReplaceAllString(r.Emoji, "") {
	case "+1", "thumbsup", "white_check_mark":
		e.Text = transport.Thumb
	case "-1", "thumbsdown":
		e.Text = transport.ThumbDown
	}
	if r.Remote != "" {
		e.Taint = "it was mirrored from another server"
	}
	return e, e.Text != "" && r.User != self.ID
}

// history returns a channel's posts that were made at or after a time, newest first, from
// at most so many pages. It pages back from the newest, because since= leaves holes and
// after= skips posts of the same millisecond. A post may come twice.
func (t *Transport) history(ctx context.Context, channelID string, from int64, pages int) (posts []post, err error) {
	const perPage = 200
	for n := range pages {
		page, err := call[struct {
			Order []string
			Posts map[string]post // also holds the roots of older threads
		}](ctx, t, rest.Get("/channels/"+channelID+"/posts", "page", strconv.Itoa(n), "per_page", strconv.Itoa(perPage)))
		if err != nil {
			return nil, err
		}
		for _, id := range page.Order {
			if page.Posts[id].CreatedAt < from {
				return posts, nil
			}
			posts = append(posts, page.Posts[id])
		}
		if len(page.Order) < perPage {
			break
		}
	}
	return posts, nil
}
