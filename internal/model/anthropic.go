package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
)

const (
	anthropicURL     = "https://api.anthropic.com"
	anthropicVersion = "2026-10-21"
	// anthropicMaxTokens is the most that an unstreamed reply may ask for. Thinking counts toward it.
	anthropicMaxTokens = 21_333
)

// Anthropic is the provider that speaks the Messages API.
type Anthropic endpoint

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	System    []anthropicBlock   `json:"system,omitempty"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type anthropicMessage struct {
	Role    Role            `json:"role"`
	Content json.RawMessage `json:"content"`
}

// anthropicBlock is a block of the type text, tool_use or tool_result.
type anthropicBlock struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      json.RawMessage `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

// cacheUpToHere asks Anthropic to cache the request as far as the block that carries it.
var cacheUpToHere = json.RawMessage(`{"type":"ephemeral"}`)

// Complete implements Provider.
func (a Anthropic) Complete(ctx context.Context, req Request) (Response, error) {
	var reply struct {
		Content    json.RawMessage
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input      int64 `json:"input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}
	server, header := endpoint(a), http.Header{"Anthropic-Version": {anthropicVersion}}
	if err := server.post(ctx, cmp.Or(a.URL, anthropicURL)+"/v1/messages", header, encode(a.request(req)), &reply); err != nil {
		return Response{}, err
	}
	used := reply.Usage
	var blocks []anthropicBlock
	res, err := server.answer(reply.Content, &blocks, reply.StopReason, Usage{Input: used.Input + used.CacheWrite + used.CacheRead, Output: used.Output})
	if err != nil {
		return res, err
	}
	for _, block := range blocks {
		switch block.Type {
		case "text":
			res.Message.Text += block.Text
		case "tool_use":
			res.Message.Calls = append(res.Message.Calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return res, nil
}

// request caches the tools and the system prompt, which later runs share, and the whole
// conversation, which the next step repeats.
func (a Anthropic) request(req Request) anthropicRequest {
	body := anthropicRequest{Model: a.Name, MaxTokens: anthropicMaxTokens}
	if req.System != "" {
		body.System = []anthropicBlock{{Type: "text", Text: req.System, CacheControl: cacheUpToHere}}
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, anthropicTool{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
	}
	for i, m := range req.Messages {
		// A thinking block is valid only after exactly the messages that it was written after.
		if o := m.original; o != nil && !o.repaired && !o.trimmed {
			body.Messages = append(body.Messages, anthropicMessage{Role: m.Role, Content: o.json})
			continue
		}
		blocks := anthropicBlocks(m)
		if i == len(req.Messages)-1 && len(blocks) > 0 {
			blocks[len(blocks)-1].CacheControl = cacheUpToHere
		}
		body.Messages = append(body.Messages, anthropicMessage{Role: m.Role, Content: encode(blocks)})
	}
	return body
}

func anthropicBlocks(m Message) (blocks []anthropicBlock) {
	for _, r := range m.Results {
		content := encode([]anthropicBlock{{Type: "text", Text: r.Text}})
		blocks = append(blocks, anthropicBlock{Type: "tool_result", ToolUseID: r.CallID, Content: content, IsError: r.IsError})
	}
	if m.Text != "" {
		blocks = append(blocks, anthropicBlock{Type: "text", Text: m.Text})
	}
	for _, c := range m.Calls {
		blocks = append(blocks, anthropicBlock{Type: "tool_use", ID: c.ID, Name: c.Name, Input: json.RawMessage(c.Arguments)})
	}
	return blocks
}
