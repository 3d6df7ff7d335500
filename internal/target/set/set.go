// Package set is the target for one change that has several parts: edits in several repositories
// or roots, and a script. The parts are those of the targets files and schema.
//
// A set is applied whole or not at all. Start reading at Plan, and go on to Apply in apply.go.
package set

import (
	"context"
	"encoding/json"
	"errors"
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

// Plan plans each part. A request that has only one gets that part's own plan and kind.
func (t Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	if req.SQL == "" && req.Down != "" {
		return change.Plan{}, change.Errorf(change.ErrInvalid, "the proposal has a down script, but no sql for it to take back").Hintf("give both, or neither")
	}
	var whole change.Plan
	var parts payload
	var err error
	if len(req.Edits)+len(req.Changes) > 0 || req.Patch != nil || req.SQL == "" {
		if whole, parts.Places, err = t.Files.PlanAnywhere(ctx, req); err != nil && (req.SQL == "" || !errors.Is(err, change.ErrNoChange)) {
			return change.Plan{}, err
		}
	}
	if whole.Least == change.Deny || (req.SQL == "" && len(parts.Places) == 1 && t.inOneRoot(whole.Files)) {
		whole.Kind = change.KindFiles
		return whole, nil
	}
	whole.Again.Kind = change.KindSet
	if req.SQL != "" {
		script, err := t.Schema.PlanWith(ctx, req, whole.Files)
		if script.Kind = change.KindSQL; err != nil || len(parts.Places) == 0 {
			return script, err
		}
		addScript(&whole, script)
		if parts.Script, whole.Payload = script.Payload, nil; script.Payload == nil { // It failed, as its findings say.
			return whole, nil
		}
	}
	whole.Payload, err = change.Encode(parts)
	return whole, err
}

func (t Target) inOneRoot(changes []change.FileChange) bool {
	_, inOne := files.RootOfAll(t.Files.Roots(), changes)
	return inOne
}

func addScript(whole *change.Plan, script change.Plan) {
	whole.Locks, whole.Findings, whole.Scripts = append(whole.Locks, script.Locks...), append(whole.Findings, script.Findings...), script.Scripts
	whole.Sections, whole.Destructive, whole.Rehearsed, whole.Again = script.Sections, script.Destructive, script.Rehearsed, whole.Again.Then(script.Again)
	whole.Wording.LogTables = script.Wording.LogTables
	if script.Diff != "" { // The plan's diff is of files alone.
		whole.Sections = append(whole.Sections, change.Section{Title: script.Wording.DiffTitle, Format: "diff", Body: script.Diff})
	}
	if script.Least.Above(whole.Least) {
		whole.Least, whole.Why = script.Least, script.Why
	}
}

// Prepare prepares each part. If the base of one has moved, the whole set is proposed again.
func (t Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	edits, script, err := split(proposal)
	if err != nil {
		return nil, err
	}
	var all checkpoint
	var moved *change.MovedError
	for _, part := range edits {
		prepared, err := t.Files.Prepare(ctx, part)
		if found, ok := errors.AsType[*change.MovedError](err); ok && found.Rebased != nil {
			moved = found // A later part may still conflict.
		} else if err != nil {
			return nil, err
		}
		all.Edits = append(all.Edits, prepared)
	}
	if script != nil && moved == nil {
		all.Script, err = t.Schema.Prepare(ctx, *script)
		if found, ok := errors.AsType[*change.MovedError](err); ok && found.Rebased != nil {
			moved = found
		} else if err != nil {
			return nil, err
		}
	}
	if moved == nil {
		return json.Marshal(all)
	}
	moved.Rebased = again(proposal)
	return nil, moved
}

// CheckBase looks at the files of each part, and reports a conflict before a change that merges.
func (t Target) CheckBase(ctx context.Context, proposal change.Proposal) (merges error) {
	edits, _, err := split(proposal)
	if err != nil {
		return err
	}
	for _, part := range edits {
		err := t.Files.CheckBase(ctx, part)
		if moved, ok := errors.AsType[*change.MovedError](err); ok && moved.Rebased != nil {
			merges = moved
		} else if err != nil {
			return err
		}
	}
	return merges
}
