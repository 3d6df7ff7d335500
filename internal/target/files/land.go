package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/swap"
)

// Landing brings what differs between two git trees into a checkout, with the same steps and the same recovery as edits.
// Its repository need not be a root.
type Landing struct {
	change.Landing
	Differences []git.Difference
}

// PrepareLanding is Prepare for taking a checkout on from the commit head. It fails with a
// *change.MovedError if that would overwrite uncommitted work.
func (t *Target) PrepareLanding(ctx context.Context, repo *git.Repo, head string, differences []git.Difference) ([]byte, error) {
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
	mark := checkpoint{Head: head, Branch: status.Branch, Checkout: repo.Checkout(), Originals: map[string][]byte{}, InPlace: t.Guarded(), Salt: newSalt()}
	for _, d := range differences {
		path := d.Path
		if status.Files[path] == git.Clean {
			path = inTheWay(repo.Top, differences, d)
		}
		if path != "" {
			return nil, &change.MovedError{Cause: "it conflicts with uncommitted work on " + path}
		}
		file := swap.Location{Root: root, Rel: d.Path}
		mark.NewDirs = append(mark.NewDirs, swap.MissingFolders(file)...)
		now, _, err := file.Load(math.MaxInt32)
		if err != nil {
			return nil, err
		}
		if d.OldBlob == "" || now.Opaque || !now.Exists {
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
func checkedOut(ctx context.Context, repo *git.Repo, path, blob, mode string) (v change.Version, err error) {
	if blob == "" || mode == git.ModeSubmodule {
		return v, nil
	}
	v.Exists, v.Mode = true, map[string]change.Mode{git.ModeExecutable: change.Executable, git.ModeSymlink: change.Symlink}[mode]
	if v.Mode == change.Symlink {
		v.Text, err = repo.Blob(ctx, blob)
	} else {
		v.Text, err = repo.Text(ctx, blob, path)
	}
	return v, err
}

// Landed returns what one difference between two trees does to its file in the checkout.
func Landed(ctx context.Context, repo *git.Repo, d git.Difference) (f change.FileChange, err error) {
	f.Path = change.Path{Name: d.Path, File: filepath.Join(repo.Top, d.Path)}
	if f.Before, err = checkedOut(ctx, repo, d.Path, d.OldBlob, d.OldMode); err == nil {
		f.After, err = checkedOut(ctx, repo, d.Path, d.NewBlob, d.NewMode)
	}
	return f, err
}

// Land is Apply, and Recover, for a landing that PrepareLanding has prepared.
func (t *Target) Land(ctx context.Context, proposal change.Proposal, l Landing) (change.Result, error) {
	a, err := t.begin(proposal, change.Root{Name: l.Dir, Dir: l.Dir}, l.Dir, true)
	if err != nil {
		return change.Result{}, err
	}
	defer a.Close()
	a.governed, a.message = proposal.Files, proposal.CommitMessage(proposal.Title)
	if l.Commits {
		a.keep = l.Result
	}
	// Deletions go first, since a new file may stand where an old one's folder was.
	for _, d := range slices.SortedStableFunc(slices.Values(l.Differences), func(x, y git.Difference) int { return cmp.Compare(len(x.NewBlob), len(y.NewBlob)) }) {
		f, err := Landed(ctx, a.repo, d)
		if err != nil && a.recovering() {
			return change.Result{}, unsettled(err)
		}
		if err != nil {
			return change.Result{}, err
		}
		if original, ok := a.Originals[d.Path]; ok {
			f.Before.Text = string(original)
		}
		a.add(&item{Swap: swap.Swap{Name: d.Path, File: swap.Location{Root: a.root, Rel: d.Path}, From: swap.Entry{Version: f.Before}, To: swap.Entry{Version: f.After}}, path: d.Path, landed: &d})
	}
	result, failure := a.run(ctx)
	if failure == nil {
		result.Undo = &change.Request{Kind: change.KindLand, Landing: &change.Landing{Dir: l.Dir, Base: result.Commit, Result: a.Head}}
	} else if len(a.Formatted) > 0 && !errors.Is(failure, change.ErrUnsettled) {
		formatted, err := a.formattedLanding(ctx, l)
		if err != nil {
			return result, unsettled(err)
		}
		result.FollowUps = []change.FollowUp{{Request: change.Request{Kind: change.KindLand, Landing: formatted}, Replaces: true}}
	}
	return result, failure
}

// formattedLanding is the same landing with the files as a hook has formatted them.
func (a *application) formattedLanding(ctx context.Context, l Landing) (*change.Landing, error) {
	tree, err := a.repo.With(ctx, a.Head, l.Differences...)
	if err != nil {
		return nil, err
	}
	for path, version := range a.Formatted {
		if tree, err = a.repo.Edited(ctx, tree, path, version); err != nil {
			return nil, err
		}
	}
	l.Unformatted, l.Base = cmp.Or(l.Unformatted, l.Result), a.Head
	l.Result, err = a.repo.CommitTree(ctx, tree, "as the pre-commit hook formats it", a.Head)
	return &l.Landing, err
}
