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
