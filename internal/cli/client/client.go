// Package client calls the service that runs on a home, over its HTTP API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
	"aerie/internal/server/wire"
)

// No proxy stands between a command and the service, whatever the environment says.
var local = &http.Client{Transport: &http.Transport{}}

// Client is for one run of a command.
type Client struct {
	Home homedir.Home
	// AsAgent makes it use the agent's token, whatever AERIE_TOKEN says.
	AsAgent bool
	// Warnings gets those that come with the service's first answer.
	Warnings io.Writer
	warned   sync.Once
}

// SkipWarnings is for a command whose own result says what the warnings would.
func (c *Client) SkipWarnings() { c.warned.Do(func() {}) }

func (c *Client) notRunning() error {
	hint := "start it: aerie serve"
	if _, err := os.Stat(c.Home.Settings()); err != nil && !c.IsShared() {
		hint = "set it up: aerie init, or aerie init --sample to try it on sample files"
	}
	return change.Errorf(change.ErrUnavailable, "the service is not running on the home %s", c.Home).Hintf("%s", hint)
}

// Address returns the service's URL. It trusts the home's note only while a service holds the home's lock. After a
// crash the port may be another program's, which must not be sent the token.
func (c *Client) Address(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var address []byte
	running := false
	_ = poll.Until(ctx, func() bool {
		running = process.Held(c.Home.Lock())
		address, _ = os.ReadFile(c.Home.Address())
		return !running || len(address) > 0
	})
	if !running || len(address) == 0 {
		return "", c.notRunning()
	}
	return strings.TrimSpace(string(address)), nil
}

// IsShared reports whether the home is only what a service shares with the agent's account.
func (c *Client) IsShared() bool {
	_, settings := os.Stat(c.Home.Settings())
	_, policy := os.Stat(c.Home.Policy())
	return settings != nil && policy == nil
}

func (c *Client) token() (string, error) {
	holder := "owner"
	if token := strings.TrimSpace(os.Getenv("AERIE_TOKEN")); token != "" && !c.AsAgent {
		return token, nil
	} else if c.AsAgent || c.IsShared() {
		holder = "agent"
	}
	token, err := c.Home.Token(holder)
	if err != nil {
		return "", change.Errorf(change.ErrForbidden, "the %s's token cannot be read: %v", holder, err).Hintf("set AERIE_TOKEN, or restart aerie serve to make a new one")
	}
	return token, nil
}

func (c *Client) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	address, err := c.Address(ctx)
	if err != nil {
		return nil, err
	}
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	var encoded []byte
	if body != nil {
		if encoded, err = change.Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address+path, bytes.NewReader(encoded))
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+strings.Join(strings.Fields(text.Reveal(token)), " "))
	}
	return request, err
}

// call asks the service. A problem becomes an error; any other answer is decoded,
// whatever its status, since a refused proposal is still a proposal.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (result T, err error) {
	request, err := c.request(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	response, err := local.Do(request)
	var answer []byte
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return result, change.Errorf(change.ErrUnavailable, "the service stopped answering: %v", err).
			Hintf("start it again with aerie serve, which settles any change that was cut off")
	}
	c.warned.Do(func() {
		for _, warning := range response.Header.Values(wire.WarningHeader) {
			fmt.Fprintln(c.Warnings, "warning:", text.Safe(warning))
		}
	})
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/problem+json") {
		var problem wire.Problem
		if err := json.Unmarshal(answer, &problem); err != nil {
			return result, err
		}
		return result, &change.Error{Message: problem.Detail, Hint: problem.Hint}
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return result, fmt.Errorf("the service answered %s, and not in JSON", response.Status)
	}
	return result, nil
}

// Get reads a route.
func Get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
}

// Post sends body, which may be nil, as JSON.
func Post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, http.MethodPost, path, body)
}
