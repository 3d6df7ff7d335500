package apptest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/chattest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// Room is a world with the owner in a chat.
type Room struct {
	*World
	Owner chattest.User
	// Stranger is in the channel but is no approver. Only a stand-in has one, or a network.
	Stranger chattest.User
	Network  *chattest.Network
}

// Enter starts a world on these chat settings, and waits until each chat is connected.
func Enter(t *testing.T, settings string) *Room {
	t.Helper()
	r := &Room{World: New(t)}
	r.Configure("local_approvals: true\nchat:\n" + settings)
	r.Start()
	r.Connected()
	return r
}

// Connected waits until each chat is connected.
func (w *World) Connected() {
	w.T.Helper()
	assert.Eventually(w.T, "chat to connect", func() bool {
		return !slices.ContainsFunc(Decode[api.ChatStatus](w, "/v1/chat/status").Transports, func(s chat.Status) bool { return !s.Connected })
	})
}

// ZulipRoom starts a world with the owner on a stand-in for Zulip.
func ZulipRoom(t *testing.T, z *chattest.Zulip) *Room {
	t.Helper()
	r := Enter(t, z.Settings())
	r.Owner, r.Stranger, r.Network = z.As(chattest.ZulipOwner), z.As(chattest.ZulipStranger), z.Network
	return r
}

// MattermostRoom starts a world with the owner on a stand-in for Mattermost.
func MattermostRoom(t *testing.T, m *chattest.Mattermost) *Room {
	t.Helper()
	r := Enter(t, m.Settings())
	r.Owner, r.Stranger, r.Network = m.As(chattest.MattermostOwner), m.As(chattest.MattermostStranger), m.Network
	return r
}

// TelegramRoom starts a world with the owner on a stand-in for Telegram.
func TelegramRoom(t *testing.T, g *chattest.Telegram) *Room {
	t.Helper()
	r := Enter(t, g.Settings())
	r.Owner, r.Stranger, r.Network = g.As(chattest.TelegramOwner), g.As(chattest.TelegramStranger), g.Network
	return r
}

// TerminalRoom starts a world with the owner in the terminal.
func TerminalRoom(t *testing.T) *Room {
	t.Helper()
	r := Enter(t, "")
	r.Owner = r.Terminal()
	return r
}

// Hears waits for a post of the bot's that has all the words, and returns the last such.
func (r *Room) Hears(words ...string) (post chattest.Post) {
	r.T.Helper()
	assert.Eventually(r.T, fmt.Sprintf("a post with %q", words), func() bool {
		found := r.Heard(words...)
		if len(found) > 0 {
			post = found[len(found)-1]
		}
		return len(found) > 0
	})
	return post
}

// Heard returns the bot's posts so far that have all the words.
func (r *Room) Heard(words ...string) []chattest.Post {
	return slices.DeleteFunc(slices.Clone(r.Owner.Posts()), func(p chattest.Post) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(p.Text, word) })
	})
}

// Card waits for all of a proposal's card, and returns its posts.
func (r *Room) Card(id int64) (parts []chattest.Post) {
	r.T.Helper()
	assert.Eventually(r.T, fmt.Sprint("the card of proposal ", id), func() bool {
		parts = CardAmong(r.Owner.Posts(), id)
		return len(parts) > 0 && (strings.Contains(parts[len(parts)-1].Text, "rejects it") || strings.Contains(parts[len(parts)-1].Text, "takes it back"))
	})
	return parts
}

// CardAmong picks out the posts of one proposal's card.
func CardAmong(posts []chattest.Post, id int64) []chattest.Post {
	first, later := fmt.Sprintf("**#%d ", id), fmt.Sprintf("*proposal %d, part", id)
	return slices.DeleteFunc(slices.Clone(posts), func(p chattest.Post) bool {
		return !strings.HasPrefix(p.Text, first) && !strings.HasPrefix(p.Text, later)
	})
}

// Posted proposes edits, and returns the proposal's number and the start of its card.
func (r *Room) Posted(edits ...api.Edit) (int64, chattest.Post) {
	r.T.Helper()
	id := r.Propose(edits...).ID
	return id, r.Card(id)[0]
}

// Settled returns once all that was said so far has been acted on and answered.
func (r *Room) Settled() {
	r.T.Helper()
	before := len(r.Heard("`pending` lists"))
	r.Owner.Say("", "help")
	assert.Eventually(r.T, "the answer to help", func() bool { return len(r.Heard("`pending` lists")) > before })
}

// Becomes waits until a proposal has that state.
func (r *Room) Becomes(id int64, state change.State) {
	r.T.Helper()
	assert.Eventually(r.T, fmt.Sprintf("proposal %d to be %s", id, state), func() bool { return r.State(id) == state })
}

// Stays fails unless the proposals are still pending once all has been answered.
func (r *Room) Stays(ids ...int64) {
	r.T.Helper()
	r.Settled()
	for _, id := range ids {
		assert.Equal(r.T, r.State(id), change.Pending)
	}
}

// DiffIn joins the fenced diffs of a card's posts, as a server renders them.
func DiffIn(posts []chattest.Post) (diff string) {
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

// Server is a room on a stand-in, with the powers there that no ordinary user has.
type Server struct {
	*Room
	OtherBot   chattest.User
	Tamper     func(chattest.Post, string)
	Mirror     func(thread, text string)
	Deactivate func(bool)
	Revoke     func(bool)
	Subscribe  func(bool)
	// SubscribeOwner is to the owner what Subscribe is to the bot.
	SubscribeOwner func(bool)
	Restart        func()
	// Elsewhere is a thread in a channel that the bot is in, and that the settings do not name.
	Elsewhere string
}

// ZulipServer gives a room the powers of Zulip's stand-in.
func ZulipServer(r *Room, z *chattest.Zulip) Server {
	return Server{r, z.As(chattest.ZulipOtherBot), z.Tamper, z.Mirror,
		func(off bool) { z.Deactivate(chattest.ZulipOwner, off) }, func(off bool) { z.Deactivate(chattest.ZulipBot, off) },
		z.Subscribe, z.SubscribeOwner, z.Restart, fmt.Sprint(chattest.ZulipGeneral, "/lunch")}
}

// MattermostServer gives a room the powers of Mattermost's stand-in.
func MattermostServer(r *Room, m *chattest.Mattermost) Server {
	return Server{r, m.As(chattest.MattermostOtherBot), m.Tamper, m.Mirror,
		func(off bool) { m.Deactivate(chattest.MattermostOwner, off) }, m.Revoke, m.Subscribe, m.SubscribeOwner, m.Restart, chattest.MattermostTownSquare}
}

// BothRooms are two views of one world that is on both servers.
func BothRooms(t *testing.T) (onZulip, onMattermost Server) {
	z, m := chattest.NewZulip(t), chattest.NewMattermost(t)
	w := Enter(t, z.Settings()+m.Settings()).World
	return ZulipServer(&Room{World: w, Owner: z.As(chattest.ZulipOwner), Stranger: z.As(chattest.ZulipStranger), Network: z.Network}, z),
		MattermostServer(&Room{World: w, Owner: m.As(chattest.MattermostOwner), Stranger: m.As(chattest.MattermostStranger), Network: m.Network}, m)
}

// Terminal returns the owner in a terminal that has shown nothing yet.
func (w *World) Terminal() chattest.User { return &terminalUser{w: w} }

// terminalUser talks through the routes that `aerie chat` uses. It has one thread.
type terminalUser struct {
	chattest.User
	w     *World
	posts []chattest.Post
	seen  int64
}

func (u *terminalUser) Posts() []chattest.Post {
	u.Say("", "") // an empty line is answered at once, with all that is new
	return u.posts
}

func (u *terminalUser) Say(_, text string) chattest.Post {
	var page chat.Page
	u.w.Must(json.Unmarshal([]byte(u.w.Call("owner", "POST", "/v1/chat/posts", Encode(api.Typed{Text: text, Seen: u.seen})).Body), &page))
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
