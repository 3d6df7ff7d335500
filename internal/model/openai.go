package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"
)

// OpenAI is the provider that speaks Chat Completions, to any compatible server.
type OpenAI Endpoint

// Complete takes a request as Loop prepares it.
func (o OpenAI) Complete(ctx context.Context, req Request) (Response, error) {
	options := []option.RequestOption{
		option.WithBaseURL(cmp.Or(o.URL, "https://api.openai.com/v1/")), option.WithHTTPClient(direct),
		option.WithMaxRetries(retries),
	}
	if o.Key != "" {
		options = append(options, option.WithAPIKey(o.Key))
	}
	service := openai.NewChatCompletionService(options...)
	answer, err := service.New(ctx, o.params(req))
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return Response{}, Endpoint(o).failure(refusal.StatusCode, cmp.Or(refusal.Message, refusal.RawJSON()))
	}
	switch {
	case err != nil:
		return Response{}, Endpoint(o).failure(0, err.Error())
	case answer == nil || len(answer.Choices) == 0:
		return Response{}, Endpoint(o).failure(0, "it holds no message")
	}
	choice := answer.Choices[0]
	res := Response{
		Message: Message{Role: Assistant, Text: cmp.Or(choice.Message.Content, choice.Message.Refusal)},
		Usage:   Usage{Input: answer.Usage.PromptTokens, Output: answer.Usage.CompletionTokens},
		CutOff:  choice.FinishReason == "length" || choice.FinishReason == "content_filter",
	}
	for _, c := range choice.Message.ToolCalls {
		res.Message.Calls = append(res.Message.Calls, Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
	}
	return res, nil
}

// function keeps a tool's schema as it was written, where the SDK's type wants a map.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func (o OpenAI) params(req Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: o.Name}
	if req.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(req.System))
	}
	for _, t := range req.Tools {
		definition := param.Override[shared.FunctionDefinitionParam](function{Name: t.Name, Description: t.Description, Parameters: t.Schema})
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(definition))
	}
	for _, m := range req.Messages {
		for _, r := range m.Results {
			params.Messages = append(params.Messages, openai.ToolMessage(r.Text, r.CallID))
		}
		switch {
		case m.Role == Assistant:
			params.Messages = append(params.Messages, assistantMessage(m))
		case m.Text != "":
			params.Messages = append(params.Messages, openai.UserMessage(m.Text))
		}
	}
	return params
}

func assistantMessage(m Message) openai.ChatCompletionMessageParamUnion {
	var said openai.ChatCompletionAssistantMessageParam
	if m.Text != "" {
		said.Content.OfString = openai.String(m.Text)
	}
	for _, c := range m.Calls {
		call := openai.ChatCompletionMessageFunctionToolCallParam{ID: c.ID}
		call.Function.Name, call.Function.Arguments = c.Name, c.Arguments
		said.ToolCalls = append(said.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: &call})
	}
	return openai.ChatCompletionMessageParamUnion{OfAssistant: &said}
}
