package model

import (
	"cmp"
	"context"
	"strings"

	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

// defaultWindow is for a model whose own window is not known, when model.window is not set.
const defaultWindow = 100_000

// Provider asks one model once. It takes a request as Loop prepares it.
type Provider interface {
	Complete(context.Context, Request) (Response, error)
}

// New returns the provider that the settings name, for one run. It reads the key, which may run a command,
// and asks a server at model.url whether it is Ollama. Only a provider that is itself a program gets env, as its environment.
func New(ctx context.Context, settings *config.Model, home homedir.Home, env []string) (Provider, error) {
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
	switch ollama := findOllama(ctx, server, settings.Window); {
	case ollama != nil:
		return ollama, nil
	case settings.Provider == "anthropic":
		return Anthropic(server), nil
	case server.URL == "" || server.URL == openAIURL:
		return Responses(server), nil
	default:
		return ChatCompletions(server), nil
	}
}

// Window returns the most tokens that one request to the provider may hold.
func Window(provider Provider, settings *config.Model) int64 {
	window := cmp.Or(settings.Window, defaultWindow)
	if ollama, ok := provider.(*Ollama); ok {
		return min(window, ollama.window())
	}
	return window
}

func endpointOf(ctx context.Context, settings *config.Model, home homedir.Home) (server endpoint, err error) {
	server = endpoint{Name: settings.Name, URL: strings.TrimRight(settings.URL, "/")}
	if settings.Key != "" {
		server.Key, err = settings.Key.Reveal(ctx, home, "model.key")
	}
	return server, err
}
