package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
)

func TestRateLimitIsRetriedThenExplained(t *testing.T) {
	onBothWires(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		busy := step{Status: http.StatusTooManyRequests}
		server.Script(busy, step{Text: "through"}, busy, busy, busy)
		if out, err := Loop(t.Context(), p, ask(), Limits{}); err != nil || out.Text != "through" {
			t.Fatalf("got %+v, %v", out, err)
		}
		_, err := Loop(t.Context(), p, ask(), Limits{})
		holds(t, fmt.Sprint(err), "rate limit", "429")
	})
}

func TestErrorsHoldNoKey(t *testing.T) {
	onBothWires(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Script(step{Status: http.StatusUnauthorized, Text: "we do not know scripted-model-key"})
		_, err := Loop(t.Context(), p, ask(), Limits{})
		holds(t, fmt.Sprint(err)+change.Hint(err), "we do not know", "model.key")
		if strings.Contains(fmt.Sprint(err), "scripted-model-key") {
			t.Error(err)
		}
	})
}

func TestRequestHoldsSchemasAndNothingFromTheEnvironment(t *testing.T) {
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- fmt.Sprint(r.URL, r.Header, string(body))
		http.NotFound(w, r)
	}))
	defer server.Close()
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_BASE_URL"} {
		t.Setenv(name, server.URL+"/ambient")
	}
	for _, wire := range modeltest.Wires {
		_, err := Loop(t.Context(), providerAt(wire, Endpoint{Name: "test", URL: server.URL}), ask(toolOf("read", nil)), Limits{})
		if !strings.Contains(fmt.Sprint(err), "HTTP 404") {
			t.Fatalf("%s: %v", wire, err)
		}
		got := <-sent
		holds(t, got, `"additionalProperties":false`)
		if strings.Contains(got, "ambient") || strings.Contains(got, "Authorization") {
			t.Errorf("%s sent %s", wire, got)
		}
	}
}

func TestCommandGetsOneText(t *testing.T) {
	req := ask()
	req.Messages = append(req.Messages, Message{Role: Assistant, Text: "hi"}, Message{Role: User, Text: "more"})
	out, err := Loop(t.Context(), Command{Argv: []string{"cat"}}, req, Limits{})
	if err != nil || out.Usage.Input == 0 || out.Usage.Output == 0 {
		t.Fatalf("got %+v, %v", out, err)
	}
	holds(t, out.Text, "Be brief.", "<assistant>\nhi\n</assistant>", "more")
}
