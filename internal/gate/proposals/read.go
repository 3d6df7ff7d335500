// Package proposals stores what each proposal would do, and answers the questions about proposals and
// their history. It changes no proposal's state: that is for the gate alone.
//
// A proposal is a row that lists read, a body that only its target needs, and a row for each of its
// files, whose versions are blobs. Start reading at Reader.Get, and at Writer.Insert in write.go.
package proposals

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"time"

	"aerie/internal/change/diff"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/places"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
	"aerie/internal/platform/postgres"
)

// Disk is the governed files.
type Disk interface {
	// Locate resolves a path as a person writes it.
	Locate(written string) (change.Path, error)
	// Read returns what the file at an absolute path holds, and its permissions.
	Read(file string) (change.Version, fs.FileMode, error)
}

// Reader reads proposals.
type Reader struct {
	db      store.DBTX
	queries *store.Queries
	places  *places.Current
	policy  *policy.Current
	disk    Disk
	now     func() time.Time
}

// NewReader returns a reader of a database.
func NewReader(db store.DBTX, at *places.Current, p *policy.Current, disk Disk, now func() time.Time) *Reader {
	return &Reader{db: db, queries: store.New(db), places: at, policy: p, disk: disk, now: now}
}

// card is the stored form of what a proposal shows besides its diff.
type card struct {
	Rule      string           `json:"rule"`
	Summary   string           `json:"summary,omitempty"`
	YesFrom   int64            `json:"yes_from,omitempty"`
	Paths     []change.Path    `json:"paths"`
	Findings  []change.Finding `json:"findings,omitempty"`
	Sections  []change.Section `json:"sections,omitempty"`
	Observed  bool             `json:"observed,omitempty"`
	Quiet     bool             `json:"quiet,omitempty"`
	TitleMade bool             `json:"title_made,omitempty"`
	// Secrets are to be masked whenever it is shown, though its files may hold others by then.
	Secrets    []string          `json:"secrets,omitempty"`
	Provenance change.Provenance `json:"provenance,omitzero"`
}

// decode lacks a diff that is long.
func (r *Reader) decode(row store.AerieProposal) (change.Proposal, error) {
	at := r.places.Get()
	p := change.Proposal{
		ID: row.ID, Kind: change.Kind(row.Kind), State: change.State(row.State), Tier: change.Tier(row.Tier),
		Title: row.Title, Reason: row.Reason, Diff: row.Diff, Digest: row.Digest, Paths: []change.Path{},
		Destructive: row.Destructive, Auto: row.Auto, NeedsNumber: row.NeedsNumber,
		Replaces: row.Replaces, Undoes: row.Undoes, Retries: row.Retries, Follows: row.Follows, SupersededBy: row.SupersededBy,
		UndoneBy: row.UndoneBy, RetriedBy: row.RetriedBy, TakesBack: row.TakesBack,
		Commit: row.CommitID, Undoable: row.Undoable, DecidedBy: row.DecidedBy, DecidedVia: change.Via(row.DecidedVia),
		Outcome: at.Words(row.Outcome), Stuck: row.Stuck, Restoring: row.Restoring, Locks: at.AllPaths(strings.Split(row.LockKey, "\n")),
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, Checkpoint: row.Checkpoint, Origin: row.Origin, Wording: row.Wording,
	}
	if row.DecidedAt != nil {
		p.DecidedAt = *row.DecidedAt
	}
	var c card
	err := json.Unmarshal(row.Card, &c)
	text.Remember(c.Secrets...)
	p.Rule, p.Sections, p.Observed, p.Quiet, p.Proposer = c.Rule, c.Sections, c.Observed, c.Quiet, p.Origin.Proposer()
	p.Summary, p.YesFrom, p.Provenance, p.TitleMade = c.Summary, c.YesFrom, c.Provenance, c.TitleMade
	p.Undoable = p.Undoable && !p.WritesDown()
	p.Findings = append([]change.Finding{}, c.Findings...)
	for _, path := range c.Paths {
		p.Paths = append(p.Paths, path.Translated(at.Path))
	}
	return p, err
}

func (r *Reader) row(ctx context.Context, id int64) (store.AerieProposal, error) {
	row, err := r.queries.Proposal(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return row, change.Errorf(change.ErrNotFound, "there is no proposal %d", id).Hintf("see which there are: aerie list")
	}
	return row, err
}

func (r *Reader) withDiff(ctx context.Context, row store.AerieProposal) (change.Proposal, error) {
	p, err := r.decode(row)
	if err != nil || row.DiffBlob == nil {
		return p, err
	}
	compared, err := blobs.In(r.db).Diff(ctx, row.DiffBlob)
	p.Diff = diff.Diff(compared).String() + row.Diff
	return p, err
}

// Get returns one proposal, without its Body.
func (r *Reader) Get(ctx context.Context, id int64) (change.Proposal, error) {
	row, err := r.row(ctx, id)
	if err != nil {
		return change.Proposal{}, err
	}
	return r.withDiff(ctx, row)
}

// WithoutDiff is Get for a caller that does not show the diff, which is costly if it is large.
func (r *Reader) WithoutDiff(ctx context.Context, id int64) (change.Proposal, error) {
	row, err := r.row(ctx, id)
	if err != nil {
		return change.Proposal{}, err
	}
	row.Diff = ""
	return r.decode(row)
}

// WithBody returns a proposal without its diff, and with its Body. One that was refused has none.
func (r *Reader) WithBody(ctx context.Context, id int64) (change.Proposal, error) {
	p, err := r.WithoutDiff(ctx, id)
	if err != nil {
		return p, err
	}
	bodies, err := r.bodies(ctx, []int64{id})
	if err == nil {
		p.Body, err = r.load(ctx, blobs.In(r.db), p, bodies[id])
	}
	return p, err
}

// Newest returns the latest proposal on a file whose origin has all that is set in from, without its diff.
// It passes over refusals. With none, its number is 0.
func (r *Reader) Newest(ctx context.Context, file string, from change.Origin) (change.Proposal, error) {
	row, err := postgres.OrZero(r.queries.NewestFrom(ctx, store.NewestFromParams{File: r.places.Get().Stored(file), Origin: from}))
	if row.Diff = ""; err != nil || row.ID == 0 {
		return change.Proposal{}, err
	}
	return r.decode(row)
}

// AtWorkOn returns a proposal, other than the given one, that is being applied to one of the files or put back, or 0.
func (r *Reader) AtWorkOn(ctx context.Context, otherThan int64, files ...string) (int64, error) {
	return r.queries.AtWorkOn(ctx, store.AtWorkOnParams{Files: r.places.Get().AllStored(files), OtherThan: otherThan})
}

// PendingOn returns the oldest pending proposal that touches a file, or 0, as it does without an answer.
func (r *Reader) PendingOn(ctx context.Context, file string) int64 {
	id, _ := r.queries.PendingCreator(ctx, r.places.Get().Stored(file))
	return id
}

// UndoOf returns the number of a proposal's undo that is open or in force, or 0.
func (r *Reader) UndoOf(ctx context.Context, id int64) int64 {
	undo, _ := r.queries.LiveUndo(ctx, id) // Without an answer, there is none to show.
	return undo
}
