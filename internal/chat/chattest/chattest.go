// Package chattest has stand-ins for the chat servers, which speak the real protocols on
// loopback with their traps, and users who talk through those same protocols, so that a
// conversation runs on a stand-in and on a real server alike. Only tests import it.
package chattest

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// Post is a message as a user sees it.
type Post struct {
	ID, Thread, Text string
	// File is the content of its attachment, if it has one.
	File string
}

// Emoji is a reaction, which each server spells in its own way.
type Emoji int

// The reactions that tests use.
const (
	Thumb Emoji = iota
	DarkThumb
	Tick
	ThumbDown
	Smile
)

// User is a person in the bot's channel. A call that fails ends the test.
type User interface {
	// Posts returns what the bot has said since the user joined, oldest first.
	Posts() []Post
	// Say writes in a thread, or begins one if thread is empty.
	Say(thread, text string) Post
	Direct(text string) Post
	React(Post, Emoji)
	Edit(p Post, text string)
	// Mention and Quote return what a client puts before a reply.
	Mention() string
	Quote(Post) string
}

// Fault is what befalls one of the bot's requests.
type Fault int

// An "after" fault comes when the server has already done the work.
const (
	None Fault = iota
	DropBefore
	DropAfter
	FailBefore
	FailAfter
	Throttle
)

// Network stands between the bot and a stand-in. Users' requests pass untouched.
type Network struct {
	URL    string
	server *httptest.Server

	mu        sync.Mutex
	down      bool
	faults    func(*http.Request) Fault
	limit     int
	window    time.Duration
	recent    []time.Time
	throttled int
}

// protocol is what a Network needs to know of its server.
type protocol interface {
	http.Handler
	fromBot(*http.Request) bool
	// rateHeaders describes the limit, and refuse answers 429.
	rateHeaders(h http.Header, limit, left int, reset time.Duration)
	refuse(w http.ResponseWriter, wait time.Duration)
	hangUp()
}

func newNetwork(t testing.TB, p protocol) *Network {
	n := &Network{}
	n.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !p.fromBot(r) {
			p.ServeHTTP(w, r)
			return
		}
		fault, wait := n.befall(p, w.Header(), r)
		if r.Header.Get("Upgrade") == "" && (fault == DropAfter || fault == FailAfter) {
			p.ServeHTTP(httptest.NewRecorder(), r)
		}
		switch fault {
		case None:
			p.ServeHTTP(w, r)
		case DropBefore, DropAfter:
			panic(http.ErrAbortHandler)
		case FailBefore, FailAfter:
			http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
		case Throttle:
			p.refuse(w, wait)
		}
	}))
	n.URL = n.server.URL
	t.Cleanup(func() {
		n.Down(true)
		p.hangUp()
		n.server.Close()
	})
	return n
}

func (n *Network) befall(p protocol, h http.Header, r *http.Request) (Fault, time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.down {
		return DropBefore, 0
	}
	if n.limit > 0 {
		now := time.Now()
		for len(n.recent) > 0 && now.Sub(n.recent[0]) >= n.window {
			n.recent = n.recent[1:]
		}
		if len(n.recent) >= n.limit {
			n.throttled++
			return Throttle, n.window - now.Sub(n.recent[0])
		}
		n.recent = append(n.recent, now)
		p.rateHeaders(h, n.limit, n.limit-len(n.recent), n.window)
	}
	if n.faults == nil {
		return None, 0
	}
	return n.faults(r), 20 * time.Millisecond
}

// Down makes every new request of the bot's fail, or stops doing so.
func (n *Network) Down(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down = down
}

// Faults has choose decide the fate of each request. It is never called twice at once.
func (n *Network) Faults(choose func(*http.Request) Fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = choose
}

// Flaky gives one in so many requests a fault at random.
func (n *Network) Flaky(seed uint64, oneIn int) {
	random := rand.New(rand.NewPCG(seed, 0))
	n.Faults(func(*http.Request) Fault {
		if random.IntN(oneIn) > 0 {
			return None
		}
		return Fault(1 + random.IntN(int(Throttle)))
	})
}

// RateLimit allows so many requests in any window of time.
func (n *Network) RateLimit(requests int, window time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.limit, n.window = requests, window
}

// Throttled counts the requests that went over the rate limit.
func (n *Network) Throttled() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.throttled
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// object is JSON as a server writes it, on purpose apart from the transports' own types.
type object = map[string]any
