package model

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"aerie/internal/platform/config"
)

// OllamaContext asks the server at model.url whether it is Ollama, and how many tokens of a
// prompt it keeps. Ollama drops the rest without an error. It tells the number only while the
// model is loaded; at other times tokens is zero. Asking does not load the model.
func OllamaContext(ctx context.Context, settings *config.Model) (tokens int64, isOllama bool) {
	if settings.Provider == "command" || settings.URL == "" {
		return 0, false
	}
	root := strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), "/v1")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, root+"/api/ps", nil)
	if err != nil {
		return 0, false
	}
	response, err := client.HTTPClient.Do(request)
	if err != nil {
		return 0, false
	}
	defer response.Body.Close()
	var loaded struct {
		Models []struct {
			Name          string
			ContextLength int64 `json:"context_length"`
		}
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxResponseBytes)).Decode(&loaded); err != nil {
		return 0, false
	}
	for _, m := range loaded.Models {
		if m.Name == settings.Name || m.Name == settings.Name+":latest" {
			return m.ContextLength, true
		}
	}
	return 0, loaded.Models != nil
}
