package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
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
		return e.unusable(err.Error())
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	if e.Key != "" {
		header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := client.Do(request)
	if err != nil {
		return e.unusable(err.Error())
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return e.failure(brokeOff, problem{message: err.Error()})
	}
	// A router sends its status before the model begins, so an error can come with a 200.
	p := problemIn(content)
	if response.StatusCode >= http.StatusMultipleChoices {
		p.status, p.message = response.StatusCode, cmp.Or(p.message, response.Header.Get("Location"), string(content))
	}
	if p != (problem{}) {
		return e.refusal(p)
	}
	return e.decode(content, reply)
}

// answer begins a Response from the message that the server wrote, which it decodes into parts, and from the reason why that ended.
func (e endpoint) answer(message json.RawMessage, parts any, reason string, used Usage) (Response, error) {
	res, err := e.ended(reason, used)
	if err != nil {
		return res, err
	}
	if message == nil {
		return Response{}, e.unusable("it holds no message")
	}
	res.Message = Message{Role: Assistant, original: &original{json: message, tokens: used.Output}}
	return res, e.decode(message, parts)
}

// decode reads a response, or a part of one.
func (e endpoint) decode(content []byte, into any) error {
	if err := json.Unmarshal(content, into); err != nil {
		return e.unusable("it is not the API's JSON: " + err.Error())
	}
	return nil
}

// encode returns the JSON of a part of a request. That cannot fail: a request holds only
// plain structs, and raw JSON that has been checked.
func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
