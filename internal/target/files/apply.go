package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
	"aerie/internal/target/files/swap"
)

// application is one attempt to apply a proposal, whether of edits or of a landing. Each of its
// steps may be repeated, so recovery is the same walk, begun with a look at what was committed.
type application struct {
	*Target
	checkpoint
	proposal change.Proposal
	root     *os.Root
	// repo, and hidden, its own folder, are nil where there is no repository.
	repo   *git.Repo
	hidden *os.Root
	items  []*item
	// governed are the files whose rules may have a `verify`.
	governed []change.FileChange
	// message is that of the proposal's own commit, and keep a commit that is to be its second parent.
	message, keep string

	// earlier holds the edits that the files already had, and own the shown diff.
	earlier, own *git.Commit
	// gitFailed says that a git ended badly, perhaps between its commit and the index.
	gitFailed bool
	// healthNote tells of the `health` commands that were failing already.
	healthNote string
}

// item is one file of an application.
type item struct {
	swap.Swap
	// path is the file's in the repository, and state how it stood there at the checkpoint.
	path  string
	state git.FileState
	// observed says that the file was found changed, so git's version of it may be any.
	observed bool
	// landed is set in a landing, to just what the commit is to change.
	landed *git.Difference
	// withheld is set if its earlier edits stay uncommitted.
	withheld *withheld
}

// Apply writes, verifies and commits a prepared proposal. After an error everything is back as it
// was, except for a file that something else changed, which the error names. If it can be neither
// finished nor put back for now, the error is change.ErrUnsettled.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	part, err := t.Begin(proposal)
	if err != nil {
		return change.Result{}, err
	}
	defer part.Close()
	return part.completed(part.run(ctx))
}

// Recover finishes a proposal that was cut off, or else puts everything back.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.Apply(ctx, proposal)
}

// begin opens the root, and the repository whose top is top. The caller closes the application.
func (t *Target) begin(proposal change.Proposal, root change.Root, top string, inRepo bool) (a *application, err error) {
	a = &application{Target: t, proposal: proposal}
	if err := json.Unmarshal(proposal.Checkpoint, &a.checkpoint); err != nil {
		return nil, err
	}
	if inRepo {
		if a.repo = git.Find(t.Runner, top); a.repo == nil || a.repo.Top != top {
			return nil, unsettled(fmt.Errorf("the repository %s is gone", top))
		}
	}
	if a.root, err = open(root); err != nil {
		return nil, unsettled(err)
	}
	if a.repo != nil {
		if a.hidden, err = os.OpenRoot(a.repo.GitDir()); err != nil {
			a.Close()
			return nil, unsettled(err)
		}
	}
	return a, nil
}

// Close lets go of the folders.
func (a *application) Close() {
	_ = a.root.Close()
	if a.hidden != nil {
		_ = a.hidden.Close()
	}
}

// add makes a file one of the application's.
func (a *application) add(it *item) {
	it.Hidden, it.Change, it.Index = a.hidden, strconv.FormatInt(a.proposal.ID, 10), len(a.items)
	it.Salt, it.InPlace, it.withheld = a.Salt, a.InPlace, a.Withheld[it.path]
	it.CutOff = a.InPlace && a.recovering()
	it.Displaced = it.CutOff
	for _, version := range a.Rewritten[it.path] {
		it.Stored = append(it.Stored, swap.Entry{Version: change.Version{Exists: true, Text: version.Text, Mode: it.To.Mode}})
	}
	a.items = append(a.items, it)
}

func unsettled(err error) error {
	if err == nil || errors.Is(err, change.ErrUnsettled) {
		return err
	}
	return fmt.Errorf("%w: %w", change.ErrUnsettled, err)
}

// run takes the application to its end, forward if it can and else back.
func (a *application) run(ctx context.Context) (change.Result, error) {
	var err error
	for _, step := range []func(context.Context) error{a.Look, a.Write, a.Verify, a.Commit, a.finish} {
		if err == nil {
			err = step(ctx)
		}
	}
	if errors.Is(err, change.ErrUnsettled) {
		return change.Result{}, err
	}
	if err != nil {
		return change.Result{}, a.putBack(ctx, err)
	}
	return a.result(), nil
}

func (a *application) result() change.Result {
	result := change.Result{Files: a.governed, FollowUps: a.activations()}
	if a.own != nil {
		result.Commit = a.own.ID
	}
	if a.Together {
		result.Note = "A hook reformats the edits that were there before, so they got no commit of their own. An undo brings them back as they were."
	}
	for _, it := range a.items {
		if it.CutOff {
			result.Note = strings.TrimSpace(result.Note + "\n" + it.AsideRemark())
		}
	}
	result.Note = strings.TrimSpace(result.Note + "\n" + a.healthNote)
	return result
}

func (a *application) recovering() bool { return a.proposal.Recoveries > 0 }

// Look finds out what was committed before a crash.
func (a *application) Look(ctx context.Context) error {
	if !a.recovering() || !a.usesGit() {
		return nil
	}
	if err := a.clearLocks(ctx); err != nil {
		return unsettled(err)
	}
	_, err := a.findCommits(ctx)
	return err
}

// Write gives the files their new bytes, unless those are committed already.
func (a *application) Write(ctx context.Context) error {
	if a.Failure != "" {
		return errors.New(a.Failure)
	}
	if a.own != nil {
		return nil
	}
	if a.recovering() {
		if err := a.onItsBranch(); err != nil {
			return err
		}
	}
	// If finishing it is what brings Aerie down, trying for ever would keep it down.
	const mostRecoveries = 2
	if a.proposal.Recoveries > mostRecoveries {
		return errors.New("it was cut off by a crash each time that it was tried")
	}
	if err := a.askHealth(ctx); err != nil {
		return err
	}
	if err := a.commitEarlier(ctx); err != nil {
		return fmt.Errorf("the edits that were there before could not be committed: %w", err)
	}
	var swaps []*swap.Swap
	for _, it := range a.items {
		swaps = append(swaps, &it.Swap)
	}
	err := swap.PutAll(swaps)
	if errors.Is(err, swap.ErrChanged) && a.recovering() { // A hook may have been at work when Aerie was cut off.
		return a.offerFormatted(ctx, err)
	}
	return err
}

// Commit makes the proposal's own commit, or checks the one that Look found.
func (a *application) Commit(ctx context.Context) error {
	if a.own != nil {
		return a.offerFormatted(ctx, a.checkCommit(ctx, a.own, a.ownCommit()))
	}
	return a.offerFormatted(ctx, a.commit(ctx, a.ownCommit()))
}

// finish lets go of what was displaced. Only an edit that it finds there still fails the proposal.
func (a *application) finish(ctx context.Context) error {
	if err := a.settleIndex(ctx); err != nil {
		return unsettled(err)
	}
	for _, step := range []func(*swap.Swap) error{(*swap.Swap).ReturnEdits, (*swap.Swap).Clear, a.removeEmptiedFolders} {
		for _, it := range a.items {
			if err := step(&it.Swap); errors.Is(err, swap.ErrChanged) {
				return err
			} else if err != nil {
				return unsettled(err)
			}
		}
	}
	return nil
}

// removeEmptiedFolders removes the folders above a deleted file that hold nothing now, as git does. One that a
// rule names stays, and so does one that is in use or protected. Only a fault of the disk is an error.
func (t *Target) removeEmptiedFolders(s *swap.Swap) error {
	for dir := filepath.Dir(s.File.Rel); !s.To.Exists && dir != "." && !t.ruleNames(filepath.Join(s.File.Root.Name(), dir)); dir = filepath.Dir(dir) {
		if info, _ := (swap.Location{Root: s.File.Root, Rel: dir}).Stat(); info == nil || !info.IsDir() {
			continue
		}
		if err := s.File.Root.Remove(dir); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EIO) {
			return err
		}
	}
	return nil
}

// ruleNames reports whether a folder is a root, or the one in which a rule's wildcards begin.
func (t *Target) ruleNames(folder string) bool {
	name := change.NameIn(t.Roots(), folder)
	return strings.HasSuffix(name, ":.") || slices.ContainsFunc(t.Judge(filepath.Join(folder, "*")).Matches, func(match string) bool {
		fixed, _, _ := strings.Cut(match, "/*")
		return !strings.Contains(fixed, "*") && doublestar.MatchUnvalidated(fixed, name)
	})
}

// Verify runs each governed file's `verify` once, or once for each file if it names {}. Then it waits
// for the `health` of those that need no activation.
func (a *application) Verify(ctx context.Context) error {
	if a.own != nil {
		return nil
	}
	var ran [][]string
	for _, f := range a.governed {
		argv := process.Fill(a.Judge(f.Path.Spellings()...).Verify, f.Path.File)
		if len(argv) == 0 || slices.ContainsFunc(ran, func(other []string) bool { return slices.Equal(other, argv) }) {
			continue
		}
		ran = append(ran, argv)
		root, _ := change.RootOf(a.Roots(), f.Path.File)
		if err := a.Runner.Run(ctx, root.Dir, argv...); err != nil {
			return fmt.Errorf("verify (%s) failed: %w", argv[0], err)
		}
	}
	health := a.marked(a.health(a.governed, false))
	var err error
	if a.healthNote, err = a.Runner.AwaitHealth(ctx, health); err != nil {
		return err
	}
	if len(ran)+len(health) == 0 {
		return nil
	}
	for _, it := range a.items {
		now, err := it.Current()
		if err != nil {
			return err
		}
		if now != it.To {
			return fmt.Errorf("%s changed while it was being verified", it.Name)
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
		err := it.Put(it.From)
		if errors.Is(err, swap.ErrChanged) {
			remarks = append(remarks, err.Error())
			if err = nil; a.repo == nil || it.state != git.Clean { // Git does not have what it held.
				err = it.KeepOriginal()
			}
		}
		if err == nil {
			err = errors.Join(it.Clear(), a.dropStoredAsides(it))
		}
		if remark := it.AsideRemark(); remark != "" {
			remarks = append(remarks, remark)
		}
		failures = errors.Join(failures, err)
	}
	if failures != nil {
		return nil, failures
	}
	for _, dir := range a.NewDirs {
		if err := (swap.Location{Root: a.root, Rel: dir}).RemoveEmptyFolders(); err != nil && !errors.Is(err, fs.ErrExist) {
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
