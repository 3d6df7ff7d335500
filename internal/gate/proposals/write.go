package proposals

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/places"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
)

// Writer stores what proposals would do, in one of the gate's transactions.
type Writer struct {
	queries  *store.Queries
	contents *blobs.Store
	places   places.Places
}

// Writer returns one for a transaction.
func (r *Reader) Writer(tx store.DBTX) Writer {
	return Writer{queries: store.New(tx), contents: blobs.In(tx), places: r.places.Get()}
}

// Insert stores a new proposal with its Body, and returns its number. compared, if not empty, is what
// its diff was written from. secrets are masked whenever it is read.
func (w Writer) Insert(ctx context.Context, p change.Proposal, compared []change.FileDiff, secrets []string) (int64, error) {
	shown := card{
		Rule: p.Rule, Summary: p.Summary, YesFrom: p.YesFrom, Findings: p.Findings, Sections: p.Sections,
		Observed: p.Observed, Quiet: p.Quiet, TitleMade: p.TitleMade, Secrets: secrets, Provenance: p.Provenance,
	}
	for _, path := range p.Paths {
		shown.Paths = append(shown.Paths, path.Translated(w.places.Stored))
	}
	row := store.InsertProposalParams{
		Kind: string(p.Kind), State: string(p.State), Tier: string(p.Tier), Title: p.Title, Reason: p.Reason, Diff: p.Diff, Digest: p.Digest,
		LockKey: strings.Join(w.places.AllStored(p.Locks), "\n"), Destructive: p.Destructive, Auto: p.Auto, NeedsNumber: p.NeedsNumber,
		Replaces: p.Replaces, Undoes: p.Undoes, TakesBack: p.TakesBack, Retries: p.Retries, Follows: p.Follows, Origin: p.Origin, Wording: p.Wording,
		Outcome: w.places.StoredWords(p.Outcome), CreatedAt: p.CreatedAt, ExpiresAt: p.ExpiresAt, Bytes: int32(change.SizeOf(p.Files)), //nolint:gosec // It is within the limit.
	}
	own, err := w.fileRows(ctx, p)
	if err == nil {
		row.Card, err = json.Marshal(shown)
	}
	const longestAsText = 16 << 10 // A long diff would repeat its files, so it is kept as the way to write it from them.
	if err == nil && len(p.Diff) > longestAsText && len(compared) > 0 {
		row.Diff, row.DiffBytes = "", int32(len(p.Diff)) //nolint:gosec // It is within the limit.
		row.DiffBlob, err = w.contents.KeepDiff(ctx, compared)
	}
	if err == nil {
		p.ID, err = w.queries.InsertProposal(ctx, row)
	}
	if err == nil {
		err = w.insertBody(ctx, p, own)
	}
	if err != nil {
		return 0, fmt.Errorf("store the proposal: %w", err)
	}
	return p.ID, nil
}

// fileRows stores the versions of all a proposal's files, and returns their rows.
func (w Writer) fileRows(ctx context.Context, p change.Proposal) ([]store.InsertFileChangesParams, error) {
	others := slices.Clone(p.OtherFiles)
	for _, path := range p.Paths { // A path that it only names is on record too.
		if change.IndexOf(p.Files, path.File) < 0 && change.IndexOf(others, path.File) < 0 {
			others = append(others, change.FileChange{Path: path})
		}
	}
	rows, err := w.rowsOf(ctx, p, governed, p.Files)
	if err != nil {
		return nil, err
	}
	more, err := w.rowsOf(ctx, p, other, others)
	return append(rows, more...), err
}

func (w Writer) insertBody(ctx context.Context, p change.Proposal, rows []store.InsertFileChangesParams) error {
	if err := w.insertRows(ctx, p.ID, 0, rows); err != nil || p.State == change.Refused {
		return err
	}
	again, err := encodeRequest(w.places, p.Again, slices.Concat(p.Files, p.OtherFiles))
	if err != nil {
		return err
	}
	return w.queries.InsertBody(ctx, store.InsertBodyParams{ProposalID: p.ID, Payload: p.Payload, Again: again})
}

func (w Writer) rowsOf(ctx context.Context, p change.Proposal, part string, files []change.FileChange) (rows []store.InsertFileChangesParams, _ error) {
	for _, f := range files {
		before, err := w.contents.KeepVersion(ctx, f.Before, blobs.Ref{})
		if err != nil {
			return nil, err
		}
		after, err := w.contents.KeepVersion(ctx, f.After, before)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(p.Paths, func(path change.Path) bool { return path.File == f.Path.File }) {
			f.Path.Name = ""
		}
		rows = append(rows, store.InsertFileChangesParams{
			Part: part, File: w.places.Stored(f.Path.File), Name: f.Path.Name, MovedFrom: w.places.Stored(f.Path.MovedFrom),
			Before: before.Blob, BeforeMode: before.Mode, After: after.Blob, AfterMode: after.Mode, Permissions: int32(f.Permissions), //nolint:gosec // It has nine bits.
		})
	}
	return rows, nil
}

func (w Writer) insertRows(ctx context.Context, id int64, first int, rows []store.InsertFileChangesParams) error {
	for i := range rows {
		rows[i].ProposalID, rows[i].Position = id, int32(first+i) //nolint:gosec // There are few.
	}
	if len(rows) == 0 {
		return nil
	}
	_, err := w.queries.InsertFileChanges(ctx, rows)
	return err
}

// KeepUndo stores the request that takes an applied proposal back.
func (w Writer) KeepUndo(ctx context.Context, p change.Proposal, undo change.Request) error {
	encoded, err := encodeRequest(w.places, undo, change.Inverse(p.Files))
	if err != nil {
		return err
	}
	return w.queries.KeepUndo(ctx, store.KeepUndoParams{ID: p.ID, Undo: encoded})
}

// KeepOutsideEdits stores the edits that were made outside the gate, and approved as part of a proposal.
func (w Writer) KeepOutsideEdits(ctx context.Context, p change.Proposal, edits []change.FileChange) error {
	if len(edits) == 0 {
		return nil
	}
	noted := store.KeepOutsideEditsParams{ID: p.ID}
	for _, edit := range edits {
		noted.Files = append(noted.Files, w.places.Stored(edit.Path.File))
	}
	rows, err := w.rowsOf(ctx, p, outside, edits)
	if err == nil {
		err = w.insertRows(ctx, p.ID, -len(rows), rows) // They came before its own.
	}
	if err != nil {
		return err
	}
	return w.queries.KeepOutsideEdits(ctx, noted)
}

// QueueFollowUps stores what a proposal leads to.
func (w Writer) QueueFollowUps(ctx context.Context, id int64, followUps []change.FollowUp) error {
	for _, f := range followUps {
		request, err := encodeRequest(w.places, f.Request, nil)
		if err == nil {
			err = w.queries.QueueFollowUp(ctx, store.QueueFollowUpParams{ProposalID: id, Request: request, SameYes: f.SameYes, Replaces: f.Replaces})
		}
		if err != nil {
			return fmt.Errorf("store a follow-up of proposal %d: %w", id, err)
		}
	}
	return nil
}
