package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// dialect is the name of a server that speaks Chat Completions.
type dialect string

// function describes a tool.
type function struct {
	Name       string
	Parameters json.RawMessage
}

func (d dialect) read(r io.Reader) (request, error) {
	var body struct {
		Model    string
		Tools    []struct{ Function function }
		Messages []struct {
			Role, Content string
			CallID        string  `json:"tool_call_id"`
			Reasoning     *string `json:"reasoning_content"`
			Calls         []struct {
				Extra struct {
					Google struct {
						Signature string `json:"thought_signature"`
					}
				} `json:"extra_content"`
				ID       string
				Function Call
			} `json:"tool_calls"`
		}
	}
	var req request
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return req, err
	}
	req.model = body.Model
	if body.Model == "" || body.Tools != nil && len(body.Tools) == 0 {
		return req, errors.New("model is required, and tools must not be an empty array")
	}
	for _, tool := range body.Tools {
		req.tools, req.schemas = append(req.tools, tool.Function.Name), append(req.schemas, tool.Function.Parameters)
	}
	var unsigned bool // Gemini checks only the calls since the user last spoke.
	for i, sent := range body.Messages {
		switch sent.Role {
		case "system":
			req.system += sent.Content
		case "tool":
			req.addResult(sent.CallID, sent.Content)
		default:
			m := message{role: sent.Role}
			if sent.Content != "" {
				m.texts = []string{sent.Content}
			}
			switch {
			case sent.Role == "user":
				unsigned = false
			case d == "deepseek" && sent.Reasoning == nil:
				return req, fmt.Errorf("messages.%d: reasoning_content must be passed back", i)
			case d != "deepseek" && sent.Reasoning != nil:
				return req, fmt.Errorf("messages.%d: reasoning_content is not supported", i)
			case d == "deepseek" && *sent.Reasoning == thought, len(sent.Calls) > 0 && sent.Calls[0].Extra.Google.Signature == thought:
				req.reasoning++
			default:
				unsigned = unsigned || len(sent.Calls) > 0
			}
			for _, call := range sent.Calls {
				if call.ID == "" || !validName.MatchString(call.Function.Name) || !json.Valid([]byte(call.Function.Arguments)) {
					return req, fmt.Errorf("messages.%d: a tool call is invalid", i)
				}
				m.calls = append(m.calls, call.ID)
			}
			req.messages = append(req.messages, m)
		}
	}
	if d == "gemini" && unsigned {
		return req, errors.New("a function call is missing its thought_signature")
	}
	return req, nil
}

func (d dialect) write(_ request, step Step, number int) string {
	var calls []string
	var reasoning, signature string
	switch d {
	case "deepseek":
		reasoning = fmt.Sprintf(`,"reasoning_content":%q`, thought)
	case "gemini":
		signature = fmt.Sprintf(`,"extra_content":{"google":{"thought_signature":%q}}`, thought)
	}
	finish := "stop"
	for i, call := range step.Calls {
		calls = append(calls, fmt.Sprintf(`{"id":"call_%d_%d","type":"function","function":{"name":%s,"arguments":%s}%s}`, number, i, quote(call.Name), quote(call.Arguments), signature))
		finish = "tool_calls"
	}
	switch {
	case step.BreaksOff:
		finish = "error"
	case step.CutOff:
		finish = "length"
	}
	return fmt.Sprintf(`{"id":"chatcmpl-%d","object":"chat.completion","model":"test","choices":[{"index":0,"finish_reason":%q,"message":{"role":"assistant","content":%s,"tool_calls":[%s]%s}}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
		number, finish, quote(step.Text), strings.Join(calls, ","), reasoning, tokensIn, tokensOut)
}
