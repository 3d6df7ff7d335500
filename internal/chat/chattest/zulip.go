package chattest

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"aerie/internal/platform/assert"
)

// The users of the Zulip stand-in. Each one's address is user<id>@chat.example.test.
const (
	ZulipBot      = 31
	ZulipOwner    = 12
	ZulipStranger = 13
	ZulipOtherBot = 14
)

// ZulipKey returns a user's API key.
func ZulipKey(user int) string { return fmt.Sprintf("zulip-test-%d-opensesame", user) }

func zulipEmail(user int) string { return fmt.Sprintf("user%d@chat.example.test", user) }

var zulipNames = map[int]string{ZulipBot: "Aerie", ZulipOwner: "Owner", ZulipStranger: "Stranger", ZulipOtherBot: "Other Bot"}

// The feature levels that tests run at: that of the recordings, and one from Zulip 12.
const (
	ZulipOldest = 236
	ZulipNewest = 500
)

// AtEachZulipLevel runs a test at both, side by side. It is given what makes a server of that level.
func AtEachZulipLevel(t *testing.T, test func(t *testing.T, newZulip func(testing.TB) *Zulip)) {
	for _, level := range []int{ZulipOldest, ZulipNewest} {
		t.Run(fmt.Sprint("Zulip at level ", level), func(t *testing.T) {
			if level == ZulipOldest {
				assert.Slow(t)
			}
			t.Parallel()
			test(t, func(t testing.TB) *Zulip {
				z := NewZulip(t)
				z.Level = level
				return z
			})
		})
	}
}

// Zulip is a stand-in for a Zulip server. Its exported fields are set before use.
type Zulip struct {
	// EmptyTopicOnly has every channel refuse a named topic.
	EmptyTopicOnly bool
	*Network
	// Level is its feature level, and Longest its limit on a message.
	Level, Longest int
	// BotType is 1 for a generic bot, 2 for an incoming webhook and 3 for an outgoing one.
	BotType int
	// Repeat makes it deliver each event twice.
	Repeat bool

	t   testing.TB
	mux *http.ServeMux

	mu          sync.Mutex
	changed     chan struct{}
	messages    []*zulipMessage
	queues      map[string]*zulipQueue
	registered  int
	seconds     int64
	uploads     []string
	outside     map[zulipSubscription]bool
	deactivated map[int]bool
	noDirect    bool
	refusing    func(content string) bool
}

type zulipMessage struct {
	id, sender, stream  int
	users               []int
	topic, content      string
	client              string
	sent, edited, moved int64
	reactions, history  []object
	// received says that the bot got it when it was sent.
	received bool
}

type zulipQueue struct {
	events      []object
	next, acked int
	markdown    bool
	types       string
}

// NewZulip starts a server of the oldest level.
func NewZulip(t testing.TB) *Zulip {
	z := &Zulip{
		Level: ZulipOldest, Longest: 10_000, BotType: 1, t: t, mux: http.NewServeMux(), changed: make(chan struct{}),
		queues: map[string]*zulipQueue{}, deactivated: map[int]bool{},
		outside: map[zulipSubscription]bool{{ZulipBot, ZulipLounge}: true, {ZulipBot, ZulipPrivate}: true},
	}
	for pattern, handle := range map[string]func(user int, r *http.Request) object{
		"GET /users/me": func(user int, _ *http.Request) object { return z.user(user) },
		"GET /users":    z.listUsers, "GET /users/{id}": z.getUser, "GET /get_stream_id": z.streamID,
		"GET /users/{id}/subscriptions/{stream}": z.isSubscribed, "GET /users/me/subscriptions": z.subscriptions,
		"POST /users/me/subscriptions": z.changeSubscription, "DELETE /users/me/subscriptions": z.changeSubscription,
		"POST /register": z.register, "GET /events": z.poll,
		"DELETE /events": func(_ int, r *http.Request) object { delete(z.queues, r.FormValue("queue_id")); return object{} },
		"POST /messages": z.send, "GET /messages": z.list, "GET /messages/{id}": z.get, "PATCH /messages/{id}": z.edit,
		"POST /messages/{id}/reactions": z.react, "DELETE /messages/{id}/reactions": z.react, "POST /user_uploads": z.upload,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		z.mux.HandleFunc(method+" /api/v1"+path, func(w http.ResponseWriter, r *http.Request) { z.answer(w, r, handle) })
	}
	z.mux.HandleFunc("GET /api/v1/server_settings", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"result": "success", "msg": "", "zulip_feature_level": z.Level})
	})
	z.mux.HandleFunc("GET /user_uploads/{n}/{name}", func(w http.ResponseWriter, r *http.Request) {
		defer z.lock()()
		_, _ = io.WriteString(w, z.uploads[number(r.PathValue("n"))])
	})
	z.Network = newNetwork(t, z)
	return z
}

// Settings is the bot's entry under `chat` in aerie.yaml.
func (z *Zulip) Settings() string {
	return fmt.Sprintf("  zulip: {site: %q, email: %s, key: %s, approvers: [%d, %d], channels: [eagle, daily]}\n",
		z.URL, zulipEmail(ZulipBot), ZulipKey(ZulipBot), ZulipOwner, ZulipOtherBot)
}

// As returns a user of the server.
func (z *Zulip) As(user int) *ZulipUser {
	return NewZulipUser(z.t, z.URL, zulipEmail(user), ZulipKey(user), "eagle", zulipEmail(ZulipBot))
}

func (z *Zulip) lock() (unlock func()) {
	z.mu.Lock()
	return z.mu.Unlock
}

// tick is the server's clock, on which each thing takes a second.
func (z *Zulip) tick() int64 {
	z.seconds++
	return 1_800_000_000 + z.seconds
}

func number(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func (z *Zulip) ServeHTTP(w http.ResponseWriter, r *http.Request) { z.mux.ServeHTTP(w, r) }

func (*Zulip) fromBot(r *http.Request) bool {
	email, _, _ := r.BasicAuth()
	return email == zulipEmail(ZulipBot)
}

func (*Zulip) rateHeaders(h http.Header, limit, left int, reset time.Duration) {
	h.Set("X-RateLimit-Limit", strconv.Itoa(limit))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(left))
	h.Set("X-RateLimit-Reset", fmt.Sprintf("%.3f", float64(time.Now().Add(reset).UnixMilli())/1000))
}

func (*Zulip) refuse(w http.ResponseWriter, wait time.Duration) {
	w.Header().Set("Retry-After", fmt.Sprint(wait.Seconds()))
	writeJSON(w, http.StatusTooManyRequests, object{"result": "error", "code": "RATE_LIMIT_HIT", "msg": "API usage exceeded rate limit", "retry-after": wait.Seconds()})
}

func zulipError(code, message string) object {
	return object{"result": "error", "code": code, "msg": message}
}

func (z *Zulip) answer(w http.ResponseWriter, r *http.Request, handle func(int, *http.Request) object) {
	_ = r.ParseMultipartForm(32 << 20) // also reads a plain form
	defer z.lock()()
	email, key, _ := r.BasicAuth()
	user := number(strings.TrimSuffix(strings.TrimPrefix(email, "user"), "@chat.example.test"))
	if key != ZulipKey(user) || z.deactivated[user] {
		writeJSON(w, http.StatusUnauthorized, zulipError("INVALID_API_KEY", "Invalid API key"))
		return
	}
	if user == ZulipBot && z.BotType == 2 && r.Pattern != "POST /api/v1/messages" {
		writeJSON(w, http.StatusUnauthorized, zulipError("UNAUTHORIZED", "This API is not available to incoming webhook bots."))
		return
	}
	reply := handle(user, r)
	if reply["result"] == "error" {
		writeJSON(w, http.StatusBadRequest, reply)
		return
	}
	reply["result"], reply["msg"] = "success", ""
	writeJSON(w, http.StatusOK, reply)
}

// Refuse makes the server fail to render the messages that match.
func (z *Zulip) Refuse(match func(content string) bool) {
	defer z.lock()()
	z.refusing = match
}

// RefuseDirect keeps the bot from sending direct messages.
func (z *Zulip) RefuseDirect() {
	defer z.lock()()
	z.noDirect = true
}

// Tamper changes a message's text, whoever sent it.
func (z *Zulip) Tamper(p Post, text string) {
	defer z.lock()()
	z.rewrite(z.find(p.ID), ZulipStranger, text)
}

// Mirror files a message under the owner's id, as a bridge does.
func (z *Zulip) Mirror(thread, text string) {
	defer z.lock()()
	stream, topic, _ := strings.Cut(thread, "/")
	z.add(&zulipMessage{sender: ZulipOwner, stream: number(stream), topic: topic, content: text, client: "irc_mirror"})
}

// Move renames the topic of a post, or moves it to another channel, and returns its new thread.
func (z *Zulip) Move(p Post, stream int, topic string) string {
	defer z.lock()()
	z.move(*z.find(p.ID), stream, topic)
	return fmt.Sprint(stream, "/", topic)
}
