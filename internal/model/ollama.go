package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
)

const (
	// ollamaWindow is the window for requests when model.window is not set. With the room for an answer
	// it makes 32,768 tokens. Each token takes memory, so a model's whole window would not fit most machines.
	ollamaWindow = 24_576
	// mostAnswerRoom is the most tokens that are kept free for an answer and its reasoning.
	mostAnswerRoom = 8192
	// smallContext is the window of many older models.
	smallContext = 8192
	// leastContext is Ollama's own smallest default. A machine that cannot hold it cannot run the model.
	leastContext = 4096
)

// Ollama is the provider that speaks Ollama's own API. On its OpenAI and Anthropic routes Ollama drops,
// without an error, whatever passes its window, and only here can a request choose the window and forbid that.
type Ollama struct {
	endpoint
	// context is the window that Ollama is asked for, which holds the request and the answer.
	context int64
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Tools    []chatTool      `json:"tools,omitempty"`
	Messages []ollamaMessage `json:"messages"`
	Options  struct {
		Context int64 `json:"num_ctx"`
	} `json:"options"`
	// These are always false. Truncate would drop messages to make the request fit, and Shift
	// would drop its start to make room for a long answer.
	Stream   bool `json:"stream"`
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type ollamaMessage struct {
	Role       Role       `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitempty"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolName   string     `json:"tool_name,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

// findOllama returns nil unless the server is an Ollama that runs the model itself. Otherwise it chooses
// a context for requests of window tokens, or of ollamaWindow if that is zero. It does not load the model.
func findOllama(ctx context.Context, server endpoint, window int64) *Ollama {
	if server.URL == "" || server.URL == openAIURL || server.URL == anthropicURL {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	server.URL = strings.TrimSuffix(server.URL, "/v1")
	var loaded struct {
		Models []struct {
			Name    string
			Context int64 `json:"context_length"`
		}
	}
	if server.ask(ctx, http.MethodGet, server.URL+"/api/ps", http.Header{}, nil, &loaded) != nil || loaded.Models == nil {
		return nil
	}
	var shown struct {
		Parameters string
		RemoteHost string                     `json:"remote_host"`
		Info       map[string]json.RawMessage `json:"model_info"`
	}
	// If this fails, as it does for a model that is not there, the request for an answer says why.
	_ = server.post(ctx, server.URL+"/api/show", http.Header{}, encode(map[string]string{"model": server.Name}), &shown)
	if shown.RemoteHost != "" {
		return nil
	}

	// A context that the owner has already given the model is kept if it is large enough. That goes
	// first for the one that it is loaded with, since any other makes Ollama load it again.
	var given []int64
	for _, m := range loaded.Models {
		if strings.EqualFold(m.Name, server.Name) || strings.EqualFold(m.Name, server.Name+":latest") {
			given = append(given, m.Context)
		}
	}
	for line := range strings.Lines(shown.Parameters) {
		var size int64
		if _, err := fmt.Sscanf(line, "num_ctx %d", &size); err == nil {
			given = append(given, size)
		}
	}
	window = cmp.Or(window, ollamaWindow)
	o := &Ollama{endpoint: server, context: window + min(window/3, mostAnswerRoom)}
	if i := slices.IndexFunc(given, func(size int64) bool { return size >= window }); i >= 0 {
		o.context = given[i]
	}
	// Ollama gives no more than the model was trained for, whatever it is asked.
	var architecture string
	var trained int64
	if json.Unmarshal(shown.Info["general.architecture"], &architecture) == nil && json.Unmarshal(shown.Info[architecture+".context_length"], &trained) == nil && trained > 0 {
		o.context = min(o.context, trained)
	}
	return o
}

// window is how many tokens of the context a request may take, by Aerie's estimate. Of a small context
// it may take all: the estimate is high for most text, and Eagle's prompt would not fit otherwise.
func (o *Ollama) window() int64 {
	return max(o.context-min(o.context/4, mostAnswerRoom), min(o.context, smallContext))
}

// Complete implements Provider. If the machine has no memory for the context, it goes on with half of it.
func (o *Ollama) Complete(ctx context.Context, req Request) (Response, error) {
	var reply struct {
		Message    *ollamaMessage
		Done       bool
		DoneReason string `json:"done_reason"`
		Input      int64  `json:"prompt_eval_count"`
		Output     int64  `json:"eval_count"`
	}
	err := o.post(ctx, o.URL+"/api/chat", http.Header{}, encode(o.request(req)), &reply)
	switch {
	case errors.Is(err, errNoMemory) && o.context > leastContext:
		o.context = max(o.context/2, leastContext)
		if req.Tokens() > o.context {
			return Response{}, change.Errorf(ErrTooLong, "%v", err).Hintf("%s", noMemory.hint)
		}
		return o.Complete(ctx, req)
	case err != nil:
		return Response{}, err
	case reply.Message == nil:
		return Response{}, o.unusable("it holds no message")
	case !reply.Done:
		return Response{}, o.failure(brokeOff, problem{message: "Ollama stopped it, as it does when a model repeats itself"})
	}
	res, err := o.ended(reply.DoneReason, Usage{Input: reply.Input, Output: reply.Output})
	if err != nil {
		return res, err
	}
	// An older Ollama knows neither truncate nor shift. Its counts then show that it ran over.
	if !res.CutOff && reply.Input+reply.Output > o.context {
		return res, o.failure(tooLong, problem{message: "Ollama dropped a part of it"})
	}
	res.Message = Message{Role: Assistant, Text: reply.Message.Content, original: &original{json: encode(reply.Message), tokens: reply.Output}}
	for _, c := range reply.Message.ToolCalls {
		res.Message.Calls = append(res.Message.Calls, Call{ID: c.ID, Name: c.Function.Name, Arguments: string(c.Function.Arguments)})
	}
	return res, nil
}

func (o *Ollama) request(req Request) ollamaRequest {
	body := ollamaRequest{Model: o.Name, Tools: chatTools(req.Tools)}
	body.Options.Context = o.context
	if req.System != "" {
		body.Messages = append(body.Messages, ollamaMessage{Role: "system", Content: req.System})
	}
	called := map[string]string{} // A result names its tool, since many models' templates show no ids.
	for _, m := range req.Messages {
		for _, r := range m.Results {
			body.Messages = append(body.Messages, ollamaMessage{Role: "tool", ToolName: called[r.CallID], ToolCallID: r.CallID, Content: r.Text})
		}
		if m.Text == "" && len(m.Calls) == 0 {
			continue
		}
		var said ollamaMessage
		if m.original != nil {
			_ = json.Unmarshal(m.original.json, &said) // Complete has encoded it.
		}
		said.Role, said.Content, said.ToolCalls = m.Role, m.Text, make([]chatCall, len(m.Calls))
		for i, c := range m.Calls {
			call := &said.ToolCalls[i]
			call.ID, call.Type, call.Function.Name, call.Function.Arguments = c.ID, "function", c.Name, json.RawMessage(c.Arguments)
			called[c.ID] = c.Name
		}
		body.Messages = append(body.Messages, said)
	}
	return body
}
