package chattest

import (
	"fmt"
	"maps"
	"net/http"
	"time"
)

// resumptions are the steps in which the server still held a connection, which the stand-in never does.
var resumptions = []string{"12/0", "12/1", "12/2", "12/4"}

// do makes a call that was not captured, and returns the id in its answer.
func (r *replay) do(user, method, path string, body object) string {
	status, _, text := exchange(r, r.m, MattermostToken(user), jsonRequest(method, "/api/v4"+path, body))
	if status >= http.StatusMultipleChoices {
		r.Fatalf("before %s: %s %s: %s", r.name, method, path, text)
	}
	return decode[struct{ ID string }](r, text).ID
}

func (r *replay) say(user, channel, root, text string) string {
	return r.do(user, http.MethodPost, "/posts", object{"channel_id": channel, "root_id": root, "message": text})
}

// stands makes id stand for the one id in the step's request that has not been met.
func (r *replay) stands(id string) {
	for _, captured := range capturedID.FindAllString(inString(r.step.Request), -1) {
		if r.ids[captured] == "" {
			r.ids[captured] = id
			return
		}
	}
}

// stages does, before a step, what was done to the real server and not recorded.
func (r *replay) stages() map[string]func() {
	m, botToken := r.m, MattermostToken(MattermostBot)
	eagle := m.channel(mattermostEagle)
	locked := func(change func()) { defer m.lock()(); change() }
	flush := func() { frames(r, r.conn) }
	connect := func() { r.conn = dial(r, m, r.step.Websocket, botToken) }
	react := func(post, name string) {
		r.do(MattermostOwner, http.MethodPost, "/reactions", object{"user_id": MattermostOwner, "post_id": post, "emoji_name": name})
	}
	pendingKey := func() string { return r.translate(r.step.Request.Body.(object)["pending_post_id"].(string)) }
	var (
		bulk     []string
		proposal string
		ownIDs   map[string]string
	)
	return map[string]func(){
		"01/4": func() { locked(func() { m.offTeam[MattermostBot] = true }) },
		"02/0": func() {
			locked(func() {
				clear(m.offTeam)
				delete(eagle.members, MattermostOtherBot)
				m.addChannel(mattermostID(), "P", "secret", MattermostAdmin)
				m.addChannel(mattermostID(), "O", "off-topic", MattermostBot)
				m.direct(MattermostAdmin, MattermostBot)
			})
			m.Subscribe(false)
		},
		"02/6": func() { m.Subscribe(true) },
		"03/0": connect,
		"03/1": func() {
			locked(func() { m.Silence = time.Hour })
			r.conn = dial(r, m, "/api/v4/websocket", "")
		},
		"03/5": func() {
			locked(func() { m.Silence = time.Millisecond })
			r.conn = dial(r, m, r.step.Websocket, "wrong")
		},
		"04/0":  func() { r.conn = dial(r, m, "/api/v4/websocket", botToken); flush() },
		"04/13": func() { r.stands(r.say(MattermostOwner, mattermostEagle, "", "maybe later")) },
		"04/17": flush,
		"04/20": func() {
			gone := r.say(MattermostOwner, mattermostEagle, "", "soon gone")
			m.Delete(Post{ID: gone})
			r.stands(gone)
			flush()
		},
		"04/21": func() {
			id := mattermostID()
			locked(func() { m.addChannel(id, "O", "elsewhere", MattermostOwner) })
			r.say(MattermostOwner, id, "", "@aerie hello")
		},
		"04/22": func() { m.As(MattermostOwner).Direct("hello") },
		"04/23": func() {
			locked(func() { m.setMember(eagle, MattermostStranger, false); m.setMember(eagle, MattermostStranger, true) })
		},
		"06/0":  func() { r.stands(r.say(MattermostBot, mattermostEagle, "", "Proposal 8")); flush() },
		"06/12": flush,
		"08/3": func() {
			// The captured webhook was the admin's, and the stand-in's is the owner's.
			ownIDs = maps.Clone(r.ids)
			maps.DeleteFunc(r.ids, func(_, id string) bool {
				return id == MattermostAdmin || (m.channel(id).has(MattermostAdmin) && m.channel(id).kind == "D")
			})
			flush()
			m.Webhook("", "go")
		},
		"08/5": func() { m.Webhook("", "go") },
		"08/7": func() { m.Webhook("dm", "go") },
		"08/8": func() { r.ids = ownIDs },
		"09/0": flush,
		"10/6": func() {
			r.do(MattermostBot, http.MethodPut, "/posts/"+eagle.rows[len(eagle.rows)-1].id+"/patch", object{"message": "Approved", "props": object{}})
		},
		"11/0": flush,
		"11/4": func() { locked(func() { m.pending[pendingKey()] = &mattermostClaim{at: time.Now()} }) },
		"11/6": func() { locked(func() { delete(m.pending, pendingKey()) }) },
		"11/7": func() { locked(func() { m.pending[pendingKey()].at = time.Now().Add(-32 * time.Second) }) },
		"12/3": connect, "12/5": connect, "12/6": connect,
		"13/0": func() {
			locked(func() {
				r.since = m.tick()
				for i := range 1101 {
					p := &mattermostPost{user: MattermostOwner, channel: m.channel(mattermostDaily), message: fmt.Sprint("n", i)}
					m.publish(p, "")
					bulk = append(bulk, p.id)
				}
			})
		},
		"13/1": func() { r.stands(bulk[0]) },
		"13/2": func() { r.stands(bulk[1000]) },
		"13/3": func() { r.stands(bulk[1100]) },
		"13/5": func() {
			proposal = r.say(MattermostBot, mattermostEagle, "", "old proposal")
			root := r.say(MattermostBot, mattermostEagle, "", "old proposal 2")
			edited, deleted := r.say(MattermostOwner, mattermostEagle, "", "go"), r.say(MattermostOwner, mattermostEagle, "", "oops")
			locked(func() { r.since = m.tick() })
			react(proposal, "+1")
			m.Tamper(Post{ID: edited}, "no, wait")
			m.Delete(Post{ID: deleted})
			r.say(MattermostOwner, mattermostEagle, root, "go reply")
		},
		"13/8": func() { locked(func() { r.since = m.tick() }); react(proposal, "tada") },
		"14/1": func() { flush(); m.Restart() },
		"14/2": connect,
		"14/3": func() { m.RateLimit(1, time.Hour) },
		"14/6": func() { m.Revoke(true); r.say(MattermostOwner, mattermostEagle, "", "after revoke") },
		"14/7": func() { write(r, r.conn, object{"seq": 9, "action": "ping"}) },
		"14/8": func() { m.RateLimit(100, time.Hour) },
	}
}
