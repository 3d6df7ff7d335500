package cli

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
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
	"aerie/internal/server/api"
)

// No proxy stands between a command and the service, whatever the environment says.
var local = &http.Client{Transport: &http.Transport{}}

func (p *program) notRunning() error {
	hint := "start it: aerie serve"
	if _, err := os.Stat(p.home.Settings()); err != nil && !p.shared() {
		hint = "set it up: aerie init, or aerie init --sample to try it on sample files"
	}
	return change.Errorf(change.ErrUnavailable, "the service is not running on the home %s", p.home).Hintf("%s", hint)
}

// address trusts the home's note only while a service holds the home's lock. After a
// crash the port may be another program's, which must not be sent the token.
func (p *program) address(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var address []byte
	running := false
	_ = process.Until(ctx, func() bool {
		running = process.Held(p.home.Lock())
		address, _ = os.ReadFile(p.home.Address())
		return !running || len(address) > 0
	})
	if !running || len(address) == 0 {
		return "", p.notRunning()
	}
	return strings.TrimSpace(string(address)), nil
}

// shared reports whether the home is only what a service shares with the agent's account.
func (p *program) shared() bool {
	_, settings := os.Stat(p.home.Settings())
	_, policy := os.Stat(p.home.Policy())
	return settings != nil && policy == nil
}

func (p *program) token() (string, error) {
	holder := "owner"
	if token := strings.TrimSpace(os.Getenv("AERIE_TOKEN")); token != "" && !p.asAgent {
		return token, nil
	} else if p.asAgent || p.shared() {
		holder = "agent"
	}
	token, err := p.home.Token(holder)
	if err != nil {
		return "", change.Errorf(change.ErrForbidden, "the %s's token cannot be read: %v", holder, err).Hintf("set AERIE_TOKEN, or restart aerie serve to make a new one")
	}
	return token, nil
}

func (p *program) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	address, err := p.address(ctx)
	if err != nil {
		return nil, err
	}
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address+path, &encoded)
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+strings.Join(strings.Fields(text.Reveal(token)), " "))
	}
	return request, err
}

// call asks the service. A problem becomes an error; any other answer is decoded,
// whatever its status, since a refused proposal is still a proposal.
func call[T any](ctx context.Context, p *program, method, path string, body any) (result T, err error) {
	request, err := p.request(ctx, method, path, body)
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
	p.warned.Do(func() {
		for _, warning := range response.Header.Values(api.WarningHeader) {
			fmt.Fprintln(p.err, "warning:", text.Safe(warning))
		}
	})
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/problem+json") {
		var problem api.Problem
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

func get[T any](ctx context.Context, p *program, path string, query url.Values) (T, error) {
	return call[T](ctx, p, http.MethodGet, path+"?"+query.Encode(), nil)
}

func post[T any](ctx context.Context, p *program, path string, body any) (T, error) {
	return call[T](ctx, p, http.MethodPost, path, body)
}
