package model

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
)

// askOllama runs a thread of that many turns of 1,000 tokens, and then a question, as a home with these settings would.
func askOllama(t *testing.T, settings config.Model, turns int) (window int64, err error) {
	settings.Name, settings.Key = "test", modeltest.Key
	provider, err := New(t.Context(), &settings, "", nil)
	assert.Equal(t, err, nil)
	var req Request
	for i := range turns {
		req.Messages = append(req.Messages, Message{Role: User, Text: fmt.Sprintf("turn %d.", i)}, Message{Role: Assistant, Text: strings.Repeat("old ", 1000)})
	}
	req.Messages = append(req.Messages, Message{Role: User, Text: "the question"})
	window = Window(provider, &settings)
	_, err = Loop(t.Context(), provider, req, Limits{Window: window})
	return window, err
}

func TestOllamaIsGivenAWindowThatFits(t *testing.T) {
	for name, test := range map[string]struct {
		ollama          modeltest.Ollama
		setting, window int64
		context         int
		// first is the oldest of ten turns that the model gets.
		first int
	}{
		"with no setting":                 {window: 24_576, context: 32_768},
		"loaded with a small one":         {ollama: modeltest.Ollama{Loaded: 4096}, window: 24_576, context: 32_768},
		"loaded with a large one":         {ollama: modeltest.Ollama{Loaded: 131_072}, window: 100_000, context: 131_072},
		"with one in its Modelfile":       {ollama: modeltest.Ollama{Parameters: "stop   \"x\"\nnum_ctx     65536"}, window: 57_344, context: 65_536},
		"with model.window":               {setting: 60_000, window: 60_000, context: 68_192},
		"with a small model.window":       {setting: 6000, window: 6000, context: 8000, first: 6},
		"as the earlier manual had it":    {ollama: modeltest.Ollama{Loaded: 32_000}, setting: 32_000, window: 24_000, context: 32_000},
		"trained for less":                {ollama: modeltest.Ollama{Trained: 8192}, setting: 32_000, window: 8192, context: 8192, first: 4},
		"on a machine with little memory": {ollama: modeltest.Ollama{Memory: 10_000}, window: 24_576, context: 8192, first: 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := modeltest.New(t, "ollama")
			server.Ollama = test.ollama
			window, err := askOllama(t, config.Model{Provider: "openai", URL: server.URL, Window: test.setting}, 10)
			assert.Equal(t, err, nil)
			assert.Equal(t, window, test.window)
			seen := server.Seen()[0]
			assert.Equal(t, seen.Context, test.context)
			assert.Equal(t, seen.Last, "the question")
			assert.Equal(t, seen.Text[:7], fmt.Sprintf("turn %d.", test.first))
		})
	}
}

func TestOllamaIsFoundBehindItsAnthropicRoute(t *testing.T) {
	server := modeltest.New(t, "ollama")
	_, err := askOllama(t, config.Model{Provider: "anthropic", URL: strings.TrimSuffix(server.URL, "v1")}, 1)
	assert.Equal(t, err, nil)
	assert.Equal(t, server.Seen()[0].Context, 32_768)
}

func TestAModelTooLargeForTheMachineIsExplained(t *testing.T) {
	t.Parallel()
	server := modeltest.New(t, "ollama")
	server.Ollama.Memory = 1
	_, err := askOllama(t, config.Model{Provider: "openai", URL: server.URL}, 0)
	holds(t, change.WithHint(err), "more system memory", "use a smaller model")
}

func TestOnlyAnOllamaThatRunsTheModelIsTakenForOne(t *testing.T) {
	for body, want := range map[string]bool{
		`{"models":[]}`: true,
		`{"models":[],"remote_host":"https://example.test"}`: false,
		`{"error":"Unexpected endpoint or method."}`:         false,
		`{}`:     false,
		`<html>`: false,
	} {
		url, _ := answering(t, body)
		assert.Equal(t, findOllama(t.Context(), endpoint{Name: "test", URL: url + "/v1"}, 0) != nil, want)
	}
}

func TestAnOllamaBehindAProxyIsCaughtDropping(t *testing.T) {
	url, _ := answering(t, `{"system_fingerprint":"fp_ollama","choices":[{"message":{"content":"What question?"}}],"usage":{"prompt_tokens":4096}}`)
	for words, want := range map[int]string{4000: "<nil>", 20_000: "was not given the whole request by Ollama"} {
		req := Request{Messages: []Message{{Role: User, Text: strings.Repeat("word ", words)}}}
		_, err := Loop(t.Context(), ChatCompletions{Name: "test", URL: url}, req, Limits{})
		holds(t, fmt.Sprint(err), want)
	}
}
