package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
)

// card is the stored form of what a proposal shows besides its diff.
type card struct {
	Rule     string           `json:"rule"`
	Paths    []change.Path    `json:"paths"`
	Findings []change.Finding `json:"findings"`
	Sections []change.Section `json:"sections,omitempty"`
	Observed bool             `json:"observed,omitempty"`
	Quiet    bool             `json:"quiet,omitempty"`
	// Secrets are to be masked whenever it is shown, though its files may hold others by then.
	Secrets []string `json:"secrets,omitempty"`
}

// proposal decodes a row. It lacks the part of its diff that withDiff adds.
func (g *Gate) proposal(row store.AerieProposal, err error) (change.Proposal, error) {
	if err != nil {
		return change.Proposal{}, err
	}
	moved := g.movesOf(row.ID)
	p := change.Proposal{
		ID: row.ID, Kind: change.Kind(row.Kind), State: change.State(row.State), Tier: change.Tier(row.Tier),
		Title: row.Title, Reason: row.Reason, Diff: row.Diff, Digest: row.Digest,
		Destructive: row.Destructive, Auto: row.Auto, NeedsNumber: row.NeedsNumber,
		Replaces: row.Replaces, Undoes: row.Undoes, Retries: row.Retries, Follows: row.Follows, SupersededBy: row.SupersededBy,
		UndoneBy: row.UndoneBy, RetriedBy: row.RetriedBy, TakesBack: row.TakesBack,
		Commit: row.CommitID, Undoable: row.Undoable, DecidedBy: row.DecidedBy, DecidedVia: change.Via(row.DecidedVia),
		Outcome: moved.text(row.Outcome), Stuck: row.Stuck, Restoring: row.Restoring,
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, Checkpoint: row.Checkpoint,
	}
	if row.DecidedAt != nil {
		p.DecidedAt = *row.DecidedAt
	}
	for lock := range strings.SplitSeq(row.LockKey, "\n") {
		p.Locks = append(p.Locks, moved.path(lock))
	}
	var c card
	err = errors.Join(json.Unmarshal(moved.document(row.Card), &c), json.Unmarshal(row.Origin, &p.Origin), json.Unmarshal(row.Wording, &p.Wording))
	text.Remember(c.Secrets...)
	p.Rule, p.Sections, p.Observed, p.Quiet, p.Proposer = c.Rule, c.Sections, c.Observed, c.Quiet, p.Origin.Actor.String()
	p.Paths, p.Findings = append([]change.Path{}, c.Paths...), append([]change.Finding{}, c.Findings...)
	return p, err
}

func (g *Gate) row(ctx context.Context, id int64) (store.AerieProposal, error) {
	row, err := g.store.Proposal(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return row, change.Errorf(change.ErrNotFound, "there is no proposal %d", id).Hintf("see which there are: aerie list")
	}
	return row, err
}

// withDiff decodes a row, with all of its diff.
func (g *Gate) withDiff(ctx context.Context, row store.AerieProposal) (change.Proposal, error) {
	p, err := g.proposal(row, nil)
	if err != nil {
		return p, err
	}
	if row.FileDiffBytes == 0 {
		return p, nil
	}
	packed, err := g.store.FileDiffs(ctx, row.ID)
	if err != nil {
		return p, err
	}
	// Each file is unpacked by itself, so that only one is in memory at a time.
	var whole strings.Builder
	whole.Grow(int(row.FileDiffBytes) + len(row.Diff))
	for line := range bytes.Lines(packed) {
		file, err := unpackJSON[change.FileDiff](ctx, g, row.ID, line)
		if err != nil {
			return p, err
		}
		whole.WriteString(diff.Render(file).Text)
	}
	whole.WriteString(row.Diff)
	p.Diff = whole.String()
	return p, nil
}

// Get returns one proposal.
func (g *Gate) Get(ctx context.Context, id int64) (change.Proposal, error) {
	row, err := g.row(ctx, id)
	if err != nil {
		return change.Proposal{}, err
	}
	return g.withDiff(ctx, row)
}

// WithoutDiff is Get for a caller that does not show the diff, which is costly if it is large.
func (g *Gate) WithoutDiff(ctx context.Context, id int64) (change.Proposal, error) {
	p, err := g.proposal(g.row(ctx, id))
	p.Diff = ""
	return p, err
}

// Requests are those that would file a proposal again, and take it back once it is applied.
type Requests struct{ Again, Undo change.Request }

// Request returns a proposal without its diff, and the request that would file it again.
func (g *Gate) Request(ctx context.Context, id int64) (change.Proposal, *change.Request, error) {
	p, err := g.WithoutDiff(ctx, id)
	if err != nil {
		return p, nil, err
	}
	again, _, err := g.requests(ctx, id)
	return p, again, err
}

// Newest returns the latest proposal on a file whose origin has all that is set in from.
// It passes over refusals, and may leave out the diff. With none, its number is 0.
func (g *Gate) Newest(ctx context.Context, file string, from change.Origin) (p change.Proposal, r Requests, err error) {
	origin, err := json.Marshal(from)
	if err == nil {
		p, err = g.proposal(g.store.NewestFrom(ctx, store.NewestFromParams{File: file, Origin: origin}))
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return p, r, nil
	}
	if err != nil {
		return p, r, err
	}
	again, undo, err := g.requests(ctx, p.ID)
	if err != nil {
		return p, r, err
	}
	if r.Again = *again; undo != nil {
		r.Undo = *undo
	}
	return p, r, nil
}

// List returns proposals, newest first, from before the one numbered before, or from
// the newest if that is 0. An empty state stands for all. If there are more, next is
// the before that gets them. A page of large diffs has fewer than most.
func (g *Gate) List(ctx context.Context, state change.State, before int64, most int32) (page []change.Proposal, next int64, err error) {
	if before == 0 {
		before = math.MaxInt64
	}
	sizes, err := g.sizes(ctx, state, before, most+1)
	if err != nil {
		return nil, 0, err
	}
	var ids []int64
	var total int64
	for i, row := range sizes {
		if i == int(most) || total > change.MaxProposalBytes {
			next = ids[i-1]
			break
		}
		ids, total = append(ids, row.ID), total+row.Size
	}
	rows, err := g.store.Proposals(ctx, ids)
	if err != nil {
		return nil, 0, err
	}
	page = make([]change.Proposal, len(rows))
	for i, row := range rows {
		if page[i], err = g.withDiff(ctx, row); err != nil {
			return nil, 0, err
		}
	}
	return page, next, nil
}

func (g *Gate) sizes(ctx context.Context, state change.State, before int64, most int32) ([]store.PageRow, error) {
	if state == "" {
		return g.store.Page(ctx, store.PageParams{Before: before, Most: most})
	}
	rows, err := g.store.PageInState(ctx, store.PageInStateParams{State: string(state), Before: before, Most: most})
	sizes := make([]store.PageRow, len(rows))
	for i, row := range rows {
		sizes[i] = store.PageRow(row)
	}
	return sizes, err
}

// Count says how many proposals are in each state.
func (g *Gate) Count(ctx context.Context) (map[change.State]int64, error) {
	rows, err := g.store.CountByState(ctx)
	counts := map[change.State]int64{}
	for _, state := range change.States {
		counts[state] = 0
	}
	for _, row := range rows {
		counts[change.State(row.State)] = row.Count
	}
	return counts, err
}

// Pending returns the number, title and tier of each pending proposal, oldest first.
func (g *Gate) Pending(ctx context.Context) (pending []change.Proposal, err error) {
	rows, err := g.store.Open(ctx)
	for _, row := range rows {
		if change.State(row.State) == change.Pending {
			pending = append(pending, change.Proposal{ID: row.ID, State: change.Pending, Tier: change.Tier(row.Tier), Title: row.Title})
		}
	}
	return pending, err
}
