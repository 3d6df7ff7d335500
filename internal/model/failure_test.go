package model

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// askOnce runs the loop on a server that gives every request the same status and body.
func askOnce(t *testing.T, wire string, status int, body string) (Outcome, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	return Loop(t.Context(), providerAt(wire, endpoint{Name: "test", Key: "sesame", URL: server.URL}), ask(), Limits{Steps: 1})
}

func TestAnAnswerThatBreaksOffIsNeitherKeptNorActedOn(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Script(step{Text: "Today you have", BreaksOff: true}, step{Calls: []modeltest.Call{{Name: "act"}}, BreaksOff: true})
		for range 2 {
			out, err := Loop(t.Context(), p, ask(toolOf("act", func() (string, error) { t.Error("the call ran"); return "", nil })), Limits{})
			holds(t, fmt.Sprint(err), "failed before the end of its answer")
			assert.Equal(t, len(out.Text)+len(out.Messages), 0)
		}
	})
}

const (
	halfChat      = `{"choices":[{"message":{"content":"Half"},%s}],"usage":{"prompt_tokens":7,"completion_tokens":1}}`
	halfResponses = `{"output":[{"type":"message","content":[{"text":"Half"}]}],%s}`
	halfAnthropic = `{"content":[{"type":"text","text":"Half"}],%s}`
	halfOllama    = `{"message":{"content":"Half"},%s}`
)

func TestAnErrorInsideA200IsReported(t *testing.T) {
	for _, test := range []struct{ wire, body, fields, want string }{
		{"openai", `{%s}`, `"error":{"code":402,"message":"Insufficient credits"}`, "has no credit left (HTTP 402): Insufficient credits"},
		{"openai", `{%s}`, `"error":{"code":429,"message":"Provider returned error","metadata":{"raw":"slow down"}}`, "rate limit or quota (HTTP 429): Provider returned error slow down"},
		{"openai", `{%s}`, `"error":"Unexpected endpoint for sesame"`, "Unexpected endpoint for"},
		{"openai", `[{%s}]`, `"error":{"code":503,"message":"High demand"}`, "is unavailable (HTTP 503): High demand"},
		{"openai", `{"choices":[{"message":{"content":"Half"}}],%s}`, `"error":{"message":"Upstream closed"}`, "Upstream closed"},
		{"openai", halfChat, `"finish_reason":"error","error":{"code":502,"message":"Provider disconnected"}`, "is unavailable (HTTP 502): Provider disconnected"},
		{"openai", halfChat, `"finish_reason":null,"error":{"code":"server_error"}`, "failed before the end of its answer: server_error"},
		{"openai", halfChat, `"finish_reason":"insufficient_system_resource"`, "failed before the end of its answer: insufficient_system_resource"},
		{"openai", halfChat, `"finish_reason":"abort"`, "failed before the end"},
		{"openai", halfChat, `"finish_reason":"content_filter"`, "declined to answer"},
		{"openai", halfChat, `"finish_reason":"content_filter: RECITATION"`, "declined to answer: content_filter: RECITATION"},
		{"openai", halfChat, `"finish_reason":"SAFETY"`, "declined to answer"},
		{"responses", halfResponses, `"status":"failed","error":{"code":"rate_limit_exceeded","message":"Slow down"}`, "rate limit or quota: Slow down"},
		{"responses", halfResponses, `"status":"cancelled"`, "failed before the end"},
		{"responses", halfResponses, `"status":"in_progress"`, "failed before the end"},
		{"responses", halfResponses, `"status":"incomplete","incomplete_details":{"reason":"content_filter"}`, "declined to answer"},
		{"anthropic", halfAnthropic, `"error":{"type":"billing_error","message":"Pay up"}`, "has no credit left: Pay up"},
		{"anthropic", halfAnthropic, `"stop_reason":"pause_turn"`, "failed before the end"},
		{"anthropic", halfAnthropic, `"stop_reason":"refusal"`, "declined to answer"},
		{"ollama", halfOllama, `"error":"the runner stopped"`, "the runner stopped"},
		{"ollama", halfOllama, `"done":true,"done_reason":"stop","prompt_eval_count":32768,"eval_count":1`, "Ollama dropped a part"},
	} {
		out, err := askOnce(t, test.wire, http.StatusOK, fmt.Sprintf(test.body, test.fields))
		holds(t, fmt.Sprint(err), test.want)
		assert.Lacks(t, fmt.Sprint(out, err), "Half", "sesame")
		if test.body == halfChat && out.Usage != (Usage{7, 1}) {
			t.Errorf("%s: the tokens that were spent count as %v", test.fields, out.Usage)
		}
	}
}

func TestEachServersWordForTheEndIsUnderstood(t *testing.T) {
	for fields, want := range map[string]string{
		`"finish_reason":null,"error":null`:                     "Half",
		`"finish_reason":"STOP"`:                                "Half",
		`"finish_reason":"eos","error":{"code":0,"message":""}`: "Half",
		`"finish_reason":"model_length"`:                        "Half" + cutOffMark,
		`"finish_reason":"MAX_TOKENS"`:                          "Half" + cutOffMark,
	} {
		out, err := askOnce(t, "openai", http.StatusOK, fmt.Sprintf(halfChat, fields))
		assert.Equal(t, err, nil)
		assert.Equal(t, out.Text, want)
	}
}

func TestAStatusIsBlamedOnItsCause(t *testing.T) {
	for _, test := range []struct {
		status            int
		error, what, hint string
	}{
		{402, `{"message":"This request requires more credits"}`, "has no credit left", "add credit"},
		{429, `{"message":"You exceeded your current quota","code":"insufficient_quota"}`, "has no credit left", "add credit"},
		{400, `{"type":"invalid_request_error","message":"Your credit balance is too low"}`, "has no credit left", "add credit"},
		{403, `{"message":"Key limit exceeded"}`, "has no credit left", "spending limit"},
		{403, `{"message":"This model requires moderation. Your input was flagged"}`, "declined to answer", "other words"},
		{403, `{"message":"Country, region, or territory not supported"}`, "is not allowed", "your country"},
		{403, `{"message":"Project p does not have access to model test","code":"model_not_found"}`, "is not allowed", "your account"},
		{403, `{}`, "is not allowed", "content filter"},
		{400, `{"message":"API key not valid. Please pass a valid API key."}`, "refused the key", "model.key"},
		{400, `{"message":"test is not a valid model ID"}`, "was not found", "model.name"},
		{404, `"model 'test' not found"`, "was not found", "model.name"},
		{404, `{"message":"No endpoints found that support tool use"}`, "cannot call tools", "use a model that can"},
		{400, `"test does not support tools"`, "cannot call tools", "use a model that can"},
		{400, `{"message":"prompt is too long: 250000 tokens > 200000 maximum"}`, "has no room", "larger window"},
		{413, `{}`, "has no room", "shorten"},
		{405, `{}`, "is not served at this address", "model.url"},
		{408, `{}`, "took too long", "try again"},
		{422, `{"message":"tools.3: unknown format"}`, "refused the request", "agent.mcp_servers"},
		{429, `{"message":"You exceeded your current quota, please check your plan and billing details"}`, "is over its rate limit", "a few minutes"},
		{503, `{"message":"Loading model"}`, "is unavailable", "a few minutes"},
	} {
		for _, wire := range allWires {
			_, err := askOnce(t, wire, test.status, `{"error":`+test.error+`}`)
			holds(t, fmt.Sprint(err), "the model test "+test.what, fmt.Sprintf("(HTTP %d)", test.status))
			holds(t, change.Hint(err), test.hint)
			for _, setting := range []string{"model.key", "model.name"} {
				if test.hint != setting {
					assert.Lacks(t, change.Hint(err), setting)
				}
			}
		}
	}
}

func TestARequestThatIsRefusedAsTooLongIsShortened(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Answer(func(seen modeltest.Seen) step {
			if len(seen.Text) > 2000 {
				return step{Status: http.StatusBadRequest, Text: "the request exceeds the available context size"}
			}
			return step{Text: "read " + seen.Last}
		})
		req := ask()
		for range 8 {
			req.Messages = append(req.Messages, Message{Role: Assistant, Text: strings.Repeat("old ", 200)}, Message{Role: User, Text: "the question"})
		}
		out, err := Loop(t.Context(), p, req, Limits{Steps: 1, Window: 100_000})
		assert.Equal(t, err, nil)
		assert.Equal(t, out.Text, "read the question")

		req.Messages = []Message{{Role: User, Text: strings.Repeat("long ", 500)}}
		asked := len(server.Seen())
		_, err = Loop(t.Context(), p, req, Limits{})
		assert.Equal(t, errors.Is(err, ErrTooLong), true)
		assert.Equal(t, len(server.Seen()), asked+1)
	})
}
