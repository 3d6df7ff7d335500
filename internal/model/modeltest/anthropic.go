package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	Content              []block
	Signature            string
	CacheControl         *struct{} `json:"cache_control"`
}

func textOf(blocks []block) string {
	var b strings.Builder
	for _, part := range blocks {
		b.WriteString(part.Text)
	}
	return b.String()
}

func readAnthropic(r io.Reader) (request, error) {
	var body struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
		System    []block
		Tools     []struct {
			Name   string
			Schema json.RawMessage `json:"input_schema"`
		}
		Messages []struct {
			Role    string
			Content []block
		}
	}
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return request{}, err
	}
	req := request{model: body.Model, system: textOf(body.System)}
	if body.Model == "" || body.MaxTokens == 0 || len(body.System) > 0 && strings.TrimSpace(req.system) == "" {
		return req, errors.New("model and max_tokens are required, and system must not be blank")
	}
	if body.MaxTokens > 21_333 {
		return req, errors.New("max_tokens: streaming is required for a reply that long")
	}
	for _, tool := range body.Tools {
		req.tools, req.schemas = append(req.tools, tool.Name), append(req.schemas, tool.Schema)
	}
	ids := map[string]bool{}
	for i, sent := range body.Messages {
		m := message{role: sent.Role}
		for _, b := range sent.Content {
			req.cached = b.CacheControl != nil
			switch {
			case b.Type == "thinking" && b.Signature == req.signature():
				req.reasoning++
			case b.Type == "text":
				m.texts = append(m.texts, b.Text)
			case b.Type == "tool_use" && validName.MatchString(b.ID) && !ids[b.ID] && strings.HasPrefix(string(b.Input), "{"):
				m.calls, ids[b.ID] = append(m.calls, b.ID), true
			case b.Type == "tool_result" && len(m.texts) == len(m.results):
				m.results, m.texts = append(m.results, b.ToolUseID), append(m.texts, textOf(b.Content))
			default:
				return req, fmt.Errorf("messages.%d: a %s block is invalid or out of place", i, b.Type)
			}
		}
		req.messages = append(req.messages, m)
	}
	return req, nil
}

func writeAnthropic(req request, step Step, number int) string {
	if step.BreaksOff {
		return `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	}
	blocks := []string{fmt.Sprintf(`{"type":"thinking","thinking":"","signature":%q}`, req.signature())}
	stop := "end_turn"
	if step.Text != "" {
		blocks = append(blocks, fmt.Sprintf(`{"type":"text","text":%s}`, quote(step.Text)))
	}
	for i, call := range step.Calls {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":%s}`, number, i, quote(call.Name), call.asJSON()))
		stop = "tool_use"
	}
	if step.CutOff {
		stop = "max_tokens"
	}
	return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","model":"test","content":[%s],"stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		number, strings.Join(blocks, ","), stop, tokensIn, tokensOut)
}
