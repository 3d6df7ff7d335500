package model

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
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

// Lookup asks the provider whether it has the model that the settings name, which costs no tokens.
// If it has not, offered holds the names that it lists, the likest first. That is empty if it lists none.
func Lookup(ctx context.Context, settings *config.Model, home homedir.Home) (found bool, offered []string, err error) {
	server, err := endpointOf(ctx, settings, home)
	if err != nil {
		return false, nil, err
	}
	list, header := cmp.Or(server.URL, openAIURL)+"/models", http.Header{}
	if settings.Provider == "anthropic" {
		list, header = cmp.Or(server.URL, anthropicURL)+"/v1/models", http.Header{"Anthropic-Version": {anthropicVersion}}
	}
	type named struct{ ID string }
	var all struct{ Data []named }
	if err := server.ask(ctx, http.MethodGet, list, header, nil, &all); err != nil {
		return false, nil, err
	}
	for _, m := range all.Data {
		// Gemini lists a name under a folder, and Ollama with its default tag.
		if m.ID == server.Name || m.ID == "models/"+server.Name || m.ID == server.Name+":latest" {
			return true, nil, nil
		}
		offered = append(offered, m.ID)
	}
	// An alias is in no list, and a long list has further pages.
	var one named
	if server.ask(ctx, http.MethodGet, list+"/"+url.PathEscape(server.Name), header, nil, &one) == nil && one.ID != "" {
		return true, nil, nil
	}
	slices.SortStableFunc(offered, func(a, b string) int { return cmp.Compare(likeness(b, server.Name), likeness(a, server.Name)) })
	return false, offered, nil
}

// likeness is the share of their pairs of letters that two names have in common.
func likeness(a, b string) float64 {
	shared := 0
	for i := range len(a) - 1 {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b))
}
