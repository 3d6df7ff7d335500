package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"aerie/internal/change"
)

// The API requires a limit, and the SDK refuses a larger one for some models unless it streams.
const anthropicAnswerTokens = 8192

// Anthropic is the provider that speaks the Messages API.
type Anthropic Endpoint

// Complete takes a request as Loop prepares it.
func (a Anthropic) Complete(ctx context.Context, req Request) (Response, error) {
	options := []option.RequestOption{option.WithBaseURL(cmp.Or(a.URL, "https://api.anthropic.com/")), option.WithHTTPClient(direct), option.WithMaxRetries(retries)}
	if a.Key != "" {
		options = append(options, option.WithAPIKey(a.Key))
	}
	service := anthropic.NewMessageService(options...)
	answer, err := service.New(ctx, a.params(req))
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		return Response{}, Endpoint(a).failure(refusal.StatusCode, cmp.Or(refusal.Message, refusal.RawJSON()))
	}
	switch {
	case err != nil:
		return Response{}, Endpoint(a).failure(0, err.Error())
	case answer == nil:
		return Response{}, Endpoint(a).failure(0, "it holds no message")
	case answer.StopReason == anthropic.StopReasonRefusal:
		return Response{}, change.Errorf(change.ErrForbidden, "the model %s declined to answer", a.Name).Hintf("ask in other words, in a new thread")
	}
	used := answer.Usage
	res := Response{
		Message: Message{Role: Assistant},
		Usage:   Usage{Input: used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens, Output: used.OutputTokens},
		CutOff:  answer.StopReason == anthropic.StopReasonMaxTokens || answer.StopReason == anthropic.StopReasonModelContextWindowExceeded,
	}
	for _, block := range answer.Content {
		switch block.Type {
		case "text":
			res.Message.Text += block.Text
		case "tool_use":
			res.Message.Calls = append(res.Message.Calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return res, nil
}

func (a Anthropic) params(req Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: a.Name, MaxTokens: anthropicAnswerTokens}
	if req.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: req.System}}
	}
	for _, t := range req.Tools {
		tool := anthropic.ToolParam{Name: t.Name, Description: anthropic.String(t.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema)}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &tool})
	}
	for _, m := range req.Messages {
		var blocks []anthropic.ContentBlockParamUnion
		for _, r := range m.Results {
			blocks = append(blocks, anthropic.NewToolResultBlock(r.CallID, r.Text, r.IsError))
		}
		if m.Text != "" {
			blocks = append(blocks, anthropic.NewTextBlock(m.Text))
		}
		for _, c := range m.Calls {
			blocks = append(blocks, anthropic.NewToolUseBlock(c.ID, json.RawMessage(c.Arguments), c.Name))
		}
		if m.Role == Assistant {
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
		} else {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
		}
	}
	return params
}
