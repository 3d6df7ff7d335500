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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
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
	// File sends a write to the service, and News asks that for the outcomes that a conversation has not been told.
	File func(context.Context, intercept.Write) (intercept.Intercepted, error)
	News func(context.Context, intercept.Conversation) (intercept.News, error)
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
	var reason string
	err := json.NewDecoder(in).Decode(&call)
	switch {
	case h.Agent == nil:
		return unnamed(call)
	case err != nil:
		err = fmt.Errorf("standard input is not a hook's JSON: %w", err)
	case call.Event == h.Agent.Link.TurnEvent:
		return Answer{Output: h.news(ctx, call)}
	default:
		reason, err = h.judge(ctx, call)
	}
	if err != nil {
		return h.Failed(err)
	}
	return h.block(reason)
}

// Failed blocks a call that cannot be judged.
func (h Hook) Failed(err error) Answer {
	return h.block("Blocked, since Aerie cannot tell if this is governed. Tell the owner, and do not work around it: " + err.Error())
}

// block answers in the agent's own way. With no reason, it lets the call go on.
func (h Hook) block(reason string) Answer {
	answer := Answer{Blocked: text.Line(reason, mostReason)}
	if reason != "" && h.Agent.Link.Block != nil {
		answer.Output = h.Agent.Link.Block(answer.Blocked)
	}
	return answer
}

// news never fails, since the turn must go on while Aerie is down.
func (h Hook) news(ctx context.Context, call known.Call) []byte {
	ctx, cancel := context.WithTimeout(ctx, newsPatience)
	defer cancel()
	news, _ := h.News(ctx, intercept.Conversation{Agent: h.Agent.Name, Session: call.Session})
	if news.Text == "" {
		return nil
	}
	return h.Agent.Link.Tell(news.Text)
}

// unnamed blocks the call of an agent that has not said which it is. It takes the agent from the
// call's event, and if that does not tell, it answers in every agent's way at once.
func unnamed(call known.Call) Answer {
	callers := slices.DeleteFunc(slices.Clone(known.Agents), func(a *known.Agent) bool { return call.Event != a.Link.ToolEvent && call.Event != a.Link.TurnEvent })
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

func (h Hook) judge(ctx context.Context, call known.Call) (_ string, err error) {
	defer func() {
		if fault := recover(); fault != nil { // An agent may take a crash for a yes.
			err = fmt.Errorf("the hook has a bug: %v", fault)
		}
	}()
	if call.Event != h.Agent.Link.ToolEvent {
		return "", fmt.Errorf("%q is not an event of %s's that the hook knows", call.Event, h.Agent.Title)
	}
	if call.Tool == "" {
		return "", errors.New("the call names no tool")
	}
	if call.Session != DoctorSession {
		_ = os.WriteFile(h.Home.HookCall(h.Agent.Name), []byte("\n"), 0o600) // only the doctor would miss it
	}
	tool := h.Agent.Tools[call.Tool]
	if tool == nil { // It names no file, as a shell does not.
		return "", nil
	}
	call.Place = known.Place{Project: call.Dir, Environ: h.Environ}
	if call.Place.Dir, err = fspath.Expand(h.Agent.Folder(h.Environ), "."); err != nil {
		return "", err
	}
	accesses, err := tool(call)
	if err != nil {
		return "", err
	}
	if len(accesses) == 0 {
		return "", nil
	}
	p, err := h.Policy()
	if errors.Is(err, change.ErrNotFound) { // there is no Aerie here
		return "", nil
	} else if err != nil {
		return "", err
	}
	var proposals []proposal
	others, afterGoverned := false, false
	for _, a := range accesses {
		governed, reason, err := h.judgeAccess(p, a, call.Dir)
		if err != nil {
			return "", err
		}
		joins := a.Together && afterGoverned
		switch afterGoverned = governed != ""; {
		case reason != "":
			return reason, nil
		case governed == "" && joins: // A yes would do only half of it, such as delete a file and put it nowhere.
			return "Blocked: that would change a governed file together with one that is out of Aerie's care. Make a call for each. " +
				"To move a file, write the copy first, and then delete the governed file.", nil
		case governed == "":
			others = others || a.Edits != nil
			continue
		case !joins:
			proposals = append(proposals, proposal{name: filepath.Base(governed), Write: intercept.Write{Agent: h.Agent.Name, Session: call.Session}})
		}
		if err := proposals[len(proposals)-1].add(a, governed); err != nil {
			return fmt.Sprintf("Blocked: %s is governed by Aerie, and nothing was written or proposed: %v", filepath.Base(governed), err), nil
		}
	}
	return h.file(ctx, proposals, others), nil
}

// judgeAccess returns the governed file that an access would change, or the reason to block it outright, or neither.
func (h Hook) judgeAccess(p *policy.Policy, a known.Access, dir string) (governed, reason string, _ error) {
	if a.Refusal != "" {
		return "", "Blocked: " + a.Refusal + " " + stayPut, nil
	}
	if a.Path == "" && a.Searches == nil {
		return "", "", errors.New("the call names no file")
	}
	paths, err := spellings(a.Path, dir)
	if err != nil {
		return "", "", err
	}
	changes := a.Edits != nil || a.Job != nil
	named := slices.IndexFunc(paths, p.Names)
	switch {
	case a.Reads && hidden(p, paths...):
		return "", Hidden + " " + stayPut + " Go on without it.", nil
	case changes && (slices.ContainsFunc(paths, p.InHome) || slices.ContainsFunc(paths, p.Owns)):
		return "", "Blocked: that is one of Aerie's own files, which only the owner changes. " + stayPut, nil
	case changes && p.Intercepts(paths...):
		return paths[named], "", nil
	case changes && named >= 0:
		return "", "", nil
	case changes && h.isOwnCode(p, paths[len(paths)-1]):
		return paths[len(paths)-1], "", nil
	}
	if a.Searches != nil {
		if h.Agent.CwdUnreliable {
			paths = append(paths, otherMeanings(p, a.Path)...)
		}
		if file := hiddenBelow(p, paths, a.Searches); file != "" {
			return "", fmt.Sprintf("Blocked: that search would read a file that the owner keeps hidden. Search a folder below this one, or only some kinds of file, so as to leave out %s", file), nil
		}
	}
	if h.Agent.CwdUnreliable && couldMeanGoverned(p, a.Path, !changes) {
		return "", "Blocked: that relative path could mean a file that Aerie governs. Make the call again with the absolute path.", nil
	}
	return "", "", nil
}

// isOwnCode reports whether a file in a root is part of the agent's program. No rule names those
// files, since there are too many to watch.
func (h Hook) isOwnCode(p *policy.Policy, file string) bool {
	dir := fspath.Real(h.Agent.Folder(h.Environ)) // The call has been refused if that fails.
	rel, inside := change.Within(dir, file)
	top, _, _ := strings.Cut(rel, "/")
	return inside && slices.Contains(h.Agent.Code, top) && p.Holds(file)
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
