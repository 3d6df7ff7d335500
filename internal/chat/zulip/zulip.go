// Package zulip is the chat transport for a Zulip bot.
//
// A thread is a topic, written "7/name" with the channel's id, or a direct conversation,
// written "dm/12,13" with the others' ids. Topics can be renamed and moved, so a reply
// goes to wherever the message that it answers stands now.
// Start reading at New, and go on to listen.go and send.go.
package zulip

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/chat/transport"
)

// Transport implements transport.Transport.
type Transport struct {
	account Settings
	client  *rest.Client
	// catching is held by a catch-up and by the queue's reader, which share one cursor.
	catching sync.Mutex

	server transport.Learned[server]
}

// server is what connecting finds out.
type server struct {
	self         int64
	name         string
	level        int
	longest      int
	longestTopic int
	// subscribed has all the bot's channels, and channels the id of each of those that the settings
	// list, by its name in lower case. home is the first one's, or 0.
	subscribed map[int64]bool
	channels   map[string]int64
	home       int64
}

// hears reports whether the bot would hear an answer to a message.
func (s server) hears(m message) bool { return m.direct() || s.subscribed[m.StreamID] }

// New makes a transport. It contacts nobody.
func New(a Settings, key string) *Transport {
	return &Transport{account: a, client: &rest.Client{
		Base: a.Site + "/api/v1", Secret: key,
		Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(a.Email+":"+key)),
	}}
}

// Name implements transport.Transport, as do the other exported methods.
func (*Transport) Name() string      { return "zulip" }
func (t *Transport) Account() string { return "zulip " + t.account.Site + " " + t.account.Email }
func (t *Transport) Limit() int      { return t.server.Get().longest }

var _ transport.History = (*Transport)(nil)

func (t *Transport) Mention() string {
	var mentions []string
	for _, id := range t.account.Approvers {
		mentions = append(mentions, fmt.Sprintf("@**|%d**", id))
	}
	return strings.Join(mentions, " ")
}

func (t *Transport) Approvers() []string { return t.account.ApproverIDs() }

func (*Transport) Direct(_ context.Context, user string) (string, error) { return "dm/" + user, nil }

// call is rest.Call, with a refused key made an error for the owner.
func call[T any](ctx context.Context, t *Transport, req rest.Request) (T, error) {
	reply, err := rest.Call[T](ctx, t.client, req)
	if answer := rest.Answer(err); strings.Contains(answer.Message, "incoming webhook bots") { // It has no code of its own.
		err = errWebhook
	} else if answer.Status == http.StatusUnauthorized {
		err = change.Errorf(change.ErrForbidden, "Zulip refuses the key of %s: %s", t.account.Email, answer.Message).
			Hintf("see that it is an active Generic bot, and run aerie chat setup zulip with its present zuliprc")
	}
	return reply, err
}

// badRequest reports whether Zulip itself refuses a call, and not a proxy before it. It has this one code
// for most refusals, so each caller must know that its own call can be refused for one reason only.
func badRequest(err error) bool {
	answer := rest.Answer(err)
	return answer.Status == http.StatusBadRequest && answer.Code == "BAD_REQUEST"
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
