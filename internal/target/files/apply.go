package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// application is one attempt to apply a proposal, whether of edits or of a landing. Each of its
// steps may be repeated, so recovery is the same walk, begun with a look at what was committed.
type application struct {
	*Target
	checkpoint
	proposal change.Proposal
	root     disk
	// repo is nil where there is no repository.
	repo  *git.Repo
	items []*item
	// governed are the files whose rules may have a `verify`.
	governed []change.File
	// message is that of the proposal's own commit, and keep a commit that is to be its second parent.
	message, keep string

	// earlier holds the edits that the files already had, and own the shown diff.
	earlier, own *git.Commit
	// gitFailed says that a git ended badly, perhaps between its commit and the index.
	gitFailed bool
}

// item is one file of an application.
type item struct {
	swap
	// path is the file's in the repository, and state how it stood there at the checkpoint.
	path  string
	state git.FileState
	// observed says that the file was found changed, so git's version of it may be any.
	observed bool
}

// Apply writes, verifies and commits a prepared proposal. After an error everything is back as it
// was, except for a file that something else changed, which the error names. If it can be neither
// finished nor put back for now, the error is change.ErrUnsettled.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	var p payload
	if err := json.Unmarshal(proposal.Payload, &p); err != nil {
		return change.Result{}, err
	}
	a, err := t.begin(proposal, p.Root, p.Repo)
	if err != nil {
		return change.Result{}, err
	}
	defer a.root.Close()
	a.governed, a.message = p.sides(), proposal.CommitMessage(a.date()+" "+t.label(p, proposal.Title)+proposal.Title)
	for i, f := range p.Files {
		a.items = append(a.items, &item{
			swap: swap{name: f.Path.Name, file: a.root.locate(f), from: entry{Version: p.base(f)}, to: entry{Version: f.After}, fromMode: a.Modes[i], toMode: f.Mode},
			path: f.relative(p.Repo), state: a.States[i], observed: p.Observed,
		})
	}
	result, err := a.run(ctx)
	if err != nil {
		if len(a.Formatted) > 0 {
			result.FollowUps = []change.FollowUp{{Request: *p.formatted(a.Formatted), Replaces: true}}
		}
		return result, err
	}
	for i, f := range p.Files {
		p.Files[i].Mode = cmp.Or(a.Modes[i], f.Mode) // Undoing a deletion brings the mode back too.
	}
	if result.Undo = p.request(true); p.Rollback {
		result.FollowUps = reactivations(result.FollowUps)
	}
	return result, nil
}

// Recover finishes a proposal that was cut off, or else puts everything back.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.Apply(ctx, proposal)
}

// begin opens the root, which the caller closes, and the repository whose top is top, if any.
func (t *Target) begin(proposal change.Proposal, root change.Root, top string) (a *application, err error) {
	a = &application{Target: t, proposal: proposal}
	if err := json.Unmarshal(proposal.Checkpoint, &a.checkpoint); err != nil {
		return nil, err
	}
	if top != "" {
		if a.repo = git.Find(t.Runner, top); a.repo == nil || a.repo.Top != top {
			return nil, unsettled(fmt.Errorf("the repository %s is gone", top))
		}
	}
	a.root, err = open(root)
	return a, unsettled(err)
}

func unsettled(err error) error {
	if err == nil || errors.Is(err, change.ErrUnsettled) {
		return err
	}
	return fmt.Errorf("%w: %w", change.ErrUnsettled, err)
}

// run takes the application to its end, forward if it can and else back.
func (a *application) run(ctx context.Context) (result change.Result, err error) {
	var hidden *os.Root
	if a.repo != nil {
		if hidden, err = os.OpenRoot(a.repo.GitDir()); err != nil {
			return result, unsettled(err)
		}
		defer hidden.Close()
	}
	for i, it := range a.items {
		it.hidden, it.change, it.index = hidden, strconv.FormatInt(a.proposal.ID, 10), i
		it.salt, it.inPlace = a.Salt, a.InPlace
		it.cutOff = a.InPlace && a.recovering()
		it.displaced = it.cutOff
		for _, version := range a.Rewritten[it.path] {
			it.stored = append(it.stored, entry{Version: version, executable: it.to.executable})
		}
	}
	if a.recovering() {
		err = a.resume(ctx)
	} else {
		err = a.forward(ctx)
	}
	if err == nil {
		err = a.finish(ctx)
	}
	if errors.Is(err, change.ErrUnsettled) {
		return result, err
	}
	if err != nil {
		return result, a.putBack(ctx, err)
	}
	result = change.Result{Files: a.governed, FollowUps: a.Activations(a.proposal.Title, a.governed)}
	if a.own != nil {
		result.Commit = a.own.ID
	}
	if a.Together {
		result.Note = "A hook reformats the edits that were there before, so they got no commit of their own. An undo brings them back as they were."
	}
	return result, nil
}

func (a *application) recovering() bool { return a.proposal.Recoveries > 0 }

func (a *application) forward(ctx context.Context) error {
	if err := a.commitEarlier(ctx); err != nil {
		return fmt.Errorf("the edits that were there before could not be committed: %w", err)
	}
	for _, it := range a.items {
		err := it.put(it.to)
		if errors.Is(err, errChanged) && a.recovering() { // A hook may have been at work when Aerie was cut off.
			return a.offerFormatted(ctx, err)
		}
		if err != nil {
			return err
		}
	}
	if err := a.verify(ctx); err != nil {
		return err
	}
	return a.offerFormatted(ctx, a.commit(ctx, a.ownCommit()))
}

func (a *application) resume(ctx context.Context) error {
	if a.usesGit() {
		if err := a.clearLocks(ctx); err != nil {
			return unsettled(err)
		}
		if _, err := a.findCommits(ctx); err != nil {
			return err
		}
	}
	if a.Failure != "" {
		return errors.New(a.Failure)
	}
	if a.own != nil {
		return a.offerFormatted(ctx, a.checkCommit(ctx, a.own, a.ownCommit()))
	}
	if err := a.onItsBranch(); err != nil {
		return err
	}
	// If finishing it is what brings Aerie down, trying for ever would keep it down.
	const mostRecoveries = 2
	if a.proposal.Recoveries > mostRecoveries {
		return errors.New("it was cut off by a crash each time that it was tried")
	}
	return a.forward(ctx)
}

// finish lets go of what was displaced. Only an edit that it finds there still fails the proposal.
func (a *application) finish(ctx context.Context) error {
	if err := a.settleIndex(ctx); err != nil {
		return unsettled(err)
	}
	for _, step := range []func(*swap) error{(*swap).returnEdits, (*swap).clear} {
		for _, it := range a.items {
			if err := step(&it.swap); errors.Is(err, errChanged) {
				return err
			} else if err != nil {
				return unsettled(err)
			}
		}
	}
	return nil
}

// verify runs each governed file's `verify` once, or once for each file if it names {}. Then it waits
// for the `health` of those that need no activation.
func (a *application) verify(ctx context.Context) error {
	var ran [][]string
	for _, f := range a.governed {
		argv := process.Fill(a.Judge(f.Path.Spellings()...).Verify, f.Path.File)
		if len(argv) == 0 || slices.ContainsFunc(ran, func(other []string) bool { return slices.Equal(other, argv) }) {
			continue
		}
		ran = append(ran, argv)
		root, _ := holder(a.Roots(), f.Path.File)
		if err := a.Runner.Run(ctx, root.Dir, argv...); err != nil {
			return fmt.Errorf("verify (%s) failed: %w", argv[0], err)
		}
	}
	health := a.health(a.governed, false)
	if err := a.Runner.AwaitHealth(ctx, health); err != nil {
		return err
	}
	if len(ran)+len(health) == 0 {
		return nil
	}
	for _, it := range a.items {
		now, err := it.current()
		if err != nil {
			return err
		}
		if now != it.to {
			return fmt.Errorf("%s changed while it was being verified", it.name)
		}
	}
	return nil
}

// putBack undoes the steps in reverse. It returns cause, with what the owner should know of the
// files that something else has changed. If a step fails, the error is change.ErrUnsettled.
func (a *application) putBack(ctx context.Context, cause error) error {
	if a.Failure == "" {
		a.Failure = a.explained(ctx, cause).Error()
		_ = a.save(ctx) // Without this note, a recovery would try the change once more, which is safe.
	}
	remarks, err := a.undoSteps(ctx)
	if err != nil {
		return unsettled(fmt.Errorf("it failed, and cannot be put back yet: %w\nWhy it failed: %s", err, a.Failure))
	}
	remarks = slices.DeleteFunc(remarks, func(remark string) bool { return strings.Contains(a.Failure, remark) })
	return errors.New(strings.Join(append([]string{a.Failure}, remarks...), "\n"))
}

func (a *application) undoSteps(ctx context.Context) (remarks []string, err error) {
	if a.usesGit() {
		if err := a.clearLocks(ctx); err != nil {
			return nil, err
		}
	}
	if err := a.takeBack(ctx, &a.own); err != nil {
		return nil, err
	}
	if a.own != nil {
		remarks = append(remarks, fmt.Sprintf("the commit %.12s stays, since the branch has moved on from it", a.own.ID))
	}
	var failures error // One file that cannot be put back does not hold up the others.
	for _, it := range slices.Backward(a.items) {
		err := it.put(it.from)
		if errors.Is(err, errChanged) {
			remarks = append(remarks, err.Error())
			if err = nil; a.repo == nil || it.state != git.Clean { // Git does not have what it held.
				err = it.keepOriginal()
			}
		}
		if err == nil {
			err = it.clear()
		}
		if names := it.asides(); len(names) > 0 {
			remarks = append(remarks, fmt.Sprintf("another version of %s is beside it, as %s", it.name, strings.Join(names, " and ")))
		}
		failures = errors.Join(failures, err)
	}
	if failures != nil {
		return nil, failures
	}
	for _, dir := range a.NewDirs {
		if err := (location{a.root.Root, dir}).removeEmptyFolders(); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	if err := a.takeBack(ctx, &a.earlier); err != nil {
		return nil, err
	}
	return remarks, a.restoreIndex(ctx)
}

// save stores the checkpoint as it now stands.
func (a *application) save(ctx context.Context) error {
	encoded, err := json.Marshal(a.checkpoint)
	if err != nil {
		return err
	}
	return a.proposal.SaveCheckpoint(ctx, encoded)
}
