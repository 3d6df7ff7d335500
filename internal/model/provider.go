package model

import (
	"context"
	"strings"

	"aerie/internal/platform/config"
)

// Provider asks one model once. It takes a request as Loop prepares it.
type Provider interface {
	Complete(context.Context, Request) (Response, error)
}

// New returns the provider that the settings name. It reads the key, which may run a
// command. Only a provider that is itself a program gets env, as its environment.
func New(ctx context.Context, settings *config.Model, home config.Home, env []string) (Provider, error) {
	if settings.Provider == "command" {
		return Command{Argv: settings.Command, Env: env}, nil
	}
	server := endpoint{Name: settings.Name, URL: strings.TrimRight(settings.URL, "/")}
	if settings.Key != "" {
		key, err := settings.Key.Reveal(ctx, home, "model.key")
		if err != nil {
			return nil, err
		}
		server.Key = key
	}
	switch {
	case settings.Provider == "anthropic":
		return Anthropic(server), nil
	case server.URL == "" || server.URL == openAIURL:
		return Responses(server), nil
	default:
		return ChatCompletions(server), nil
	}
}
