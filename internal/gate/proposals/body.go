package proposals

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/places"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
	"aerie/internal/platform/postgres"
)

// The parts that a file can have in a proposal. An outside one is an edit that was approved with it.
const (
	governed = "governed"
	other    = "other"
	outside  = "outside"
)

// storedRequest is a request with its paths in their stored form. Those of its Changes that the
// proposal has as files of its own are left out, and Own has their positions.
type storedRequest struct {
	change.Request
	Own []int `json:"own,omitempty"`
}

func encodeRequest(at places.Places, req change.Request, own []change.FileChange) ([]byte, error) {
	stored := storedRequest{Request: req}
	stored.Changes = nil
	for _, c := range req.Changes {
		if i := change.IndexOf(own, c.Path.File); i >= 0 && own[i].Before == c.Before && own[i].After == c.After {
			stored.Own = append(stored.Own, i)
		} else {
			stored.Changes = append(stored.Changes, c)
		}
	}
	stored.Request = stored.Translated(at.Stored)
	return change.Encode(stored)
}

func decodeRequest(at places.Places, encoded []byte, own []change.FileChange) (change.Request, error) {
	var stored storedRequest
	err := json.Unmarshal(encoded, &stored)
	req := stored.Translated(at.Path)
	for _, i := range stored.Own {
		req.Changes = append(req.Changes, own[i])
	}
	return req, err
}

// storedBody is a Body before its files' contents have been read.
type storedBody struct {
	store.BodiesRow
	files []store.AerieFileChange
}

func (r *Reader) bodies(ctx context.Context, ids []int64) (map[int64]storedBody, error) {
	rows, err := r.queries.Bodies(ctx, ids)
	if err != nil {
		return nil, err
	}
	bodies := map[int64]storedBody{}
	for _, row := range rows {
		bodies[row.ProposalID] = storedBody{BodiesRow: row}
	}
	files, err := r.queries.FileChanges(ctx, ids)
	for _, file := range files {
		body := bodies[file.ProposalID]
		body.files = append(body.files, file)
		bodies[file.ProposalID] = body
	}
	return bodies, err
}

func (r *Reader) load(ctx context.Context, contents *blobs.Store, p change.Proposal, stored storedBody) (body change.Body, err error) {
	if stored.Again == nil {
		return body, nil
	}
	body.Payload = stored.Payload
	if body.Files, err = r.files(ctx, contents, p, stored.files, governed); err != nil {
		return body, err
	}
	if body.OtherFiles, err = r.files(ctx, contents, p, stored.files, other); err != nil {
		return body, err
	}
	if body.Again, err = decodeRequest(r.places.Get(), stored.Again, slices.Concat(body.Files, body.OtherFiles)); err != nil || stored.Undo == nil {
		return body, err
	}
	undo, err := decodeRequest(r.places.Get(), stored.Undo, change.Inverse(body.Files))
	body.Undo = &undo
	return body, err
}

// files reads those of a proposal's rows that have a part in it, and a version.
func (r *Reader) files(ctx context.Context, contents *blobs.Store, p change.Proposal, rows []store.AerieFileChange, part string) (files []change.FileChange, _ error) {
	at, onCard := r.places.Get(), map[string]change.Path{}
	for _, path := range p.Paths {
		onCard[path.File] = path
	}
	var refs []blobs.Ref
	for _, row := range rows {
		if row.Part != part || (row.Before == nil && row.After == nil) {
			continue
		}
		path := onCard[at.Path(row.File)]
		path.File, path.Name, path.MovedFrom = at.Path(row.File), cmp.Or(row.Name, path.Name, r.nameOf(at.Path(row.File))), at.Path(row.MovedFrom)
		files = append(files, change.FileChange{Path: path, Permissions: fs.FileMode(row.Permissions)}) //nolint:gosec // It has nine bits.
		refs = append(refs, blobs.Ref{Blob: row.Before, Mode: row.BeforeMode}, blobs.Ref{Blob: row.After, Mode: row.AfterMode})
	}
	if len(files) == 0 {
		return nil, nil
	}
	versions, err := contents.Versions(ctx, refs...)
	for i := range files {
		files[i].Before, files[i].After = versions[2*i], versions[2*i+1]
	}
	if err != nil {
		return nil, fmt.Errorf("read the files of proposal %d: %w", p.ID, err)
	}
	return files, nil
}

// Sides returns the two versions that a proposal has of the file at an absolute path, without reading them.
// Neither exists if it does not change that file.
func (r *Reader) Sides(ctx context.Context, id int64, file string) (before, after blobs.Ref, _ error) {
	row, err := postgres.OrZero(r.queries.FileChange(ctx, store.FileChangeParams{ProposalID: id, File: r.places.Get().Stored(file)}))
	return blobs.Ref{Blob: row.Before, Mode: row.BeforeMode}, blobs.Ref{Blob: row.After, Mode: row.AfterMode}, err
}

// Side reads one of those.
func (r *Reader) Side(ctx context.Context, id int64, file string, isAfter bool) (change.Version, error) {
	before, after, err := r.Sides(ctx, id, file)
	if err != nil {
		return change.Version{}, err
	}
	versions, err := blobs.In(r.db).Versions(ctx, map[bool]blobs.Ref{false: before, true: after}[isAfter])
	return versions[0], err
}

// FollowUp returns the request that a row of the follow-ups holds.
func (r *Reader) FollowUp(row store.AerieFollowUp) (change.Request, error) {
	return decodeRequest(r.places.Get(), row.Request, nil)
}
