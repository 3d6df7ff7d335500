package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/swap"
)

// plannedCommit is one of the two commits that an application can make.
type plannedCommit struct {
	// own is set for the proposal's own commit, and not for that of the earlier edits.
	own     bool
	message string
	items   []*item
	// made is where the application keeps the commit once it exists.
	made **git.Commit
}

// wants returns what a file is to hold when the commit is made.
func (c plannedCommit) wants(it *item) swap.Entry {
	if c.own {
		return it.To
	}
	return it.From
}

// changes returns what the commit is to find of a file in git, and what it is to leave there.
func (c plannedCommit) changes(it *item) (before, after change.Version) {
	if it.withheld != nil {
		return it.withheld.Head, it.withheld.Committed
	}
	return it.From.Version, c.wants(it).Version
}

func isWithheld(it *item) bool { return it.withheld != nil }

// isGiven reports whether a file is committed as something else than git would make of it in the work tree.
func isGiven(it *item) bool { return it.withheld != nil || it.landed != nil }

func (a *application) ownCommit() plannedCommit {
	return plannedCommit{own: true, message: a.message, items: a.itemsWhere(committable), made: &a.own}
}

func committable(s git.FileState) bool { return s != git.Ignored }

func (a *application) usesGit() bool { return len(a.itemsWhere(committable)) > 0 }

// itemsWhere returns the files whose state in git passed test at the checkpoint.
func (a *application) itemsWhere(test func(git.FileState) bool) []*item {
	return slices.DeleteFunc(slices.Clone(a.items), func(it *item) bool { return a.repo == nil || !test(it.state) })
}

func paths(items []*item) (paths []string) {
	for _, it := range items {
		paths = append(paths, it.path)
	}
	return paths
}

// committedPaths are those that the proposal's own commit changes.
func (a *application) committedPaths() []string { return paths(a.itemsWhere(committable)) }

// commitEarlier commits the edits that the files already had, so that the proposal's own commit
// holds the shown diff and nothing else. If a hook reformats them, no commit can hold them as
// they are, and they go into the proposal's own.
func (a *application) commitEarlier(ctx context.Context) error {
	items := slices.DeleteFunc(a.itemsWhere(git.FileState.Uncommitted), isWithheld)
	if len(items) == 0 || items[0].observed || a.Together {
		return nil
	}
	subject := "keep earlier edits to " + items[0].path
	if len(items) > 1 {
		subject = fmt.Sprintf("keep earlier edits to %d files", len(items))
	}
	planned := plannedCommit{items: items, made: &a.earlier, message: fmt.Sprintf(
		"%s %s\n\nThey were uncommitted when a proposal changed the same file.\n\n%s", a.date(), subject, a.earlierTrailer())}
	var failure error
	if a.earlier != nil {
		failure = a.checkCommit(ctx, a.earlier, planned)
	} else {
		failure = a.commit(ctx, planned)
	}
	formatted, err := a.blameHook(ctx, planned, failure)
	if len(formatted) == 0 {
		return errors.Join(failure, err)
	}
	a.Together = true
	return a.keepRewritten(ctx, formatted)
}

func (a *application) date() string { return "[" + a.Now().Format(time.DateOnly) + "]" }

// earlierTrailer is the line by which the commit of the earlier edits is known again.
func (a *application) earlierTrailer() string { return fmt.Sprint("Aerie-Before: ", a.proposal.ID) }

// label is the one that all the files share, ready to stand before the title.
func (t *Target) label(p payload, title string) string {
	var labels []string
	for _, f := range p.files {
		labels = append(labels, t.Judge(f.Path.Spellings()...).Label)
	}
	if labels = slices.Compact(labels); len(labels) > 1 || labels[0] == "" || strings.HasPrefix(title, labels[0]+":") {
		return ""
	}
	return labels[0] + ": "
}

func (a *application) onItsBranch() error {
	if a.usesGit() && (a.repo.Busy() != "" || a.repo.Checkout() != a.Checkout) {
		return fmt.Errorf("%s left its branch, or began a merge or rebase, before the commit", a.repo.Top)
	}
	return nil
}

// explained adds a likely cause to a failure, where git's own words would mislead.
func (a *application) explained(ctx context.Context, failure error) error {
	if a.usesGit() && a.repo.Overlooked(ctx, a.committedPaths()) {
		return fmt.Errorf("%w\ngit is set to overlook one of the files; git update-index clears that with --no-skip-worktree or --no-assume-unchanged", failure)
	}
	return failure
}

// commit makes a commit, and reads it back.
func (a *application) commit(ctx context.Context, c plannedCommit) error {
	if !a.usesGit() {
		return nil
	}
	if err := a.onItsBranch(); err != nil {
		return err
	}
	for _, it := range c.items {
		now, err := it.Current()
		if err != nil {
			return err
		}
		if now != c.wants(it) {
			return it.Changed()
		}
	}
	// Even a git that fails may have committed, as when a post-commit hook runs out of time.
	failure := a.runGit(ctx, a.repo, c)
	a.gitFailed = a.gitFailed || failure != nil
	newest, err := a.findCommits(ctx)
	switch {
	case err != nil:
		return errors.Join(failure, err)
	case *c.made != nil:
		return a.checkCommit(ctx, *c.made, c)
	case failure == nil:
		if newest != nil && newest != a.earlier {
			*c.made, a.Unmarked = newest, newest.ID
		}
		return errors.New("a hook removed Aerie's trailer from the commit")
	case c.items[0].landed == nil && a.alreadyCommitted(ctx, c, c.items):
		return nil
	}
	return failure
}

// runGit has repo make a commit, through the owner's hooks.
func (a *application) runGit(ctx context.Context, repo *git.Repo, c plannedCommit) error {
	if slices.ContainsFunc(c.items, isGiven) {
		planned := git.Planned{Message: c.message, Merges: a.keep}
		for _, it := range c.items {
			switch {
			case it.landed != nil:
				planned.Given = append(planned.Given, *it.landed)
			case it.withheld != nil:
				given, err := repo.Store(ctx, it.path, it.withheld.Committed)
				if err != nil {
					return err
				}
				planned.Given = append(planned.Given, given)
			default:
				planned.Paths = append(planned.Paths, it.path)
			}
		}
		return repo.CommitWith(ctx, planned)
	}
	unknown := slices.DeleteFunc(slices.Clone(c.items), func(it *item) bool {
		return !c.wants(it).Exists || (it.From.Exists && it.state != git.Untracked)
	})
	if len(unknown) > 0 {
		if err := repo.Add(ctx, paths(unknown)); err != nil {
			return err
		}
	}
	return repo.Commit(ctx, c.message, paths(c.items))
}

// findCommits looks for the proposal's commits among those made since the checkpoint,
// and returns the newest of them all.
func (a *application) findCommits(ctx context.Context) (newest *git.Commit, err error) {
	commits, err := a.repo.Since(ctx, a.Branch, a.Head)
	if err != nil || len(commits) == 0 {
		return nil, unsettled(err)
	}
	for i, c := range commits {
		switch {
		case c.Says(a.proposal.Trailer()) || c.ID == a.Unmarked:
			a.own = &commits[i]
		case c.Says(a.earlierTrailer()):
			a.earlier = &commits[i]
		}
	}
	return &commits[0], nil
}

// checkCommit makes sure that a commit holds what was planned, and nothing else.
func (a *application) checkCommit(ctx context.Context, made *git.Commit, c plannedCommit) error {
	others := maps.Clone(made.Changes)
	for _, it := range c.items {
		got, changed := others[it.path]
		delete(others, it.path)
		var right bool
		switch {
		case it.landed != nil:
			right = got == *it.landed
		case changed:
			anyBase := !c.own || it.observed || (a.Together && it.state.Uncommitted())
			before, after := c.changes(it)
			right = isBlob(ctx, a.repo, got.NewBlob, it.path, after) && (anyBase || isBlob(ctx, a.repo, got.OldBlob, it.path, before))
		default:
			right = a.alreadyCommitted(ctx, c, []*item{it})
		}
		if !right {
			return fmt.Errorf("a hook or another program changed what was committed of %s", it.Name)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("a hook added %s to the commit", slices.Min(slices.Collect(maps.Keys(others))))
	}
	return nil
}

// alreadyCommitted reports whether HEAD holds the files as the commit would. Git then
// finds nothing to commit, as when it converts line ends and only those changed.
func (a *application) alreadyCommitted(ctx context.Context, c plannedCommit, items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool {
		blob, err := a.repo.BlobAtHead(ctx, it.path)
		_, after := c.changes(it)
		return err != nil || !isBlob(ctx, a.repo, blob, it.path, after)
	})
}

func isBlob(ctx context.Context, repo *git.Repo, blob, path string, want change.Version) bool {
	if blob == "" || !want.Exists {
		return blob == "" && !want.Exists
	}
	same, err := repo.IsBlob(ctx, blob, path, want.Text)
	return same && err == nil
}

// takeBack takes a commit off its branch and forgets it, unless the branch has moved on from it.
func (a *application) takeBack(ctx context.Context, made **git.Commit) error {
	if *made == nil {
		return nil
	}
	tip, err := a.repo.Resolve(ctx, a.Branch)
	if err != nil {
		return err
	}
	if tip != (*made).ID {
		return nil
	}
	if err := a.repo.TakeBack(ctx, a.Branch, **made); err != nil {
		return fmt.Errorf("the commit %.12s could not be taken back: %w", tip, err)
	}
	*made = nil
	return nil
}

// restoreIndex stages the files as they were staged at the checkpoint. It writes nothing if they
// are, since the disk may be full. The index of another branch is not Aerie's to restore.
func (a *application) restoreIndex(ctx context.Context) error {
	if !a.usesGit() {
		return nil
	}
	if a.onItsBranch() == nil {
		status, err := a.repo.Status(ctx, a.committedPaths(), nil)
		if err != nil {
			return err
		}
		var unstage, stage []string
		for _, it := range a.itemsWhere(committable) {
			switch now := status.Files[it.path]; {
			case it.state == git.Staged && now != git.Staged:
				stage = append(stage, it.path)
			case it.state != git.Staged && now.InIndex():
				unstage = append(unstage, it.path)
			}
		}
		if err := errors.Join(a.repo.Unstage(ctx, unstage), a.repo.Add(ctx, stage)); err != nil {
			return err
		}
	}
	return a.clearLocks(ctx)
}

// settleIndex catches the index up with the commit, where git has not. Left behind, the index
// would make the owner's next commit revert the change.
func (a *application) settleIndex(ctx context.Context) error {
	if !a.usesGit() {
		return nil
	}
	if err := a.clearLocks(ctx); err != nil {
		return err
	}
	if mayLag := slices.ContainsFunc(a.items, isGiven) || a.gitFailed || a.recovering(); !mayLag || a.own == nil {
		return nil
	}
	if a.onItsBranch() == nil {
		// What the owner has staged since is neither the old version nor the new, and stays.
		behind, err := a.repo.StagedAs(ctx, a.committedPaths(), a.Head, a.own.Parent())
		if err == nil {
			err = a.repo.Unstage(ctx, behind)
		}
		if err == nil { // Earlier edits that were staged stay so, now with the change.
			staged := a.itemsWhere(func(s git.FileState) bool { return s == git.Staged })
			err = a.repo.Add(ctx, paths(slices.DeleteFunc(staged, func(it *item) bool { return !isWithheld(it) })))
		}
		if err != nil {
			return err
		}
	}
	return a.clearLocks(ctx)
}

// clearLocks removes what a git of Aerie's left locked. If one may have, and another git is at work
// that may own the lock instead, it fails until that git has ended.
func (a *application) clearLocks(ctx context.Context) error {
	err := a.repo.ClearStaleLocks(ctx, a.Branch)
	if errors.Is(err, git.ErrLocked) && !a.gitFailed && !a.recovering() {
		return nil
	}
	return err
}
