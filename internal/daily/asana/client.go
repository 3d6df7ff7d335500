package asana

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"aerie/internal/change/text"
	"aerie/internal/platform/poll"
)

const (
	// No minute holds more than burst + perMinute requests, which is the free plan's limit.
	burst, perMinute = 30, 120
	// longestPause is the longest Retry-After that is waited out. A longer one ends the sync.
	longestPause = 2 * time.Minute
	largestReply = 64 << 20
)

// Client speaks to one account. It remembers the rate limit, so keep it from one sync
// to the next. It is not safe for concurrent use.
type Client struct {
	// Base is the URL that each path is appended to.
	Base, Token string

	http      *retryablehttp.Client
	limiter   *rate.Limiter
	notBefore time.Time
	// writing says that the request under way is no GET.
	writing bool
}

// NewClient makes a client, whose Base and Token are still to be set.
func NewClient() *Client {
	c := &Client{http: retryablehttp.NewClient(), limiter: rate.NewLimiter(rate.Every(time.Minute/perMinute), burst)}
	c.http.Logger, c.http.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.http.RetryMax, c.http.RetryWaitMin = 3, 50*time.Millisecond
	c.http.HTTPClient.Timeout = 30 * time.Second
	// A redirect could carry the token elsewhere.
	c.http.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http.CheckRetry = c.mayRetry
	// Retry-After is left to wait, since it must also hold back the next sync.
	c.http.Backoff = func(least, most time.Duration, attempt int, _ *http.Response) time.Duration {
		return retryablehttp.DefaultBackoff(least, most, attempt, nil)
	}
	c.http.PrepareRetry = func(r *http.Request) error { return c.wait(r.Context()) }
	return c
}

func (c *Client) mayRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)
		if err != nil {
			seconds = 60
		}
		c.notBefore = time.Now().Add(min(time.Duration(uint32(seconds))*time.Second, time.Hour))
	}
	if c.writing { // After any other failure, the write may have been made.
		return err == nil && response.StatusCode == http.StatusTooManyRequests, nil
	}
	if failed, ok := errors.AsType[*url.Error](err); ok && failed.Timeout() {
		return false, nil // a brief may be waiting
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

var (
	errLimited  = errors.New("the rate limit is used up; a later sync goes on from here")
	errNotAsana = errors.New("the answer is not Asana's JSON; check asana.url")
)

// wait returns once another request is allowed.
func (c *Client) wait(ctx context.Context) error {
	pause := time.Until(c.notBefore)
	if pause > longestPause {
		return errLimited
	}
	from := time.Now().Add(max(pause, 0))
	turn := c.limiter.ReserveN(from, 1)
	if poll.Sleep(ctx, max(pause, 0)+turn.DelayFrom(from)) != nil {
		turn.Cancel()
	}
	return ctx.Err()
}

// refusal is an answer that is not a success.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	next := "the next sync tries again"
	switch {
	case r.status == http.StatusUnauthorized:
		next = "make a new personal access token, and set it as asana.token"
	case r.status == http.StatusTooManyRequests:
	case r.status < http.StatusInternalServerError:
		next = "check asana.url, asana.workspace and asana.projects, and that the token's user may see them"
	}
	return fmt.Sprintf("the server answered %d (%s); %s", r.status, r.message, next)
}

// outOfReach reports whether err is about the one list or task that was asked for,
// so that the others are still worth asking for.
func outOfReach(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.status == http.StatusForbidden || r.status == http.StatusNotFound)
}

// pages hands each page of a listing to use. It returns nil only after the last one.
func pages[T any](ctx context.Context, c *Client, path string, query url.Values, use func([]T) error) error {
	query = maps.Clone(query)
	query.Set("limit", "100")
	for seen := map[string]bool{"": true}; ; {
		body, err := c.send(ctx, http.MethodGet, path+"?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		var page struct {
			Data     []T
			NextPage *struct{ Offset string } `json:"next_page"`
		}
		// An answer with no data must not pass for an empty list, which would remove every task.
		if json.Unmarshal(body, &page) != nil || page.Data == nil {
			return errNotAsana
		}
		if err := use(page.Data); err != nil || page.NextPage == nil {
			return err
		}
		if seen[page.NextPage.Offset] {
			return errors.New("the pages go round in a circle; the next sync tries again")
		}
		seen[page.NextPage.Offset] = true
		query.Set("offset", page.NextPage.Offset)
	}
}

// everyPage returns a whole listing, with these fields of each record.
func everyPage[T any](ctx context.Context, c *Client, path string, query url.Values, fields string) (all []T, err error) {
	query.Set("opt_fields", fields)
	err = pages(ctx, c, path, query, func(page []T) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}

func (c *Client) send(ctx context.Context, method, path string, content []byte) ([]byte, error) {
	if err := c.wait(ctx); err != nil {
		return nil, err
	}
	c.writing = method != http.MethodGet
	request, err := retryablehttp.NewRequestWithContext(ctx, method, c.Base+path, content)
	if err != nil {
		return nil, c.unreachable(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Accept": {"application/json"}, "User-Agent": {"Aerie/1"}}
	if content != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, c.unreachable(err)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated {
		return body, nil
	}
	var said struct{ Errors []struct{ Message string } }
	message := http.StatusText(response.StatusCode)
	if json.Unmarshal(body, &said) == nil && len(said.Errors) > 0 {
		message = said.Errors[0].Message
	}
	return nil, &refusal{response.StatusCode, c.mask(message)}
}

func (c *Client) unreachable(err error) error {
	if errors.Is(err, errLimited) {
		return errLimited
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("the server cannot be reached (%s); check the network and asana.url", c.mask(err.Error()))
}

func (c *Client) mask(s string) string {
	return text.Line(strings.ReplaceAll(s, c.Token, text.Masked), 200)
}
