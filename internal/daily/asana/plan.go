package asana

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const (
	mostEdits   = 20
	longestName = 500
	// recently is how long an open task stands in the way of another of its name.
	recently = 24 * time.Hour
)

// Target applies proposals of the kind asana.
type Target struct {
	// Open returns the mirror, with a client of its own.
	Open func(context.Context) (*Mirror, error)
	// Allowed says whether the settings let tasks be changed.
	Allowed func() bool
	Zone    func() *time.Location
}

// step is the change to one task. Before is nil if it adds the task, and After if it deletes it.
// A proposal's payload is its steps.
type step struct {
	Before *change.TaskState `json:"before"`
	After  *change.TaskState `json:"after"`
	// Comment, if set, is all that it posts or deletes. In a step that is done, it is the comment that takes that back.
	Comment *change.Comment `json:"comment,omitempty"`
}

func (s step) name() string { return text.Line(cmp.Or(s.Before, s.After).Name, 200) }

// order puts the steps that are hardest to take back last.
func (s step) order() int {
	switch {
	case s.After == nil:
		return 2
	case s.Before == nil || s.Comment != nil:
		return 1
	}
	return 0
}

func (t Target) open(ctx context.Context) (*Mirror, error) {
	if !t.Allowed() {
		return nil, change.Errorf(change.ErrForbidden, "Aerie may not change tasks in Asana").Hintf("the owner can allow it with write: true under asana in aerie.yaml, and aerie reload")
	}
	return t.Open(ctx)
}

func unread(err error) error {
	return change.Errorf(change.ErrUnavailable, "Asana could not be read: %s", cause(err)).Hintf("try again later; aerie doctor shows how the sync stands")
}

// Plan reads each task from Asana itself, so that the card does not rest on an old sync.
func (t Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	plan := change.Plan{
		Locks: []string{"asana"}, Least: change.Free, Why: "it changes your own tasks, and can be undone",
		Wording: change.Wording{DiffTitle: "In Asana"}, Again: change.Request{Kind: change.KindAsana, Tasks: req.Tasks},
	}
	if len(req.Tasks) == 0 || len(req.Tasks) > mostEdits {
		return plan, change.Errorf(change.ErrInvalid, "there are %d changes to tasks, and the limits are 1 and %d", len(req.Tasks), mostEdits).Hintf("propose that many at a time")
	}
	m, err := t.open(ctx)
	if err != nil {
		return plan, err
	}
	var steps []step
	for _, edit := range req.Tasks {
		if edit.Comment != nil {
			s, err := t.commentStep(ctx, m, edit, &plan)
			if err != nil {
				return plan, err
			}
			if !slices.ContainsFunc(steps, func(other step) bool {
				return other.Comment != nil && *other.Comment == *s.Comment && other.Before.Gid == edit.Gid
			}) {
				steps = append(steps, s)
			}
			continue
		}
		// A second edit of one task goes on from the first.
		i := slices.IndexFunc(steps, func(s step) bool {
			return s.After != nil && s.Comment == nil && s.After.Gid == edit.Gid && (edit.Gid != "" || (edit.Name != nil && strings.EqualFold(s.After.Name, strings.TrimSpace(*edit.Name))))
		})
		if i < 0 {
			first, err := t.unchanged(ctx, m, edit, &plan)
			if err != nil {
				return plan, err
			}
			if first.After == nil {
				continue
			}
			i, steps = len(steps), append(steps, first)
		}
		if steps[i].After, err = t.edited(*steps[i].After, edit); err != nil {
			return plan, err
		}
	}
	if steps, err = withoutRepeats(ctx, m, steps, &plan); err != nil {
		return plan, err
	}
	for _, s := range steps {
		plan.Diff += t.describe(s)
		explain(s, &plan)
	}
	staying, err := m.nextOccurrences(ctx, steps)
	if err != nil {
		return plan, unread(err)
	}
	for _, sentence := range staying {
		plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "asana", "%s", sentence))
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.order() - b.order() })
	plan.Payload, err = change.Encode(steps)
	return plan, err
}

// unchanged returns the step that leaves an edit's task as it is, or no step if there is nothing left to take back.
func (t Target) unchanged(ctx context.Context, m *Mirror, edit change.TaskEdit, plan *change.Plan) (step, error) {
	if edit.Gid == "" {
		return step{After: &change.TaskState{}}, nil
	}
	held, err := m.holds(ctx, edit.Gid)
	if err != nil {
		return step{}, err
	}
	if !held && edit.Undoes == nil {
		return step{}, change.Errorf(change.ErrNotFound, "there is no task with the gid %q on the owner's lists", text.Clip(edit.Gid, 40)).
			Hintf("find it with query_sql: SELECT gid, name FROM tasks WHERE name ILIKE '%%word%%' AND removed_at IS NULL")
	}
	live, err := m.Client.task(ctx, edit.Gid)
	switch {
	case outOfReach(err) && edit.Undoes != nil:
		plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "asana", "%q is no longer in Asana", text.Line(edit.Undoes.Name, 200)))
		return step{}, nil
	case outOfReach(err):
		return step{}, change.Errorf(change.ErrNotFound, "task %s is no longer in Asana", edit.Gid).Hintf("leave it out")
	case err != nil:
		return step{}, unread(err)
	}
	s := step{Before: live.state(), After: live.state()}
	if left := edit.Undoes; left != nil && !left.ModifiedAt.Equal(live.ModifiedAt) && (edit.Delete || !same(left, s.Before)) {
		plan.Least, plan.Why = change.Approval, "a task has changed since"
		plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "asana", "%q has changed in Asana since Aerie wrote it", s.name()))
	}
	return s, nil
}

// edited returns the task after the edit. Moved to another day, it keeps its time of day.
func (t Target) edited(s change.TaskState, edit change.TaskEdit) (*change.TaskState, error) {
	if edit.Name != nil {
		s.Name = strings.TrimSpace(*edit.Name)
		if edit.Undoes == nil && (len([]rune(s.Name)) > longestName || text.Line(s.Name, longestName) != s.Name) {
			return nil, change.Errorf(change.ErrInvalid, "a task's name is one line of up to %d characters, with no credential in it", longestName).Hintf("write it more plainly")
		}
	}
	if s.Name == "" && edit.Undoes == nil && (s.Gid == "" || edit.Name != nil) {
		return nil, change.Errorf(change.ErrInvalid, "a task needs a name").Hintf("give name for a new task, or gid for one that exists")
	}
	if edit.Completed != nil && *edit.Completed != s.Completed {
		if s.Completed = *edit.Completed; s.Approval != "" {
			s.Approval = map[bool]string{true: approved, false: pending}[s.Completed]
		}
	}
	if edit.Approval != nil && s.Approval != "" {
		s.Approval, s.Completed = *edit.Approval, *edit.Approval != pending
	}
	dueBefore := s.Due
	if edit.Due != nil {
		was, wasErr := time.Parse(time.RFC3339, s.Due)
		day, dayErr := time.Parse(time.DateOnly, *edit.Due)
		if s.Due = *edit.Due; wasErr == nil && dayErr == nil && edit.Undoes == nil {
			hour, minute, second := was.In(t.Zone()).Clock()
			s.Due = time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, t.Zone()).UTC().Format(time.RFC3339)
		}
	}
	if edit.Start != nil || s.Due != dueBefore {
		s.Start = startBefore(*cmp.Or(edit.Start, &s.Start), s.Due, t.Zone())
	}
	if edit.Delete {
		return nil, nil //nolint:nilnil // A deleted task has no state.
	}
	return &s, nil
}

// withoutRepeats drops the steps that change nothing, and those that add a task which is there already.
func withoutRepeats(ctx context.Context, m *Mirror, steps []step, plan *change.Plan) (left []step, err error) {
	for _, s := range steps {
		there, err := m.addedAlready(ctx, s)
		switch {
		case err != nil:
			return nil, unread(err)
		case there:
			plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "asana", "%q was added in the last day and is still open, so it is not added again", s.name()))
		case s.order() == 0 && same(s.Before, s.After):
			plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "asana", "%q is that way already", s.name()))
		default:
			left = append(left, s)
		}
	}
	if len(left) > 0 {
		return left, nil
	}
	var reasons []string
	for _, f := range plan.Findings {
		reasons = append(reasons, f.Message)
	}
	return nil, change.Errorf(change.ErrNoChange, "nothing would change in Asana: %s", strings.Join(reasons, "; ")).Hintf("there is nothing to do")
}

func (m *Mirror) addedAlready(ctx context.Context, s step) (bool, error) {
	if s.Before != nil {
		return false, nil
	}
	found, err := m.namesake(ctx, *s.After, m.Now().Add(-recently))
	return found.GID != "" && !found.Completed, err
}

// Prepare fails with a *change.MovedError if a task has changed since the card was made.
func (t Target) Prepare(ctx context.Context, p change.Proposal) ([]byte, error) {
	var steps []step
	if err := json.Unmarshal(p.Payload, &steps); err != nil {
		return nil, err
	}
	m, err := t.open(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range steps {
		moved, err := m.moved(ctx, s)
		if err != nil {
			return nil, unread(err)
		}
		if moved {
			return nil, &change.MovedError{Cause: fmt.Sprintf("%q changed in Asana after the card was posted", s.name())}
		}
	}
	return json.Marshal(journal{})
}

func (m *Mirror) moved(ctx context.Context, s step) (bool, error) {
	if s.Before == nil {
		return m.addedAlready(ctx, s)
	}
	live, err := m.Client.task(ctx, s.Before.Gid)
	if outOfReach(err) {
		return true, nil
	}
	return !same(live.state(), s.Before) || !live.ModifiedAt.Equal(s.Before.ModifiedAt), err
}
