// Package rest is the HTTP client that the chat servers' transports share. It keeps to
// a server's rate limit, and keeps the bot's secret out of every error.
//
// It repeats a read a few times, and a write only after a 429, which says that nothing
// was done. After any other failure the caller decides, since a repeated POST doubles a card.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/poll"
)

const (
	usualTimeout = 30 * time.Second
	longestPause = 10 * time.Minute
	largestReply = 64 << 20
)

// Client talks to one server as one bot.
type Client struct {
	// Base is the URL that each path is appended to.
	Base          string
	Authorization string
	Secret        string

	mu        sync.Mutex
	notBefore time.Time
}

// Direct follows no redirect, which would turn a POST into a GET, or carry the secret elsewhere.
// It speaks HTTP/1.1, where a request that times out takes its dead connection with it.
var Direct = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: usualTimeout, MaxIdleConnsPerHost: 4},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Request is one call. At most one of Form and Body is set.
type Request struct {
	Method, Path string
	// Form goes in the query of a GET or DELETE, and in the body of the rest.
	Form        url.Values
	Body        []byte
	ContentType string
	// Reads says that it changes nothing, and so may be repeated.
	Reads bool
	// Timeout replaces the usual one, for a long poll.
	Timeout time.Duration
}

// Get makes a GET request. Each pair of params is a name and its value.
func Get(path string, params ...string) Request {
	return Request{Method: http.MethodGet, Path: path, Form: values(params), Reads: true}
}

// PostForm makes a POST request of a form. Each pair of params is a name and its value.
func PostForm(path string, params ...string) Request {
	return Request{Method: http.MethodPost, Path: path, Form: values(params)}
}

// PostJSON makes a POST request of a value that JSON can hold.
func PostJSON[T any](path string, value T) Request {
	body, _ := json.Marshal(value)
	return Request{Method: http.MethodPost, Path: path, Body: body, ContentType: "application/json"}
}

// Upload makes a POST request of one file, as the part named field, after the params.
func Upload(path, field, name string, content []byte, params ...string) Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // writing to a buffer cannot fail
	for key, value := range values(params) {
		_ = form.WriteField(key, value[0])
	}
	part, _ := form.CreateFormFile(field, name)
	_, _ = part.Write(content)
	_ = form.Close()
	return Request{Method: http.MethodPost, Path: path, Body: body.Bytes(), ContentType: form.FormDataContentType(), Timeout: 4 * usualTimeout}
}

func values(pairs []string) url.Values {
	form := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

// Error is a server's answer that is not a success.
type Error struct {
	Status int
	// Code is the server's own name for the error, and Message its words.
	Code, Message string
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", e.Status, e.Message), ": ")
}

// Answer returns the server's answer in err, which is empty if there was none.
func Answer(err error) Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return *e
	}
	return Error{}
}

// Call sends req, and decodes the JSON of a successful answer.
func Call[T any](ctx context.Context, c *Client, req Request) (reply T, err error) {
	body, err := c.retry(ctx, req)
	if err == nil && json.Unmarshal(body, &reply) != nil {
		err = errors.New("the answer is not the API's JSON")
	}
	if err != nil {
		err = fmt.Errorf("%s %s: %w", req.Method, req.Path, err)
	}
	return reply, err
}

func (c *Client) retry(ctx context.Context, req Request) ([]byte, error) {
	for pause := 20 * time.Millisecond; ; {
		body, err := c.do(ctx, req)
		status := Answer(err).Status
		if status == http.StatusTooManyRequests {
			continue
		}
		passing := err != nil && (status == 0 || status >= http.StatusInternalServerError) && !errors.Is(err, context.DeadlineExceeded)
		if !passing || !req.Reads || pause > time.Second/2 {
			return body, err
		}
		if err := poll.Sleep(ctx, pause); err != nil {
			return nil, err
		}
		pause *= 3
	}
}

func (c *Client) do(ctx context.Context, req Request) ([]byte, error) {
	if err := c.Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(req.Timeout, usualTimeout))
	defer cancel()
	address := c.Base + req.Path
	if len(req.Form) > 0 && req.Method == http.MethodPost {
		req.Body, req.ContentType = []byte(req.Form.Encode()), "application/x-www-form-urlencoded"
	} else if len(req.Form) > 0 {
		address += "?" + req.Form.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, req.Method, address, bytes.NewReader(req.Body))
	if err != nil {
		return nil, err
	}
	request.Header = c.Header()
	if req.ContentType != "" {
		request.Header.Set("Content-Type", req.ContentType)
	}
	response, err := Direct.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // It is a *url.Error, whose address may hold the token.
	}
	defer response.Body.Close()
	c.NoteRateLimit(response)
	body, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return body, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return body, nil
	}
	var said struct {
		Code, ID, Msg, Message, Description string
		Parameters                          struct {
			RetryAfter float64 `json:"retry_after"`
			MovedTo    int64   `json:"migrate_to_chat_id"`
		}
	}
	_ = json.Unmarshal(body, &said) // a proxy's page, or a 429, is not JSON
	c.pause(said.Parameters.RetryAfter)
	words := cmp.Or(said.Msg, said.Message, said.Description, response.Header.Get("Location"))
	if to := said.Parameters.MovedTo; to != 0 {
		words += fmt.Sprint(", and its id is now ", to)
	}
	return nil, &Error{response.StatusCode, cmp.Or(said.Code, said.ID), text.Line(strings.ReplaceAll(words, c.Secret, text.Masked), 300)}
}

// Header has what every request carries.
func (c *Client) Header() http.Header {
	header := http.Header{"User-Agent": {"Aerie/1"}}
	if c.Authorization != "" {
		header.Set("Authorization", c.Authorization)
	}
	return header
}

// Wait returns once the server's rate limit allows another request.
func (c *Client) Wait(ctx context.Context) error {
	for {
		c.mu.Lock()
		pause := time.Until(c.notBefore)
		c.mu.Unlock()
		if pause <= 0 || poll.Sleep(ctx, pause) != nil {
			return ctx.Err()
		}
	}
}

// NoteRateLimit takes note of an answer's rate limit. It pauses a little before the limit is
// used up, since other requests may already be on their way.
func (c *Client) NoteRateLimit(response *http.Response) {
	const spare = 2
	number := func(name string) (float64, bool) {
		n, err := strconv.ParseFloat(response.Header.Get(name), 64)
		return n, err == nil
	}
	var seconds float64
	if response.StatusCode == http.StatusTooManyRequests {
		var given bool
		if seconds, given = number("Retry-After"); !given {
			seconds = 1
		}
		seconds = max(seconds, 0.05)
	} else if left, limited := number("X-RateLimit-Remaining"); limited && left <= spare {
		// One server gives a duration, and another a point in time. No window is longer than a minute.
		if seconds, _ = number("X-RateLimit-Reset"); seconds > longestPause.Seconds() {
			seconds -= float64(time.Now().UnixMilli()) / 1000
		}
		seconds = min(seconds, 60)
	}
	c.pause(seconds)
}

func (c *Client) pause(seconds float64) {
	until := time.Now().Add(time.Duration(min(seconds, longestPause.Seconds()) * float64(time.Second)))
	c.mu.Lock()
	defer c.mu.Unlock()
	if until.After(c.notBefore) {
		c.notBefore = until
	}
}

// Refusal marks an error as a transport.ErrRefused if the server found the request bad or too large, or answered with one of the other statuses.
func Refusal(err error, also ...int) error {
	if !errors.Is(err, transport.ErrRefused) && slices.Contains(append(also, http.StatusBadRequest, http.StatusRequestEntityTooLarge), Answer(err).Status) {
		return fmt.Errorf("%w: %w", transport.ErrRefused, err)
	}
	return err
}
