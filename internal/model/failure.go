package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// problem is an error as a server reports it.
type problem struct {
	// status is the response's, or the one that an error inside a 200 gives as its code. It may be zero.
	status int
	// code holds the server's names for the error, such as insufficient_quota.
	code    string
	message string
}

// UnmarshalJSON reads the value of a field "error": a string, as Ollama's is, or an object.
func (p *problem) UnmarshalJSON(written []byte) error {
	var object struct {
		Code          json.RawMessage
		Type, Message string
		// Raw is what a router was told by the provider behind it.
		Metadata struct{ Raw string }
	}
	if json.Unmarshal(written, &p.message) != nil {
		_ = json.Unmarshal(written, &object) // A field of another type stays empty, and the others are read.
		var name string
		_ = json.Unmarshal(object.Code, &name) // The code is a name at some servers, and a status at others.
		if number, _ := strconv.Atoi(cmp.Or(name, string(object.Code))); number >= http.StatusBadRequest && number < 600 {
			p.status = number
		}
		p.code = strings.TrimSpace(object.Type + " " + name)
		p.message = strings.TrimSpace(object.Message + " " + object.Metadata.Raw)
	}
	return nil
}

// problemIn returns the error that a response's body reports, or the zero problem if there is none.
func problemIn(body []byte) problem {
	type envelope struct{ Error problem }
	var single envelope
	var list []envelope
	if json.Unmarshal(body, &list) == nil && len(list) > 0 { // Gemini wraps its error in an array.
		return list[0].Error
	}
	_ = json.Unmarshal(body, &single) // A body of any other shape reports nothing.
	return single.Error
}

// cause is a reason why a model gave no answer, with the next step for it.
type cause struct {
	class      error
	what, hint string
	// The cause is known by one of these phrases in a problem's code or message, or else by one of these statuses.
	phrases  []string
	statuses []int
}

var (
	tooLong = cause{
		class: ErrTooLong, what: "has no room for the request", hint: "shorten the message or the prompt, or use a model with a larger window",
		phrases: []string{"context length", "context_length", "context size", "context window", "prompt is too long", "maximum number of tokens", "request too large"}, statuses: []int{413},
	}
	noMemory = cause{
		class: errNoMemory, what: "does not fit in its server's memory", hint: "close other programs there, or use a smaller model",
		phrases: []string{"more system memory", "out of memory", "cannot be allocated", "unable to allocate", "too large for system"},
	}
	declined = cause{
		class: change.ErrForbidden, what: "declined to answer", hint: "ask in other words, in a new thread, or use another model",
		phrases: []string{"moderation", "flagged", "content_filter", "content_policy"},
	}
	unavailable = cause{what: "is unavailable", hint: "try again in a few minutes"}
	brokeOff    = cause{what: "failed before the end of its answer", hint: "try again; if it goes on, use another model"}
	refused     = cause{what: "refused the request", hint: "if that names a tool of agent.mcp_servers, take it off the list; otherwise use another model"}
	noResponse  = cause{what: "gave no usable response", hint: "check model.url, and that its server is running"}
	// hiddenOllama is not ErrTooLong, since nothing shows whether a shorter request would be read whole.
	hiddenOllama = cause{what: "was not given the whole request by Ollama", hint: "let /api/ through the proxy at model.url as well as /v1/, so that Aerie can ask for a window that fits"}

	errNoMemory = fmt.Errorf("no memory: %w", change.ErrUnavailable)
)

// causes are in the order in which their phrases are tried. Phrases come before statuses, since providers
// disagree on those: an empty account is a 402 at OpenRouter, a 429 at OpenAI and a 400 at Anthropic.
var causes = []cause{
	{
		what: "has no credit left", hint: "add credit, or raise the spending limit, in your account with the provider",
		phrases: []string{"insufficient_quota", "billing_error", "credit balance", "any credits", "api usage limits", "key limit exceeded"}, statuses: []int{402},
	},
	{
		what: "refused the key", hint: "check model.key",
		phrases: []string{"authentication_error", "valid api key", "api key not valid", "incorrect api key", "api key expired"}, statuses: []int{401},
	},
	noMemory,
	tooLong,
	declined,
	{
		what: "cannot call tools", hint: "use a model that can, on a server that has tool calls turned on",
		phrases: []string{"support tool", "tool-choice", "--jinja"},
	},
	{
		what: "is not allowed for this request", hint: "see in your account with the provider whether this model is open to you and your country, and whether a content filter is on",
		phrases: []string{"permission_error", "location is not supported", "data policy", "have access to model"}, statuses: []int{403, 451},
	},
	{
		what: "was not found", hint: "check model.name and model.url",
		phrases: []string{"model_not_found", "not a valid model", "invalid model", "model not exist"}, statuses: []int{404, 410},
	},
	{what: "is not served at this address", hint: "check model.url and model.provider", statuses: []int{405, 501}},
	{what: "is at another address", hint: "if that is the model's server, put its address in model.url", statuses: []int{301, 302, 303, 307, 308}},
	{what: "is behind a proxy that wants a login", hint: "put the login in HTTPS_PROXY, or the model's host in NO_PROXY", statuses: []int{407}},
	{what: "took too long", hint: "try again, or ask for less at once", statuses: []int{408, 504, 524}},
	{what: "is over its rate limit or quota", hint: "try again in a few minutes", phrases: []string{"rate_limit"}, statuses: []int{429}},
}

func (p problem) cause() cause {
	said := strings.ToLower(p.code + " " + p.message)
	for _, c := range causes {
		if slices.ContainsFunc(c.phrases, func(phrase string) bool { return strings.Contains(said, phrase) }) {
			return c
		}
	}
	for _, c := range causes {
		if slices.Contains(c.statuses, p.status) {
			return c
		}
	}
	switch {
	case p.status == 0:
		return brokeOff
	case p.status >= http.StatusInternalServerError:
		return unavailable
	}
	return refused
}

// refusal explains an error that the server reported.
func (e endpoint) refusal(p problem) error { return e.failure(p.cause(), p) }

// unusable explains a response that is missing, or is not the API's.
func (e endpoint) unusable(why string) error { return e.failure(noResponse, problem{message: why}) }

// failure names the cause, and adds what the server said, without the key.
func (e endpoint) failure(c cause, p problem) error {
	what, said := c.what, cmp.Or(p.message, p.code)
	if p.status != 0 {
		what += fmt.Sprintf(" (HTTP %d)", p.status)
	}
	if e.Key != "" {
		said = strings.ReplaceAll(said, e.Key, text.Masked)
	}
	if said = text.Line(said, 300); said != "" {
		what += ": " + said
	}
	return change.Errorf(cmp.Or(c.class, change.ErrUnavailable), "the model %s %s", e.Name, what).Hintf("%s", c.hint)
}

// ended begins a Response from the reason that any of the APIs gives for the end of a message. A reason
// that is not known to mean a whole message, or one that ran out of room, is an error: servers have
// many words for a failure, and the text so far must not pass for an answer.
func (e endpoint) ended(reason string, used Usage) (Response, error) {
	res := Response{Usage: used}
	word, _, _ := strings.Cut(strings.ToLower(reason), ":") // Gemini adds a detail after a colon.
	switch word {
	case "", "stop", "end_turn", "stop_sequence", "completed", "complete", "end", "eos", "eos_token", "tool_calls", "tool_call", "tool_use", "function_call":
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "incomplete":
		res.CutOff = true
	case "refusal", "content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii", "sensitive":
		return res, e.failure(declined, problem{message: reason})
	default:
		return res, e.failure(brokeOff, problem{message: reason})
	}
	return res, nil
}
