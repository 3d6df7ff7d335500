package chattest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/chat/rest"
)

func TestMattermostSinceHasHoles(t *testing.T) {
	m := NewMattermost(t)
	owner := m.As(MattermostOwner)
	m.Chatter(1101)
	posts := owner.list(mattermostEagle, "since", "1")
	later := owner.list(mattermostEagle, "since", fmt.Sprint(posts[0].Created))
	if len(posts) != 1000 || len(later) != 70 {
		t.Errorf("since= gave %d posts and then %d, want 1000 and 70, with 31 lost between", len(posts), len(later))
	}
}

func TestMattermostRefusesInPlainText(t *testing.T) {
	m := NewMattermost(t)
	for _, c := range []struct {
		arrange func()
		soon    bool
	}{
		{func() { m.Faults(func(*http.Request) Fault { return Throttle }) }, true},
		{func() { m.RateLimit(1, time.Hour) }, false},
	} {
		c.arrange()
		exchange(t, m, MattermostToken(MattermostBot), rest.Get("/api/v4/users/me"))
		status, header, body := exchange(t, m, MattermostToken(MattermostBot), rest.Get("/api/v4/users/me"))
		wait := header.Get("Retry-After")
		if status != http.StatusTooManyRequests || body != "limit exceeded\n" || wait != fmt.Sprint(number(wait)) || (wait == "0") != c.soon {
			t.Errorf("got %d %q with Retry-After %q", status, body, wait)
		}
	}
}

func TestMattermostUpgradesOnABadToken(t *testing.T) {
	m := NewMattermost(t)
	m.Silence = time.Millisecond
	m.Revoke(true)
	for _, token := range []string{"wrong", MattermostToken(MattermostBot)} {
		wantDropped(t, dial(t, m, "/api/v4/websocket", token))
	}
}

func TestMattermostRepeatsSkipsAndGoesDeaf(t *testing.T) {
	m := NewMattermost(t)
	m.Repeat = true
	conn := dial(t, m, "/api/v4/websocket", MattermostToken(MattermostBot))
	m.SkipEvent()
	m.Chatter(2)
	m.Subscribe(false)
	m.Chatter(1)
	m.Subscribe(true)
	var got []string
	for _, f := range objectsIn(frames(t, conn)) {
		got = append(got, fmt.Sprint(f["seq"], " ", f["event"]))
	}
	want := "0 hello, 1 status_change, 3 posted, 4 posted, 5 user_removed, 6 user_removed, 7 user_added, 8 user_added, 9 posted, 10 posted"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestMattermostUserSeesTheBotsPosts(t *testing.T) {
	m := NewMattermost(t)
	bot := m.As(MattermostBot)
	bot.Say("", "before the owner came")
	owner := m.As(MattermostOwner)
	check := func(want ...Post) {
		t.Helper()
		if got := owner.Posts(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	check()
	card := bot.Say("", "card")
	owner.Say(card.Thread, "go")
	m.Webhook(card.Thread, "go")
	m.Mirror(card.Thread, "go")
	m.Subscribe(false)
	m.Subscribe(true)
	reply := bot.Say(card.Thread, "done")
	check(card, Post{ID: reply.ID, Thread: mattermostEagle + "/" + card.ID, Text: "done"})

	m.Chatter(1101)
	upload := must[struct {
		Files []struct{ ID string } `json:"file_infos"`
	}](t, bot.client, rest.Upload("/files", "files", "a.diff", []byte("+a\n"), "channel_id", owner.dm))
	sent := must[seenOnMattermost](t, bot.client, jsonRequest(http.MethodPost, "/posts",
		object{"channel_id": owner.dm, "message": "diff", "file_ids": []string{upload.Files[0].ID}}))
	direct, late := Post{ID: sent.ID, Thread: "dm", Text: "diff", File: "+a\n"}, bot.Say("", "late")
	check(card, reply, direct, late)

	card.Text = "changed"
	m.Tamper(card, card.Text)
	m.Delete(reply)
	check(card, direct, late)
}
