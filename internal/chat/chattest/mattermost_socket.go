package chattest

import (
	"context"
	"encoding/json"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// mattermostSocket is guarded by the server's lock. Its queue has no limit, so that a
// slow reader holds nobody up.
type mattermostSocket struct {
	user  string // empty until a good token comes
	seq   int
	queue []string
	wake  chan struct{}
	drop  context.CancelFunc
}

func inString[T any](v T) string {
	encoded, _ := json.Marshal(v) // it holds only what JSON can
	return string(encoded)
}

func (s *mattermostSocket) send(frame object) {
	s.queue = append(s.queue, inString(frame))
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *mattermostSocket) event(name, channel, user string, data object) {
	s.send(object{"event": name, "data": data, "seq": s.seq,
		"broadcast": object{"omit_users": nil, "user_id": user, "channel_id": channel, "team_id": ""}})
	s.seq++
}

// socket never resumes: it answers a connection_id as a server that has forgotten it does.
func (m *Mattermost) socket(w http.ResponseWriter, r *http.Request) {
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	s := &mattermostSocket{wake: make(chan struct{}, 1), drop: drop}
	// It is listed before the upgrade, so that a client that has connected misses nothing.
	m.mu.Lock()
	m.sockets[s] = true
	m.greet(s, bearer(r))
	silence := time.AfterFunc(m.Silence, func() {
		defer m.lock()()
		if s.user == "" {
			drop()
		}
	})
	m.mu.Unlock()
	defer func() {
		defer m.lock()()
		silence.Stop()
		delete(m.sockets, s)
	}()
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }() // the client may have closed it first
	go func() {
		defer drop()
		for {
			_, frame, err := conn.Read(ctx)
			if err != nil || !m.hear(s, frame) {
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		m.mu.Lock()
		frames := s.queue
		s.queue = nil
		m.mu.Unlock()
		for _, frame := range frames {
			if conn.Write(ctx, websocket.MessageText, []byte(frame)) != nil {
				return
			}
		}
	}
}

func (m *Mattermost) greet(s *mattermostSocket, token string) {
	if s.user = m.holder(token); s.user == "" {
		return
	}
	s.event("hello", "", s.user, object{"connection_id": mattermostID(), "server_version": mattermostVersion})
	if !m.online[s.user] {
		m.online[s.user] = true
		s.event("status_change", "", s.user, object{"status": "online", "user_id": s.user})
	}
}

// hear answers a client's frame, and reports whether the socket stays open.
func (m *Mattermost) hear(s *mattermostSocket, frame []byte) bool {
	var asked struct {
		Seq    int
		Action string
		Data   struct{ Token string }
	}
	if json.Unmarshal(frame, &asked) != nil {
		return false
	}
	defer m.lock()()
	fail := func(status int, id, message string) {
		s.send(object{"status": "FAIL", "seq_reply": asked.Seq, "error": object{"id": id, "message": message, "detailed_error": "", "status_code": status}})
	}
	switch token := MattermostToken(s.user); {
	case s.user == "" && asked.Action == "authentication_challenge":
		if m.greet(s, asked.Data.Token); s.user == "" {
			return false
		}
		s.send(object{"status": "OK", "seq_reply": asked.Seq})
	case s.user == "" || asked.Action == "authentication_challenge":
	case asked.Seq <= 0:
		fail(http.StatusBadRequest, "api.web_socket_router.bad_seq.app_error", "Invalid sequence for WebSocket message.")
	case m.holder(token) == "":
		fail(http.StatusUnauthorized, "api.context.invalid_token.error", "Invalid session token="+token+", err=")
	case asked.Action == "ping":
		s.send(object{"status": "OK", "seq_reply": asked.Seq,
			"data": object{"node_id": "", "server_time": m.tick(), "text": "pong", "version": mattermostVersion}})
	default:
		fail(http.StatusInternalServerError, "api.web_socket_router.bad_action.app_error", "Unknown WebSocket action.")
	}
	return true
}

// emit tells the members of a channel or, if that is nil, one user.
func (m *Mattermost) emit(name string, c *mattermostChannel, user string, data object) {
	hears, channel := func(who string) bool { return who == user }, ""
	if c != nil {
		hears, channel = c.has, c.id
	}
	skip := m.skipping > 0 && hears(MattermostBot)
	if skip {
		m.skipping--
	}
	for s := range m.sockets {
		switch {
		case !hears(s.user):
		case skip && s.user == MattermostBot:
			s.seq++
		default:
			if s.event(name, channel, user, data); m.Repeat {
				s.event(name, channel, user, data)
			}
		}
	}
}

func (m *Mattermost) hangUp() {
	defer m.lock()()
	m.dropSockets()
}

func (m *Mattermost) dropSockets() {
	for s := range m.sockets {
		s.drop()
	}
	clear(m.sockets)
}

// announcement is the data of a `posted` event.
func (m *Mattermost) announcement(p *mattermostPost, post object) object {
	c, sender := p.channel, "@"+m.names[p.user]
	data := object{
		"channel_display_name": c.title(), "channel_name": c.name, "channel_type": c.kind, "team_id": c.team(),
		"post": inString(post), "sender_name": sender, "set_online": true,
	}
	switch override, _ := p.props["override_username"].(string); {
	case c.kind == "D":
		data["channel_display_name"] = sender
	case p.kind != "":
		data["sender_name"] = "System"
	case override != "" && p.props["from_webhook"] == "true":
		data["sender_name"] = override
	}
	if len(p.files) > 0 {
		data["otherFile"] = "true"
	}
	if users := m.mentions(p); len(users) > 0 {
		data["mentions"] = inString(users)
	}
	return data
}

var (
	mattermostMention = regexp.MustCompile(`\B@([a-z0-9]+)`)
	// inert is inline code, or the address of a link.
	inert = regexp.MustCompile("``.*?``|`[^`]*`|\\]\\([^ )]*\\)")
)

func (m *Mattermost) mentions(p *mattermostPost) (users []string) {
	text := prose(p.message)
	for _, a := range p.attachments() {
		more, _ := a["text"].(string)
		text += prose(more)
	}
	named := map[string]bool{}
	for _, match := range mattermostMention.FindAllStringSubmatch(strings.ToLower(text), -1) {
		named[match[1]] = true
	}
	all := p.channel.kind == "D" || named["channel"] || named["all"] || named["here"]
	for _, user := range slices.Sorted(maps.Keys(p.channel.members)) {
		if (all || named[m.names[user]]) && (user != p.user || p.props["from_webhook"] == "true") {
			users = append(users, user)
		}
	}
	return users
}

// prose leaves out code, where a mention notifies nobody.
func prose(markdown string) string {
	var text strings.Builder
	fence := 0
	for line := range strings.SplitSeq(markdown, "\n") {
		trimmed := strings.TrimSpace(strings.TrimPrefix(line, ">"))
		ticks := len(trimmed) - len(strings.TrimLeft(trimmed, "`"))
		switch {
		case strings.HasPrefix(line, "    "):
		case fence > 0 && ticks >= fence && ticks == len(trimmed):
			fence = 0
		case fence > 0:
		case ticks >= 3:
			fence = ticks
		default:
			text.WriteString(html.UnescapeString(inert.ReplaceAllString(line, " ")) + "\n")
		}
	}
	return text.String()
}
