package chattest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The users of the Mattermost stand-in. Each one's address is <username>@chat.example.test.
const (
	MattermostBot      = "aerie000000000000000000000"
	MattermostOwner    = "owner000000000000000000000"
	MattermostStranger = "stranger000000000000000000"
	MattermostOtherBot = "otherbot000000000000000000"
	MattermostAdmin    = "admin000000000000000000000"
)

const (
	mattermostTeam  = "home0000000000000000000000"
	mattermostEagle = "eagle000000000000000000000"
	mattermostDaily = "daily000000000000000000000"
	// MattermostTownSquare is a channel that everyone on the team is in, bots too, and that Settings does not name.
	MattermostTownSquare = "townsquare0000000000000000"
	mattermostVersion    = "5.37.0"
)

var mattermostNames = map[string]string{
	MattermostBot: "aerie", MattermostOwner: "owner", MattermostStranger: "stranger", MattermostOtherBot: "otherbot", MattermostAdmin: "admin",
}

// MattermostToken returns a user's access token.
func MattermostToken(userID string) string {
	return "mattermost-test-" + mattermostNames[userID] + "-opensesame"
}

func mattermostIsBot(user string) bool { return user == MattermostBot || user == MattermostOtherBot }

// Ids are random, so that no client can come to rely on their order.
func mattermostID() string { return strings.ToLower(rand.Text()[:26]) }

// Mattermost is a stand-in for a Mattermost 5.37 server. Its exported fields are set before use.
type Mattermost struct {
	*Network
	// Longest is its limit on a message, in code points.
	Longest int
	// Repeat makes it send each event twice, each time with a new seq.
	Repeat bool
	// LateFiles has a post arrive before its file is attached, so that the first download is refused.
	LateFiles bool
	// HiddenAddresses keeps people's e-mail addresses from the bot.
	HiddenAddresses bool
	// Silence is how long a socket without a good token stays open.
	Silence time.Duration

	t       testing.TB
	mux     *http.ServeMux
	started int64

	mu          sync.Mutex
	clock       int64
	channels    []*mattermostChannel
	posts       map[string]*mattermostPost
	files       map[string]*mattermostFile
	pending     map[string]*mattermostClaim
	sockets     map[*mattermostSocket]bool
	online      map[string]bool
	deactivated map[string]int64
	offTeam     map[string]bool
	names       map[string]string
	noUploads   bool
	revoked     bool
	skipping    int
}

// mattermostHandler runs under the server's lock, and returns a status and a body.
type mattermostHandler func(user string, r *http.Request) (int, any)

// NewMattermost starts a server with the team home and its channels eagle, daily and town-square, which everyone is in.
func NewMattermost(t testing.TB) *Mattermost {
	m := &Mattermost{
		Longest: 16_383, Silence: 5 * time.Second, t: t, mux: http.NewServeMux(),
		posts: map[string]*mattermostPost{}, files: map[string]*mattermostFile{}, pending: map[string]*mattermostClaim{},
		sockets: map[*mattermostSocket]bool{}, online: map[string]bool{}, deactivated: map[string]int64{}, offTeam: map[string]bool{},
		names: maps.Clone(mattermostNames),
	}
	m.started = m.tick()
	everyone := []string{MattermostBot, MattermostOwner, MattermostStranger, MattermostOtherBot, MattermostAdmin}
	m.addChannel(mattermostEagle, "O", "eagle", everyone...)
	m.addChannel(mattermostDaily, "O", "daily", everyone...)
	m.addChannel(MattermostTownSquare, "O", "town-square", everyone...)
	for pattern, handle := range map[string]mattermostHandler{
		"GET /config/client":                          m.config,
		"GET /users/{id}":                             m.getUser,
		"GET /users/username/{name}":                  m.getUser,
		"GET /users/email/{email}":                    m.getUser,
		"POST /users/ids":                             m.listUsers,
		"GET /users/me/teams":                         m.myTeams,
		"GET /users/me/teams/{id}/channels":           m.myChannels,
		"GET /teams/name/{team}":                      m.getTeam,
		"GET /teams/name/{team}/channels/name/{name}": m.channelByName,
		"POST /channels/direct":                       m.openDirect,
		"GET /channels/{id}":                          m.getChannel,
		"GET /channels/{id}/members/{user}":           m.membership,
		"GET /channels/{id}/posts":                    m.history,
		"POST /posts":                                 m.create,
		"GET /posts/{id}":                             m.onPost(m.getPost),
		"DELETE /posts/{id}":                          m.onPost(m.deletePost),
		"PUT /posts/{id}/patch":                       m.onPost(m.patch),
		"GET /posts/{id}/thread":                      m.onPost(m.thread),
		"GET /posts/{id}/reactions":                   m.onPost(m.listReactions),
		"POST /reactions":                             m.react,
		"POST /files":                                 m.upload,
		"GET /files/{id}":                             m.getFile,

		"DELETE /users/{user}/posts/{id}/reactions/{name}": m.onPost(m.unreact),
	} {
		method, path, _ := strings.Cut(pattern, " ")
		m.mux.HandleFunc(method+" /api/v4"+path, func(w http.ResponseWriter, r *http.Request) { m.answer(w, r, handle) })
	}
	m.mux.HandleFunc("GET /api/v4/websocket", m.socket)
	m.Network = newNetwork(t, m)
	return m
}

// Settings is the bot's entry under `chat` in aerie.yaml.
func (m *Mattermost) Settings() string {
	return fmt.Sprintf("  mattermost: {url: %q, token: %s, team: home, approvers: [%s, %s], channels: [eagle, daily]}\n",
		m.URL, MattermostToken(MattermostBot), MattermostOwner, MattermostOtherBot)
}

// As returns a user of the server.
func (m *Mattermost) As(userID string) *MattermostUser {
	return NewMattermostUser(m.t, m.URL, MattermostToken(userID), "home", "eagle", MattermostBot)
}

// Restart drops every socket and forgets every pending_post_id.
func (m *Mattermost) Restart() {
	defer m.lock()()
	m.dropSockets()
	clear(m.pending)
	clear(m.online)
}

// Subscribe puts the bot into the channel eagle, or takes it out.
func (m *Mattermost) Subscribe(in bool) {
	defer m.lock()()
	m.setMember(m.channel(mattermostEagle), MattermostBot, in)
}

// SubscribeOwner does the same for the owner.
func (m *Mattermost) SubscribeOwner(in bool) {
	defer m.lock()()
	m.setMember(m.channel(mattermostEagle), MattermostOwner, in)
}

// Rename gives a user another username.
func (m *Mattermost) Rename(userID, name string) {
	defer m.lock()()
	m.names[userID] = name
	m.emit("user_updated", nil, MattermostBot, object{"user": m.user(userID)})
}

// RefuseUploads switches attachments off, or on again.
func (m *Mattermost) RefuseUploads(refuse bool) {
	defer m.lock()()
	m.noUploads = refuse
}

// Mentioned returns the users whom a post notifies.
func (m *Mattermost) Mentioned(p Post) []string {
	defer m.lock()()
	return m.mentions(m.known(p.ID))
}

// Deactivate turns a user's account off, or on again.
func (m *Mattermost) Deactivate(userID string, off bool) {
	defer m.lock()()
	if delete(m.deactivated, userID); off {
		m.deactivated[userID] = m.tick()
	}
}

// Revoke withdraws the bot's token, or restores it. An open socket goes on getting
// events, and learns of it only from a ping.
func (m *Mattermost) Revoke(revoked bool) {
	defer m.lock()()
	m.revoked = revoked
}

// Tamper changes a post's text as an admin can, which leaves its author as it was.
func (m *Mattermost) Tamper(p Post, text string) {
	defer m.lock()()
	m.rewrite(m.known(p.ID), &text, nil)
}

// Delete removes a post as an admin can, and its replies with it.
func (m *Mattermost) Delete(p Post) {
	defer m.lock()()
	m.remove(m.known(p.ID), MattermostAdmin)
}

// Webhook posts through an incoming webhook that the owner made, and so under the owner's id.
func (m *Mattermost) Webhook(thread, text string) {
	defer m.lock()()
	p := m.ownersPost(thread, text)
	p.props = object{"from_webhook": "true", "override_username": "webhook", "webhook_display_name": "hook"}
	m.publish(p, "")
}

// Mirror files a post from another server under the owner's id.
func (m *Mattermost) Mirror(thread, text string) {
	defer m.lock()()
	p := m.ownersPost(thread, text)
	p.remote = mattermostID()
	m.publish(p, "")
}

// Chatter has the stranger make n posts in eagle. Each takes a millisecond of the
// server's clock, which may then be ahead of the real one.
func (m *Mattermost) Chatter(n int) {
	defer m.lock()()
	for i := range n {
		m.publish(&mattermostPost{user: MattermostStranger, channel: m.channel(mattermostEagle), message: fmt.Sprint("chatter ", i)}, "")
	}
}

// SkipEvent keeps the bot's next event from it, and leaves a gap in seq.
func (m *Mattermost) SkipEvent() {
	defer m.lock()()
	m.skipping++
}

func (m *Mattermost) known(id string) *mattermostPost {
	p := m.live(id)
	if p == nil {
		m.t.Fatalf("the server has no post %q", id)
	}
	return p
}

func (m *Mattermost) ownersPost(thread, text string) *mattermostPost {
	p := &mattermostPost{user: MattermostOwner, channel: m.channel(mattermostEagle), message: text}
	if thread == "dm" {
		p.channel = m.direct(MattermostOwner, MattermostBot)
	} else if _, root, found := strings.Cut(thread, "/"); found {
		p.root = m.known(root)
		p.channel = p.root.channel
	}
	return p
}

func (m *Mattermost) lock() (unlock func()) {
	m.mu.Lock()
	return m.mu.Unlock
}

// tick never gives the same millisecond twice.
func (m *Mattermost) tick() int64 {
	m.clock = max(m.clock+1, time.Now().UnixMilli())
	return m.clock
}

func (m *Mattermost) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.mux.ServeHTTP(w, r) }

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

func (*Mattermost) fromBot(r *http.Request) bool { return bearer(r) == MattermostToken(MattermostBot) }

// holder is empty if the token is not good.
func (m *Mattermost) holder(token string) string {
	for user := range mattermostNames {
		if token == MattermostToken(user) && m.deactivated[user] == 0 && (user != MattermostBot || !m.revoked) {
			return user
		}
	}
	return ""
}

func wholeSeconds(d time.Duration) string { return strconv.Itoa(int(math.Ceil(d.Seconds()))) }

func (*Mattermost) rateHeaders(h http.Header, limit, left int, reset time.Duration) {
	h.Set("X-RateLimit-Limit", strconv.Itoa(limit))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(left))
	h.Set("X-RateLimit-Reset", wholeSeconds(reset))
}

func (m *Mattermost) refuse(w http.ResponseWriter, wait time.Duration) {
	// Rounding up would make each of a soak test's many refusals cost a second.
	if wait < 100*time.Millisecond {
		wait = 0
	}
	m.Network.mu.Lock()
	limit := m.limit
	m.Network.mu.Unlock()
	m.rateHeaders(w.Header(), limit, 0, wait)
	w.Header().Set("Retry-After", wholeSeconds(wait))
	http.Error(w, "limit exceeded", http.StatusTooManyRequests)
}

func mattermostError(status int, id, message string) (int, any) {
	return status, object{"id": id, "message": message, "detailed_error": "", "request_id": mattermostID(), "status_code": status}
}

func mattermostForbidden() (int, any) {
	return mattermostError(http.StatusForbidden, "api.context.permissions.app_error", "You do not have the appropriate permissions.")
}

func mattermostInvalid(what string) (int, any) {
	return mattermostError(http.StatusBadRequest, "api.context.invalid_body_param.app_error", "Invalid or missing "+what+" in request body.")
}

func (m *Mattermost) answer(w http.ResponseWriter, r *http.Request, handle mattermostHandler) {
	defer m.lock()()
	status, body := mattermostError(http.StatusUnauthorized, "api.context.session_expired.app_error", "Invalid or expired session, please login again.")
	if user := m.holder(bearer(r)); user != "" {
		status, body = handle(user, r)
	}
	if file, ok := body.(*mattermostFile); ok {
		w.Header().Set("Content-Type", file.mimeType())
		_, _ = w.Write(file.content) // the client has gone
		return
	}
	writeJSON(w, status, body)
}

func (m *Mattermost) config(_ string, r *http.Request) (int, any) {
	if r.FormValue("format") != "old" {
		return mattermostError(http.StatusNotImplemented, "api.config.client.old_format.app_error", "Please specify format=old in the query string.")
	}
	return http.StatusOK, object{"MaxPostSize": strconv.Itoa(m.Longest), "MaxFileSize": "104857600", "PostEditTimeLimit": "-1", "Version": mattermostVersion}
}
