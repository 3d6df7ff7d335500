package model

import (
	"fmt"
	"net/http"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const retries = 2

// Endpoint is a model behind an API. An empty URL is the maker's own, and an empty Key sends none.
// The providers use the SDKs' bare services, since their clients also read the environment.
type Endpoint struct {
	Name, Key, URL string
}

// direct follows no redirect, which would carry the key to another host.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// failure explains what a server said, without the key. A status of zero is no usable response.
func (e Endpoint) failure(status int, said string) error {
	what, hint := "refused the request", "check model.name, and that model.window is within the model's own"
	switch {
	case status == 0:
		what, hint = "gave no usable response", "check model.url, and that its server is running"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		what, hint = "refused the key", "check model.key"
	case status == http.StatusNotFound:
		what, hint = "was not found", "check model.name and model.url"
	case status == http.StatusTooManyRequests:
		what, hint = "is over its rate limit or quota", "try again in a few minutes"
	case status >= http.StatusInternalServerError:
		what, hint = "is unavailable", "try again in a few minutes"
	}
	if status != 0 {
		what += fmt.Sprintf(" (HTTP %d)", status)
	}
	if e.Key != "" {
		said = strings.ReplaceAll(said, e.Key, text.Masked)
	}
	if said = text.Line(said, 300); said != "" {
		what += ": " + said
	}
	return change.Errorf(change.ErrUnavailable, "the model %s %s", e.Name, what).Hintf("%s", hint)
}
