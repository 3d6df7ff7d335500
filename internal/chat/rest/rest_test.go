package rest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aerie/internal/chat/rest"
	"aerie/internal/platform/assert"
)

// serve answers with each status in turn, and after those with the request's parameter word.
func serve(t *testing.T, statuses ...int) (*rest.Client, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := int(requests.Add(1)); n <= len(statuses) {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", "/moved")
			w.WriteHeader(statuses[n-1])
			fmt.Fprintf(w, `{"code": "BAD", "msg": "not with %s"}`, r.Header.Get("Authorization"))
			return
		}
		fmt.Fprintf(w, "%q", r.FormValue("word"))
	}))
	t.Cleanup(server.Close)
	return &rest.Client{Base: server.URL, Authorization: "Bearer hush", Secret: "hush"}, &requests
}

func TestOnlyWhatIsSafeToRepeatIsRepeated(t *testing.T) {
	read, write := rest.Get("/", "word", "a & b"), rest.PostForm("/", "word", "a & b")
	for name, c := range map[string]struct {
		request  rest.Request
		statuses []int
		requests int64
		fails    int
	}{
		"a read after a failure":    {read, []int{500, 502}, 3, 0},
		"a read that keeps failing": {read, []int{500, 500, 500, 500}, 4, 500},
		"a read that is refused":    {read, []int{404}, 1, 404},
		"a write after a failure":   {write, []int{500}, 1, 500},
		"a write after a 429":       {write, []int{429}, 2, 0},
		"an upload after a 429":     {rest.Upload("/", "file", "a.diff", []byte("x"), "word", "a & b"), []int{429}, 2, 0},
		"a redirect":                {write, []int{302}, 1, 302},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, requests := serve(t, c.statuses...)
			word, err := rest.Call[string](t.Context(), client, c.request)
			assert.Equal(t, requests.Load(), c.requests)
			assert.Equal(t, rest.Answer(err).Status, c.fails)
			if c.fails == 0 {
				assert.Equal(t, word, "a & b")
			}
		})
	}
}

func TestAnErrorHoldsNoSecret(t *testing.T) {
	client, _ := serve(t, 401)
	_, err := rest.Call[string](t.Context(), client, rest.Get("/me"))
	assert.Equal(t, err.Error(), "GET /me: the server answered 401: not with Bearer [masked]")
	assert.Equal(t, rest.Answer(err).Code, "BAD")
}

// The clock in a synctest bubble is not the real one, so these waits are exact and take no time.
func TestItWaitsAsLongAsTheServerAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waits := func(want time.Duration, status int, headers ...string) {
			t.Helper()
			client, response := &rest.Client{}, &http.Response{StatusCode: status, Header: http.Header{}}
			for i := 0; i < len(headers); i += 2 {
				response.Header.Set(headers[i], headers[i+1])
			}
			client.NoteRateLimit(response)
			start := time.Now()
			assert.Equal(t, client.Wait(t.Context()), nil)
			assert.Equal(t, time.Since(start), want)
		}
		waits(7*time.Second, 429, "Retry-After", "7")
		waits(time.Second, 429)
		waits(10*time.Minute, 429, "Retry-After", "86400")
		waits(0, 200, "X-RateLimit-Remaining", "3", "X-RateLimit-Reset", "5")
		waits(5*time.Second, 200, "X-RateLimit-Remaining", "2", "X-RateLimit-Reset", "5")
		waits(9*time.Second, 200, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(time.Now().Unix()+9))

		client := &rest.Client{}
		client.NoteRateLimit(&http.Response{StatusCode: 429})
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.Equal(t, errors.Is(client.Wait(ended), context.Canceled), true)
	})
}
