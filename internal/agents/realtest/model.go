package realtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Model is a scripted model on loopback. It speaks Chat Completions at URL/v1/chat/completions and
// Anthropic's Messages at URL/v1/messages, and takes any key. Unlike modeltest's, it streams, and
// puts up with whatever an agent sends.
type Model struct {
	URL string

	mu           sync.Mutex
	scripts      int
	turn, errand *script
}

// Request is what an agent sent.
type Request struct {
	// Text is that of the system prompt and of all messages.
	Text  string
	Tools []string
	// results has each tool's result, by the ID of its call.
	results map[string]string
}

func newModel(t *testing.T) *Model {
	m, mux := new(Model), http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", m.handler(writeCompletion))
	mux.Handle("POST /v1/messages", m.handler(writeMessage))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// script is the calls that the model makes in a conversation that has its prompt, and what it has seen of that.
type script struct {
	number int
	calls  []Call
	Turn
}

func (s *script) prompt() string { return fmt.Sprintf("Do errand number %d, please.", s.number) }

func (m *Model) newScript(calls []Call) *script {
	m.scripts++
	return &script{number: m.scripts, calls: calls}
}

// script begins a turn, and returns the prompt by which its requests are known.
func (m *Model) script(calls []Call) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn = m.newScript(calls)
	return m.turn.prompt()
}

// Errand scripts a conversation that the agent starts by itself, as for a subagent or a job. It takes the place of any earlier one.
func (m *Model) Errand(calls ...Call) (prompt string, results func() []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.newScript(calls)
	m.errand = s
	return s.prompt(), func() []string {
		m.mu.Lock()
		defer m.mu.Unlock()
		return s.Results
	}
}

func (m *Model) seen() Turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turn.Turn
}

// next returns the call to make, or nil. The turn comes first, since its results may quote the errand's prompt.
func (m *Model) next(req Request) (id string, _ *Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range []*script{m.turn, m.errand} {
		if s != nil && len(req.Tools) > 0 && strings.Contains(req.Text, s.prompt()) {
			return s.next(req)
		}
	}
	return "", nil
}

// next gives a call an ID of only letters and digits, which every agent keeps.
func (s *script) next(req Request) (id string, _ *Call) {
	nextID := func() string { return fmt.Sprintf("call%dx%d", s.number, len(s.Results)) }
	if s.Text == "" {
		s.Request = req
	}
	if result, ok := req.results[nextID()]; ok {
		s.Results = append(s.Results, result)
	}
	if len(s.Results) < len(s.calls) {
		return nextID(), &s.calls[len(s.Results)]
	}
	return "", nil
}

// blocks is a message's content, which both formats give as a string or as a list.
type blocks []block

type block struct {
	Text    string
	CallID  string `json:"tool_use_id"`
	Content blocks
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(b))
	}
	*b = blocks{{}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

func (b blocks) text() string {
	var parts []string
	for _, part := range b {
		parts = append(parts, part.Text+part.Content.text())
	}
	return strings.Join(parts, "\n")
}

// reply is what the model says: a call, or else a word of text.
type reply struct {
	call   *Call
	id     string
	stream bool
}

func (m *Model) handler(write func(io.Writer, reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Stream bool
			System blocks
			Tools  []struct {
				Name     string
				Function struct{ Name string }
			}
			Messages []struct {
				CallID  string `json:"tool_call_id"`
				Content blocks
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		req := Request{Text: body.System.text(), results: map[string]string{}}
		for _, tool := range body.Tools {
			req.Tools = append(req.Tools, tool.Name+tool.Function.Name)
		}
		for _, message := range body.Messages {
			said := message.Content.text()
			req.Text += "\n" + said
			req.results[message.CallID] = said
			for _, part := range message.Content {
				req.results[part.CallID] = part.Content.text()
			}
		}
		if w.Header().Set("Content-Type", "application/json"); body.Stream {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		id, call := m.next(req)
		write(w, reply{call, id, body.Stream})
	}
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // A string always encodes.
	return quoted
}

func writeCompletion(w io.Writer, r reply) {
	message, finish := `{"role":"assistant","content":"All done."}`, "stop"
	if r.call != nil {
		finish = "tool_calls"
		message = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]}`, r.id, r.call.Tool, quote(r.call.Input))
	}
	const whole = `{"id":"reply","object":%q,"created":1,"model":"scripted","choices":[{"index":0,%q:%s,"finish_reason":%q}],"usage":{"prompt_tokens":9,"completion_tokens":1,"total_tokens":10}}`
	if r.stream {
		fmt.Fprintf(w, "data: "+whole+"\n\ndata: [DONE]\n\n", "chat.completion.chunk", "delta", message, finish)
	} else {
		fmt.Fprintf(w, whole, "chat.completion", "message", message, finish)
	}
}

func writeMessage(w io.Writer, r reply) {
	part, empty, content, delta, stop := `{"type":"text","text":%s}`, `""`, `"All done."`, `{"type":"text_delta","text":"All done."}`, "end_turn"
	if r.call != nil {
		part, empty, content = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%%s}`, r.id, r.call.Tool), "{}", r.call.Input
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quote(r.call.Input)), "tool_use"
	}
	const whole = `{"id":"msg_%s","type":"message","role":"assistant","model":"scripted","content":[%s],"stop_reason":%s,"usage":{"input_tokens":9,"output_tokens":1}}`
	if !r.stream {
		fmt.Fprintf(w, whole, r.id, fmt.Sprintf(part, content), quote(stop))
		return
	}
	for _, event := range [][2]string{
		{"message_start", `,"message":` + fmt.Sprintf(whole, r.id, "", "null")},
		{"content_block_start", `,"index":0,"content_block":` + fmt.Sprintf(part, empty)},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop)},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}
