// Package model gets answers from a language model, and runs the tools that it calls.
//
// Start with Loop, which runs one request to its final answer. New makes the Provider that
// Loop asks; each wire format has a file of its own. conversation.go, window.go and plain.go
// decide what a provider is sent, and failure.go explains why no answer came.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// Role is who speaks.
type Role string

// The roles. A message that holds tool results has the role User.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one step of a conversation, in a form that any provider can take. It is stored.
type Message struct {
	Role    Role     `json:"role"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`

	// original is set on the model's messages during the run that produced them. It is never stored.
	original *original
}

// original is a message in the provider's own form. Providers put reasoning and signatures
// there, and refuse the next step of a run unless they get them back.
type original struct {
	json json.RawMessage
	// tokens is the message's size as the provider counted it, reasoning included.
	tokens int64
	// repaired is true if json holds a call that no server would take back as it is.
	repaired bool
	// trimmed is true if the conversation was shortened, or got another tool, after the message was written.
	trimmed bool
}

// Call is the model's request to run a tool. Its arguments are as it wrote them, JSON or not.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Result answers a call.
type Result struct {
	CallID  string `json:"call_id"`
	Text    string `json:"text"`
	IsError bool   `json:"is_error,omitempty"`
}

// Tool is something that a model can do. Its error goes back to the model, with its hint.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of its arguments.
	Schema   json.RawMessage
	ReadOnly bool
	// Unlisted keeps it from being offered. Whoever knows its name can still call it.
	Unlisted bool
	Run      func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// Request is a conversation so far, which ends with the user.
type Request struct {
	// Model, if set, names another model of the provider's than the usual one.
	Model    string
	System   string
	Messages []Message
	Tools    []Tool
}

// Usage counts tokens.
type Usage struct {
	Input, Output int64
}

// Response is the model's next message.
type Response struct {
	Message Message
	Usage   Usage
	// CutOff says that it ran out of room.
	CutOff bool
}

// Limits bound one run of the loop. Tokens counts input and output over all its steps, and
// Window is the most tokens that one request may hold.
type Limits struct {
	Steps          int
	Tokens, Window int64
	Time           time.Duration
}

// Outcome is what a run added to the conversation, also beside an error. Every call in
// Messages has its result.
type Outcome struct {
	// Text is the final answer.
	Text     string
	Messages []Message
	Usage    Usage
	// CutOff says that the model ran out of room before the end of Text.
	CutOff bool
}

// Meter adds up what a piece of work asks of models. Its runs of the loop must not overlap.
type Meter struct {
	Usage
	// Model is the name of the last one that was asked.
	Model string
}

type meterKey struct{}

// Metered returns a context under which Count adds to the returned meter.
func Metered(ctx context.Context) (context.Context, *Meter) {
	meter := new(Meter)
	return context.WithValue(ctx, meterKey{}, meter), meter
}

// Count adds to the context's meter, if it has one.
func Count(ctx context.Context, model string, used Usage) {
	if meter, ok := ctx.Value(meterKey{}).(*Meter); ok {
		meter.Model, meter.Input, meter.Output = model, meter.Input+used.Input, meter.Output+used.Output
	}
}
