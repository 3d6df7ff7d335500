package proposals

import (
	"context"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// newsDays is how long after its end a proposal is still news.
const newsDays = 30

// UntoldOutcomes returns the oldest of an agent's proposals that have ended without its conversation
// having been told. They come without their diffs.
func (r *Reader) UntoldOutcomes(ctx context.Context, agent change.Actor, session string) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.UntoldOutcomes(ctx, store.UntoldOutcomesParams{Since: r.now().AddDate(0, 0, -newsDays), Origin: change.Origin{Actor: agent}, Audience: session}))
}

// UntoldRecords returns what `watch: record` kept before a time, and nobody has been told of.
func (r *Reader) UntoldRecords(ctx context.Context, before time.Time) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.UntoldRecords(ctx, store.UntoldRecordsParams{Since: before.AddDate(0, 0, -newsDays), Before: before}))
}

// MarkTold notes that an audience, such as a conversation, has been told of the proposals.
func (r *Reader) MarkTold(ctx context.Context, audience string, told []change.Proposal) error {
	marks := store.MarkToldParams{Audience: audience}
	for _, p := range told {
		marks.Ids = append(marks.Ids, p.ID)
	}
	return r.queries.MarkTold(ctx, marks)
}

func (r *Reader) decodeAll(rows []store.AerieProposal, err error) ([]change.Proposal, error) {
	if err != nil {
		return nil, err
	}
	all := make([]change.Proposal, len(rows))
	for i, row := range rows {
		row.Diff = ""
		if all[i], err = r.decode(row); err != nil {
			return nil, err
		}
	}
	return all, nil
}
