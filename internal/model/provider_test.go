package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

func TestRateLimitIsRetriedThenExplained(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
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
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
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
	for _, wire := range allWires {
		_, err := Loop(t.Context(), providerAt(wire, endpoint{Name: "test", URL: server.URL}), ask(toolOf("read", nil)), Limits{})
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

func TestSettingsChooseTheProvider(t *testing.T) {
	t.Setenv("MODEL_KEY", "k")
	other := modeltest.New(t, "openai").URL
	for _, test := range []struct {
		settings config.Model
		want     Provider
	}{
		{config.Model{Provider: "anthropic", Key: "env:MODEL_KEY"}, Anthropic{Key: "k"}},
		{config.Model{Provider: "openai", Key: "k"}, Responses{Key: "k"}},
		{config.Model{Provider: "openai", URL: "https://api.openai.com/v1/"}, Responses{URL: openAIURL}},
		{config.Model{Provider: "openai", Name: "m", URL: other + "/v1/"}, ChatCompletions{Name: "m", URL: other + "/v1"}},
		{config.Model{Provider: "command", Command: []string{"cat"}}, Command{Argv: []string{"cat"}, Env: []string{"A=b"}}},
	} {
		got, err := New(t.Context(), &test.settings, homedir.Home(t.TempDir()), []string{"A=b"})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("got %#v, want %#v", got, test.want)
		}
	}
}

var readStep = step{Text: "Reading.", Calls: []modeltest.Call{{Name: "read", Arguments: "{}"}}}

// reasoningSeen returns how many pieces of reasoning each request brought back.
func reasoningSeen(server *modeltest.Server) (counts []int) {
	for _, seen := range server.Seen() {
		counts = append(counts, seen.Reasoning)
	}
	return counts
}

func TestReasoningGoesBackWithinARunAndIsNotStored(t *testing.T) {
	// This is a turn as every release has stored it.
	const stored = `[{"role":"assistant","text":"Reading.","calls":[{"id":"ID","name":"read","arguments":"{}"}]},` +
		`{"role":"user","results":[{"call_id":"ID","text":"a page"}]},{"role":"assistant","text":"ok"}]`
	for _, wire := range []string{"anthropic", "responses", "gemini", "deepseek", "ollama"} {
		t.Run(wire, func(t *testing.T) {
			server, provider := standIn(t, wire)
			req := ask(toolOf("read", func() (string, error) { return "a page", nil }))
			var earlier []Message
			if err := json.Unmarshal([]byte(stored), &earlier); err != nil {
				t.Fatal(err)
			}
			req.Messages = slices.Concat(req.Messages, earlier, req.Messages)
			server.Script(readStep, readStep)
			out, err := Loop(t.Context(), provider, req, Limits{})
			if err != nil {
				t.Fatal(err)
			}
			if got := reasoningSeen(server); !slices.Equal(got, []int{0, 1, 2}) {
				t.Errorf("the requests held %v pieces of reasoning", got)
			}
			last := out.Messages[2:]
			if got := strings.ReplaceAll(string(encode(last)), last[0].Calls[0].ID, "ID"); got != stored {
				t.Errorf("would store %s", got)
			}
			if got := server.Seen()[2].Cached; got != (wire == "anthropic") {
				t.Errorf("cached: %v", got)
			}
		})
	}
}

func TestTrimmingDropsOnlyAnthropicsEarlierThinking(t *testing.T) {
	for wire, want := range map[string][]int{"anthropic": {0, 1, 0, 1}, "responses": {0, 1, 2, 3}, "gemini": {0, 1, 2, 3}, "deepseek": {0, 1, 2, 3}} {
		server, provider := standIn(t, wire)
		req := ask(toolOf("read", func() (string, error) { return strings.Repeat("page ", 100), nil }))
		req.Messages = append([]Message{{Role: User, Text: strings.Repeat("old ", 500)}, {Role: Assistant, Text: "older"}}, req.Messages...)
		server.Script(readStep, readStep, readStep)
		if _, err := Loop(t.Context(), provider, req, Limits{Window: 1000}); err != nil {
			t.Fatalf("%s: %v", wire, err)
		}
		if got := reasoningSeen(server); !slices.Equal(got, want) {
			t.Errorf("%s got %v pieces of reasoning, want %v", wire, got, want)
		}
	}
}

func TestGeminisErrorIsReadFromItsArray(t *testing.T) {
	server, provider := standIn(t, "gemini")
	server.Script(step{Status: http.StatusBadRequest, Text: "no such model"})
	_, err := Loop(t.Context(), provider, ask(), Limits{})
	if got := fmt.Sprint(err); got != "the model test refused the request (HTTP 400): no such model" {
		t.Error(got)
	}
}

// answering starts a server that gives every request the same body, and keeps the last request's.
func answering(t *testing.T, body string) (url string, last *atomic.Value) {
	last = &atomic.Value{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		last.Store(r.URL.Path + " " + string(sent))
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, last
}

func TestCallsWithoutIDsAreRepairedAndKeepTheirSignatures(t *testing.T) {
	url, last := answering(t, `{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"read","arguments":{}},"extra_content":{"a":1}}]}}]}`)
	_, err := Loop(t.Context(), ChatCompletions{Name: "test", URL: url}, ask(toolOf("read", func() (string, error) { return "a page", nil })), Limits{Steps: 2})
	holds(t, fmt.Sprint(err), "within 2 steps")
	holds(t, last.Load().(string), `{"id":"call00001","type":"function","function":{"name":"read","arguments":"{}"},"extra_content":{"a":1}}`,
		`{"role":"tool","content":"a page","tool_call_id":"call00001"}`)
}

func TestResponseThatIsNoMessageIsExplained(t *testing.T) {
	for _, body := range []string{"<html>", "{}", "null", `{"content":3,"output":3,"choices":[{}]}`} {
		url, _ := answering(t, body)
		for _, wire := range allWires {
			_, err := Loop(t.Context(), providerAt(wire, endpoint{Name: "test", URL: url}), ask(), Limits{})
			holds(t, fmt.Sprint(err), "gave no usable response")
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere, last := answering(t, "{}")
	server := httptest.NewServer(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	defer server.Close()
	_, err := Loop(t.Context(), Anthropic{Name: "test", Key: "secret", URL: server.URL}, ask(), Limits{})
	holds(t, fmt.Sprint(err), "HTTP 307")
	if last.Load() != nil {
		t.Error("the request went elsewhere")
	}
}
