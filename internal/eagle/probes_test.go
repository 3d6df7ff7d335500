package eagle_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
)

func TestTheDoctorSaysWhenOllamaCutsThePrompt(t *testing.T) {
	var loaded atomic.Value
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, loaded.Load().(string)) }))
	defer ollama.Close()
	w := apptest.Started(t, fmt.Sprintf("model: {provider: openai, name: qwen, url: %q, window: 32000}\n", ollama.URL+"/v1"))
	for body, want := range map[string]string{
		`{"models":[]}`: "note Ollama tells its context only while qwen is loaded",
		`{"models":[{"name":"qwen:latest","context_length":4096}]}`:  "fault Ollama silently cuts a prompt at 4096 tokens, and model.window allows 32000 start Ollama with OLLAMA_CONTEXT_LENGTH=",
		`{"models":[{"name":"qwen:latest","context_length":32000}]}`: "ok Ollama keeps 32000 tokens",
	} {
		loaded.Store(body)
		assert.Contains(t, fmt.Sprint(w.Examine().Findings), "{model "+want)
	}
}
