// Package set is the target for one change that has several parts: edits in several repositories
// or roots, and a script. The parts are those of the targets files and schema.
//
// A set is applied whole or not at all. Start reading at Plan in plan.go, and go on to Apply in apply.go.
package set

import (
	"context"
	"encoding/json"

	"aerie/internal/change"
	"aerie/internal/target/files"
	"aerie/internal/target/schema"
)

// Target applies proposals of the kind set.
type Target struct {
	Files  *files.Target
	Schema *schema.Target
}

// parts is both a set's payload and its checkpoint: it holds that of each part.
type parts struct {
	Edits  []json.RawMessage `json:"edits"`
	Script json.RawMessage   `json:"script,omitempty"`
	// Decided, in a checkpoint, says that every part has succeeded, so that nothing may be put back.
	Decided bool `json:"decided,omitempty"`
	// Failure, in a checkpoint, says why all is being put back.
	Failure string `json:"failure,omitempty"`
}

// split returns a proposal for each part, with that part's payload. script is nil if there is none.
func split(proposal change.Proposal) (edits []change.Proposal, script *change.Proposal, err error) {
	var payload parts
	if err := json.Unmarshal(proposal.Payload, &payload); err != nil {
		return nil, nil, err
	}
	for _, proposal.Payload = range payload.Edits {
		edits = append(edits, proposal)
	}
	if proposal.Payload = payload.Script; payload.Script != nil {
		script = &proposal
	}
	return edits, script, nil
}

// Proposed returns both sides of each file of a proposal that has its payload.
func (t Target) Proposed(proposal change.Proposal) (all []change.File, err error) {
	edits, _, err := split(proposal)
	if err != nil {
		return nil, err
	}
	for _, part := range edits {
		sides, err := t.Files.Proposed(part)
		if err != nil {
			return nil, err
		}
		all = append(all, sides...)
	}
	return all, nil
}

// request asks for the whole set again. instead has other requests for some parts' edits, by their index.
func (t Target) request(proposal change.Proposal, instead map[int]*change.Request) (*change.Request, error) {
	edits, script, err := split(proposal)
	if err != nil {
		return nil, err
	}
	var whole change.Request
	for i, part := range edits {
		req := instead[i]
		if req == nil {
			if req, err = t.Files.Request(part); err != nil {
				return nil, err
			}
		}
		whole = whole.Then(*req)
	}
	if script != nil {
		req, err := t.Schema.Request(*script)
		if err != nil {
			return nil, err
		}
		whole = whole.Then(*req)
	}
	return &whole, nil
}

// Discard has nothing to do, since no part's plan leaves anything behind.
func (Target) Discard(context.Context, change.Proposal) error { return nil }
