package asana

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"aerie/internal/change"
)

// journal is how far an apply has come. Asana has no transactions, and no key that makes a repeat
// harmless, so no step is sent twice: if its answer is lost, Aerie looks at what became of it.
type journal struct {
	// Done has the steps that are in effect, each with the task as Asana returned it.
	Done []step `json:"done"`
	// Sent is when the next step was sent, for as long as its answer is not known.
	Sent time.Time `json:"sent,omitzero"`
	// Failure is set once the steps are being taken back.
	Failure string `json:"failure,omitempty"`
}

type applying struct {
	*Mirror
	journal
	proposal change.Proposal
	// mirrorFault tells of a mirror that could not be written.
	mirrorFault string
}

// Apply makes every step, or takes back those that it made.
func (t Target) Apply(ctx context.Context, p change.Proposal) (result change.Result, err error) {
	var steps []step
	a := applying{proposal: p}
	if err := errors.Join(json.Unmarshal(p.Payload, &steps), json.Unmarshal(p.Checkpoint, &a.journal)); err != nil {
		return result, err
	}
	if a.Mirror, err = t.Open(ctx); err != nil {
		return result, unsettled(err)
	}
	for a.Failure == "" && len(a.Done) < len(steps) {
		if err := a.take(ctx, steps[len(a.Done)]); err != nil {
			return result, unsettled(err)
		}
	}
	if a.Failure != "" {
		return result, a.takeBack(ctx)
	}
	undo := change.Request{Kind: change.KindAsana}
	for _, s := range a.Done {
		undo.Tasks = append(undo.Tasks, s.inverse())
	}
	notes := append(a.leftBehind(ctx, steps...), a.mirrorFault)
	return change.Result{Undo: &undo, Note: strings.TrimSpace(strings.Join(notes, "\n"))}, nil
}

// leftBehind says what the steps, which have been made, could not take back.
func (a *applying) leftBehind(ctx context.Context, steps ...step) []string {
	sentences, err := a.nextOccurrences(ctx, steps)
	if err != nil {
		return []string{"If a reopened task repeats, its next occurrence stays. Aerie could not look for one: " + cause(err)}
	}
	return sentences
}

// Recover goes on from the journal.
func (t Target) Recover(ctx context.Context, p change.Proposal) (change.Result, error) {
	return t.Apply(ctx, p)
}

func unsettled(err error) error { return fmt.Errorf("%w: %s", change.ErrUnsettled, cause(err)) }

// cause leaves out a refusal's advice, which is about syncing.
func cause(err error) string {
	if r, ok := errors.AsType[*refusal](err); ok {
		return fmt.Sprintf("Asana answered %d (%s)", r.status, r.message)
	}
	return err.Error()
}

// refused reports whether a write that failed was certainly not made.
func refused(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return (ok && r.status < http.StatusInternalServerError) || errors.Is(err, errLimited)
}

func (a *applying) save(ctx context.Context) error {
	encoded, err := json.Marshal(a.journal)
	if err != nil {
		return err
	}
	return a.proposal.SaveCheckpoint(ctx, encoded)
}

// take notes in the journal that a step is done, or has failed. After an error, neither is known.
func (a *applying) take(ctx context.Context, s step) error {
	made := s
	failure := errors.New("Aerie was cut off") //nolint:staticcheck // It is a name.
	if a.Sent.IsZero() {
		a.Sent = a.Now()
		if err := a.save(ctx); err != nil {
			return err
		}
		made, failure = a.make(ctx, s)
	}
	if failure != nil && !refused(failure) {
		found, isMade, err := a.find(ctx, s)
		if err != nil {
			return fmt.Errorf("it is not known whether %q was changed: %s", s.name(), cause(err))
		}
		if isMade {
			made, failure = found, nil
		}
	}
	if a.Sent = (time.Time{}); failure != nil {
		a.Failure = fmt.Sprintf("%q could not be changed: %s", s.name(), cause(failure))
		return a.save(ctx)
	}
	a.Done = append(a.Done, made)
	return a.save(ctx)
}

// make sends a step, and returns it as it stands once it is done.
func (a *applying) make(ctx context.Context, s step) (step, error) {
	if s.Comment != nil {
		back, err := a.sendComment(ctx, s)
		s.Comment = &back
		return s, err
	}
	left, err := a.send(ctx, s)
	if err != nil {
		return s, err
	}
	return a.done(ctx, s, left), nil
}

// find is make for a step that may have been sent already, and sends nothing.
func (a *applying) find(ctx context.Context, s step) (_ step, made bool, _ error) {
	if s.Comment != nil {
		back, made, err := a.lookForComment(ctx, s)
		s.Comment = &back
		return s, made, err
	}
	left, made, err := a.lookFor(ctx, s)
	if !made || err != nil {
		return s, false, err
	}
	return a.done(ctx, s, left), true, nil
}

// done writes the task that a step has left to the mirror, and into the step.
func (a *applying) done(ctx context.Context, s step, left task) step {
	if a.mirror(ctx, s, left); s.After != nil {
		s.After = left.state()
	}
	return s
}

// send returns the task as the step leaves it, unless that deletes it.
func (a *applying) send(ctx context.Context, s step) (task, error) {
	switch {
	case s.After == nil:
		_, err := a.Client.send(ctx, http.MethodDelete, taskPath(s.Before.Gid), nil)
		return task{}, err
	case s.Before != nil:
		return a.Client.write(ctx, http.MethodPut, taskPath(s.Before.Gid), differences(*s.Before, *s.After))
	}
	f, list := differences(change.TaskState{}, *s.After), a.lists()[0].query
	if f.Workspace, f.Assignee = list.Get("workspace"), list.Get("assignee"); f.Workspace == "" {
		f.Projects = list["project"]
	}
	return a.Client.write(ctx, http.MethodPost, "/tasks", f)
}

// lookFor finds out whether a step whose answer was lost has been made.
func (a *applying) lookFor(ctx context.Context, s step) (found task, made bool, err error) {
	if s.Before == nil {
		found, err = a.namesake(ctx, *s.After, a.Sent.Add(-overlap))
		return found, found.GID != "" && found.Completed == s.After.Completed, err
	}
	if found, err = a.Client.task(ctx, s.Before.Gid); outOfReach(err) {
		return found, s.After == nil, nil
	}
	return found, s.After != nil && same(found.state(), s.After), err
}

func (a *applying) mirror(ctx context.Context, s step, left task) {
	var err error
	if s.After == nil {
		err = a.remove(ctx, s.Before.Gid)
	} else {
		_, err = a.saveTasks(ctx, []task{left})
	}
	if err != nil {
		a.mirrorFault = "It is done in Asana, but " + err.Error()
	}
}

// takeBack reverses the steps that were made, newest first, and returns why.
func (a *applying) takeBack(ctx context.Context) error {
	for len(a.Done) > 0 {
		last := a.Done[len(a.Done)-1]
		if last.After == nil {
			a.Failure += fmt.Sprintf("; %q stays deleted, and is among Asana's deleted tasks", last.name())
		} else if last.Comment != nil && last.Comment.Gid == "" { // To post it again would tell others of it again, at each try.
			a.Failure += fmt.Sprintf("; the comment on %q stays deleted", last.name())
		} else if err := a.reverse(ctx, last); outOfReach(err) {
			a.Failure += fmt.Sprintf("; %q could not be put back: %s", last.name(), cause(err))
		} else if err != nil {
			return unsettled(fmt.Errorf("%s, and %q could not be put back yet: %s", a.Failure, last.name(), cause(err)))
		}
		a.Done = a.Done[:len(a.Done)-1]
		if err := a.save(ctx); err != nil {
			return unsettled(err)
		}
	}
	return errors.New(a.Failure)
}

// reverse may be repeated, since it only sets fields or deletes.
func (a *applying) reverse(ctx context.Context, done step) error {
	if done.Comment != nil {
		_, err := a.sendComment(ctx, done)
		return err
	}
	back := step{Before: done.After, After: done.Before}
	left, err := a.send(ctx, back)
	if r, ok := errors.AsType[*refusal](err); err != nil && (!ok || r.status != http.StatusNotFound || back.After != nil) {
		return err
	}
	a.mirror(ctx, back, left)
	for _, sentence := range a.leftBehind(ctx, back) {
		a.Failure += "; " + sentence
	}
	return nil
}

// inverse is the edit that takes back only what a step changed.
func (s step) inverse() change.TaskEdit {
	switch {
	case s.Comment != nil:
		return change.TaskEdit{Gid: s.Before.Gid, Comment: s.Comment}
	case s.Before == nil:
		return change.TaskEdit{Gid: s.After.Gid, Delete: true, Undoes: s.After}
	case s.After == nil:
		return change.TaskEdit{Name: &s.Before.Name, Completed: &s.Before.Completed, Due: &s.Before.Due, Start: &s.Before.Start, Undoes: s.Before}
	}
	f := differences(*s.After, *s.Before)
	edit := change.TaskEdit{Gid: s.Before.Gid, Name: f.Name, Completed: f.Completed, Undoes: s.After}
	if s.Before.Due != s.After.Due {
		edit.Due = &s.Before.Due
	}
	if s.Before.Start != s.After.Start {
		edit.Start = &s.Before.Start
	}
	if s.Before.Approval != s.After.Approval {
		edit.Approval = &s.Before.Approval
	}
	return edit
}
