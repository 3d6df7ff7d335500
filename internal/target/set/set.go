// Package set is the target for one change that has several parts: edits in several repositories
// or roots, and a script. The parts are those of the targets files and schema.
//
// A set is applied whole or not at all. Start reading at Plan in plan.go, and go on to Apply in apply.go.
package set

import (
	"encoding/json"
	"slices"

	"aerie/internal/change"
	"aerie/internal/target/files"
	"aerie/internal/target/schema"
)

// Target applies proposals of the kind set.
type Target struct {
	Files  *files.Target
	Schema *schema.Target
}

// payload holds that of each part.
type payload struct {
	Places []files.Place   `json:"places"`
	Script json.RawMessage `json:"script,omitempty"`
}

// checkpoint holds that of each part.
type checkpoint struct {
	Edits  []json.RawMessage `json:"edits"`
	Script json.RawMessage   `json:"script,omitempty"`
	// Decided says that every part has succeeded, so that nothing may be put back.
	Decided bool `json:"decided,omitempty"`
	// Failure says why all is being put back.
	Failure string `json:"failure,omitempty"`
}

// split returns a proposal for each part, with that part's payload, files and lock. script is nil if there is none.
func split(proposal change.Proposal) (edits []change.Proposal, script *change.Proposal, err error) {
	var parts payload
	if err := json.Unmarshal(proposal.Payload, &parts); err != nil {
		return nil, nil, err
	}
	rest := proposal.Files
	for i, place := range parts.Places {
		part := proposal
		part.Payload, part.Locks = place.Payload, proposal.Locks[i:i+1]
		part.Files, rest = rest[:place.Count], rest[place.Count:]
		edits = append(edits, part)
	}
	if proposal.Payload = parts.Script; parts.Script != nil {
		script = &proposal
	}
	return edits, script, nil
}

// again asks for the whole set on whatever base, with other changes in place of its own to the same files.
func again(proposal change.Proposal, instead ...change.FileChange) *change.Request {
	req := &change.Request{Kind: change.KindSet, Changes: slices.Clone(proposal.Files), SQL: proposal.Again.SQL, Down: proposal.Again.Down}
	for _, f := range instead {
		req.Changes[change.IndexOf(req.Changes, f.Path.File)] = f
	}
	return req
}
