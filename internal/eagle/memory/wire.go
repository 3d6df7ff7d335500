package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/eagle/memory/store"
)

// Reflecting runs a model on the server. A redirect would turn a POST into a GET that stores nothing.
var client = &http.Client{Timeout: 2 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// refusal is an answer of Hindsight's that is no success.
type refusal struct {
	cause  error
	status int
	wait   time.Duration
}

func (r *refusal) Error() string { return r.cause.Error() }
func (r *refusal) Unwrap() error { return r.cause }

// object is a JSON object in a request.
type object map[string]any

func (h Hindsight) retain(ctx context.Context, row store.AerieMemoryOutbox) error {
	type bank struct {
		Mission string `json:"reflect_mission,omitempty"`
	}
	if _, err := call[struct{}](ctx, h, row.UserID, http.MethodPut, "", bank{h.Settings.BankMission}); err != nil {
		return err
	}
	item := object{"content": row.Content, "context": row.Context, "timestamp": row.At.UTC(), "document_id": row.Document, "metadata": object{"user": row.UserID}}
	reply, err := call[struct{ Success bool }](ctx, h, row.UserID, http.MethodPost, "/memories", object{"items": []object{item}, "async": true})
	if err == nil && !reply.Success {
		return change.Errorf(change.ErrConflict, "Hindsight did not take the document %s", row.Document).Hintf("see its log; Aerie sends it again each minute")
	}
	return err
}

// search never returns a nil list beside a nil error.
func (h Hindsight) search(ctx context.Context, user, query string) ([]string, error) {
	reply, err := call[struct{ Results []struct{ Text string } }](ctx, h, user, http.MethodPost, "/memories/recall",
		object{"query": query, "budget": h.Settings.RecallBudget, "max_tokens": h.Settings.RecallMaxTokens})
	facts := []string{}
	if r, ok := errors.AsType[*refusal](err); ok && r.status == http.StatusNotFound { // the first retain makes the bank
		return facts, nil
	}
	for _, result := range reply.Results {
		facts = append(facts, clean(result.Text))
	}
	return facts, err
}

func (h Hindsight) reflect(ctx context.Context, user, query string) (string, error) {
	reply, err := call[struct{ Text string }](ctx, h, user, http.MethodPost, "/reflect", question{query})
	return clean(reply.Text), err
}

// call sends body to a path under the user's bank.
func call[Reply, Body any](ctx context.Context, h Hindsight, user, method, path string, body Body) (reply Reply, err error) {
	const hint = "check that Hindsight runs at memory.hindsight.api_url, or HINDSIGHT_API_URL"
	token, err := h.Token(ctx)
	if err != nil {
		return reply, err
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	path = "/v1/default/banks/" + url.PathEscape(h.Bank(user)) + path
	request, err := http.NewRequestWithContext(ctx, method, h.Settings.APIURL+path, bytes.NewReader(encoded))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	var answer []byte
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(io.LimitReader(response.Body, 8<<20))
	}
	if err != nil {
		return reply, change.Errorf(change.ErrUnavailable, "Hindsight cannot be reached: %v", err).Hintf(hint)
	}
	if h.Settings.Debug {
		h.Log.InfoContext(ctx, "called Hindsight", "method", method, "path", path, "status", response.StatusCode)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return reply, refused(response, answer)
	}
	if len(answer) > 0 && json.Unmarshal(answer, &reply) != nil {
		return reply, change.Errorf(change.ErrUnavailable, "the answer to %s is not Hindsight's JSON", path).Hintf(hint)
	}
	return reply, nil
}

func refused(response *http.Response, answer []byte) *refusal {
	var problem struct{ Detail json.RawMessage } // a string, an array or an object
	if json.Unmarshal(answer, &problem) == nil && problem.Detail != nil {
		answer = problem.Detail
	}
	class, hint := change.ErrInvalid, "see Hindsight's log"
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		class, hint = change.ErrUnavailable, "check memory.hindsight.api_token, or HINDSIGHT_API_TOKEN"
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		class, hint = change.ErrUnavailable, "try again later"
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{
		cause:  change.Errorf(class, "Hindsight answered %s: %s", response.Status, text.Line(clean(string(answer)), 300)).Hintf("%s", hint),
		status: response.StatusCode, wait: time.Duration(min(seconds, 3600)) * time.Second,
	}
}
