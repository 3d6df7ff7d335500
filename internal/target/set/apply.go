package set

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/target/files"
)

// application is one attempt to apply a set.
type application struct {
	Target
	proposal   change.Proposal
	checkpoint checkpoint
	edits      []*files.Part
	script     *change.Proposal
	// begun counts the edits that may have written something.
	begun int
}

// Apply writes all the files, verifies them all, commits each repository, and runs the script last,
// since that alone cannot be put back. The script's commit decides the whole set. Where there
// is no script, a note in the checkpoint does. Until then a failure puts every part back.
func (t Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	a := &application{Target: t, proposal: proposal}
	defer func() {
		for _, part := range a.edits {
			part.Close()
		}
	}()
	if err := a.open(ctx); err != nil {
		return change.Result{}, err
	}
	scripted, failure := a.decide(ctx)
	switch {
	case errors.Is(failure, change.ErrUnsettled):
		return change.Result{}, failure
	case failure != nil:
		return a.putBack(ctx, failure)
	}
	return a.finish(ctx, scripted)
}

// Recover is Apply, except that it never runs the script: it finds out what became of it.
func (t Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.Apply(ctx, proposal)
}

func (a *application) open(ctx context.Context) error {
	edits, script, err := split(a.proposal)
	if err := errors.Join(err, json.Unmarshal(a.proposal.Checkpoint, &a.checkpoint)); err != nil {
		return err
	}
	if a.script = script; script != nil {
		script.Checkpoint = a.checkpoint.Script
	}
	for i, p := range edits {
		p.Checkpoint = a.checkpoint.Edits[i]
		p.SaveCheckpoint = func(ctx context.Context, checkpoint []byte) error {
			a.checkpoint.Edits[i] = checkpoint
			return a.save(ctx)
		}
		part, err := a.Files.Begin(p)
		if err != nil {
			return err
		}
		a.edits = append(a.edits, part)
		if err := part.Look(ctx); err != nil {
			return err
		}
	}
	if a.proposal.Recoveries > 0 {
		a.begun = len(a.edits)
	}
	return nil
}

func (a *application) save(ctx context.Context) error {
	encoded, err := json.Marshal(a.checkpoint)
	if err != nil {
		return err
	}
	return a.proposal.SaveCheckpoint(ctx, encoded)
}

// decide goes forward until the set is decided, and returns the script's result.
func (a *application) decide(ctx context.Context) (scripted change.Result, err error) {
	switch {
	case a.checkpoint.Decided:
		return scripted, nil
	case a.checkpoint.Failure != "":
		return scripted, errors.New(a.checkpoint.Failure)
	case a.script != nil && a.proposal.Recoveries > 0:
		scripted, err = a.Schema.Recover(ctx, *a.script)
		if err != nil && !errors.Is(err, change.ErrUnsettled) {
			// Going forward once more is how a part tells what a hook was writing from an edit made by hand.
			err = cmp.Or(a.forward(ctx), err)
		}
		return scripted, err
	}
	if err := a.forward(ctx); err != nil {
		return scripted, err
	}
	if a.script != nil {
		return a.Schema.Apply(ctx, *a.script)
	}
	a.checkpoint.Decided = true
	if err := a.save(ctx); err != nil { // It may have been stored all the same.
		return scripted, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	return scripted, nil
}

func (a *application) forward(ctx context.Context) error {
	for _, step := range []func(*files.Part, context.Context) error{(*files.Part).Write, (*files.Part).Verify, (*files.Part).Commit} {
		for i, part := range a.edits {
			a.begun = max(a.begun, i+1)
			if err := step(part, ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// putBack returns the cause, with what each part has to add. One part that cannot be put back yet holds up no other.
func (a *application) putBack(ctx context.Context, cause error) (result change.Result, err error) {
	a.checkpoint.Failure = cause.Error()
	_ = a.save(ctx) // Without this note, a recovery would try the set once more, which is safe.
	var unsettled error
	var words []string
	var formatted []change.FileChange
	for _, part := range slices.Backward(a.edits[:a.begun]) {
		left, failure := part.PutBack(ctx, cause)
		if errors.Is(failure, change.ErrUnsettled) {
			unsettled = failure
		}
		for line := range strings.SplitSeq(failure.Error(), "\n") {
			if !slices.Contains(words, line) {
				words = append(words, line)
			}
		}
		if len(left.FollowUps) > 0 {
			formatted = append(formatted, left.FollowUps[0].Request.Changes...)
		}
	}
	if unsettled != nil {
		return result, unsettled
	}
	if len(formatted) > 0 {
		result.FollowUps = []change.FollowUp{{Request: *again(a.proposal, formatted...), Replaces: true}}
	}
	return result, errors.New(strings.Join(words, "\n"))
}

// finish ends each part of a set that is decided, and joins their results.
func (a *application) finish(ctx context.Context, scripted change.Result) (whole change.Result, err error) {
	var undo change.Request
	var notes []string
	for _, part := range a.edits {
		result, err := part.Finish(ctx)
		if err != nil {
			return change.Result{}, err
		}
		if whole.Commit != "" && result.Commit != "" {
			notes = append(notes, fmt.Sprintf("%s has the commit %.12s.", result.Files[0].Path.Name, result.Commit))
		}
		whole.Commit, undo = cmp.Or(whole.Commit, result.Commit), undo.Then(*result.Undo)
		whole.Files, whole.FollowUps = append(whole.Files, result.Files...), append(whole.FollowUps, result.FollowUps...)
		notes = append(notes, strings.TrimSpace(result.Note))
	}
	if scripted.Undo != nil {
		undo = undo.Then(*scripted.Undo)
	} else if a.script != nil {
		undo.Reversal = &change.Reversal{Findings: []change.Finding{change.Found(change.LevelNote, "down", "its SQL has no down script")}}
	}
	whole.Undo, whole.FollowUps = &undo, append(whole.FollowUps, scripted.FollowUps...)
	whole.Note = strings.Join(slices.DeleteFunc(append(notes, scripted.Note), func(note string) bool { return note == "" }), "\n")
	return whole, nil
}
