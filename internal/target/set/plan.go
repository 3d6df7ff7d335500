package set

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

// Plan plans each part. A request that has only one gets that part's own plan and kind.
func (t Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	if req.SQL == "" && req.Down != "" {
		return change.Plan{}, change.Errorf(change.ErrInvalid, "the proposal has a down script, but no sql for it to take back").Hintf("give both, or neither")
	}
	var plans []change.Plan
	if len(req.Edits) > 0 || req.Patch != nil || req.SQL == "" {
		var err error
		if plans, err = t.Files.PlanEach(ctx, req); err != nil && (req.SQL == "" || !errors.Is(err, change.ErrNoChange)) {
			return change.Plan{}, err
		}
	}
	if len(plans) == 1 && (plans[0].Least == change.Deny || (req.SQL == "" && inOneRoot(plans[0].Paths))) {
		plans[0].Kind = change.KindFiles
		return plans[0], nil
	}
	whole, payload := joinEdits(plans)
	if req.SQL != "" {
		script, err := t.Schema.PlanWith(ctx, req, whole.Files)
		if script.Kind = change.KindSQL; err != nil || len(plans) == 0 {
			return script, err
		}
		if script.Diff != "" { // The diff is of files alone.
			script.Sections = append(script.Sections, change.Section{Title: script.Wording.DiffTitle, Format: "diff", Body: script.Diff})
		}
		join(&whole, script)
		if payload.Script = script.Payload; script.Payload == nil { // It failed, as its findings say.
			return whole, nil
		}
	}
	var err error
	whole.Payload, err = change.Encode(payload)
	return whole, err
}

func inOneRoot(paths []change.Path) bool {
	root, _, _ := strings.Cut(paths[0].Name, ":")
	return !slices.ContainsFunc(paths, func(p change.Path) bool { return !strings.HasPrefix(p.Name, root+":") })
}

// joinEdits makes one plan of several. If they are in several roots, its diff names each file with its root.
func joinEdits(plans []change.Plan) (whole change.Plan, payload parts) {
	whole.Wording.Commits = true
	var empties strings.Builder
	for _, plan := range plans {
		join(&whole, plan)
		payload.Edits, whole.FileDiffs = append(payload.Edits, plan.Payload), append(whole.FileDiffs, plan.FileDiffs...)
		empties.WriteString(plan.Diff[plan.FileDiffBytes:])
	}
	var shown strings.Builder
	named := len(plans) > 0 && !inOneRoot(whole.Paths)
	for i := range whole.FileDiffs {
		if named {
			whole.FileDiffs[i].Label = whole.Paths[i].Name
		}
		shown.WriteString(diff.Render(whole.FileDiffs[i]).Text)
	}
	whole.Diff, whole.FileDiffBytes = shown.String()+empties.String(), shown.Len()
	return whole, payload
}

func join(whole *change.Plan, part change.Plan) {
	whole.Paths, whole.Files, whole.Locks = append(whole.Paths, part.Paths...), append(whole.Files, part.Files...), append(whole.Locks, part.Locks...)
	whole.Findings, whole.Sections = append(whole.Findings, part.Findings...), append(whole.Sections, part.Sections...)
	whole.Destructive, whole.Rehearsed = whole.Destructive || part.Destructive, whole.Rehearsed || part.Rehearsed
	whole.Again = whole.Again.Then(part.Again)
	if part.Least.Above(whole.Least) {
		whole.Least, whole.Why = part.Least, part.Why
	}
}

// Prepare prepares each part. If the base of one has moved, the whole set is proposed again.
func (t Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	edits, script, err := split(proposal)
	if err != nil {
		return nil, err
	}
	var checkpoint parts
	var moved *change.MovedError
	for _, part := range edits {
		prepared, err := t.Files.Prepare(ctx, part)
		if found, ok := errors.AsType[*change.MovedError](err); ok && found.Rebased != nil {
			moved = found // A later part may still conflict.
		} else if err != nil {
			return nil, err
		}
		checkpoint.Edits = append(checkpoint.Edits, prepared)
	}
	if script != nil && moved == nil {
		checkpoint.Script, err = t.Schema.Prepare(ctx, *script)
		if found, ok := errors.AsType[*change.MovedError](err); ok && found.Rebased != nil {
			moved = found
		} else if err != nil {
			return nil, err
		}
	}
	if moved == nil {
		return json.Marshal(checkpoint)
	}
	if moved.Rebased, err = t.request(proposal, nil); err != nil {
		return nil, err
	}
	return nil, moved
}
