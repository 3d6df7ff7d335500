package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

func readOpenAI(r io.Reader) (request, error) {
	var body struct {
		Model    string
		Tools    []struct{ Function Call }
		Messages []struct {
			Role, Content string
			CallID        string `json:"tool_call_id"`
			Calls         []struct {
				ID       string
				Function Call
			} `json:"tool_calls"`
		}
	}
	var req request
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return req, err
	}
	if body.Model == "" || body.Tools != nil && len(body.Tools) == 0 {
		return req, errors.New("model is required, and tools must not be an empty array")
	}
	for _, tool := range body.Tools {
		req.tools = append(req.tools, tool.Function.Name)
	}
	for i, sent := range body.Messages {
		switch sent.Role {
		case "system":
			req.system += sent.Content
		case "tool":
			if i == 0 || body.Messages[i-1].Role != "tool" {
				req.messages = append(req.messages, message{role: "user"})
			}
			m := &req.messages[len(req.messages)-1]
			m.results, m.texts = append(m.results, sent.CallID), append(m.texts, sent.Content)
		default:
			m := message{role: sent.Role}
			if sent.Content != "" {
				m.texts = []string{sent.Content}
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
	return req, nil
}

func writeOpenAI(step Step, number int) string {
	var calls []string
	finish := "stop"
	for i, call := range step.Calls {
		calls = append(calls, fmt.Sprintf(`{"id":"call_%d_%d","type":"function","function":{"name":%s,"arguments":%s}}`, number, i, quote(call.Name), quote(call.Arguments)))
		finish = "tool_calls"
	}
	if step.CutOff {
		finish = "length"
	}
	return fmt.Sprintf(`{"id":"chatcmpl-%d","object":"chat.completion","model":"test","choices":[{"index":0,"finish_reason":%q,"message":{"role":"assistant","content":%s,"tool_calls":[%s]}}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
		number, finish, quote(step.Text), strings.Join(calls, ","), tokensIn, tokensOut)
}
