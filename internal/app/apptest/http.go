package apptest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// Reply is an answer of the API: a proposal, or a problem.
type Reply struct {
	api.Answer
	Status int    `json:"-"`
	Detail string `json:"detail"`
	Body   string `json:"-"`
}

// Says returns the error and its hint.
func (r Reply) Says() string { return r.Error + r.Detail + "\n" + r.Hint }

// Findings returns a proposal's findings as text.
func Findings(r Reply) string { return fmt.Sprint(r.Findings) }

// Expect fails unless the reply has that status and state, and its error or hint has the words.
func (w *World) Expect(r Reply, status int, state change.State, words ...string) {
	w.T.Helper()
	if r.Status != status || r.State != state {
		w.T.Fatalf("got %d %q, want %d %q: %s", r.Status, r.State, status, state, r.Body)
	}
	assert.Contains(w.T, r.Says(), words...)
}

// Request sends body, which is JSON text, with the token of "owner" or "agent".
func (w *World) Request(holder, method, path, body string) (Reply, error) {
	token, err := w.Home.Token(holder)
	if err != nil {
		token = holder
	}
	request, err := http.NewRequestWithContext(context.Background(), method, w.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	r := Reply{Status: response.StatusCode, Body: string(raw)}
	if err == nil {
		err = json.Unmarshal(raw, &r)
	}
	return r, err
}

// Call is Request for a service that must answer.
func (w *World) Call(holder, method, path, body string) Reply {
	w.T.Helper()
	r, err := w.Request(holder, method, path, body)
	w.Must(err)
	return r
}

// Encode returns a value as JSON text.
func Encode[T any](value T) string {
	b, _ := json.Marshal(value)
	return string(b)
}

// Decode gets a path as the owner.
func Decode[T any](w *World, path string) (value T) {
	w.T.Helper()
	w.Must(json.Unmarshal([]byte(w.Call("owner", "GET", path, "").Body), &value))
	return value
}

// Submit sends a proposal as the agent.
func (w *World) Submit(body api.NewProposal) Reply {
	w.T.Helper()
	return w.Call("agent", "POST", "/v1/proposals", Encode(body))
}

// Offer sends edits as the agent, whatever comes of them.
func (w *World) Offer(edits ...api.Edit) Reply {
	w.T.Helper()
	return w.Submit(api.NewProposal{Title: "a change", Edits: edits})
}

// OfferSQL sends a script and the one that takes it back, as the agent.
func (w *World) OfferSQL(up, down string) Reply {
	w.T.Helper()
	return w.Submit(api.NewProposal{Title: "Track mood, café!", Reason: "for the review", SQL: up, Down: down})
}

// Propose files edits that must become a new proposal.
func (w *World) Propose(edits ...api.Edit) Reply {
	w.T.Helper()
	r := w.Offer(edits...)
	if r.Status != http.StatusCreated {
		w.T.Fatalf("proposing gave %d: %s", r.Status, r.Body)
	}
	return r
}

// Decide sends the owner's decision, such as "approve" or "undo".
func (w *World) Decide(verb string, id int64) Reply {
	w.T.Helper()
	return w.Call("owner", "POST", fmt.Sprintf("/v1/proposals/%d/%s", id, verb), "")
}

// Apply proposes edits and approves them.
func (w *World) Apply(edits ...api.Edit) Reply {
	w.T.Helper()
	return w.Decide("approve", w.Propose(edits...).ID)
}

// Get reads a proposal as the owner.
func (w *World) Get(id int64) Reply {
	w.T.Helper()
	return w.Call("owner", "GET", fmt.Sprint("/v1/proposals/", id), "")
}

// State returns a proposal's state.
func (w *World) State(id int64) change.State { return w.Get(id).State }

// All returns every proposal, newest first.
func (w *World) All() []change.Proposal {
	return Decode[api.Proposals](w, "/v1/proposals?limit=1000").Proposals
}
