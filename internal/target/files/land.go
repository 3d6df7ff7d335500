package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"aerie/internal/change"
	"aerie/internal/platform/git"
)

// Landing brings a git tree into a checkout, with the same steps and the same recovery as edits.
// Its repository need not be a root, and its files need not be text.
type Landing struct {
	change.Landing
	// Governed are its files that are in a root.
	Governed []change.File
}

// PrepareLanding is Prepare for taking a checkout from the commit head to tree. It fails with a
// *change.MovedError if that would overwrite uncommitted work.
func (t *Target) PrepareLanding(ctx context.Context, repo *git.Repo, head, tree string, differences []git.Difference) ([]byte, error) {
	stuck := repo.AwaitIndex(ctx)
	status, err := repo.Status(ctx, differing(differences), nil)
	if err != nil {
		return nil, err
	}
	if err := repo.Hindrance(status, stuck); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(repo.Top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	mark := checkpoint{Head: head, Branch: status.Branch, Checkout: repo.Checkout(), Tree: tree, Differences: differences, Originals: map[string][]byte{}, InPlace: t.Guarded(), Salt: newSalt()}
	for _, d := range differences {
		path := d.Path
		if status.Files[path] == git.Clean {
			path = inTheWay(repo.Top, differences, d)
		}
		if path != "" {
			return nil, &change.MovedError{Cause: "it conflicts with uncommitted work on " + path}
		}
		file := location{root, d.Path}
		mark.NewDirs = append(mark.NewDirs, missingFolders(file)...)
		now, _, err := file.load(math.MaxInt32)
		if err != nil {
			return nil, err
		}
		if d.OldBlob == "" || now.opaque || !now.Exists {
			continue
		}
		old, err := checkedOut(ctx, repo, d.Path, d.OldBlob, d.OldMode)
		if err != nil {
			return nil, err
		}
		if old.Text != now.Text {
			mark.Originals[d.Path] = []byte(now.Text)
		}
	}
	// The files that git called clean must be the ones that were just read.
	if len(mark.Originals) > 0 {
		again, err := repo.Status(ctx, differing(differences), nil)
		if err != nil {
			return nil, err
		}
		for path := range mark.Originals {
			if again.Files[path] != git.Clean {
				return nil, &change.MovedError{Cause: "it conflicts with uncommitted work on " + path}
			}
		}
	}
	return json.Marshal(mark)
}

func differing(differences []git.Difference) (paths []string) {
	for _, d := range differences {
		paths = append(paths, d.Path)
	}
	return paths
}

// inTheWay returns a file at, above or below a new path, which would have to go to make room for it.
func inTheWay(top string, all []git.Difference, added git.Difference) (found string) {
	if added.OldBlob != "" {
		return ""
	}
	stays := func(path string) bool {
		return !slices.ContainsFunc(all, func(d git.Difference) bool { return d.Path == path && d.NewBlob == "" })
	}
	for path := added.Path; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(top, path)); err == nil && !info.IsDir() {
			if stays(path) {
				return path
			}
			return ""
		}
	}
	_ = fs.WalkDir(os.DirFS(top), added.Path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() && stays(path) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// checkedOut returns what git would put on disk for a blob. For a submodule that is no file.
func checkedOut(ctx context.Context, repo *git.Repo, path, blob, mode string) (e entry, err error) {
	if blob == "" || mode == git.ModeSubmodule {
		return e, nil
	}
	e.Exists, e.link = true, mode == git.ModeSymlink
	if e.link {
		e.Text, err = repo.Blob(ctx, blob)
	} else {
		e.Text, err = repo.Text(ctx, blob, path)
	}
	return e, err
}

// Land is Apply, and Recover, for a landing that PrepareLanding has prepared.
func (t *Target) Land(ctx context.Context, proposal change.Proposal, l Landing) (change.Result, error) {
	a, err := t.begin(proposal, change.Root{Name: l.Dir, Dir: l.Dir}, l.Dir)
	if err != nil {
		return change.Result{}, err
	}
	defer a.Close()
	a.governed, a.message = l.Governed, proposal.CommitMessage(proposal.Title)
	if l.Commits {
		a.keep = l.Result
	}
	// Deletions go first, since a new file may stand where an old one's folder was.
	slices.SortStableFunc(a.Differences, func(x, y git.Difference) int { return cmp.Compare(len(x.NewBlob), len(y.NewBlob)) })
	for _, d := range a.Differences {
		it, err := a.landed(ctx, d)
		if err != nil && a.recovering() {
			return change.Result{}, unsettled(err)
		}
		if err != nil {
			return change.Result{}, err
		}
		a.add(it)
	}
	result, failure := a.run(ctx)
	if failure == nil {
		if err := a.removeEmptiedFolders(); err != nil {
			return change.Result{}, unsettled(err)
		}
		result.Undo = &change.Request{Kind: change.KindLand, Landing: &change.Landing{Dir: l.Dir, Base: result.Commit, Result: a.Head}}
	} else if len(a.Formatted) > 0 && !errors.Is(failure, change.ErrUnsettled) {
		formatted, err := a.formattedLanding(ctx, l.Landing)
		if err != nil {
			return result, unsettled(err)
		}
		result.FollowUps = []change.FollowUp{{Request: change.Request{Kind: change.KindLand, Landing: formatted}, Replaces: true}}
	}
	return result, failure
}

func (a *application) landed(ctx context.Context, d git.Difference) (it *item, err error) {
	it = &item{swap: swap{name: d.Path, file: location{a.root.Root, d.Path}}, path: d.Path}
	if it.from, err = checkedOut(ctx, a.repo, d.Path, d.OldBlob, d.OldMode); err != nil {
		return nil, err
	}
	if it.to, err = checkedOut(ctx, a.repo, d.Path, d.NewBlob, d.NewMode); err != nil {
		return nil, err
	}
	if original, ok := a.Originals[d.Path]; ok {
		it.from.Text = string(original)
	}
	was, becomes := d.OldMode == git.ModeExecutable, d.NewMode == git.ModeExecutable
	if it.from.Exists && it.to.Exists && was != becomes {
		it.from.executable, it.to.executable = was, becomes
	}
	if was {
		it.fromMode = 0o755
	}
	if becomes {
		it.toMode = 0o755
	}
	return it, nil
}

// removeEmptiedFolders removes the folders whose last file was deleted, as git does. A folder that
// is in use or protected stays; only a fault of the disk is an error.
func (a *application) removeEmptiedFolders() error {
	for _, it := range a.items {
		for dir := filepath.Dir(it.path); !it.to.Exists && dir != "."; dir = filepath.Dir(dir) {
			if info, _ := (location{a.root.Root, dir}).stat(); info == nil || !info.IsDir() {
				continue
			}
			if err := a.root.Remove(dir); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EIO) {
				return err
			}
		}
	}
	return nil
}

func (a *application) commitTree(ctx context.Context, repo *git.Repo) error {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	if head != a.Head && !repo.RunsHooksOnly() {
		return fmt.Errorf("%s moved on before the commit", repo.Top)
	}
	if a.keep == "" {
		return repo.CommitAs(ctx, a.Tree, a.message)
	}
	merge, err := repo.SignedCommitTree(ctx, a.Tree, a.message, a.Head, a.keep)
	if err != nil {
		return err
	}
	return repo.SetRef(ctx, a.Branch, merge, a.Head)
}

func (a *application) checkTree(ctx context.Context, made *git.Commit) error {
	tree, err := a.repo.Resolve(ctx, made.ID+"^{tree}")
	if err != nil {
		return unsettled(err)
	}
	if tree != a.Tree || made.Parent() != a.Head {
		return errors.New("a hook or another program changed what was committed")
	}
	return nil
}

// formattedLanding is the same landing with the files as a hook has formatted them.
func (a *application) formattedLanding(ctx context.Context, l change.Landing) (_ *change.Landing, err error) {
	tree := a.Tree
	for path, version := range a.Formatted {
		if tree, err = a.repo.Edited(ctx, tree, path, &version.Text); err != nil {
			return nil, err
		}
	}
	l.Unformatted, l.Base = cmp.Or(l.Unformatted, l.Result), a.Head
	l.Result, err = a.repo.CommitTree(ctx, tree, "as the pre-commit hook formats it", a.Head)
	return &l, err
}
