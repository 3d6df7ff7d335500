package proposals

import (
	"context"
	"fmt"
	"math"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// List returns proposals, newest first, from before the one numbered before, or from
// the newest if that is 0. An empty state stands for all. If there are more, next is
// the before that gets them. A page of large diffs has fewer than most.
func (r *Reader) List(ctx context.Context, state change.State, before int64, most int32) (page []change.Proposal, next int64, err error) {
	if before == 0 {
		before = math.MaxInt64
	}
	sizes, err := r.sizes(ctx, state, before, most+1)
	if err != nil {
		return nil, 0, err
	}
	var ids []int64
	var total int64
	for i, row := range sizes {
		if i == int(most) || total > change.MaxDiffBytes {
			next = ids[i-1]
			break
		}
		ids, total = append(ids, row.ID), total+row.Size
	}
	rows, err := r.queries.Proposals(ctx, ids)
	if err != nil {
		return nil, 0, err
	}
	page = make([]change.Proposal, len(rows))
	for i, row := range rows {
		if page[i], err = r.withDiff(ctx, row); err != nil {
			return nil, 0, err
		}
	}
	return page, next, nil
}

func (r *Reader) sizes(ctx context.Context, state change.State, before int64, most int32) ([]store.PageRow, error) {
	if state == "" {
		return r.queries.Page(ctx, store.PageParams{Before: before, Most: most})
	}
	rows, err := r.queries.PageInState(ctx, store.PageInStateParams{State: string(state), Before: before, Most: most})
	sizes := make([]store.PageRow, len(rows))
	for i, row := range rows {
		sizes[i] = store.PageRow(row)
	}
	return sizes, err
}

// Count says how many proposals are in each state.
func (r *Reader) Count(ctx context.Context) (map[change.State]int64, error) {
	rows, err := r.queries.CountByState(ctx)
	counts := map[change.State]int64{}
	for _, state := range change.States {
		counts[state] = 0
	}
	for _, row := range rows {
		counts[change.State(row.State)] = row.Count
	}
	return counts, err
}

// Pending returns the pending proposals, oldest first and without their diffs.
func (r *Reader) Pending(ctx context.Context) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.Pending(ctx))
}

// RejectedWith returns the proposals that were rejected in the transaction of a later event, oldest first and without their diffs.
func (r *Reader) RejectedWith(ctx context.Context, all change.Event) ([]change.Proposal, error) {
	rejected, err := r.decodeAll(r.queries.RejectedAt(ctx, store.RejectedAtParams{At: &all.At, Seq: all.Seq}))
	if err == nil && len(rejected) == 0 {
		err = fmt.Errorf("the record has no rejection before event %d", all.Seq)
	}
	return rejected, err
}

// PendingFrom is Pending for the proposals whose origin has all that is set in from.
func (r *Reader) PendingFrom(ctx context.Context, from change.Origin) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.PendingFrom(ctx, from))
}

// MadeLogTable reports whether a proposal that is in force has a table among its Wording's LogTables.
func (r *Reader) MadeLogTable(ctx context.Context, name string) (bool, error) {
	return r.queries.MadeLogTable(ctx, name)
}
