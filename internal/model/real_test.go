//go:build real

package model_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/servertest"
)

// steering passes requests on with more fields, since the tiny model neither calls a tool nor stops unless it is made to.
func steering(t *testing.T, server string, fields func() string) string {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body) // The server refuses a body that is cut short.
		body = fmt.Appendf(bytes.TrimSuffix(body, []byte("}")), ",%s}", fields())
		r.SetURL(target)
		r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// This shows that Aerie and llama.cpp understand each other. It says nothing of the quality of answers.
func TestRealLlama(t *testing.T) {
	template, err := filepath.Abs("testdata/tools.jinja")
	if err != nil {
		t.Fatal(err)
	}
	server := servertest.Server{Program: "llama/bin/llama-server", Ready: "/health", Args: []string{
		"--model", servertest.Path("tiny.gguf"), "--chat-template-file", template, "--api-key", "sesame",
		"--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--temp", "0", "--n-predict", "60",
	}}.Start(t)
	ask := func(t *testing.T, address string, key config.Secret, req model.Request) (model.Outcome, error) {
		provider, err := model.New(t.Context(), &config.Model{Provider: "openai", Name: "tiny", URL: address + "/v1", Key: key}, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		return model.Loop(t.Context(), provider, req, model.Limits{Steps: 3})
	}
	saying := func(words string) model.Request {
		return model.Request{System: "Answer in a few words.", Messages: []model.Message{{Role: model.User, Text: words}}}
	}

	t.Run("an answer", func(t *testing.T) {
		out, err := model.Whole(ask(t, server, "sesame", saying("What is the capital of France?")))
		assert.Equal(t, err, nil)
		assert.Contains(t, out.Text, "Paris")
		assert.Equal(t, out.Usage.Input > 0 && out.Usage.Output > 0, true)
	})
	t.Run("an answer that is cut off", func(t *testing.T) {
		out, err := ask(t, steering(t, server, func() string { return `"max_tokens": 2` }), "sesame", saying("Tell a long story."))
		assert.Equal(t, err, nil)
		assert.Equal(t, out.CutOff, true)
		assert.Equal(t, out.Usage.Output, 2)
	})
	t.Run("a tool's call and result, and both again in the next turn", func(t *testing.T) {
		type arguments struct {
			Outdoors bool `json:"outdoors" jsonschema:"Whether to measure outdoors"`
			Days     *int `json:"days,omitempty"`
		}
		// The model repeats a call that it has been shown.
		calls, req := make(chan arguments, 10), model.Request{}
		for _, id := range []string{"1", "2"} {
			req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Weather?"},
				model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "weather", Arguments: `{"outdoors": true}`}}},
				model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "It is dry."}}}, model.Message{Role: model.Assistant, Text: "Dry."})
		}
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Weather?"})
		req.Tools = []model.Tool{model.NewTool("weather", "Get the weather.", true, func(_ context.Context, in arguments) (string, error) {
			calls <- in
			return "It is raining.", nil
		})}
		steered := steering(t, server, func() string {
			if len(calls) == 0 {
				return `"tool_choice": "required", "parallel_tool_calls": false`
			}
			return `"tool_choice": "none", "max_tokens": 10`
		})
		out, err := ask(t, steered, "sesame", req)
		assert.Equal(t, err, nil)
		if len(calls) != 1 {
			t.Fatalf("want one call in %+v", out)
		}
		assert.Equal(t, out.Messages[1].Results[0], model.Result{CallID: out.Messages[0].Calls[0].ID, Text: "It is raining."})

		req.Messages = append(append(req.Messages, out.Messages...), model.Message{Role: model.User, Text: "Thank you."})
		_, err = ask(t, steered, "sesame", req)
		assert.Equal(t, err, nil)
	})
	t.Run("a stored call that is malformed, and an empty result", func(t *testing.T) {
		req := saying("What is the weather?")
		req.Messages = append(req.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "1", Name: "weather", Arguments: `{"outdoors": tr`}}},
			model.Message{Role: model.User, Results: []model.Result{{CallID: "1"}}})
		_, err := ask(t, steering(t, server, func() string { return `"max_tokens": 10` }), "sesame", req)
		assert.Equal(t, err, nil)
	})
	t.Run("a wrong key", func(t *testing.T) {
		_, err := ask(t, server, "wrong", saying("Hello."))
		assert.Contains(t, change.WithHint(err), "refused the key", "model.key")
	})
	t.Run("a prompt beyond the server's context", func(t *testing.T) {
		_, err := ask(t, server, "sesame", saying(strings.Repeat("word ", 3000)))
		assert.Contains(t, change.WithHint(err), "context size", "larger window")
	})
	t.Run("a thread beyond the server's context loses its oldest turns", func(t *testing.T) {
		req := saying(strings.Repeat("word ", 3000))
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: "Yes."}, saying("What is the capital of France?").Messages[0])
		out, err := ask(t, server, "sesame", req)
		assert.Equal(t, err, nil)
		assert.Contains(t, out.Text, "Paris")
	})
	t.Run("it is not taken for Ollama", func(t *testing.T) {
		provider, err := model.New(t.Context(), &config.Model{Provider: "openai", Name: "tiny", URL: server + "/v1", Key: "sesame"}, "", nil)
		assert.Equal(t, err, nil)
		assert.Equal(t, fmt.Sprintf("%T", provider), "model.ChatCompletions")
	})
}
