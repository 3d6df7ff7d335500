package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const maxResponseBytes = 32 << 20

// endpoint is a model behind an HTTP API. An empty URL means the provider's own address, and
// with an empty Key no key is sent.
type endpoint struct {
	Name, Key, URL string
}

// client tries a request three times if the connection fails or the status is 429 or 5xx.
var client = func() *retryablehttp.Client {
	c := retryablehttp.NewClient()
	c.Logger, c.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.RetryMax, c.RetryWaitMin = 2, 500*time.Millisecond
	c.Backoff = func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), time.Minute)
	}
	// A redirect could carry the key to another host.
	c.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}()

// post sends a JSON body and decodes the JSON of a successful response into reply.
func (e endpoint) post(ctx context.Context, url string, header http.Header, body json.RawMessage, reply any) error {
	return e.ask(ctx, http.MethodPost, url, header, body, reply)
}

func (e endpoint) ask(ctx context.Context, method, url string, header http.Header, body json.RawMessage, reply any) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, method, url, []byte(body))
	if err != nil {
		return e.failure(0, err.Error())
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	if e.Key != "" {
		header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := client.Do(request)
	if err != nil {
		return e.failure(0, err.Error())
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return e.failure(0, err.Error())
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return e.failure(response.StatusCode, errorMessage(content))
	}
	return e.decode(content, reply)
}

// decode reads a response, or a part of one.
func (e endpoint) decode(content []byte, into any) error {
	if err := json.Unmarshal(content, into); err != nil {
		return e.failure(0, "it is not the API's JSON: "+err.Error())
	}
	return nil
}

// encode returns the JSON of a part of a request. That cannot fail: a request holds only
// plain structs, and raw JSON that has been checked.
func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// errorMessage finds the message in an error's body, or else returns the whole body.
func errorMessage(body []byte) string {
	type problem struct{ Error struct{ Message string } }
	// Gemini wraps its error in an array. A body of any other shape leaves the message empty.
	var single problem
	var list []problem
	_ = json.Unmarshal(body, &single)
	_ = json.Unmarshal(body, &list)
	for _, p := range append(list, single) {
		if p.Error.Message != "" {
			return p.Error.Message
		}
	}
	return string(body)
}

// failure explains what a server said, without the key. A status of zero means that
// there was no usable response.
func (e endpoint) failure(status int, said string) error {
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
