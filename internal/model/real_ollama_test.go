//go:build real

package model_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/servertest"
)

const ollamaProgram = "ollama/bin/ollama"

// createModel gives Ollama the tiny model under a name, with more lines for its Modelfile.
func createModel(t *testing.T, server, name, more string) {
	dir := t.TempDir()
	modelfile := fmt.Sprintf("FROM %s\nPARAMETER temperature 0\nPARAMETER num_predict 60\nPARAMETER num_thread 1\nPARAMETER stop <|im_end|>\n%s\n", servertest.Path("tiny.gguf"), more)
	assert.Equal(t, os.WriteFile(filepath.Join(dir, "Modelfile"), []byte(modelfile), 0o600), nil)
	cmd := exec.CommandContext(t.Context(), servertest.Path(ollamaProgram), "create", name)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "OLLAMA_HOST=" + server}
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
}

// Ollama's default window here is 512 tokens, so that a short request passes it. The model's own is 8,192.
func TestRealOllama(t *testing.T) {
	server := servertest.Server{
		Program: ollamaProgram, Args: []string{"serve"}, AddressVariable: "OLLAMA_HOST", Ready: "/api/version",
		Env: []string{"OLLAMA_CONTEXT_LENGTH=512", "OLLAMA_NUM_PARALLEL=2", "OLLAMA_NO_CLOUD=1"},
	}.Start(t)
	template, err := os.ReadFile("testdata/tools.gotmpl")
	assert.Equal(t, err, nil)
	chatML := `TEMPLATE """` + string(template) + `"""`
	createModel(t, server, "tiny", chatML)
	open := func(t *testing.T, settings config.Model) model.Provider {
		settings.Provider, settings.Name, settings.URL = "openai", cmp.Or(settings.Name, "tiny"), cmp.Or(settings.URL, server)+"/v1"
		provider, err := model.New(t.Context(), &settings, "", nil)
		assert.Equal(t, err, nil)
		return provider
	}
	ask := func(t *testing.T, settings config.Model, req model.Request) (model.Outcome, error) {
		provider := open(t, settings)
		return model.Loop(t.Context(), provider, req, model.Limits{Steps: 3, Window: model.Window(provider, &settings)})
	}
	thread := func(words ...string) (req model.Request) {
		for i, said := range words {
			req.Messages = append(req.Messages, model.Message{Role: []model.Role{model.User, model.Assistant}[i%2], Text: said})
		}
		return req
	}
	sized := config.Model{Name: "sized", Window: 390}
	const question = "What is the capital of France?"
	long := thread("Tell me of rivers.", strings.Repeat("The river flows to the sea. ", 120), question)

	t.Run("behind a proxy for /v1 alone, dropped messages are noticed", func(t *testing.T) {
		target, err := url.Parse(server)
		assert.Equal(t, err, nil)
		routes := http.NewServeMux()
		routes.Handle("/v1/", httputil.NewSingleHostReverseProxy(target))
		proxy := httptest.NewServer(routes)
		defer proxy.Close()
		_, err = ask(t, config.Model{URL: proxy.URL}, long)
		assert.Contains(t, fmt.Sprint(err, change.Hint(err)), "was not given the whole request")
	})
	t.Run("a request beyond the default window is read whole", func(t *testing.T) {
		out, err := ask(t, config.Model{}, long)
		assert.Equal(t, err, nil)
		assert.Equal(t, out.Usage.Input > 800, true)
		assert.Contains(t, out.Text, "Paris")
	})
	t.Run("the window is the model's own, or that of its Modelfile", func(t *testing.T) {
		assert.Equal(t, model.Window(open(t, config.Model{}), &config.Model{}), 8192)
		createModel(t, server, "sized", chatML+"\nPARAMETER num_ctx 400")
		assert.Equal(t, model.Window(open(t, sized), &config.Model{}), 400)
	})
	// Each digit is a token, so this is three times as long as Aerie estimates.
	digits := strings.Repeat("1234567890", 60)
	t.Run("a request that was estimated too low is refused, and shortened if it can be", func(t *testing.T) {
		_, err := ask(t, sized, thread(digits))
		assert.Equal(t, errors.Is(err, model.ErrTooLong), true)
		assert.Contains(t, err.Error(), "HTTP 400")
		out, err := ask(t, sized, thread(digits, "Yes.", question))
		assert.Equal(t, err, nil)
		assert.Contains(t, out.Text, "Paris")
		assert.Equal(t, model.Window(open(t, sized), &config.Model{}), 400) // Now it is loaded with that.
	})
	t.Run("an answer that fills the window is marked", func(t *testing.T) {
		out, err := ask(t, sized, thread(digits[:360], "Yes.", "Tell a long story about France."))
		assert.Equal(t, err, nil)
		assert.Equal(t, out.CutOff, true)
		assert.Equal(t, out.Usage.Output < 60, true)
	})
	t.Run("an answer that Ollama stops for repeating itself is an error", func(t *testing.T) {
		createModel(t, server, "stuck", "TEMPLATE \"<|im_start|>user\nRepeat: {{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n{{ .Prompt }}\"\nPARAMETER repeat_penalty 1")
		_, err := ask(t, config.Model{Name: "stuck", Window: 390}, thread("a"+strings.Repeat(" a", 22)))
		assert.Contains(t, fmt.Sprint(err, change.Hint(err)), "failed before the end of its answer")
	})
	t.Run("a tool's call and result, beside a schema that Ollama refuses as it is written", func(t *testing.T) {
		// The model repeats a call that it has been shown.
		var req model.Request
		for _, id := range []string{"1", "2", "3"} {
			req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Weather?"},
				model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "weather", Arguments: `{"outdoors": true}`}}},
				model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "It is dry."}}}, model.Message{Role: model.Assistant, Text: "Dry."})
		}
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Weather?"})
		req.Tools = []model.Tool{{
			Name: "weather", Schema: []byte(`{"type":"object","properties":{"outdoors":true}}`),
			Run: func(_ context.Context, arguments json.RawMessage) (string, error) {
				return "It is dry. " + string(arguments), nil
			},
		}}
		out, err := ask(t, config.Model{}, req)
		assert.Equal(t, err, nil)
		assert.Contains(t, fmt.Sprint(out.Messages[1].Results), `It is dry. {"outdoors":true}`)

		_, err = ask(t, config.Model{Name: "stuck"}, req)
		assert.Contains(t, fmt.Sprint(err, change.Hint(err)), "cannot call tools")
	})
	t.Run("a model that is not there", func(t *testing.T) {
		_, err := ask(t, config.Model{Name: "missing"}, thread(question))
		assert.Contains(t, fmt.Sprint(err, change.Hint(err)), "was not found", "model.name")
	})
}
