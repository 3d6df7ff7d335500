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
		command := Command{Env: env}
		for _, arg := range settings.Command {
			command.Argv = append(command.Argv, strings.ReplaceAll(arg, config.ModelPlaceholder, settings.Name))
		}
		return command, nil
	}
	server, err := endpointOf(ctx, settings, home)
	if err != nil {
		return nil, err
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

func endpointOf(ctx context.Context, settings *config.Model, home config.Home) (server endpoint, err error) {
	server = endpoint{Name: settings.Name, URL: strings.TrimRight(settings.URL, "/")}
	if settings.Key != "" {
		server.Key, err = settings.Key.Reveal(ctx, home, "model.key")
	}
	return server, err
}
