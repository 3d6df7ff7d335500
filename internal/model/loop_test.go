package model

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aerie/internal/change"
	"aerie/internal/model/modeltest"
)

type step = modeltest.Step

func providerAt(wire string, e endpoint) Provider {
	switch wire {
	case "anthropic":
		return Anthropic(e)
	case "responses":
		return Responses(e)
	case "ollama":
		e.URL = strings.TrimSuffix(e.URL, "/v1")
		return &Ollama{endpoint: e, context: 32_768}
	}
	return ChatCompletions(e)
}

var allWires = []string{"anthropic", "openai", "responses", "gemini", "deepseek", "ollama"}

func standIn(t *testing.T, wire string) (*modeltest.Server, Provider) {
	server := modeltest.New(t, wire)
	return server, providerAt(wire, endpoint{Name: "test", Key: modeltest.Key, URL: server.URL})
}

func onEachWire(t *testing.T, test func(*testing.T, *modeltest.Server, Provider)) {
	for _, wire := range allWires {
		t.Run(wire, func(t *testing.T) {
			server, provider := standIn(t, wire)
			test(t, server, provider)
		})
	}
}

func ask(tools ...Tool) Request {
	return Request{System: "Be brief.", Messages: []Message{{Role: User, Text: "hello"}}, Tools: tools}
}

func toolOf(name string, run func() (string, error)) Tool {
	return NewTool(name, "A tool.", true, func(context.Context, struct{}) (string, error) { return run() })
}

func holds(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from %q", want, got)
		}
	}
}

func TestEveryCallGetsAResult(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Script(step{Calls: []modeltest.Call{{Name: "weather"}, {Name: "no such"}, {Name: "weather", Arguments: `{"a":`}, {Name: "fail"}, {Name: "panic"}, {Name: "quiet"}}}, step{Text: "Sunny."})
		out, err := Loop(t.Context(), p, ask(
			toolOf("weather", func() (string, error) { return "sun", nil }),
			toolOf("fail", func() (string, error) { return "", change.Errorf(change.ErrInvalid, "no").Hintf("try less") }),
			toolOf("panic", func() (string, error) { panic("oops") }),
			toolOf("quiet", func() (string, error) { return "", nil }),
		), Limits{})
		if err != nil || out.Text != "Sunny." || len(out.Messages) != 3 || out.Usage != (Usage{200, 20}) {
			t.Fatalf("got %+v, %v", out, err)
		}
		seen := server.Seen()[1]
		holds(t, seen.Last, "sun\n", "no tool named", "malformed", "hint: try less", "broke: oops", "(nothing)")
		holds(t, seen.System+strings.Join(seen.Tools, " "), "Be brief.", "weather fail")
	})
}

func TestCutOffIsMarkedAndNeverActedOn(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Script(step{Calls: []modeltest.Call{{Name: "act"}}, CutOff: true}, step{Text: "Half", CutOff: true})
		out, err := Loop(t.Context(), p, ask(toolOf("act", func() (string, error) { t.Error("the call ran"); return "", nil })), Limits{})
		if err != nil || out.Text != "Half"+cutOffMark {
			t.Fatalf("got %+v, %v", out, err)
		}
		holds(t, server.Seen()[1].Last, "cut off")
	})
}

func TestStepsAndTokensAreLimited(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		server.Answer(func(modeltest.Seen) step { return step{Calls: []modeltest.Call{{Name: "again"}}} })
		for setting, limits := range map[string]Limits{"max_steps": {Steps: 2}, "max_tokens": {Tokens: 200}} {
			out, err := Loop(t.Context(), p, ask(), limits)
			if !errors.Is(err, change.ErrTooLarge) || len(out.Messages) != 4 {
				t.Errorf("got %+v, %v", out, err)
			}
			holds(t, change.Hint(err), setting)
		}
	})
}

type silent struct{}

func (silent) Complete(ctx context.Context, _ Request) (Response, error) {
	<-ctx.Done()
	return Response{}, ctx.Err()
}

func TestTimeIsLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := Loop(t.Context(), silent{}, ask(), Limits{Time: time.Minute})
		holds(t, change.Hint(err), "model.timeout")
	})
}

func TestWindowDropsOldTurnsAndClipsResults(t *testing.T) {
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		req := ask(toolOf("read", func() (string, error) { return strings.Repeat("é", 9000), nil }))
		req.Messages = append([]Message{{Role: User, Text: strings.Repeat("old ", 900)}, {Role: Assistant, Text: "older"}}, req.Messages...)
		server.Script(step{Calls: []modeltest.Call{{Name: "read"}, {Name: "read"}, {Name: "read"}, {Name: "read"}}})
		if _, err := Loop(t.Context(), p, req, Limits{Window: 1000}); err != nil {
			t.Fatal(err)
		}
		sent := server.Seen()[1].Text
		if strings.Contains(sent, "old") || len(sent) > 3000 {
			t.Errorf("sent %d bytes: %s", len(sent), sent)
		}
		holds(t, sent, "hello", clipMark)
		_, err := Loop(t.Context(), p, req, Limits{Window: 5})
		holds(t, change.Hint(err), "model.window")
	})
}

func TestUntidyHistoryIsSentValidAndMasked(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	req := Request{System: secret, Messages: []Message{
		{Role: Assistant, Text: "A brief."},
		{Role: User, Text: secret},
		{Role: User, Text: " "},
		{Role: Assistant, Calls: []Call{{Name: "a", Arguments: "{"}, {Name: "b", Arguments: `{"text":"x\n` + secret + `"}`}}},
		{Role: User, Results: []Result{{Text: secret}, {CallID: "stray", Text: "x"}}},
		{Role: User, Text: "one"},
		{Role: User, Text: "two"},
	}}
	fitted, _ := newConversation(req, 0).fit()
	if sent, err := json.Marshal(fitted.Messages); err != nil || strings.Contains(fitted.System+string(sent), secret) {
		t.Errorf("sent %s, %v", sent, err)
	}
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		if _, err := p.Complete(t.Context(), req); err == nil {
			t.Error("the server took the history as it is")
		}
		if _, err := Loop(t.Context(), p, req, Limits{}); err != nil {
			t.Fatal(err)
		}
		holds(t, server.Seen()[0].Text, "A brief.", "interrupted", "one\n\ntwo")
	})
}
