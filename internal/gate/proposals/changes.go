package proposals

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/history"
	"aerie/internal/gate/secrets"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
)

// SeqAt returns the first event that is not before a point in history.
func (r *Reader) SeqAt(ctx context.Context, when history.When) (int64, error) {
	if when.Proposal == 0 {
		return r.queries.SeqAtTime(ctx, when.Time)
	}
	if _, err := r.row(ctx, when.Proposal); err != nil {
		return 0, err
	}
	return r.queries.SeqOfProposal(ctx, when.Proposal)
}

// Changes yields what was applied from an event on, to any of the files or, with none, to anything.
// It holds only one change's files in memory at a time.
func (r *Reader) Changes(ctx context.Context, since int64, files []string) history.Changes {
	return func(yield func(history.Change, error) bool) {
		all, err := r.queries.ChangesSince(ctx, store.ChangesSinceParams{Since: since, Files: r.places.Get().AllStored(files)})
		contents := blobs.In(r.db)
		for page := range slices.Chunk(all, 100) {
			var ids []int64
			for _, c := range page {
				ids = append(ids, c.ID)
			}
			rows, rowsErr := r.queries.Proposals(ctx, ids)
			bodies, bodiesErr := r.bodies(ctx, ids)
			if err = errors.Join(rowsErr, bodiesErr); err != nil {
				break
			}
			for _, c := range page {
				at := slices.IndexFunc(rows, func(row store.AerieProposal) bool { return row.ID == c.ID })
				if !yield(r.change(ctx, contents, rows[at], bodies[c.ID], c.Outside)) {
					return
				}
			}
		}
		if err != nil {
			yield(history.Change{}, err)
		}
	}
}

func (r *Reader) change(ctx context.Context, contents *blobs.Store, row store.AerieProposal, body storedBody, isOutside bool) (c history.Change, err error) {
	c.Proposal, err = r.decode(row)
	if c.Outside = isOutside; err == nil && isOutside {
		c.Files, err = r.files(ctx, contents, c.Proposal, body.files, outside)
	} else if err == nil {
		c.Body, err = r.load(ctx, contents, c.Proposal, body)
	}
	return c, err
}

// WithMoves adds to some files all those that they have been moved from or to.
func (r *Reader) WithMoves(ctx context.Context, files []string) ([]string, error) {
	all, err := r.queries.WithMoves(ctx, r.places.Get().AllStored(files))
	return r.places.Get().AllPaths(all), err
}

// FilesOnRecord returns the files that any proposal has touched, of those that a person means: a
// file or a folder, as root:path, in full, or by just its name or the end of its path. If none is
// spelled so, letter case does not count, except in a full path.
func (r *Reader) FilesOnRecord(ctx context.Context, written string) ([]string, error) {
	path, unlocated := r.disk.Locate(written)
	if unlocated != nil && (!filepath.IsLocal(written) || strings.ContainsRune(written, 0)) {
		return nil, unlocated
	}
	stored, err := r.queries.FilesOnRecord(ctx)
	if err != nil {
		return nil, err
	}
	hasRoot := strings.Contains(written, ":")
	meant := func(spell func(string) string) []string {
		return slices.DeleteFunc(r.places.Get().AllPaths(stored), func(file string) bool {
			switch {
			case unlocated == nil:
				return !change.IsWithin(spell(path.File), spell(file))
			case hasRoot:
				root, inside, _ := strings.Cut(spell(r.nameOf(file)), ":")
				return !strings.HasPrefix(root+":/"+inside+"/", filepath.Clean(strings.Replace(spell(written), ":", ":/", 1))+"/")
			}
			return !strings.Contains(spell(file)+"/", "/"+spell(filepath.Clean(written))+"/")
		})
	}
	files := meant(func(asWritten string) string { return asWritten })
	if len(files) == 0 && !filepath.IsAbs(written) {
		files = meant(strings.ToLower)
	}
	if len(files) == 0 && hasRoot {
		return nil, unlocated
	}
	return files, nil
}

// NamesOnRecord returns every file that a proposal has touched, as root:path where it is in a root.
func (r *Reader) NamesOnRecord(ctx context.Context) ([]string, error) {
	files, err := r.queries.FilesOnRecord(ctx)
	for i, file := range files {
		files[i] = r.nameOf(r.places.Get().Path(file))
	}
	return files, err
}

// Blame says which proposal wrote each line of a governed file, which may be given by just its name.
func (r *Reader) Blame(ctx context.Context, written string) (history.Blamed, error) {
	path, err := r.disk.Locate(written)
	if err != nil {
		files, _ := r.FilesOnRecord(ctx, written) // Without them, the first error stands.
		if len(files) > 1 {
			err = change.Errorf(change.ErrInvalid, "%s can mean %d files", written, len(files)).Hintf("name one in full, such as %s or %s", r.nameOf(files[0]), r.nameOf(files[1]))
		} else if len(files) == 1 {
			path, err = r.disk.Locate(files[0])
		}
	}
	if err != nil {
		return history.Blamed{}, err
	}
	if v := r.policy.Judge(path.Spellings()...); v.Hidden || v.Barred != "" {
		return history.Blamed{}, change.Errorf(change.ErrForbidden, "%s is hidden, or is no governed file", written).Hintf("name a file in one of the roots")
	}
	now, _, err := r.disk.Read(path.File)
	if err != nil {
		return history.Blamed{}, err
	}
	if !now.Exists {
		return history.Blamed{}, change.Errorf(change.ErrNotFound, "%s does not exist", path.Name).Hintf("see what became of it: aerie log %s", path.Name)
	}
	if !now.IsText() {
		return history.Blamed{}, change.Errorf(change.ErrInvalid, "%s has no lines to blame: it is %s", path.Name, change.ContentOf(now)).Hintf("see what changed it: aerie log %s", path.Name)
	}
	secrets.Of(path, now.Text)
	names, err := r.WithMoves(ctx, []string{path.File})
	if err != nil {
		return history.Blamed{}, err
	}
	return history.Blame(path, names, r.Changes(ctx, 0, names), now)
}
