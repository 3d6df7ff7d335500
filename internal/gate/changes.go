package gate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/history"
	"aerie/internal/gate/secrets"
	"aerie/internal/gate/store"
)

// keepHistory notes, in the transaction that ends an applied proposal, what it has undone, and which
// outside edits were approved with it. It comes before the approved bytes are replaced.
func (t *transaction) keepHistory(ctx context.Context, p change.Proposal, files []change.File) error {
	if len(p.TakesBack) > 0 {
		if err := t.MarkUndone(ctx, p.ID); err != nil {
			return err
		}
	}
	outside := store.KeepOutsideEditsParams{ID: p.ID}
	var edits []change.File
	for _, f := range files {
		if !t.gate.Judge(f.Path.Spellings()...).Tracked() {
			continue
		}
		approved, err := t.gate.lastApprovedIn(ctx, t.Queries, f.Path.Spellings())
		if errors.Is(err, pgx.ErrNoRows) {
			continue
		}
		if err != nil {
			return err
		}
		if stored(approved) != f.Before {
			edits, outside.Files = append(edits, change.File{Path: f.Path, Before: stored(approved), After: f.Before}), append(outside.Files, f.Path.File)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	var err error
	if outside.Edits, err = packJSON(ctx, t, edits); err != nil {
		return err
	}
	return t.KeepOutsideEdits(ctx, outside)
}

// seqAt returns the first event that is not before a point in history.
func (g *Gate) seqAt(ctx context.Context, when history.When) (int64, error) {
	if when.Proposal == 0 {
		return g.store.SeqAtTime(ctx, when.Time)
	}
	if _, err := g.row(ctx, when.Proposal); err != nil {
		return 0, err
	}
	return g.store.SeqOfProposal(ctx, when.Proposal)
}

// changes yields what was applied from an event on, to any of the files or, with none, to anything.
// It holds only one change's files in memory at a time.
func (g *Gate) changes(ctx context.Context, since int64, files []string) history.Changes {
	return func(yield func(history.Change, error) bool) {
		all, err := g.store.ChangesSince(ctx, store.ChangesSinceParams{Since: since, Files: files})
		if err != nil {
			yield(history.Change{}, err)
			return
		}
		for page := range slices.Chunk(all, 100) {
			var ids []int64
			for _, c := range page {
				ids = append(ids, c.ID)
			}
			rows, err := g.store.Histories(ctx, ids)
			if err != nil {
				yield(history.Change{}, err)
				return
			}
			for _, c := range page {
				at := slices.IndexFunc(rows, func(row store.HistoriesRow) bool { return row.AerieProposal.ID == c.ID })
				if !yield(g.change(ctx, rows[at], c.Outside)) {
					return
				}
			}
		}
	}
}

func (g *Gate) change(ctx context.Context, row store.HistoriesRow, outside bool) (c history.Change, err error) {
	if c.Proposal, err = g.proposal(row.AerieProposal, nil); err != nil {
		return c, err
	}
	if c.Outside = outside; outside {
		c.Files, err = unpackJSON[[]change.File](ctx, g, c.ID, row.OutsideEdits)
		return c, err
	}
	if c.Undo, err = unpackJSON[*change.Request](ctx, g, c.ID, row.Undo); err != nil {
		return c, err
	}
	if c.Reversible() {
		c.Files = undoneFiles(c.Proposal, c.Undo)
		return c, nil
	}
	c.Files, err = g.Proposed(ctx, c.Proposal)
	return c, err
}

// undoneFiles reads both sides of an applied proposal's files from the edits that would undo it.
func undoneFiles(p change.Proposal, undo *change.Request) (files []change.File) {
	for _, e := range undo.Edits {
		if path, found := p.PathAsked(e.Path); found {
			files = append(files, change.File{Path: path, Before: e.Leaves(), After: *e.Ancestor})
		}
	}
	return files
}

// Proposed returns both sides of each text file that a proposal changes, unless it was refused.
func (g *Gate) Proposed(ctx context.Context, p change.Proposal) ([]change.File, error) {
	target, changesFiles := g.parts.Targets[p.Kind].(FileTarget)
	if !changesFiles || p.State == change.Refused {
		return nil, nil
	}
	packed, err := g.store.Payload(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	if p.Payload, err = g.unpack(ctx, p.ID, packed); err != nil {
		return nil, err
	}
	return target.Proposed(p)
}

// FilesOnRecord returns the files that any proposal has touched, of those that a person means: a
// file or a folder, as root:path, in full, or by just its name or the end of its path.
func (g *Gate) FilesOnRecord(ctx context.Context, written string) ([]string, error) {
	path, err := g.Disk.Locate(written)
	if err == nil {
		return g.store.FilesOnRecord(ctx, store.FilesOnRecordParams{Path: strings.TrimSuffix(path.File, "/")})
	}
	if strings.Contains(written, ":") || !filepath.IsLocal(written) || strings.ContainsRune(written, 0) {
		return nil, err
	}
	return g.store.FilesOnRecord(ctx, store.FilesOnRecordParams{Tail: filepath.Clean(written) + "/"})
}

// NamesOnRecord returns every file that a proposal has touched, as root:path where it is in a root.
func (g *Gate) NamesOnRecord(ctx context.Context) ([]string, error) {
	files, err := g.store.FilesOnRecord(ctx, store.FilesOnRecordParams{})
	for i, file := range files {
		files[i] = g.nameOf(file)
	}
	return files, err
}

// Blame says which proposal wrote each line of a governed file, which may be given by just its name.
func (g *Gate) Blame(ctx context.Context, written string) (history.Blamed, error) {
	path, err := g.Disk.Locate(written)
	if err != nil {
		files, _ := g.FilesOnRecord(ctx, written) // Without them, the first error stands.
		if len(files) > 1 {
			err = change.Errorf(change.ErrInvalid, "%s can mean %d files", written, len(files)).Hintf("name one in full, such as %s or %s", g.nameOf(files[0]), g.nameOf(files[1]))
		} else if len(files) == 1 {
			path, err = g.Disk.Locate(files[0])
		}
	}
	if err != nil {
		return history.Blamed{}, err
	}
	if v := g.Judge(path.Spellings()...); v.Hidden || v.Barred != "" {
		return history.Blamed{}, change.Errorf(change.ErrForbidden, "%s is hidden, or is no governed file", written).Hintf("name a file in one of the roots")
	}
	now, _, err := g.Disk.Read(path.File)
	if err != nil {
		return history.Blamed{}, err
	}
	if !now.Exists {
		return history.Blamed{}, change.Errorf(change.ErrNotFound, "%s does not exist", path.Name).Hintf("see what became of it: aerie log %s", path.Name)
	}
	secrets.Of(path, now.Text)
	return history.Blame(path, g.changes(ctx, 0, []string{path.File}), now)
}
