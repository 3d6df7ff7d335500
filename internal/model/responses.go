package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
)

const openAIURL = "https://api.openai.com/v1"

// Responses is the provider that speaks OpenAI's Responses API. OpenAI's reasoning models
// take tools only there.
type Responses endpoint

type responsesRequest struct {
	Model        string            `json:"model"`
	Instructions string            `json:"instructions,omitempty"`
	Tools        []responsesTool   `json:"tools,omitempty"`
	Input        []json.RawMessage `json:"input"`
	// Store is always false, so that OpenAI keeps no conversation. The reasoning then
	// travels encrypted, in the items that go back and forth.
	Store bool `json:"store"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	// Strict is always false, since a strict schema may have no optional argument.
	Strict bool `json:"strict"`
}

// responsesItem is an input item of the type message, function_call or function_call_output.
type responsesItem struct {
	Type      string `json:"type"`
	Role      Role   `json:"role,omitempty"`
	Content   string `json:"content,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
}

// Complete implements Provider.
func (r Responses) Complete(ctx context.Context, req Request) (Response, error) {
	var reply struct {
		Status     string
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Output     json.RawMessage
		Usage      struct {
			Input  int64 `json:"input_tokens"`
			Output int64 `json:"output_tokens"`
		}
	}
	server := endpoint(r)
	if err := server.post(ctx, cmp.Or(r.URL, openAIURL)+"/responses", http.Header{}, encode(r.request(req)), &reply); err != nil {
		return Response{}, err
	}
	var items []struct {
		responsesItem
		Content []struct{ Text, Refusal string } `json:"content"`
	}
	res, err := server.answer(reply.Output, &items, cmp.Or(reply.Incomplete.Reason, reply.Status), Usage(reply.Usage))
	if err != nil {
		return res, err
	}
	for _, item := range items {
		switch item.Type {
		case "message":
			for _, part := range item.Content {
				res.Message.Text += part.Text + part.Refusal
			}
		case "function_call":
			res.Message.Calls = append(res.Message.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		}
	}
	return res, nil
}

func (r Responses) request(req Request) responsesRequest {
	body := responsesRequest{Model: r.Name, Instructions: req.System}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", function: function{t.Name, t.Description, t.Schema}})
	}
	for _, m := range req.Messages {
		if m.original != nil && !m.original.repaired {
			var items []json.RawMessage
			_ = json.Unmarshal(m.original.json, &items) // Complete has decoded it before.
			body.Input = append(body.Input, items...)
			continue
		}
		for _, result := range m.Results {
			body.Input = append(body.Input, encode(responsesItem{Type: "function_call_output", CallID: result.CallID, Output: result.Text}))
		}
		if m.Text != "" {
			body.Input = append(body.Input, encode(responsesItem{Type: "message", Role: m.Role, Content: m.Text}))
		}
		for _, c := range m.Calls {
			body.Input = append(body.Input, encode(responsesItem{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: c.Arguments}))
		}
	}
	return body
}
