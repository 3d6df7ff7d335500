// Package corrections keeps the owner's corrections_log: each time that the owner
// turned down or took back what the agent wanted.
// Start reading at Log.
package corrections

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/daily/corrections/store"
	"aerie/internal/gate"
)

// Log writes corrections_log.
type Log struct {
	// Pool is the SQL role's.
	Pool *pgxpool.Pool
	// Zone gives the owner's time zone.
	Zone func() *time.Location
	// Proposal looks a proposal up.
	Proposal func(context.Context, int64) (change.Proposal, error)
	// RejectedWith returns the proposals that were rejected all at once.
	RejectedWith func(context.Context, change.Event) ([]change.Proposal, error)
}

// Wants reports whether an event can be a correction.
func (*Log) Wants(e change.Event) bool {
	return e.Type == change.EventType(change.Rejected) || e.Type == change.EventType(change.Applied) || e.Type == gate.EventRejectedAll
}

// Handle logs a rejection, or an undo that was applied. Each is logged once.
func (l *Log) Handle(ctx context.Context, e change.Event) error {
	if e.Type == gate.EventRejectedAll {
		return l.handleAll(ctx, e)
	}
	p, err := l.Proposal(ctx, e.Proposal)
	if err != nil {
		return err
	}
	row := store.InsertCorrectionParams{Correction: p.Outcome, ReasonTag: "rejected"}
	if p.State == change.Applied {
		if p.Undoes == 0 {
			return nil
		}
		row.Correction, row.ReasonTag = p.Reason, "undone"
		if p, err = l.Proposal(ctx, p.Undoes); err != nil {
			return err
		}
	}
	row.OriginalPlan = fmt.Sprintf("#%d %s", p.ID, p.Title)
	return l.logOnce(ctx, e, row)
}

// handleAll logs one row for the proposals that were rejected at once, since that was one correction.
func (l *Log) handleAll(ctx context.Context, e change.Event) error {
	all, err := l.RejectedWith(ctx, e)
	if err != nil {
		return err
	}
	row := store.InsertCorrectionParams{OriginalPlan: fmt.Sprintf("#%d %s", all[0].ID, all[0].Title), Correction: all[0].Outcome, ReasonTag: "rejected"}
	if len(all) > 1 {
		row.OriginalPlan += fmt.Sprintf(", and %d more", len(all)-1)
	}
	return l.logOnce(ctx, e, row)
}

func (l *Log) logOnce(ctx context.Context, e change.Event, row store.InsertCorrectionParams) error {
	row.Source, row.DeferredGids, row.Correction = "proposal", []string{}, cmp.Or(row.Correction, row.ReasonTag)
	row.Date = e.At.In(l.Zone())
	_, week := row.Date.ISOWeek()
	row.WeekNumber = int32(week) //nolint:gosec // at most 53

	// The table may be the owner's own, with only the fixed columns and no key to use.
	q := store.New(l.Pool)
	logged, err := q.Logged(ctx, store.LoggedParams{Date: row.Date, Source: row.Source, OriginalPlan: row.OriginalPlan, ReasonTag: row.ReasonTag})
	if err == nil && !logged {
		err = q.InsertCorrection(ctx, row)
	}
	if err != nil {
		return fmt.Errorf("log the correction of event %d: %w", e.Seq, err)
	}
	return nil
}
