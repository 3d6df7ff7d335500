package chattest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aerie/internal/chat/rest"
)

// ZulipUser implements User. A thread is "7/topic", or "dm".
type ZulipUser struct {
	t           testing.TB
	site        string
	client      *rest.Client
	stream, bot int
	botName     string
	since       int
	files       map[string]string
}

type seenOnZulip struct {
	Messages []struct {
		ID      int
		Sender  int `json:"sender_id"`
		Stream  int `json:"stream_id"`
		Subject string
		Content string
	}
}

// NewZulipUser logs in to a real server or to the stand-in.
func NewZulipUser(t testing.TB, site, email, key, channel, botEmail string) *ZulipUser {
	t.Helper()
	u := &ZulipUser{t: t, site: site, files: map[string]string{}, client: &rest.Client{
		Base: site + "/api/v1", Secret: key, Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(email+":"+key)),
	}}
	u.stream = must[struct {
		ID int `json:"stream_id"`
	}](t, u.client, rest.Get("/get_stream_id", "stream", channel)).ID
	for _, member := range must[struct {
		Members []struct {
			ID    int    `json:"user_id"`
			Name  string `json:"full_name"`
			Email string
		}
	}](t, u.client, rest.Get("/users")).Members {
		if member.Email == botEmail {
			u.bot, u.botName = member.ID, member.Name
		}
	}
	for _, m := range must[seenOnZulip](t, u.client, rest.Get("/messages", "anchor", "newest", "num_before", "1", "num_after", "0")).Messages {
		u.since = m.ID
	}
	return u
}

func must[T any](t testing.TB, client *rest.Client, req rest.Request) T {
	t.Helper()
	reply, err := rest.Call[T](t.Context(), client, req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func download(t testing.TB, client *rest.Client, url string) (_ string, ok bool) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = client.Header()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(content), response.StatusCode == http.StatusOK
}

// ID returns the user's own id.
func (u *ZulipUser) ID() int {
	return must[struct {
		ID int `json:"user_id"`
	}](u.t, u.client, rest.Get("/users/me")).ID
}

var zulipUpload = regexp.MustCompile(`\n\[[^\]]+\]\((/user_uploads/[^)]+)\)$`)

// Posts implements User, as do the methods below.
func (u *ZulipUser) Posts() (posts []Post) {
	seen := must[seenOnZulip](u.t, u.client, rest.Get("/messages", "anchor", fmt.Sprint(u.since), "include_anchor", "false",
		"num_before", "0", "num_after", "5000", "apply_markdown", "false"))
	for _, m := range seen.Messages {
		p := Post{ID: fmt.Sprint(m.ID), Thread: fmt.Sprint(m.Stream, "/", m.Subject), Text: m.Content}
		if m.Stream == 0 {
			p.Thread = "dm"
		}
		if link := zulipUpload.FindStringSubmatch(m.Content); link != nil {
			if u.files[link[1]] == "" {
				u.files[link[1]], _ = download(u.t, u.client, u.site+link[1])
			}
			p.File = u.files[link[1]]
		}
		if m.Sender == u.bot {
			posts = append(posts, p)
		}
	}
	return posts
}

func (u *ZulipUser) Say(thread, text string) Post {
	if thread == "" {
		thread = fmt.Sprint(u.stream, "/talk ", rand.Text()[:6])
	}
	stream, topic, _ := strings.Cut(thread, "/")
	req := rest.PostForm("/messages", "type", "stream", "to", stream, "topic", topic, "content", text)
	if thread == "dm" {
		req = rest.PostForm("/messages", "type", "direct", "to", fmt.Sprint([]int{u.bot}), "content", text)
	}
	return Post{ID: fmt.Sprint(must[struct{ ID int }](u.t, u.client, req).ID), Thread: thread, Text: text}
}

// SayInGroup writes in a conversation of the user, the bot and another.
func (u *ZulipUser) SayInGroup(other int, text string) Post {
	sent := must[struct{ ID int }](u.t, u.client, rest.PostForm("/messages", "type", "direct", "to", inString([]int{u.bot, other}), "content", text))
	return Post{ID: fmt.Sprint(sent.ID), Text: text}
}

func (u *ZulipUser) Direct(text string) Post { return u.Say("dm", text) }

// Zulip has no skin tones.
var zulipEmoji = map[Emoji][]string{Thumb: {"+1", "1f44d"}, DarkThumb: {"like", "1f44d"}, Tick: {"check", "2705"}, ThumbDown: {"-1", "1f44e"}, Smile: {"smile", "1f642"}}

func (u *ZulipUser) React(p Post, e Emoji) {
	u.Reaction(http.MethodPost, p, "unicode_emoji", zulipEmoji[e]...)
}

// Reaction adds or removes a reaction of any type, given as its name and its code.
func (u *ZulipUser) Reaction(method string, p Post, kind string, emoji ...string) {
	req := rest.PostForm("/messages/"+p.ID+"/reactions", slices.Concat([]string{"reaction_type", kind, "emoji_name", emoji[0], "emoji_code"}, emoji[1:])...)
	req.Method = method
	must[struct{}](u.t, u.client, req)
}

func (u *ZulipUser) Edit(p Post, text string) {
	req := rest.PostForm("/messages/"+p.ID, "content", text)
	req.Method = http.MethodPatch
	must[struct{}](u.t, u.client, req)
}

func (u *ZulipUser) Mention() string { return "@**" + u.botName + "** " }

func (u *ZulipUser) Quote(p Post) string {
	const fence = "``````````"
	return fmt.Sprintf("@_**%s|%d** [said](%s/#narrow/near/%s):\n%squote\n%s\n%[5]s\n", u.botName, u.bot, u.site, p.ID, fence, p.Text)
}
