package mattermost

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// keyProp marks a post, so that it can be found again after a send with no answer.
const keyProp = "aerie_post"

type newPost struct {
	Channel string            `json:"channel_id"`
	Root    string            `json:"root_id,omitempty"`
	Message string            `json:"message"`
	Files   []string          `json:"file_ids,omitempty"`
	Props   map[string]string `json:"props,omitempty"`
	// Pending makes the server drop a repeat within 30 s, such as one that overtakes the first.
	Pending string `json:"pending_post_id,omitempty"`
}

func (t *Transport) Send(ctx context.Context, p transport.Post) (transport.Receipt, error) {
	if channelID, root, placed := strings.Cut(p.Thread, "/"); placed {
		made, err := t.create(ctx, channelID, root, p)
		if root == "" { // What was meant for one person never goes to a channel.
			return made.receipt(true), rest.Refusal(err, http.StatusForbidden)
		}
		answer := rest.Answer(err)
		if answer.Status != http.StatusForbidden && !strings.Contains(answer.Code, "root_id") && !strings.Contains(answer.Code, "deleted") {
			return made.receipt(false), err
		}
	}
	home := t.channelFor(p.Channel)
	if home == "" || !t.server.Get().heard {
		return transport.Receipt{}, transport.ErrOutside
	}
	made, err := t.create(ctx, home, "", p)
	if answer := rest.Answer(err); answer.Status == http.StatusForbidden && !errors.Is(err, transport.ErrRefused) {
		err = change.Errorf(change.ErrForbidden, "the bot may not post in the Mattermost channel %q", cmp.Or(p.Channel, t.account.Channels[0])).Hintf("add it to the channel, and let it post there")
	}
	return made.receipt(false), err
}

func (t *Transport) create(ctx context.Context, channelID, root string, p transport.Post) (post, error) {
	body := newPost{Channel: channelID, Root: root, Message: p.Text, Props: map[string]string{keyProp: p.Key}, Pending: t.server.Get().self.ID + ":" + p.Key}
	if p.FileName != "" { // anew for each try, since a file attaches only once
		uploaded, err := call[struct {
			Files []struct{ ID string } `json:"file_infos"`
		}](ctx, t, rest.Upload("/files", "files", p.FileName, p.File, "channel_id", channelID))
		if err != nil {
			return post{}, rest.Refusal(err, http.StatusForbidden, http.StatusNotImplemented)
		}
		for _, file := range uploaded.Files {
			body.Files = append(body.Files, file.ID)
		}
	}
	made, err := call[post](ctx, t, rest.PostJSON("/posts", body))
	return made, rest.Refusal(err)
}

// Find looks in the post's own channel, and in the one for a new thread, where Send may have turned.
func (t *Transport) Find(ctx context.Context, p transport.Post, after int64) (transport.Receipt, bool, error) {
	s, pages := t.server.Get(), math.MaxInt
	if after == 0 {
		pages = 5
	}
	channelID, root, _ := strings.Cut(p.Thread, "/")
	for _, id := range slices.Compact([]string{channelID, t.channelFor(p.Channel)}) {
		if id == "" {
			continue
		}
		posts, err := t.history(ctx, id, after, pages)
		if err != nil && !gone(err) {
			return transport.Receipt{}, false, err
		}
		for _, found := range posts {
			if found.User == s.self.ID && string(found.Props[keyProp]) == strconv.Quote(p.Key) {
				return found.receipt(id == channelID && root == ""), true, nil
			}
		}
	}
	return transport.Receipt{}, false, nil
}

// Intact goes by edit_at, which alone shows that an administrator rewrote the bot's post.
func (t *Transport) Intact(ctx context.Context, id string, p transport.Post) (bool, error) {
	now, err := call[post](ctx, t, rest.Get("/posts/"+id))
	if gone(err) {
		return false, nil
	}
	return now.EditedAt == 0 && now.DeletedAt == 0 && (p.FileName == "" || len(now.Files) > 0), err
}

func (t *Transport) Direct(ctx context.Context, user string) (string, error) {
	between, err := call[channel](ctx, t, rest.PostJSON("/channels/direct", []string{t.server.Get().self.ID, user}))
	return between.ID + "/", err
}

// Defuse makes a link of a URL such as https://social.test/@name, with its text as code, since the server
// finds a mention even there. A stray backtick could undo that, which the second pass sees.
func (t *Transport) Defuse(markdown string) string {
	bot := t.server.Get().self.Name
	markdown = transport.DefuseNames(markdown, bot, func(url string, linked bool) string {
		if linked {
			return "`" + url + "`"
		}
		return "[`" + url + "`](" + url + ")"
	})
	return transport.DefuseNames(markdown, bot, func(url string, _ bool) string { return strings.ReplaceAll(url, "@", "@"+transport.Break) })
}
