package files

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/edit"
	"aerie/internal/target/files/swap"
)

// Place is the part of a plan that lies in one repository, or in one root outside any. It has the
// plan's next Count files, and the plan's next lock.
type Place struct {
	Count   int             `json:"count"`
	Payload json.RawMessage `json:"payload"`
}

// Plan reads the files and works out their new bytes. If policy denies any path,
// nothing at all is read, and the plan holds only the paths.
func (t *Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	plan, places, err := t.PlanAnywhere(ctx, req)
	if len(places) > 1 {
		return change.Plan{}, change.Errorf(change.ErrInvalid, "%s and %s are not in one root or one repository", plan.Paths[0].Name, plan.Paths[places[0].Count].Name).
			Hintf("make a proposal for each")
	}
	return plan, err
}

// PlanAnywhere is Plan for files in any number of places. The plan's Payload is that of the first.
func (t *Target) PlanAnywhere(ctx context.Context, req change.Request) (plan change.Plan, places []Place, err error) {
	steps, err := t.steps(req)
	if err != nil {
		return plan, nil, err
	}
	plan = change.Plan{Least: change.Free, Wording: change.Wording{Commits: true}, Again: change.Request{Kind: change.KindFiles}}
	work := gather(steps)
	if err := change.CheckSize(len(work), 0); err != nil {
		return change.Plan{}, nil, err
	}
	for _, w := range work {
		plan.Paths = append(plan.Paths, w.Path)
	}
	if slices.ContainsFunc(plan.Paths, func(path change.Path) bool { return t.denies(path, req.Origin) }) {
		plan.Least = change.Deny
		return plan, nil, nil
	}
	if work, err = t.compute(work, req, &plan); err != nil {
		return change.Plan{}, nil, err
	}
	slices.SortStableFunc(work, func(a, b *fileWork) int { return strings.Compare(a.top, b.top) })
	t.describe(work, &plan)
	for first := 0; first < len(work); first += places[len(places)-1].Count {
		p := payload{top: work[first].top, InRepo: work[first].repo != nil, Observed: req.Outside.Leaves(), Rollback: req.Rollback}
		end := first
		for end < len(work) && work[end].top == p.top {
			end++
		}
		p.files = plan.Files[first:end]
		notes, err := t.notes(ctx, &p, work[first].repo, req.Outside)
		if err != nil {
			return change.Plan{}, nil, err
		}
		encoded, err := change.Encode(p)
		if err != nil {
			return change.Plan{}, nil, err
		}
		places, plan.Locks, plan.Findings = append(places, Place{Count: end - first, Payload: encoded}), append(plan.Locks, p.top), append(plan.Findings, notes...)
	}
	plan.Paths, plan.Payload = nil, places[0].Payload
	for _, f := range plan.Files {
		plan.Paths = append(plan.Paths, f.Path)
	}
	return plan, places, nil
}

// fileWork is one file of a plan that is being made.
type fileWork struct {
	change.FileChange
	steps []step
	// top is that of repo, its repository, or else of its root.
	top  string
	repo *git.Repo
}

// gather lists each file once, in order, with its steps and every link that led to it.
func gather(steps []step) []*fileWork {
	byFile := map[string]*fileWork{}
	for _, s := range steps {
		w := byFile[s.path.File]
		if w == nil {
			w = &fileWork{FileChange: change.FileChange{Path: change.Path{Name: s.path.Name, File: s.path.File}}}
			byFile[s.path.File] = w
		}
		w.steps = append(w.steps, s)
		for _, link := range s.path.Links {
			if !slices.Contains(w.Path.Links, link) {
				w.Path.Links = append(w.Path.Links, link)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byFile), func(a, b *fileWork) int { return strings.Compare(a.Path.File, b.Path.File) })
}

// compute fills in both sides of each file, and drops those that would not change.
func (t *Target) compute(work []*fileWork, req change.Request, plan *change.Plan) (changed []*fileWork, err error) {
	size := 0
	for _, w := range work {
		var permissions fs.FileMode
		if w.Before, permissions, err = t.Read(w.Path.File); err != nil {
			return nil, err
		}
		w.After = w.Before
		// An edit by old and new, or an append, can be repeated on any base as it is. Any other step is
		// repeated as the change that it came to.
		var repeated change.Request
		for _, s := range w.steps {
			if err := t.take(w, s, req, plan); err != nil {
				return nil, err
			}
			if s.Path, s.Base = w.Path.Asked(), ""; s.Old != nil || s.Append != nil {
				repeated.Edits = append(repeated.Edits, s.Edit)
			} else {
				repeated = change.Request{Changes: []change.FileChange{w.FileChange}}
			}
		}
		plan.Again.Changes, plan.Again.Edits = append(plan.Again.Changes, repeated.Changes...), append(plan.Again.Edits, repeated.Edits...)
		if !w.After.Exists {
			permissions = t.asPrivateAsItsFolder(w.Path.File, permissions)
		}
		w.settlePermissions(permissions)
		if w.Before != w.After {
			w.top, w.repo = t.place(w.Path.File)
			changed, size = append(changed, w), size+w.Size()
		}
		if err := change.CheckSize(0, size); err != nil {
			return nil, err
		}
	}
	made := map[string]bool{}
	for _, w := range changed { // A folder's path sorts before those inside it.
		made[w.Path.File] = w.After.Exists
		for dir := filepath.Dir(w.Path.File); dir != "/"; dir = filepath.Dir(dir) {
			if made[dir] {
				return nil, change.Errorf(change.ErrInvalid, "%s cannot be both a file and the folder of %s", dir, w.Path.Name).Hintf("give one of them another name")
			}
		}
	}
	if len(changed) == 0 {
		return nil, change.Errorf(change.ErrNoChange, "the proposal changes nothing: %s is already as it asks", work[0].Path.Name).
			Hintf("read the file again; the change may have been made already")
	}
	return changed, nil
}

// asPrivateAsItsFolder narrows the permissions of a file that leaves a folder which only its owner may enter.
// Aerie keeps no folders, so the one in which it is made again may be open to all.
func (t *Target) asPrivateAsItsFolder(file string, permissions fs.FileMode) fs.FileMode {
	root, _ := change.RootOf(t.Roots(), file)
	for dir := filepath.Dir(file); len(dir) > len(root.Dir)+1; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o011 == 0 {
			return permissions &^ 0o077
		}
	}
	return permissions
}

// settlePermissions keeps those of a file that has them, for when it has to be made again, and shows unusual ones.
func (w *fileWork) settlePermissions(onDisk fs.FileMode) {
	if w.Permissions = cmp.Or(onDisk, w.Permissions); w.Permissions == 0 && w.After.Mode == change.Executable {
		w.Permissions = 0o755
	}
	shown := w.Permissions
	if w.After.Exists {
		shown = swap.WithRunBit(shown, w.After.Mode)
	}
	if w.Before.Mode == change.Executable || w.After.Mode == change.Executable || (!w.Before.Exists && shown != 0 && shown != 0o644) {
		w.Path.Mode = fmt.Sprintf("%o", shown)
	}
}

// take applies one step to w.After.
func (t *Target) take(w *fileWork, s step, req change.Request, plan *change.Plan) (err error) {
	if err := edit.CheckBase(w.Path.Name, s.Base, w.Before); err != nil {
		return err
	}
	if s.source.File != "" {
		if err := t.startFrom(w, s.source); err != nil {
			return err
		}
	}
	switch {
	case s.whole != nil && req.Outside != "":
		w.Before, w.Permissions = s.whole.Before, s.whole.Permissions
	case s.whole != nil:
		err = w.merge(*s.whole, req, plan)
	case s.patch != nil:
		w.After, err = edit.Patched(w.Path.Name, w.After, s.patch)
	case s.Delete && w.After != w.Before && w.After.Exists:
		err = change.Errorf(change.ErrInvalid, "%s is changed and then deleted or moved", w.Path.Name).Hintf("move it first, and then change it under its new name")
	default:
		w.After, err = edit.Apply(w.Path.Name, w.After, s.Edit)
	}
	return cmp.Or(err, change.CheckFileSize("the new content of "+w.Path.Name, len(w.After.Text)))
}

// startFrom gives a file that is to be made the content of the one that is moved or copied there.
func (t *Target) startFrom(w *fileWork, source change.Path) (err error) {
	if w.After.Exists {
		return change.Errorf(change.ErrInvalid, "%s exists already, so %s cannot be moved there", w.Path.Name, source.Name).Hintf("choose another path, or delete that one first")
	}
	w.Path.MovedFrom = source.File
	if w.After, w.Permissions, err = t.Read(source.File); err == nil && !w.After.Exists {
		err = change.Errorf(change.ErrInvalid, "%s does not exist", source.Name).Hintf("check the path")
	}
	w.Permissions = t.asPrivateAsItsFolder(source.File, w.Permissions)
	return err
}

// merge brings in a change that was worked out on what the file held then. One that takes something back never replaces later edits unnamed.
func (w *fileWork) merge(whole change.FileChange, req change.Request, plan *change.Plan) error {
	if req.Rollback && whole.Before != w.Before {
		return change.Errorf(change.ErrConflict, "%s has changed since it was activated", w.Path.Name).Hintf("propose the change that you want")
	}
	var fit diff.Fit
	w.Path.MovedFrom, w.Permissions = whole.Path.MovedFrom, whole.Permissions
	if w.After, fit = diff.Rebase(whole.Before, whole.After, w.After); fit == diff.Conflict && req.Reversal != nil {
		return change.Errorf(change.ErrConflict, "%s has been edited since, in the same lines", w.Path.Name).Hintf("ask for the undo or the rewind again")
	}
	if fit != diff.Clean {
		plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "conflict", map[diff.Fit]string{
			diff.Copied:   "a line that this takes out of %s has been written there again since, and that copy stays",
			diff.Unsure:   "lines of %s have been moved since, so Aerie cannot be sure which are meant, or where; this diff is its best guess",
			diff.Conflict: "%s has been edited since, in the same lines; this replaces those edits too",
		}[fit], w.Path.Name))
	}
	return nil
}
