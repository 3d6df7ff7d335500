package set

import (
	"context"
	"encoding/json"
	"errors"

	"aerie/internal/change"
	"aerie/internal/target/files"
)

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
