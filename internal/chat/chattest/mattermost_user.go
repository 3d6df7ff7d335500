package chattest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"aerie/internal/chat/rest"
)

// MattermostUser implements User. A thread is "channel id/root id", or "dm".
type MattermostUser struct {
	t                testing.TB
	client           *rest.Client
	id, bot, botName string
	channel, dm      string

	mu    sync.Mutex
	marks []*mattermostMark
	seen  map[string]seenOnMattermost
	files map[string]string
}

// mattermostMark is how far a channel has been read.
type mattermostMark struct {
	channel string
	// first is the newest post when the user arrived, and last the newest since.
	first, last seenOnMattermost
	updated     int64
}

type seenOnMattermost struct {
	ID, Type, Message string
	User              string   `json:"user_id"`
	Channel           string   `json:"channel_id"`
	Root              string   `json:"root_id"`
	Files             []string `json:"file_ids"`
	Created           int64    `json:"create_at"`
	Updated           int64    `json:"update_at"`
	Deleted           int64    `json:"delete_at"`
}

var _ User = (*MattermostUser)(nil)

func jsonRequest[T any](method, path string, body T) rest.Request {
	return rest.Request{Method: method, Path: path, Body: []byte(inString(body)), ContentType: "application/json"}
}

// NewMattermostUser logs in to a real server or to the stand-in.
func NewMattermostUser(t testing.TB, url, token, team, channel, botID string) *MattermostUser {
	t.Helper()
	u := &MattermostUser{
		t: t, bot: botID, seen: map[string]seenOnMattermost{}, files: map[string]string{},
		client: &rest.Client{Base: strings.TrimSuffix(url, "/") + "/api/v4", Secret: token, Authorization: "Bearer " + token},
	}
	type named struct{ ID, Username string }
	u.id = must[named](t, u.client, rest.Get("/users/me")).ID
	u.botName = must[named](t, u.client, rest.Get("/users/"+botID)).Username
	u.channel = must[named](t, u.client, rest.Get("/teams/name/"+team+"/channels/name/"+channel)).ID
	u.dm = must[named](t, u.client, jsonRequest(http.MethodPost, "/channels/direct", []string{u.id, botID})).ID
	square := must[named](t, u.client, rest.Get("/teams/name/"+team+"/channels/name/town-square")).ID
	for _, id := range []string{u.channel, u.dm, square} {
		mark := &mattermostMark{channel: id}
		for _, p := range u.list(id, "per_page", "1") {
			mark.first, mark.last, mark.updated = p, p, p.Created
		}
		u.marks = append(u.marks, mark)
	}
	return u
}

// ID returns the user's own id.
func (u *MattermostUser) ID() string { return u.id }

func (u *MattermostUser) list(channel string, params ...string) (posts []seenOnMattermost) {
	page := must[struct {
		Order []string
		Posts map[string]seenOnMattermost
	}](u.t, u.client, rest.Get("/channels/"+channel+"/posts", params...))
	for _, id := range page.Order {
		posts = append(posts, page.Posts[id])
	}
	return posts
}

// readOn takes edits and deletions from since=, and new posts from after=, which has no holes.
func (u *MattermostUser) readOn(mark *mattermostMark) {
	const perPage, full, overlap = 200, 1000, 5
	note := func(p seenOnMattermost) {
		if p.Deleted != 0 {
			delete(u.seen, p.ID)
		} else if p.User == u.bot && p.Type == "" && p.Created > mark.first.Created {
			u.seen[p.ID] = p
		}
	}
	changed := u.list(mark.channel, "since", fmt.Sprint(max(mark.updated-overlap, 1)))
	for _, p := range changed {
		note(p)
		mark.updated = max(mark.updated, p.Updated)
	}
	if len(changed) >= full {
		maps.DeleteFunc(u.seen, func(_ string, p seenOnMattermost) bool { return p.Channel == mark.channel })
		mark.last = mark.first
	}
	after := mark.last.ID
	for page, more := 0, true; more; page++ {
		posts := u.list(mark.channel, "after", after, "page", fmt.Sprint(page), "per_page", fmt.Sprint(perPage))
		for _, p := range posts {
			if note(p); p.Created > mark.last.Created {
				mark.last = p
			}
		}
		more = len(posts) == perPage
	}
}

func (u *MattermostUser) post(p seenOnMattermost) Post {
	if p.Channel == u.dm {
		return Post{ID: p.ID, Thread: "dm", Text: p.Message}
	}
	return Post{ID: p.ID, Thread: p.Channel + "/" + cmp.Or(p.Root, p.ID), Text: p.Message}
}

// Posts implements User, as do the methods below.
func (u *MattermostUser) Posts() (posts []Post) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, mark := range u.marks {
		u.readOn(mark)
	}
	for _, seen := range slices.SortedFunc(maps.Values(u.seen), func(a, b seenOnMattermost) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	}) {
		p := u.post(seen)
		for _, id := range seen.Files {
			if _, have := u.files[id]; !have {
				content, attached := download(u.t, u.client, u.client.Base+"/files/"+id)
				if !attached { // A post can arrive before its file does.
					return posts
				}
				u.files[id] = content
			}
			p.File += u.files[id]
		}
		posts = append(posts, p)
	}
	return posts
}

func (u *MattermostUser) Say(thread, text string) Post {
	channel, root, _ := strings.Cut(cmp.Or(thread, u.channel), "/")
	if thread == "dm" {
		channel = u.dm
	}
	return u.post(must[seenOnMattermost](u.t, u.client, jsonRequest(http.MethodPost, "/posts", object{"channel_id": channel, "root_id": root, "message": text})))
}

func (u *MattermostUser) Direct(text string) Post { return u.Say("dm", text) }

var mattermostEmoji = map[Emoji]string{Thumb: "+1", DarkThumb: "+1_dark_skin_tone", Tick: "white_check_mark", ThumbDown: "-1", Smile: "smile"}

func (u *MattermostUser) React(p Post, e Emoji) {
	must[struct{}](u.t, u.client, jsonRequest(http.MethodPost, "/reactions", object{"user_id": u.id, "post_id": p.ID, "emoji_name": mattermostEmoji[e]}))
}

func (u *MattermostUser) Edit(p Post, text string) {
	must[struct{}](u.t, u.client, jsonRequest(http.MethodPut, "/posts/"+p.ID+"/patch", object{"message": text}))
}

func (u *MattermostUser) Mention() string { return "@" + u.botName + " " }

func (*MattermostUser) Quote(p Post) string {
	return "> " + strings.ReplaceAll(p.Text, "\n", "\n> ") + "\n\n"
}
