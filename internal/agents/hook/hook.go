// Package hook answers Claude Code and Hermes before they use a tool.
//
// It judges a path by policy.json alone, so that what is not governed costs no request. Whatever
// it cannot judge, it blocks: any other failure would let the write through.
// Start reading at hook.go.
package hook

import (
	"cmp"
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

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
)

const (
	// Hermes shows no more of a reason than this.
	mostReason = 400
	// An agent that gives up on the hook may let the write through, so the hook gives up first.
	patience = 25 * time.Second
	stayPut  = "Do not retry or work around this."
)

// Hook is one call.
type Hook struct {
	Home config.Home
	// Load gives the policy from the settings, for a home that has no policy.json.
	Load func() (*policy.Policy, error)
	// File sends a write to the service.
	File func(context.Context, intercept.Write) (intercept.Intercepted, error)
}

// Judge returns why the call that in describes is blocked, or "" to let it go on.
func (h Hook) Judge(ctx context.Context, in io.Reader) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reason, err := h.judge(ctx, in)
	if err != nil {
		reason = "Blocked, since Aerie cannot tell if this is governed. Tell the owner, and do not work around it: " + err.Error()
	}
	return text.Line(reason, mostReason)
}

func (h Hook) judge(ctx context.Context, in io.Reader) (string, error) {
	var call payload
	if err := json.NewDecoder(in).Decode(&call); err != nil {
		return "", fmt.Errorf("standard input is not a hook's JSON: %w", err)
	}
	agent, known := agents[call.Event]
	if !known && call.Event != "" { // such as one that comes after the tool has run
		return "", nil
	}
	if known {
		_ = os.WriteFile(h.Home.HookCall(agent), []byte("\n"), 0o600) // only the doctor would miss it
	}
	accesses, err := call.accesses()
	if err != nil {
		return "", err
	}
	if len(accesses) == 0 {
		return "", nil
	}
	p, err := h.policy()
	if errors.Is(err, change.ErrNotFound) { // there is no Aerie here
		return "", nil
	} else if err != nil {
		return "", err
	}
	var governed []access
	for _, a := range accesses {
		paths, err := spellings(a.path, call.Dir)
		if err != nil {
			return "", err
		}
		named := slices.IndexFunc(paths, p.Names)
		switch {
		case a.reads && (p.Judge(paths...).Hidden || slices.ContainsFunc(paths, p.Owns)):
			return "Blocked: the owner keeps that file hidden. " + stayPut + " Go on without it.", nil
		case a.reads:
		case slices.ContainsFunc(paths, p.InHome) || slices.ContainsFunc(paths, p.Owns):
			return "Blocked: that is one of Aerie's own files, which only the owner changes. " + stayPut, nil
		case named >= 0 && a.unfit != "":
			return fmt.Sprintf("Blocked: %s is governed by Aerie, and %s.", filepath.Base(a.path), a.unfit), nil
		case named >= 0:
			a.path = paths[named]
			governed = append(governed, a)
		}
	}
	var said []string
	for _, a := range governed {
		for i := range a.edits {
			a.edits[i].Path = a.path
		}
		filed, err := h.File(ctx, intercept.Write{Agent: agent, Session: call.Session, Edits: a.edits})
		said = append(said, verdict(filepath.Base(a.path), filed, err, len(accesses) > 1))
	}
	if len(governed) > 0 && len(accesses) > 1 {
		return several(said, len(governed) < len(accesses)), nil
	}
	return strings.Join(said, ""), nil
}

func (h Hook) policy() (*policy.Policy, error) {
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

// spellings returns each absolute path by which a written one reaches its file. An agent may
// take .. before it follows a symlink, or leave that to the system, which does it after.
func spellings(written, dir string) (paths []string, err error) {
	start := cmp.Or(dir, ".")
	if rest, ok := strings.CutPrefix(written, "~/"); ok {
		start, written = "~", rest
	} else if filepath.IsAbs(written) {
		start = "/"
	}
	if start, err = config.Expand(start, "."); err != nil {
		return nil, err
	}
	for _, path := range slices.Compact([]string{filepath.Join(start, written), start + "/" + written}) {
		resolved, hops, err := config.Follow(path)
		if err != nil {
			return nil, err
		}
		for _, hop := range hops {
			paths = append(paths, hop.Path)
		}
		paths = append(paths, resolved)
	}
	return paths, nil
}

// verdict tells the agent what became of its write. What it must do comes before what may be cut off.
func verdict(name string, p intercept.Intercepted, err error, briefly bool) string {
	name = text.Clip(name, 60)
	switch {
	case briefly && err != nil:
		return fmt.Sprintf("%s is not proposed (%s)", name, text.Clip(err.Error(), 90))
	case briefly:
		return fmt.Sprintf("%s is proposal %d (%s)", name, p.ID, p.State)
	case errors.Is(err, change.ErrUnavailable):
		return fmt.Sprintf("Blocked: %s is governed by Aerie, which cannot be reached, so nothing was written. Do not work around this; tell the owner: %v", name, err)
	case err != nil:
		return fmt.Sprintf("Blocked: %s is governed by Aerie, and nothing was written or proposed: %v; %s", name, err, change.Hint(err))
	case p.State == change.Applied:
		return fmt.Sprintf("Done: Aerie has applied this change to %s itself, as proposal %d, so the file has it now. Do not retry.", name, p.ID)
	case p.State.Open():
		return fmt.Sprintf("Not written yet: %s is governed by Aerie. Your change is proposal %d, and the owner has been asked. %s "+
			"Further edits to this file build on it, though the file shows none of them until the owner confirms.", name, p.ID, stayPut)
	case p.State == change.Withdrawn:
		return fmt.Sprintf("That undoes your earlier edits to %s, so proposal %d is withdrawn and the file stays as it is. Do not retry.", name, p.ID)
	}
	return fmt.Sprintf("Blocked: this change to %s is proposal %d, which is %s. Do not retry it unchanged, or work around it. %s", name, p.ID, p.State, p.Outcome)
}

func several(said []string, others bool) string {
	lead := "Aerie stopped this patch of governed files; the owner has been asked about each that is pending. " + stayPut
	if others {
		lead += " Its other files were not written: patch those by themselves."
	}
	return lead + " " + strings.Join(said, "; ") + "."
}
