package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Ollama is the machine and the model behind the wire "ollama", which answers as Ollama 0.24 does.
// It counts four bytes as a token.
type Ollama struct {
	// Trained is the model's own window. Zero means 131,072.
	Trained int
	// Memory is the largest window that the machine can hold. Zero means any.
	Memory int
	// Loaded is the window that the model is in memory with, or zero if it is not.
	Loaded int
	// Parameters are those of the model's Modelfile.
	Parameters string
}

const defaultContext = 4096

var errNoMemory = errors.New("model requires more system memory (21.5 GiB) than is available (9.2 GiB)")

func (o Ollama) trained() int { return cmp.Or(o.Trained, 131_072) }

func (s *Server) serveOllama(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var loaded string
		if s.Ollama.Loaded > 0 {
			loaded = fmt.Sprintf(`{"name":"test:latest","model":"test:latest","context_length":%d}`, s.Ollama.Loaded)
		}
		fmt.Fprintf(w, `{"models":[%s]}`, loaded)
	})
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		fmt.Fprintf(w, `{"parameters":%s,"model_info":{"general.architecture":"llama","llama.context_length":%d}}`, quote(s.Ollama.Parameters), s.Ollama.trained())
	})
	mux.Handle("POST /api/chat", s.handler(s.readOllama, writeOllama))
	mux.Handle("POST /v1/chat/completions", s.handler(func(r io.Reader) (request, error) {
		req, err := dialect("ollama").read(r)
		if err != nil {
			return req, err
		}
		return s.load(req, defaultContext, true)
	}, dialect("ollama").write))
}

// load gives the model a window. If the request passes it, the oldest messages are dropped, or else it is refused.
func (s *Server) load(req request, context int, truncate bool) (request, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req.context = min(context, s.Ollama.trained())
	if s.Ollama.Memory > 0 && req.context > s.Ollama.Memory {
		return req, errNoMemory
	}
	s.Ollama.Loaded = req.context
	fixed := len(req.system)
	for _, schema := range req.schemas {
		fixed += len(schema)
	}
	for len(req.messages) > 0 && (fixed+len(req.seen().Text))/4 > req.context {
		switch {
		case !truncate:
			return req, errors.New("the input length exceeds the context length")
		case len(req.messages) == 1:
			req.messages = []message{{role: "user", texts: []string{"[cut]"}}}
			return req, nil
		}
		req.messages = req.messages[1:]
	}
	return req, nil
}

func (s *Server) readOllama(r io.Reader) (request, error) {
	var body struct {
		Model            string
		Stream, Truncate *bool
		Options          struct {
			Context int `json:"num_ctx"`
		}
		Tools    []struct{ Function function }
		Messages []struct {
			Role, Content, Thinking string
			CallID                  string `json:"tool_call_id"`
			ToolName                string `json:"tool_name"`
			Calls                   []struct {
				ID       string
				Function struct{ Arguments map[string]json.RawMessage }
			} `json:"tool_calls"`
		}
	}
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return request{}, err
	}
	req := request{model: body.Model}
	if body.Stream == nil || *body.Stream {
		return req, errors.New("this stand-in does not stream")
	}
	for _, tool := range body.Tools {
		req.tools, req.schemas = append(req.tools, tool.Function.Name), append(req.schemas, tool.Function.Parameters)
	}
	for _, sent := range body.Messages {
		switch {
		case sent.Role == "system":
			req.system += sent.Content
		case sent.Role == "tool" && sent.ToolName != "":
			req.addResult(sent.CallID, sent.Content)
		default:
			m := message{role: sent.Role}
			if sent.Content != "" {
				m.texts = []string{sent.Content}
			}
			for _, call := range sent.Calls {
				m.calls = append(m.calls, call.ID)
			}
			if sent.Thinking == thought {
				req.reasoning++
			}
			req.messages = append(req.messages, m)
		}
	}
	return s.load(req, cmp.Or(body.Options.Context, defaultContext), body.Truncate == nil || *body.Truncate)
}

func writeOllama(_ request, step Step, number int) string {
	var calls []string
	for i, call := range step.Calls {
		calls = append(calls, fmt.Sprintf(`{"id":"call_%d_%d","function":{"index":%[2]d,"name":%s,"arguments":%s}}`, number, i, quote(call.Name), call.asJSON()))
	}
	said := fmt.Sprintf(`"model":"test","message":{"role":"assistant","content":%s,"thinking":%q,"tool_calls":[%s]}`, quote(step.Text), thought, strings.Join(calls, ","))
	reason := "stop"
	switch {
	case step.BreaksOff:
		return `{` + said + `,"done":false}`
	case step.CutOff:
		reason = "length"
	}
	return fmt.Sprintf(`{%s,"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`, said, reason, tokensIn, tokensOut)
}
