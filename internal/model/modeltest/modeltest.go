// Package modeltest is a scripted model for tests. It speaks each provider's wire format on
// loopback, and refuses a conversation that the provider is documented to refuse. Start with New.
package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	// Key is the API key that the server expects.
	Key       = "scripted-model-key"
	thought   = "opaque reasoning"
	tokensIn  = 100
	tokensOut = 10
)

// Wires are the formats that the settings can point at a server of their own. New also takes
// "gemini" and "deepseek", which are stricter dialects of "openai", and "responses" and "ollama".
var Wires = []string{"anthropic", "openai"}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Step is one reply. A Status of 400 or more makes it an error with Text as its message, and
// asks for no wait. A client tries 429 and 5xx three times, and each try takes a step.
type Step struct {
	Text   string
	Calls  []Call
	Status int
	CutOff bool
	// BreaksOff makes it a 200 that says, in its wire's way, that the model failed after Text.
	BreaksOff bool
}

// Call is a tool call. On the Anthropic and Ollama wires, Arguments that are not JSON arrive as a string.
type Call struct{ Name, Arguments string }

func (c Call) asJSON() string {
	if arguments := cmp.Or(c.Arguments, "{}"); json.Valid([]byte(arguments)) {
		return arguments
	}
	return quote(c.Arguments)
}

// Seen is a request that was not refused.
type Seen struct {
	Model, System string
	// Text is that of all messages and tool results, joined.
	Text string
	// Last is that of the last message. The results of one step count as one message.
	Last  string
	Tools []string
	// Bytes is the size of its body.
	Bytes int
	// Reasoning counts the pieces of the model's own reasoning that came back intact.
	Reasoning int
	// Cached is true if the request asks Anthropic to cache all of it.
	Cached bool
	// Context is the window that Ollama ran the request with.
	Context int
}

// Server is the model.
type Server struct {
	// URL is the value for model.url.
	URL string
	// FollowsUp has it treat like any other the turn that Eagle gets after a yes or a no. That comes at
	// a moment of its own, so by default it is answered with silence, takes no step and is not seen.
	FollowsUp bool
	// AnySchema has it take a tool's schema that a strict provider would refuse, as an earlier release sends.
	AnySchema bool
	// Ollama is the state of the wire "ollama". Set it before the first request.
	Ollama Ollama
	wire   string

	mu     sync.Mutex
	script []Step
	answer func(Seen) Step
	seen   []Seen
}

// New starts a server that lasts as long as the test. It lists the models test, test-large and another.
func New(t testing.TB, wire string) *Server {
	t.Helper()
	s := &Server{wire: wire, answer: func(Seen) Step { return Step{Text: "ok"} }}
	mux := http.NewServeMux()
	var prefix string
	switch wire {
	case "anthropic":
		mux.Handle("POST /v1/messages", s.handler(readAnthropic, writeAnthropic))
	case "responses":
		mux.Handle("POST /responses", s.handler(readResponses, writeResponses))
	case "ollama":
		prefix = "/v1"
		s.serveOllama(mux)
	case "deepseek":
		prefix = "/api.deepseek.com" // Aerie knows DeepSeek by its address.
		fallthrough
	case "openai", "gemini":
		mux.Handle("POST "+prefix+"/chat/completions", s.handler(dialect(wire).read, dialect(wire).write))
	default:
		t.Fatalf("there is no wire format %q", wire)
	}
	for _, path := range slices.Compact([]string{"/v1/models", prefix + "/models"}) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"data": [{"id": "test"}, {"id": "test-large"}, {"id": "another"}]}`)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + prefix
	return s
}

// Settings returns the line of aerie.yaml that chooses this server.
func (s *Server) Settings() string {
	provider := "openai"
	if s.wire == "anthropic" {
		provider = s.wire
	}
	return fmt.Sprintf("model: {provider: %s, name: test, key: %s, url: %q}\n", provider, Key, s.URL)
}

// Script appends replies.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Answer sets what replies when the script is empty. It may block, and may use the server.
func (s *Server) Answer(answer func(Seen) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Seen returns the requests so far, the oldest first.
func (s *Server) Seen() []Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func (s *Server) next(seen Seen) (step Step, number int) {
	if !s.FollowsUp && strings.HasSuffix(seen.Last, "answer only [SILENT].") {
		return Step{Text: "[SILENT]"}, 0
	}
	s.mu.Lock()
	s.seen = append(s.seen, seen)
	number, answer, scripted := len(s.seen), s.answer, len(s.script) > 0
	if scripted {
		step, s.script = s.script[0], s.script[1:]
	}
	s.mu.Unlock()
	if !scripted {
		step = answer(seen)
	}
	return step, number
}

func (s *Server) handler(read func(io.Reader) (request, error), write func(request, Step, int) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer "+Key {
			s.refuse(w, http.StatusUnauthorized, "invalid API key")
			return
		}
		if s.wire == "anthropic" && r.Header.Get("Anthropic-Version") == "" {
			s.refuse(w, http.StatusBadRequest, "anthropic-version: header is required")
			return
		}
		req, err := read(r.Body)
		if s.AnySchema {
			req.schemas = nil
		}
		if err == nil {
			err = req.check()
		}
		if errors.Is(err, errNoMemory) {
			s.refuse(w, http.StatusInternalServerError, err.Error())
			return
		}
		if err != nil {
			s.refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		seen := req.seen()
		seen.Bytes = int(r.ContentLength)
		step, number := s.next(seen)
		if step.Status >= http.StatusBadRequest {
			s.refuse(w, step.Status, cmp.Or(step.Text, http.StatusText(step.Status)))
			return
		}
		_, _ = io.WriteString(w, write(req, step, number))
	}
}

func (s *Server) refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	body := fmt.Sprintf(`{"type":"error","error":{"type":"api_error","message":%s}}`, quote(message))
	switch s.wire {
	case "gemini":
		body = "[" + body + "]"
	case "ollama":
		body = fmt.Sprintf(`{"error":%s}`, quote(message))
	}
	_, _ = io.WriteString(w, body)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}

// request is what all wires have in common.
type request struct {
	model     string
	system    string
	tools     []string
	schemas   []json.RawMessage
	context   int
	messages  []message
	reasoning int
	cached    bool
}

// message holds its calls and results by id.
type message struct {
	role                  string
	texts, calls, results []string
}

// addResult adds a result to the message of results that ends r, or begins one.
func (r *request) addResult(callID, text string) {
	if len(r.messages) == 0 || len(r.messages[len(r.messages)-1].results) == 0 {
		r.messages = append(r.messages, message{role: "user"})
	}
	m := &r.messages[len(r.messages)-1]
	m.results, m.texts = append(m.results, callID), append(m.texts, text)
}

// signature stands for everything in r so far, as the signature of a thinking block does.
func (r request) signature() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.system, r.tools, r.messages, r.reasoning)))
}

func (r request) check() error {
	if len(r.messages) == 0 || r.messages[len(r.messages)-1].role != "user" {
		return errors.New("messages: must end with the user")
	}
	for i, name := range r.tools {
		if !validName.MatchString(name) || slices.Contains(r.tools[:i], name) {
			return fmt.Errorf("tools: the name %q is invalid or repeated", name)
		}
	}
	for i, schema := range r.schemas {
		if err := CheckSchema(schema); err != nil {
			return fmt.Errorf("tools: the schema of %s: %w", r.tools[i], err)
		}
	}
	var open []string
	for i, m := range r.messages {
		if !slices.Equal(slices.Sorted(slices.Values(open)), slices.Sorted(slices.Values(m.results))) {
			return fmt.Errorf("messages.%d: the calls %v have the results %v", i, open, m.results)
		}
		if len(m.texts)+len(m.calls) == 0 || slices.ContainsFunc(m.texts, func(s string) bool { return strings.TrimSpace(s) == "" }) {
			return fmt.Errorf("messages.%d: content must not be empty", i)
		}
		open = m.calls
	}
	return nil
}

func (r request) seen() Seen {
	var all []string
	for _, m := range r.messages {
		all = append(all, m.texts...)
	}
	return Seen{Model: r.model, System: r.system, Text: strings.Join(all, "\n"), Last: strings.Join(r.messages[len(r.messages)-1].texts, "\n"), Tools: r.tools, Reasoning: r.reasoning, Cached: r.cached, Context: r.context}
}
