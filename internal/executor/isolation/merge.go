package isolation

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// Merged is what a capture would make of the commit Head. It exists only in git's object store.
type Merged struct {
	Head, Tree  string
	Differences []git.Difference
	// Branch is the one that was checked out when Ready looked.
	Branch string
}

// Merge lays a capture over a commit, or fails with a *git.ConflictError.
func Merge(ctx context.Context, repo *git.Repo, c Capture, head string) (m Merged, err error) {
	if m.Head = head; head == c.Base {
		m.Tree, err = repo.Resolve(ctx, c.Result+"^{tree}")
	} else {
		m.Tree, err = repo.MergeTrees(ctx, c.Base, head, c.Result)
	}
	if err == nil {
		m.Differences, err = repo.Differences(ctx, head, m.Tree)
	}
	return m, err
}

func (m *Merged) paths() (paths []string) {
	for _, d := range m.Differences {
		paths = append(paths, d.Path)
	}
	return paths
}

// Ready fails with a *change.MovedError if landing would overwrite uncommitted work, and with
// another error while the checkout cannot take a commit.
func (m *Merged) Ready(ctx context.Context, repo *git.Repo) error {
	stuck := repo.AwaitIndex(ctx)
	status, err := repo.Status(ctx, m.paths(), nil)
	if err == nil {
		err = repo.Hindrance(status, stuck)
	}
	if err != nil {
		return err
	}
	m.Branch = status.Branch
	for _, d := range m.Differences {
		path := d.Path
		if status.Files[path] == git.Clean {
			path = m.inTheWay(repo, d)
		}
		if path != "" {
			return &change.MovedError{Cause: "it conflicts with uncommitted work on " + path}
		}
	}
	return nil
}

// inTheWay returns a file, at, above or below a new path, that git would remove unasked to make room.
func (m *Merged) inTheWay(repo *git.Repo, added git.Difference) (found string) {
	if added.OldBlob != "" {
		return ""
	}
	stays := func(path string) bool {
		return !slices.ContainsFunc(m.Differences, func(d git.Difference) bool { return d.Path == path && d.NewBlob == "" })
	}
	for path := added.Path; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(repo.Top, path)); err == nil && !info.IsDir() {
			if stays(path) {
				return path
			}
			return ""
		}
	}
	_ = fs.WalkDir(os.DirFS(repo.Top), added.Path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() && stays(path) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// Landing is a merge on its way into the checkout.
type Landing struct {
	Merged
	// Message is the commit's, and Trailer the line of it by which the commit is known again.
	Message, Trailer string
	// Keep, if set, is a commit that is kept as a second parent.
	Keep string
	// Verify runs between the write and the commit.
	Verify func(context.Context) error
}

// Land writes and commits. What else is staged or dirty stays so. After an error all is back as
// it was, but for a file that it names. It may be repeated after a crash.
func (l Landing) Land(ctx context.Context, repo *git.Repo) (commit string, err error) {
	made, err := l.find(ctx, repo)
	if err != nil {
		return "", err
	}
	if made == nil {
		failure := l.commit(ctx, repo) // even a git that fails may have committed
		if made, err = l.find(ctx, repo); err != nil {
			return "", err
		}
		if made == nil {
			return "", errors.Join(failure, l.strayed(ctx, repo, failure))
		}
	}
	if tree, err := repo.Resolve(ctx, made.ID+"^{tree}"); err == nil && tree == l.Tree && made.Parents[0] == l.Head {
		return made.ID, nil
	}
	return "", errors.Join(errors.New("a hook or another program changed what was committed"), repo.TakeBack(ctx, l.Branch, *made), l.putBack(ctx, repo))
}

func (l Landing) find(ctx context.Context, repo *git.Repo) (*git.Commit, error) {
	commits, err := repo.Since(ctx, l.Branch, l.Head)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	for _, c := range commits {
		if c.Says(l.Trailer) {
			return &c, nil
		}
	}
	return nil, nil
}

// strayed puts things back where no commit has the trailer: none was made, or a hook rewrote its message.
func (l Landing) strayed(ctx context.Context, repo *git.Repo, failure error) error {
	if commits, _ := repo.Since(ctx, l.Branch, l.Head); failure == nil && len(commits) > 0 {
		return errors.Join(errors.New("a hook removed Aerie's trailer from the commit"), repo.TakeBack(ctx, l.Branch, commits[0]), l.putBack(ctx, repo))
	}
	return l.putBack(ctx, repo)
}

func (l Landing) commit(ctx context.Context, repo *git.Repo) error {
	status, err := repo.Status(ctx, l.paths(), nil)
	if err == nil && (status.Head != l.Head || status.Branch != l.Branch || repo.Busy() != "") {
		err = fmt.Errorf("%s moved on before the commit", repo.Top)
	}
	if err == nil {
		err = repo.Switch(ctx, l.Head, l.Tree)
	}
	if err == nil {
		err = l.Verify(ctx)
	}
	switch {
	case err != nil:
		return err
	case l.Keep == "":
		return repo.CommitAs(ctx, l.Tree, l.Message)
	}
	merge, err := repo.SignedCommitTree(ctx, l.Tree, l.Message, l.Head, l.Keep)
	if err != nil {
		return err
	}
	return repo.SetRef(ctx, l.Branch, merge, l.Head)
}

// putBack restores each file that is as Switch left it.
func (l Landing) putBack(ctx context.Context, repo *git.Repo) error {
	status, err := repo.Status(ctx, l.paths(), nil)
	if err != nil || status.Branch != l.Branch {
		return err
	}
	var added, changed, touched []string
	for _, d := range l.Differences {
		switch state := status.Files[d.Path]; {
		case state == git.PartlyStaged:
			touched = append(touched, d.Path)
		case state == git.Staged && d.OldBlob == "":
			added = append(added, d.Path)
		case state == git.Staged:
			changed = append(changed, d.Path)
		}
	}
	for _, paths := range [][]string{added, changed} { // a new file may stand where an old one's folder was
		if len(paths) > 0 {
			err = errors.Join(err, repo.Restore(ctx, paths))
		}
	}
	if len(touched) > 0 {
		err = errors.Join(err, repo.Unstage(ctx, touched), fmt.Errorf("left as something else has changed it: %s", strings.Join(touched, ", ")))
	}
	return err
}

// Publish pushes a branch, and then runs argv in a worktree at dir that has it checked out.
// It returns the end of what argv printed.
func Publish(ctx context.Context, runner *process.Runner, repo *git.Repo, dir, remote, branch string, argv []string) (said string, err error) {
	if err := repo.Push(ctx, remote, branch); err != nil {
		return "", err
	}
	place := &Place{Dir: dir, checkout: repo}
	defer place.Remove(ctx) //nolint:errcheck // the pull request stands either way
	if place.own, err = add(ctx, repo, dir, branch); err == nil {
		err = place.own.Fill(ctx)
	}
	if err == nil {
		limited, cancel := context.WithTimeout(ctx, process.Limit)
		defer cancel()
		said, err = runner.Work(limited, process.Job{Dir: dir, Argv: argv})
	}
	if err != nil {
		return "", fmt.Errorf("%s was pushed, but %s failed: %w", branch, argv[0], err)
	}
	return said, nil
}
