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
)

func committable(s git.FileState) bool { return s != git.Ignored }

// filesWhere returns the files whose state in git passed test at the checkpoint.
func (a *application) filesWhere(test func(git.FileState) bool) (files []file) {
	for i, f := range a.Files {
		if a.repo != nil && test(a.States[i]) {
			files = append(files, f)
		}
	}
	return files
}

func (a *application) paths(files []file) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.relative(a.Repo))
	}
	return paths
}

// commitEarlier commits the edits that the files already had, so that the proposal's
// own commit holds the shown diff and nothing else.
func (a *application) commitEarlier(ctx context.Context) error {
	files := a.filesWhere(git.FileState.Uncommitted)
	if len(files) == 0 {
		return nil
	}
	subject := "keep earlier edits to " + files[0].relative(a.Repo)
	if len(files) > 1 {
		subject = fmt.Sprintf("keep earlier edits to %d files", len(files))
	}
	message := fmt.Sprintf("%s %s\n\nThey were uncommitted when a proposal changed the same file.\n\n%s",
		a.date(), subject, a.earlierTrailer())
	untracked := a.filesWhere(func(s git.FileState) bool { return s == git.Untracked })
	return a.commit(ctx, message, files, untracked, false)
}

func (a *application) commitOwn(ctx context.Context) error {
	files := a.filesWhere(committable)
	if len(files) == 0 {
		return nil
	}
	message := a.proposal.CommitMessage(a.date() + " " + a.label() + a.proposal.Title)
	created := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return f.Before.Exists })
	if a.Observed {
		created = a.filesWhere(func(s git.FileState) bool { return s == git.Untracked })
	}
	return a.commit(ctx, message, files, created, true)
}

func (a *application) date() string { return "[" + a.Now().Format(time.DateOnly) + "]" }

// earlierTrailer is the line by which the commit of the earlier edits is known again.
func (a *application) earlierTrailer() string { return fmt.Sprint("Aerie-Before: ", a.proposal.ID) }

// label is the one that all the files share, ready to stand before the title.
func (a *application) label() string {
	var labels []string
	for _, f := range a.Files {
		labels = append(labels, a.Judge(f.Path.Spellings()...).Label)
	}
	if labels = slices.Compact(labels); len(labels) > 1 || labels[0] == "" || strings.HasPrefix(a.proposal.Title, labels[0]+":") {
		return ""
	}
	return labels[0] + ": "
}

func (a *application) onItsBranch() error {
	if a.repo.Busy() != "" || a.repo.Checkout() != a.Checkout {
		return fmt.Errorf("%s left its branch, or began a merge or rebase, before the commit", a.Repo)
	}
	return nil
}

// explained adds a likely cause to a failure, where git's own words would mislead.
func (a *application) explained(ctx context.Context, failure error) error {
	if paths := a.paths(a.filesWhere(committable)); len(paths) > 0 && a.repo.Overlooked(ctx, paths) {
		return fmt.Errorf("%w\ngit is set to overlook one of the files; git update-index clears that with --no-skip-worktree or --no-assume-unchanged", failure)
	}
	return failure
}

// commit makes the proposal's own commit or the earlier one, and reads it back.
func (a *application) commit(ctx context.Context, message string, files, unknown []file, own bool) error {
	if err := a.onItsBranch(); err != nil {
		return err
	}
	if len(unknown) > 0 {
		a.indexTouched = true
		if err := a.repo.Add(ctx, a.paths(unknown)); err != nil {
			return err
		}
	}
	// Even a git that fails may have committed, as when a post-commit hook runs out of time.
	failure := a.repo.Commit(ctx, message, a.paths(files))
	newest, err := a.findCommits(ctx)
	made := &a.earlier
	if own {
		made = &a.own
	}
	switch {
	case err != nil:
		return errors.Join(failure, err)
	case *made != nil:
		a.indexTouched = true
		return a.checkCommit(ctx, *made, files, own)
	case failure == nil:
		if newest != nil && newest != a.earlier {
			*made, a.indexTouched = newest, true
		}
		return errors.New("a hook removed Aerie's trailer from the commit")
	case a.alreadyCommitted(ctx, files, own):
		return nil
	}
	return failure
}

// findCommits looks for the proposal's commits among those made since the checkpoint,
// and returns the newest of them all.
func (a *application) findCommits(ctx context.Context) (newest *git.Commit, err error) {
	commits, err := a.repo.Since(ctx, a.Branch, a.Head)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	if len(commits) == 0 {
		return nil, nil
	}
	for i, c := range commits {
		switch {
		case c.Says(a.proposal.Trailer()):
			a.own = &commits[i]
		case c.Says(a.earlierTrailer()):
			a.earlier = &commits[i]
		}
	}
	return &commits[0], nil
}

// checkCommit makes sure that c holds what was meant: the shown diff if it is the
// proposal's own commit, or else the files as they were before.
func (a *application) checkCommit(ctx context.Context, c *git.Commit, files []file, own bool) error {
	others := maps.Clone(c.Changes)
	for _, f := range files {
		path := f.relative(a.Repo)
		got, changed := others[path]
		delete(others, path)
		var right bool
		switch {
		case !changed:
			right = a.alreadyCommitted(ctx, []file{f}, own)
		case own:
			right = (a.Observed || a.isBlob(ctx, a.repo, got.OldBlob, f, f.Before)) && a.isBlob(ctx, a.repo, got.NewBlob, f, f.After)
		default:
			right = a.isBlob(ctx, a.repo, got.NewBlob, f, f.Before)
		}
		if !right {
			return fmt.Errorf("a hook or another program changed what was committed of %s", f.Path.Name)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("a hook added %s to the commit", slices.Min(slices.Collect(maps.Keys(others))))
	}
	return nil
}

// alreadyCommitted reports whether HEAD holds the files as the commit would. Git then
// finds nothing to commit, as when it converts line ends and only those changed.
func (a *application) alreadyCommitted(ctx context.Context, files []file, own bool) bool {
	return !slices.ContainsFunc(files, func(f file) bool {
		want := f.Before
		if own {
			want = f.After
		}
		blob, err := a.repo.BlobAtHead(ctx, f.relative(a.Repo))
		return err != nil || !a.isBlob(ctx, a.repo, blob, f, want)
	})
}

func (p *payload) isBlob(ctx context.Context, repo *git.Repo, blob string, f file, want change.Version) bool {
	if blob == "" || !want.Exists {
		return blob == "" && !want.Exists
	}
	same, err := repo.IsBlob(ctx, blob, f.relative(p.Repo), want.Text)
	return same && err == nil
}

func (a *application) takeBack(ctx context.Context, c *git.Commit) error {
	if c == nil {
		return nil
	}
	if err := a.repo.TakeBack(ctx, a.Branch, *c); err != nil {
		return fmt.Errorf("the commit %.12s could not be taken back: %w", c.ID, err)
	}
	return nil
}

// restoreIndex stages the files as they were staged at the checkpoint.
func (a *application) restoreIndex(ctx context.Context) error {
	if !a.indexTouched || a.onItsBranch() != nil {
		return nil //nolint:nilerr // the index of another branch is not ours to restore
	}
	err := a.repo.Unstage(ctx, a.paths(a.filesWhere(committable)))
	if staged := a.filesWhere(func(s git.FileState) bool { return s == git.Staged }); len(staged) > 0 && err == nil {
		err = a.repo.Add(ctx, a.paths(staged))
	}
	return err
}

// settleIndex catches the index up where git died between the commit and the index.
// Left behind, it would make the owner's next commit revert the change.
func (a *application) settleIndex(ctx context.Context, files []file) {
	status, err := a.repo.Status(ctx, a.paths(files), nil)
	behind := slices.DeleteFunc(files, func(f file) bool {
		return status.Files[f.relative(a.Repo)] == git.Clean || !a.disk.holds(f, f.After)
	})
	if err == nil && len(behind) > 0 && a.onItsBranch() == nil {
		_ = a.repo.Unstage(ctx, a.paths(behind)) // the change is committed either way
	}
}
