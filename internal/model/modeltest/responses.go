package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

func readResponses(r io.Reader) (request, error) {
	var body struct {
		Model, Instructions string
		Store               *bool
		Tools               []struct {
			function
			Strict *bool
		}
		Input []struct {
			Call
			Type, ID, Role, Output string
			CallID                 string `json:"call_id"`
			Encrypted              string `json:"encrypted_content"`
			Content                json.RawMessage
		}
	}
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return request{}, err
	}
	req := request{model: body.Model, system: body.Instructions}
	if body.Model == "" || body.Store == nil || *body.Store {
		return req, errors.New("model is required, and this organization stores no responses")
	}
	for _, tool := range body.Tools {
		if tool.Strict == nil || *tool.Strict {
			return req, fmt.Errorf("tools: the schema of %s is not a strict one", tool.Name)
		}
		req.tools, req.schemas = append(req.tools, tool.Name), append(req.schemas, tool.Parameters)
	}
	var reasoned bool // The model's current turn began with its reasoning item.
	for i, item := range body.Input {
		switch {
		case item.Type == "reasoning" && item.Encrypted == thought:
			req.reasoning, reasoned = req.reasoning+1, true
		case item.ID != "" && !reasoned:
			return req, fmt.Errorf("input.%d: %s was provided without its reasoning item", i, item.ID)
		case item.Type == "function_call_output":
			req.addResult(item.CallID, item.Output)
			reasoned = false
		case item.Type == "message":
			var parts []block
			if err := json.Unmarshal(item.Content, &parts); err != nil {
				parts = make([]block, 1)
				_ = json.Unmarshal(item.Content, &parts[0].Text) // Anything else stays empty, and is refused.
			}
			req.messages = append(req.messages, message{role: item.Role, texts: []string{textOf(parts)}})
		case item.Type == "function_call" && item.CallID != "" && validName.MatchString(item.Name) && len(req.messages) > 0:
			if req.messages[len(req.messages)-1].role != "assistant" {
				req.messages = append(req.messages, message{role: "assistant"})
			}
			m := &req.messages[len(req.messages)-1]
			m.calls = append(m.calls, item.CallID)
		default:
			return req, fmt.Errorf("input.%d: a %s item is invalid", i, item.Type)
		}
	}
	return req, nil
}

func writeResponses(_ request, step Step, number int) string {
	items := []string{fmt.Sprintf(`{"type":"reasoning","id":"rs_%d","summary":[],"encrypted_content":%q}`, number, thought)}
	if step.Text != "" {
		items = append(items, fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`, number, quote(step.Text)))
	}
	for i, call := range step.Calls {
		items = append(items, fmt.Sprintf(`{"type":"function_call","id":"fc_%d_%d","call_id":"call_%[1]d_%[2]d","name":%s,"arguments":%s}`, number, i, quote(call.Name), quote(call.Arguments)))
	}
	status := `"completed","error":null,"incomplete_details":null`
	switch {
	case step.BreaksOff:
		status = `"failed","error":{"code":"server_error","message":"The model failed to generate a response."}`
	case step.CutOff:
		status = `"incomplete","error":null,"incomplete_details":{"reason":"max_output_tokens"}`
	}
	return fmt.Sprintf(`{"status":%s,"output":[%s],"usage":{"input_tokens":%d,"output_tokens":%d}}`, status, strings.Join(items, ","), tokensIn, tokensOut)
}
