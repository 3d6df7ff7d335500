package proposals

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// newsDays is how long after its end a proposal is still news.
const newsDays = 30

// Outcome is what finally became of a proposal.
type Outcome struct {
	// Asked is the number that its proposer was given.
	Asked int64
	// Proposal is the last of those that Aerie or the owner filed in its place, or else itself. It has no diff.
	change.Proposal
}

// UntoldOutcomes returns the oldest outcomes of an agent's proposals that its conversation has not been told of.
func (r *Reader) UntoldOutcomes(ctx context.Context, agent change.Actor, session string) (outcomes []Outcome, _ error) {
	rows, err := r.queries.UntoldOutcomes(ctx, store.UntoldOutcomesParams{Since: r.now().AddDate(0, 0, -newsDays), Origin: change.Origin{Actor: agent}, Audience: session})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		p, err := r.WithoutDiff(ctx, row.Last)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, Outcome{row.Asked, p})
	}
	return outcomes, nil
}

// Last returns the last of the proposals that have replaced or retried one, or else that one. It has no diff.
func (r *Reader) Last(ctx context.Context, id int64) (change.Proposal, error) {
	for {
		p, err := r.WithoutDiff(ctx, id)
		if id = max(p.SupersededBy, p.RetriedBy); err != nil || id <= p.ID {
			return p, err
		}
	}
}

// OwnersEdits says what the owner changed of a proposal, and of those that took its place. It is empty if nothing.
func (r *Reader) OwnersEdits(ctx context.Context, id int64) (string, error) {
	differences, err := r.queries.OwnersEdits(ctx, id)
	return strings.Join(differences, "Then:\n"), err
}

// UntoldRecords returns what `watch: record` kept before a time, and nobody has been told of.
func (r *Reader) UntoldRecords(ctx context.Context, before time.Time) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.UntoldRecords(ctx, store.UntoldRecordsParams{Since: before.AddDate(0, 0, -newsDays), Before: before}))
}

// Records returns what `watch: record` has kept without a word to the owner, newest first and without
// the diffs. They start before the proposal of that number, or at the newest if it is 0.
func (r *Reader) Records(ctx context.Context, before int64, most int32) ([]change.Proposal, error) {
	return r.decodeAll(r.queries.RecordsBefore(ctx, store.RecordsBeforeParams{Before: cmp.Or(before, math.MaxInt64), Most: most}))
}

// MarkTold notes that an audience, such as a conversation, has been told of the proposals.
func (r *Reader) MarkTold(ctx context.Context, audience string, told ...change.Proposal) error {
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
