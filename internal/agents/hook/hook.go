// Package hook answers an agent before it uses a tool, and before its turn.
//
// It judges a path by policy.json alone, so that what is not governed costs no request. Whatever
// it cannot judge, it blocks: any other failure would let the write through. What each tool does
// is in the agent's description, in the package known.
// Start reading at Hook.Answer.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/homedir"
)

const (
	// Hermes shows no more of a reason than this.
	mostReason = 400
	// An agent that gives up on the hook may let the write through, so the hook gives up first.
	patience = 25 * time.Second
	// A turn waits no longer than this for its news, which is then kept for the next.
	newsPatience = 3 * time.Second
	stayPut      = "Do not retry or work around this."
	// Hidden is how the answer to a read of a hidden file starts.
	Hidden = "Blocked: the owner keeps that file hidden."
	// DoctorSession marks the doctor's trial, which does not count as a call of the agent's.
	DoctorSession = "aerie-doctor"
)

// Hook is one call.
type Hook struct {
	Home homedir.Home
	// Agent is the caller. If it is nil, every call is blocked, since the hook cannot tell what it does.
	Agent   *known.Agent
	Environ []string
	// Load gives the policy from the settings, for a home that has no policy.json.
	Load func() (*policy.Policy, error)
	// DraftWords returns what goes before a command, to run it as a draft.
	DraftWords func() string
	// File sends a write to the service, and News asks that for the outcomes that a conversation has not been told.
	File func(context.Context, intercept.Write) (intercept.Intercepted, error)
	News func(context.Context, intercept.Conversation) (intercept.News, error)
	// Waiting asks for the skills that a conversation has proposed, and Done says that its turn has ended.
	Waiting func(context.Context, intercept.Conversation) (intercept.Waiting, error)
	Done    func(context.Context, intercept.Conversation) (struct{}, error)
	// Reads says what a conversation is about to read from outside.
	Reads func(context.Context, intercept.Conversation) (struct{}, error)
}

// Answer is what the hook says to a call.
type Answer struct {
	// Blocked is the reason for blocking it, or empty to let it go on.
	Blocked string
	// Output goes to standard output.
	Output []byte
}

// Answer judges the call that in describes.
func (h Hook) Answer(ctx context.Context, in io.Reader) Answer {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var call known.Call
	var answer Answer
	err := json.NewDecoder(in).Decode(&call)
	switch {
	case h.Agent == nil:
		return unnamed(call)
	case err != nil:
		err = fmt.Errorf("standard input is not a hook's JSON: %w", err)
	case call.Event == h.Agent.Link.TurnEvent:
		h.NoteCall() // An agent may take whole turns with only its shell.
		answer.Output = h.news(ctx, call)
	case call.Event == h.Agent.Link.EndEvent:
		_, _ = ask(ctx, h, call, h.Done) // Without this, a card goes out a little later.
	default:
		answer, err = h.judge(ctx, call)
	}
	if err != nil {
		return h.Failed(err)
	}
	return answer
}

// NoteCall leaves the time of the agent's call in the home. Inside a guard that is another file than outside.
func (h Hook) NoteCall() {
	if h.Agent == nil {
		return
	}
	// No call may fail for want of it. Truncating the file would have ext4 write it out at once.
	if note, err := os.OpenFile(h.Home.HookCall(h.Agent.Name), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = note.WriteString("\n")
		_ = note.Close()
	}
}

// Failed blocks a call that cannot be judged.
func (h Hook) Failed(err error) Answer {
	return h.block("Blocked, since Aerie cannot tell if this is governed. Tell the owner, and do not work around it: " + err.Error())
}

// block answers in the agent's own way. With no reason, it lets the call go on.
func (h Hook) block(reason string) Answer { return h.say(text.Line(reason, mostReason)) }

// say is block for a text of any length.
func (h Hook) say(reason string) Answer {
	answer := Answer{Blocked: reason}
	if reason != "" && h.Agent.Link.Block != nil {
		answer.Output = h.Agent.Link.Block(answer.Blocked)
	}
	return answer
}

// ask makes a request about the call's conversation, for which the agent must not wait long.
func ask[Reply any](ctx context.Context, h Hook, call known.Call, request func(context.Context, intercept.Conversation) (Reply, error)) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, newsPatience)
	defer cancel()
	return request(ctx, h.conversation(call))
}

func (h Hook) conversation(call known.Call) intercept.Conversation {
	scheduled := h.Agent.Schedule != nil && h.Agent.Schedule.InRun(call)
	return intercept.Conversation{Agent: h.Agent.Name, Session: call.Session, Instance: call.Instance, Scheduled: scheduled}
}

// noteSources tells the service what a call reads from outside, if anything. The call goes on whatever comes of that.
func (h Hook) noteSources(ctx context.Context, call known.Call) {
	c := h.conversation(call)
	if c.Reads, c.CallsAerie = h.Agent.Sources(call); call.Session != "" && (len(c.Reads) > 0 || c.CallsAerie) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, _ = h.Reads(ctx, c)
	}
}

// news never fails, since the turn must go on while Aerie is down.
func (h Hook) news(ctx context.Context, call known.Call) []byte {
	news, _ := ask(ctx, h, call, h.News)
	if news.Text == "" {
		return nil
	}
	return h.Agent.Link.Tell(news.Text)
}

// unnamed blocks the call of an agent that has not said which it is. It takes the agent from the
// call's event, and if that does not tell, it answers in every agent's way at once.
func unnamed(call known.Call) Answer {
	callers := slices.DeleteFunc(slices.Clone(known.Agents), func(a *known.Agent) bool { return !slices.Contains(a.Link.Events(), call.Event) })
	name := "AGENT"
	if len(callers) == 1 {
		name = callers[0].Name
	} else {
		callers = known.Agents
	}
	answer := Answer{Blocked: fmt.Sprintf("Blocked: Aerie's hook was started without a known --agent, so it cannot judge any call. %s Tell the owner to run: aerie connect %s", stayPut, name)}
	for _, agent := range callers {
		if agent.Link.Block != nil {
			answer.Output = agent.Link.Block(answer.Blocked)
		}
	}
	return answer
}

// Policy returns the rules as the service last published them, or else as the settings have them.
func (h Hook) Policy() (*policy.Policy, error) {
	var p policy.Policy
	stored, err := os.ReadFile(h.Home.Policy())
	if err == nil && json.Unmarshal(stored, &p) == nil && p.Home != "" {
		return &p, nil
	}
	loaded, loadErr := h.Load()
	if loadErr != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read", h.Home.Policy())
	}
	return loaded, loadErr
}
