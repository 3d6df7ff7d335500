package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// ChatCompletions is the provider that speaks Chat Completions, as OpenRouter, llama.cpp, Gemini, DeepSeek
// and most other servers do.
type ChatCompletions endpoint

type chatRequest struct {
	Model    string            `json:"model"`
	Tools    []chatTool        `json:"tools,omitempty"`
	Messages []json.RawMessage `json:"messages"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

func chatTools(tools []Tool) (described []chatTool) {
	for _, t := range tools {
		described = append(described, chatTool{Type: "function", Function: function{t.Name, t.Description, t.Schema}})
	}
	return described
}

// function describes a tool to either of OpenAI's APIs.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatMessage struct {
	Role       Role       `json:"role"`
	Content    string     `json:"content,omitempty"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// ReasoningContent is DeepSeek's.
	ReasoningContent *string `json:"reasoning_content,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name string `json:"name"`
		// Arguments should be a string that holds JSON, but some servers send the object itself.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	// ExtraContent holds Gemini's thought_signature.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// Complete implements Provider.
func (p ChatCompletions) Complete(ctx context.Context, req Request) (Response, error) {
	var reply struct {
		Choices []struct {
			Message      json.RawMessage
			FinishReason string `json:"finish_reason"`
			Error        problem
		}
		Fingerprint string `json:"system_fingerprint"`
		Usage       struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
		}
	}
	server := endpoint(p)
	if err := server.post(ctx, p.URL+"/chat/completions", http.Header{}, encode(p.request(req)), &reply); err != nil {
		return Response{}, err
	}
	if len(reply.Choices) == 0 {
		return Response{}, server.unusable("it holds no message")
	}
	choice := reply.Choices[0]
	if choice.Error != (problem{}) {
		return Response{Usage: Usage(reply.Usage)}, server.refusal(choice.Error)
	}
	var said chatMessage
	res, err := server.answer(choice.Message, &said, choice.FinishReason, Usage(reply.Usage))
	if err != nil {
		return res, err
	}
	// Ollama is asked this way only if a proxy hides its own API. The one sign that it has dropped
	// messages is then that it counts far fewer tokens than were sent.
	if sent := req.Tokens(); reply.Fingerprint == "fp_ollama" && reply.Usage.Input > 0 && reply.Usage.Input < sent/2 {
		return res, server.failure(hiddenOllama, problem{message: fmt.Sprintf("it read %d tokens of about %d", reply.Usage.Input, sent)})
	}
	res.Message.Text = cmp.Or(said.Content, said.Refusal)
	for _, c := range said.ToolCalls {
		call := Call{ID: c.ID, Name: c.Function.Name}
		if err := json.Unmarshal(c.Function.Arguments, &call.Arguments); err != nil {
			call.Arguments, res.Message.original.repaired = string(c.Function.Arguments), true
		}
		res.Message.Calls = append(res.Message.Calls, call)
	}
	return res, nil
}

func (p ChatCompletions) request(req Request) chatRequest {
	body := chatRequest{Model: p.Name, Tools: chatTools(req.Tools)}
	if req.System != "" {
		body.Messages = append(body.Messages, encode(chatMessage{Role: "system", Content: req.System}))
	}
	for _, m := range req.Messages {
		for _, r := range m.Results {
			body.Messages = append(body.Messages, encode(chatMessage{Role: "tool", ToolCallID: r.CallID, Content: r.Text}))
		}
		switch {
		case m.original != nil && !m.original.repaired:
			body.Messages = append(body.Messages, m.original.json)
		case m.Role == Assistant:
			body.Messages = append(body.Messages, encode(p.rebuild(m)))
		case m.Text != "":
			body.Messages = append(body.Messages, encode(chatMessage{Role: User, Content: m.Text}))
		}
	}
	return body
}

// rebuild writes an assistant's message that is from an earlier run or had to be repaired.
// A repaired one keeps its reasoning and signatures.
func (p ChatCompletions) rebuild(m Message) chatMessage {
	said := chatMessage{ToolCalls: make([]chatCall, len(m.Calls))}
	if m.original != nil {
		_ = json.Unmarshal(m.original.json, &said) // Complete has decoded it before.
	}
	said.Role, said.Content = Assistant, m.Text
	for i, c := range m.Calls {
		call := &said.ToolCalls[i]
		call.ID, call.Type, call.Function.Name, call.Function.Arguments = c.ID, "function", c.Name, encode(c.Arguments)
	}
	// DeepSeek wants the field even when it is empty, and some other servers refuse it.
	if said.ReasoningContent == nil && strings.Contains(p.URL, "api.deepseek.com") {
		said.ReasoningContent = new("")
	}
	return said
}
