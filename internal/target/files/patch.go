package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/edit"
)

// patchSteps turns a unified diff into one step for each file that it changes.
func (t *Target) patchSteps(patch change.Patch) ([]step, error) {
	parts, err := edit.ParsePatch(patch.Text)
	if err != nil {
		return nil, err
	}
	dir, err := t.patchDir(patch, parts)
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, f := range parts {
		s := step{patch: f}
		if s.path, err = t.Locate(filepath.Join(dir, f.NewName)); err == nil && f.IsRename {
			s.source, err = t.Locate(filepath.Join(dir, f.OldName))
		}
		if err != nil {
			return nil, err
		}
		if steps = append(steps, s); f.IsRename {
			steps = append(steps, step{path: s.source, Edit: change.Edit{Delete: true}})
		}
	}
	return steps, nil
}

// patchDir finds the folder that the patch's paths start from.
func (t *Target) patchDir(patch change.Patch, parts []*gitdiff.File) (string, error) {
	roots := t.Roots()
	if patch.Root != "" {
		root, err := rootNamed(roots, patch.Root)
		return root.Dir, err
	}
	fits := func(dir string) bool {
		return !slices.ContainsFunc(parts, func(f *gitdiff.File) bool {
			path, err := t.Locate(filepath.Join(dir, f.NewName))
			if _, governed := change.RootOf(roots, path.File); err != nil || !governed {
				return true
			}
			_, err = os.Lstat(path.File)
			return errors.Is(err, fs.ErrNotExist) != (f.IsNew || f.IsRename)
		})
	}
	if filepath.IsAbs(patch.Dir) {
		if fits(patch.Dir) {
			return patch.Dir, nil
		}
		if repo := git.Find(t.Runner, patch.Dir); repo != nil && fits(repo.Top) {
			return repo.Top, nil
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(roots), func(r change.Root) bool { return !fits(r.Dir) })
	switch {
	case len(fitting) == 1:
		return fitting[0].Dir, nil
	case len(roots) == 1:
		return roots[0].Dir, nil
	}
	return "", change.Errorf(change.ErrInvalid, "the patch's paths, such as %s, fit %d of the roots", parts[0].NewName, len(fitting)).
		Hintf("name its root with --root; the roots are %s", change.RootNames(roots))
}
