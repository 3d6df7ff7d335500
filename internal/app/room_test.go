package app_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/chattest"
	"aerie/internal/server/api"
)

// room is a world with the owner in a chat.
type room struct {
	*world
	owner chattest.User
	// stranger is in the channel but is no approver. Only a stand-in has one, or a network.
	stranger chattest.User
	network  *chattest.Network
}

// enter starts a world on these chat settings, and waits until each chat is connected.
func enter(t *testing.T, settings string) *room {
	t.Helper()
	r := &room{world: newWorld(t)}
	r.configure("local_approvals: true\nchat:\n" + settings)
	r.start()
	r.connected()
	return r
}

func (w *world) connected() {
	w.t.Helper()
	await(w.t, "chat to connect", func() bool {
		return !slices.ContainsFunc(decode[api.ChatStatus](w, "/v1/chat/status").Transports, func(s chat.Status) bool { return !s.Connected })
	})
}

func zulipRoom(t *testing.T, z *chattest.Zulip) *room {
	t.Helper()
	r := enter(t, z.Settings())
	r.owner, r.stranger, r.network = z.As(chattest.ZulipOwner), z.As(chattest.ZulipStranger), z.Network
	return r
}

func mattermostRoom(t *testing.T, m *chattest.Mattermost) *room {
	t.Helper()
	r := enter(t, m.Settings())
	r.owner, r.stranger, r.network = m.As(chattest.MattermostOwner), m.As(chattest.MattermostStranger), m.Network
	return r
}

func terminalRoom(t *testing.T) *room {
	t.Helper()
	r := enter(t, "")
	r.owner = &terminalUser{w: r.world}
	return r
}

// terminalUser talks through the routes that `aerie chat` uses. It has one thread.
type terminalUser struct {
	chattest.User
	w     *world
	posts []chattest.Post
	seen  int64
}

func (u *terminalUser) Posts() []chattest.Post {
	u.Say("", "") // an empty line is answered at once, with all that is new
	return u.posts
}

func (u *terminalUser) Say(_, text string) chattest.Post {
	var page chat.Page
	u.w.must(json.Unmarshal([]byte(u.w.call("owner", "POST", "/v1/chat/posts", encode(api.Typed{Text: text, Seen: u.seen})).Body), &page))
	for _, line := range page.Posts {
		u.posts = append(u.posts, chattest.Post{ID: fmt.Sprint(line.Position), Thread: chat.Terminal, Text: line.Text})
	}
	u.seen = page.Next
	return chattest.Post{Thread: chat.Terminal, Text: text}
}

func (*terminalUser) Mention() string { return "" }
func (*terminalUser) Quote(p chattest.Post) string {
	return "> " + strings.ReplaceAll(p.Text, "\n", "\n> ") + "\n\n"
}

// hears waits for a post of the bot's that has all the words, and returns the last such.
func (r *room) hears(words ...string) (post chattest.Post) {
	r.t.Helper()
	await(r.t, fmt.Sprintf("a post with %q", words), func() bool {
		found := r.heard(words...)
		if len(found) > 0 {
			post = found[len(found)-1]
		}
		return len(found) > 0
	})
	return post
}

func (r *room) heard(words ...string) []chattest.Post {
	return slices.DeleteFunc(slices.Clone(r.owner.Posts()), func(p chattest.Post) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(p.Text, word) })
	})
}

// card waits for all of a proposal's card, and returns its posts.
func (r *room) card(id int64) (parts []chattest.Post) {
	r.t.Helper()
	await(r.t, fmt.Sprint("the card of proposal ", id), func() bool {
		parts = cardAmong(r.owner.Posts(), id)
		return len(parts) > 0 && (strings.Contains(parts[len(parts)-1].Text, "rejects it") || strings.Contains(parts[len(parts)-1].Text, "takes it back"))
	})
	return parts
}

func cardAmong(posts []chattest.Post, id int64) []chattest.Post {
	first, later := fmt.Sprintf("**#%d ", id), fmt.Sprintf("*proposal %d, part", id)
	return slices.DeleteFunc(slices.Clone(posts), func(p chattest.Post) bool {
		return !strings.HasPrefix(p.Text, first) && !strings.HasPrefix(p.Text, later)
	})
}

// posted proposes edits, and returns the proposal's number and the start of its card.
func (r *room) posted(edits ...api.Edit) (int64, chattest.Post) {
	r.t.Helper()
	id := r.propose(edits...).ID
	return id, r.card(id)[0]
}

// settled returns once all that was said so far has been acted on and answered.
func (r *room) settled() {
	r.t.Helper()
	before := len(r.heard("`pending` lists"))
	r.owner.Say("", "help")
	await(r.t, "the answer to help", func() bool { return len(r.heard("`pending` lists")) > before })
}

func (r *room) becomes(id int64, state change.State) {
	r.t.Helper()
	await(r.t, fmt.Sprintf("proposal %d to be %s", id, state), func() bool { return r.state(id) == state })
}

func (r *room) stays(ids ...int64) {
	r.t.Helper()
	r.settled()
	for _, id := range ids {
		equal(r.t, r.state(id), change.Pending)
	}
}

func (w *world) ignored() string {
	return w.sql("SELECT actor || ' ' || detail FROM aerie.events WHERE type = 'ignored' ORDER BY seq")
}

// diffIn joins the fenced diffs of a card's posts, as a server renders them.
func diffIn(posts []chattest.Post) (diff string) {
	for _, post := range posts {
		fence := ""
		for line := range strings.SplitSeq(post.Text, "\n") {
			switch {
			case fence == "" && strings.HasPrefix(line, "```") && strings.HasSuffix(line, "diff"):
				fence = strings.TrimSuffix(line, "diff")
			case fence != "" && strings.HasPrefix(strings.TrimLeft(line, " "), fence):
				fence = ""
			case fence != "":
				diff += line + "\n"
			}
		}
		diff += post.File
	}
	return strings.ReplaceAll(diff, "\r\n", "\n")
}
