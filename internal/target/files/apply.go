package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// application is one attempt to apply a proposal. Each of its steps may be repeated,
// so recovery is the same walk, begun with a look at what was committed.
type application struct {
	*Target
	payload
	checkpoint
	proposal change.Proposal
	disk     disk
	repo     *git.Repo

	// earlier holds the edits that the files already had, and own the shown diff.
	earlier, own *git.Commit
	indexTouched bool
}

// Apply writes, verifies and commits a prepared proposal. After an error everything
// is back as it was, except for a file that something else changed, which it names.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.attempt(ctx, proposal, (*application).forward)
}

// Recover finishes a proposal that a crash cut off, or else puts everything back.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.attempt(ctx, proposal, (*application).resume)
}

func (t *Target) attempt(ctx context.Context, proposal change.Proposal, walk func(*application, context.Context) error) (change.Result, error) {
	a := &application{Target: t, proposal: proposal}
	err := errors.Join(json.Unmarshal(proposal.Payload, &a.payload), json.Unmarshal(proposal.Checkpoint, &a.checkpoint))
	if err != nil {
		return change.Result{}, err
	}
	if a.disk, err = open(a.Root); err != nil {
		return change.Result{}, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	defer a.disk.Close()
	if a.Repo != "" {
		if a.repo = git.Find(t.Runner, a.Repo); a.repo == nil {
			return change.Result{}, fmt.Errorf("%w: the repository %s is gone", change.ErrUnsettled, a.Repo)
		}
	}
	if err := walk(a, ctx); errors.Is(err, change.ErrUnsettled) {
		return change.Result{}, err
	} else if err != nil {
		return change.Result{}, a.back(ctx, a.explained(ctx, err))
	}
	result := change.Result{Files: a.sides()}
	for i, f := range a.Files {
		a.Files[i].Mode = cmp.Or(a.Modes[i], f.Mode) // undoing a deletion brings the mode back too
	}
	result.Undo, result.FollowUps = a.request(true), a.Activations(proposal.Title, result.Files)
	if a.own != nil {
		result.Commit = a.own.ID
	}
	return result, nil
}

func (a *application) forward(ctx context.Context) error {
	if a.earlier == nil && !a.Observed {
		if err := a.commitEarlier(ctx); err != nil {
			return fmt.Errorf("the edits that were there before could not be committed: %w", err)
		}
	}
	for _, f := range a.Files {
		if err := a.disk.swap(f, a.base(f), f.After, f.Mode, a.temp()); err != nil {
			return err
		}
	}
	if err := a.Verify(ctx, a.sides()); err != nil {
		return err
	}
	return a.commitOwn(ctx)
}

func (a *application) resume(ctx context.Context) error {
	if committed := a.filesWhere(committable); len(committed) > 0 {
		a.indexTouched = true
		if _, err := a.findCommits(ctx); err != nil {
			return err
		}
		if a.own != nil {
			if err := a.checkCommit(ctx, a.own, committed, true); err != nil {
				return err
			}
			a.settleIndex(ctx, committed)
			return nil
		}
		if err := a.onItsBranch(); err != nil {
			return err
		}
	}
	// If finishing it is what brings Aerie down, trying for ever would keep it down.
	const mostRecoveries = 2
	if a.proposal.Recoveries > mostRecoveries {
		return errors.New("it was cut off by a crash each time that it was tried")
	}
	return a.forward(ctx)
}

// temp is the name under which new bytes wait beside their file.
func (a *application) temp() string { return fmt.Sprintf(".aerie-%d.tmp", a.proposal.ID) }

// Verify runs each written file's `verify` once, or once for each file if it names {}.
func (t *Target) Verify(ctx context.Context, files []change.File) error {
	var ran [][]string
	for _, f := range files {
		argv := process.Fill(t.Judge(f.Path.Spellings()...).Verify, f.Path.File)
		if len(argv) == 0 || slices.ContainsFunc(ran, func(other []string) bool { return slices.Equal(other, argv) }) {
			continue
		}
		ran = append(ran, argv)
		root, _ := holder(t.Roots(), f.Path.File)
		if err := t.Runner.Run(ctx, root.Dir, argv...); err != nil {
			return fmt.Errorf("verify (%s) failed: %w", argv[0], err)
		}
	}
	if len(ran) == 0 {
		return nil
	}
	for _, f := range files {
		if now, _, err := t.Read(f.Path.File); err != nil || now != f.After {
			return fmt.Errorf("%s changed while it was being verified", f.Path.Name)
		}
	}
	return nil
}

// back undoes the steps in reverse, so that a crash on the way leaves a state from
// which resume can go on. It returns cause, with whatever could not be put back.
func (a *application) back(ctx context.Context, cause error) error {
	problems := []error{cause}
	note := func(err error) {
		if err != nil && err.Error() != cause.Error() {
			problems = append(problems, err)
		}
	}
	note(a.takeBack(ctx, a.own))
	for i, f := range a.Files {
		note(a.disk.swap(f, f.After, a.base(f), a.Modes[i], a.temp()))
	}
	slices.SortFunc(a.NewDirs, func(x, y string) int { return len(y) - len(x) })
	for _, dir := range a.NewDirs {
		if info, err := a.disk.Lstat(dir); err == nil && info.IsDir() {
			_ = a.disk.Remove(dir) // one that is no longer empty stays
		}
	}
	note(a.takeBack(ctx, a.earlier))
	note(a.restoreIndex(ctx))
	return errors.Join(problems...)
}
