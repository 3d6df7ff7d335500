package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/platform/git"
)

// step is one edit, or one file's part of a patch, with its path resolved.
type step struct {
	change.Edit
	patch *gitdiff.File
	path  change.Path
}

// Plan reads the files and works out their new bytes. If policy denies any path,
// nothing at all is read, and the plan holds only the paths.
func (t *Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	steps, err := t.steps(req)
	if err != nil {
		return change.Plan{}, err
	}
	return t.plan(ctx, req, steps)
}

// PlanEach is Plan for files in several places. It returns a plan for each repository, or root
// outside one, in which something changes, in the order of their locks. If policy denies any path,
// it returns Plan's answer alone.
func (t *Target) PlanEach(ctx context.Context, req change.Request) (plans []change.Plan, err error) {
	steps, err := t.steps(req)
	if err != nil {
		return nil, err
	}
	places := map[string][]step{}
	for _, s := range steps {
		if t.Judge(s.path.Spellings()...).For(req.Origin.Task).Tier == change.Deny {
			denied, err := t.plan(ctx, req, steps)
			return []change.Plan{denied}, err
		}
		lock, _ := t.Place(s.path.File)
		places[lock] = append(places[lock], s)
	}
	var unchanged error
	count, size := 0, 0
	for _, lock := range slices.Sorted(maps.Keys(places)) {
		plan, err := t.plan(ctx, req, places[lock])
		if errors.Is(err, change.ErrNoChange) {
			unchanged = err
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, f := range plan.Files {
			count, size = count+1, size+max(len(f.Before.Text), len(f.After.Text))
		}
		if count > change.MaxFiles {
			return nil, tooMany(count)
		}
		if size > change.MaxProposalBytes {
			return nil, tooLarge()
		}
		plans = append(plans, plan)
	}
	if len(plans) == 0 {
		return nil, unchanged
	}
	return plans, nil
}

func (t *Target) plan(ctx context.Context, req change.Request, steps []step) (change.Plan, error) {
	p := payload{Observed: req.Outside.Leaves(), Rollback: req.Rollback}
	for _, s := range steps {
		p.add(s)
	}
	if len(p.Files) > change.MaxFiles {
		return change.Plan{}, tooMany(len(p.Files))
	}
	plan := change.Plan{Least: change.Free, Wording: change.Wording{Commits: true}}
	for _, f := range p.Files {
		plan.Paths = append(plan.Paths, f.Path)
		if t.Judge(f.Path.Spellings()...).For(req.Origin.Task).Tier == change.Deny {
			plan.Least = change.Deny
		}
	}
	if plan.Least == change.Deny {
		return plan, nil
	}
	repo, err := t.place(&p)
	if err != nil {
		return change.Plan{}, err
	}
	if err := compute(&p, steps, req, &plan); err != nil {
		return change.Plan{}, err
	}
	if repo != nil {
		p.Branch = repo.NextBranch(ctx)
	}
	describe(&p, &plan)
	if req.Outside != "" {
		plan.Findings = append(plan.Findings, t.outsideNotes(p)...)
	}
	if !p.Observed && !p.Rollback {
		plan.Findings = append(plan.Findings, t.healthNotes(plan.Files)...)
	}
	if repo != nil && req.Outside != change.WatchRevert {
		status, err := p.status(ctx, repo)
		if err != nil {
			return change.Plan{}, err
		}
		notes, err := p.gitNotes(ctx, repo, status)
		if err != nil {
			return change.Plan{}, err
		}
		plan.Findings = append(plan.Findings, notes...)
	}
	plan.Payload, err = change.Encode(p)
	return plan, err
}

func tooMany(n int) error {
	return change.Errorf(change.ErrTooLarge, "the proposal has %d files or edits, and the limit is %d files", n, change.MaxFiles).
		Hintf("split it into several proposals")
}

func tooLarge() error {
	return change.Errorf(change.ErrTooLarge, "the proposal's files pass the limit of %d MiB in all", change.MaxProposalBytes>>20).
		Hintf("split it into several proposals")
}

func (t *Target) steps(req change.Request) (steps []step, err error) {
	switch {
	case (req.Patch == nil) == (len(req.Edits) == 0):
		return nil, change.Errorf(change.ErrInvalid, "a proposal needs either edits or a patch").Hintf("see aerie propose --help")
	case req.Patch != nil:
		if steps, err = t.patchSteps(*req.Patch); err != nil {
			return nil, err
		}
	}
	for _, e := range req.Edits {
		if err := checkShape(e); err != nil && req.Outside == "" {
			return nil, err
		}
		steps = append(steps, step{Edit: e})
	}
	const editsForEachFile = 5
	if len(steps) > editsForEachFile*change.MaxFiles {
		return nil, tooMany(len(steps))
	}
	for i := range steps {
		if steps[i].path, err = t.Locate(steps[i].Path); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// add lists the step's file once, in order, with every link that led to it.
func (p *payload) add(s step) {
	i, listed := slices.BinarySearchFunc(p.Files, s.path.File, func(f file, path string) int { return strings.Compare(f.Path.File, path) })
	if !listed {
		p.Files = slices.Insert(p.Files, i, file{File: change.File{Path: change.Path{Name: s.path.Name, File: s.path.File}}, Mode: s.Mode})
	}
	for _, link := range s.path.Links {
		if path := &p.Files[i].Path; !slices.Contains(path.Links, link) {
			path.Links = append(path.Links, link)
		}
	}
}

// place finds the one repository, if any, and the root that hold the files. For files in several
// roots of one repository, that stands in for the root.
func (t *Target) place(p *payload) (repo *git.Repo, err error) {
	roots := t.Roots()
	for i, f := range p.Files {
		root, _ := change.RootOf(roots, f.Path.File)
		top := ""
		if repo = git.Find(t.Runner, filepath.Dir(f.Path.File)); repo != nil {
			top = repo.Top
		}
		if i > 0 && (top != p.Repo || (top == "" && root != p.Root)) {
			return nil, change.Errorf(change.ErrInvalid, "%s and %s are not in one root or one repository", p.Files[0].Path.Name, f.Path.Name).
				Hintf("make a proposal for each")
		}
		if i > 0 && root != p.Root {
			root = change.Root{Name: top, Dir: top}
		}
		p.Root, p.Repo = root, top
	}
	return repo, nil
}

// compute fills in both sides of each file, and drops those that would not change.
func compute(p *payload, steps []step, req change.Request, plan *change.Plan) error {
	outside := req.Outside != ""
	d, err := open(p.Root)
	if err != nil {
		return err
	}
	defer d.Close()
	plan.Again = change.Request{Kind: change.KindFiles}
	total := 0
	for i := range p.Files {
		f := &p.Files[i]
		var mode fs.FileMode
		if f.Before, mode, err = d.read(*f); err != nil {
			return err
		}
		f.After = f.Before
		// An edit by old and new, or an append, can be repeated on any base as it is.
		var repeatable []change.Edit
		for _, s := range steps {
			if s.path.File != f.Path.File {
				continue
			}
			if outside {
				f.Before, f.Mode = *s.Ancestor, cmp.Or(mode, f.Mode)
			} else if err := take(f, s, req.Reversal != nil, plan); err != nil {
				return err
			}
			s.Path, s.Base = f.asked(), ""
			if repeatable = append(repeatable, s.Edit); s.Old == nil && s.Append == nil {
				repeatable = []change.Edit{towards(*f, f.Before, f.After)}
			}
		}
		plan.Again.Edits = append(plan.Again.Edits, repeatable...)
		if !outside && !f.Before.Exists && f.Mode == 0 && strings.HasPrefix(f.After.Text, "#!") {
			f.Mode = 0o755
		}
		if shown := cmp.Or(mode, f.Mode); shown&0o111 != 0 || (shown != 0 && !f.Before.Exists) {
			f.shownMode = fmt.Sprintf("%o", shown)
		}
		if total += max(len(f.Before.Text), len(f.After.Text)); total > change.MaxProposalBytes {
			return tooLarge()
		}
	}
	first := p.Files[0].Path.Name
	if p.Files = slices.DeleteFunc(p.Files, func(f file) bool { return f.Before == f.After }); len(p.Files) == 0 {
		return change.Errorf(change.ErrNoChange, "the proposal changes nothing: %s is already as it asks", first).
			Hintf("read the file again; the change may have been made already")
	}
	return nil
}

// take applies one step to f.After. A step that takes something back never replaces later edits unnamed.
func take(f *file, s step, takesBack bool, plan *change.Plan) (err error) {
	if err := checkBase(f.Path.Name, s.Base, f.Before); err != nil {
		return err
	}
	now := f.After
	if s.patch != nil {
		f.After, err = patchedText(f.Path.Name, now, s.patch)
	} else {
		f.After, err = edited(f.Path.Name, now, s.Edit)
	}
	if err != nil {
		return err
	}
	if s.Ancestor != nil && *s.Ancestor != now {
		var fit diff.Fit
		if f.After, fit = diff.Rebase(*s.Ancestor, f.After, now); fit == diff.Conflict && takesBack {
			return change.Errorf(change.ErrConflict, "%s has been edited since, in the same lines", f.Path.Name).Hintf("ask for the undo or the rewind again")
		}
		if fit != diff.Clean {
			plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "conflict", map[diff.Fit]string{
				diff.Copied:   "a line that this takes out of %s has been written there again since, and that copy stays",
				diff.Unsure:   "lines of %s have been moved since, so Aerie cannot be sure which are meant, or where; this diff is its best guess",
				diff.Conflict: "%s has been edited since, in the same lines; this replaces those edits too",
			}[fit], f.Path.Name))
		}
	}
	return change.CheckText("the new content of "+f.Path.Name, f.After.Text)
}

// describe writes the diff, and all else that a card says of the files.
func describe(p *payload, plan *change.Plan) {
	var shown, empties strings.Builder
	plan.Paths, plan.Locks = nil, []string{p.lock()}
	differ := diff.NewDiffer()
	for _, f := range p.Files {
		compared := differ.Compare(f.relative(p.Root.Dir), f.Before, f.After)
		d := diff.Render(compared)
		plan.FileDiffs = append(plan.FileDiffs, compared)
		shown.WriteString(d.Text)
		// The counts stay out of the payload, since a slow diff may count otherwise.
		f.Path.Added, f.Path.Removed, f.Path.Action, f.Path.Mode = d.Added, d.Removed, change.Modify, f.shownMode
		if f.Path.Branch = p.Branch; !f.Before.Exists {
			f.Path.Action = change.Create
		}
		if !f.After.Exists {
			f.Path.Action, plan.Least, plan.Why = change.Delete, change.Approval, "it deletes a file"
		}
		if d.Text == "" {
			empties.WriteString(diff.Empty(f.relative(p.lock()), f.Path.Action))
		}
		plan.Paths, plan.Files = append(plan.Paths, f.Path), append(plan.Files, f.File)
		if words := differ.Whitespace(compared); words != "" && f.Path.Action == change.Modify {
			plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "whitespace", "%s: %s", f.Path.Name, words))
		}
		if f.asked() != f.Path.File {
			plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "symlink",
				"%s leads by a symlink to %s, which is what changes", f.asked(), f.Path.Name))
		}
		if f.Path.Action == change.Create && f.Mode&0o100 != 0 {
			plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "mode", "%s is made executable", f.Path.Name))
		}
	}
	plan.Diff, plan.FileDiffBytes = shown.String()+empties.String(), shown.Len()
}

// lock is the repository's top, or the root where there is no repository.
func (p *payload) lock() string {
	if p.Repo != "" {
		return p.Repo
	}
	return p.Root.Dir
}

func (p *payload) status(ctx context.Context, repo *git.Repo) (git.Status, error) {
	var paths, absent []string
	for _, f := range p.Files {
		paths = append(paths, f.relative(p.Repo))
		if !p.base(f).Exists {
			absent = append(absent, f.relative(p.Repo))
		}
	}
	status, err := repo.Status(ctx, paths, absent)
	if err != nil {
		return status, change.Errorf(change.ErrConflict, "the repository %s cannot be read: %v", p.Repo, err).
			Hintf("see that git status works there for Aerie's user, then try again")
	}
	return status, nil
}

func (p *payload) gitNotes(ctx context.Context, repo *git.Repo, status git.Status) (notes []change.Finding, _ error) {
	for i := range p.Files {
		f := &p.Files[i]
		state := status.Files[f.relative(p.Repo)]
		f.NamesCredential = state == git.Untracked && len(text.Credentials(f.Before.Text)) > 0
		held, err := withhold(ctx, repo, f.relative(p.Repo), *f, state)
		switch {
		case err != nil:
			return nil, err
		case held != nil:
			notes = append(notes, held.note(f.Path.Name))
		case state == git.Ignored:
			notes = append(notes, change.Found(change.LevelNote, "git", "git ignores %s, so it is written but not committed", f.Path.Name))
		case p.Observed:
			notes = append(notes, p.observedNotes(ctx, repo, *f, state)...)
		case f.NamesCredential:
			notes = append(notes, change.Found(change.LevelWarning, "credential",
				"%s is not in git yet, and holds what looks like a credential; all of it goes first into a commit of its own", f.Path.Name))
		case state == git.Untracked:
			notes = append(notes, change.Found(change.LevelNote, "git", "%s is not in git yet, so its uncommitted lines all go first into a commit of their own", f.Path.Name))
		case state.Uncommitted():
			notes = append(notes, change.Found(change.LevelNote, "git", "%s has uncommitted edits, which go first into a commit of their own", f.Path.Name))
		}
	}
	return notes, nil
}
