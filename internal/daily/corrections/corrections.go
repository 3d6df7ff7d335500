// Package corrections keeps the owner's corrections_log: each time that the owner
// turned down, edited or took back what the agent wanted.
// Start reading at Log.
package corrections

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	return e.Type == change.EventType(change.Rejected) || e.Type == change.EventType(change.Applied) || e.Type == gate.EventRejectedAll || e.Type == change.EventEdited
}

// Handle logs a rejection, an edit, or an undo that was applied. Each is logged once.
func (l *Log) Handle(ctx context.Context, e change.Event) error {
	if e.Type == gate.EventRejectedAll {
		return l.handleAll(ctx, e)
	}
	p, err := l.Proposal(ctx, e.Proposal)
	if err != nil {
		return err
	}
	row := store.InsertCorrectionParams{Correction: p.Outcome, ReasonTag: "rejected"}
	if e.Type == change.EventEdited {
		row.Correction, row.ReasonTag = e.Detail, "edited"
	} else if p.State == change.Applied {
		if p.Undoes == 0 || p.Follows != 0 { // A rollback is Aerie's own doing.
			return nil
		}
		row.Correction, row.ReasonTag = p.Reason, "undone"
		if p, err = l.Proposal(ctx, p.Undoes); err != nil {
			return err
		}
	}
	if correctsNobody(p) {
		return nil
	}
	row.OriginalPlan = fmt.Sprintf("#%d %s", p.ID, p.Title)
	return l.logOnce(ctx, e, row)
}

// correctsNobody reports whether turning a proposal down says nothing about the agent: it is the
// owner's own undo or rewind, or a step that Aerie asks for after another proposal.
func correctsNobody(p change.Proposal) bool { return p.Reverses() || p.Follows != 0 }

// handleAll logs one row for the proposals that were rejected at once, since that was one correction.
func (l *Log) handleAll(ctx context.Context, e change.Event) error {
	all, err := l.RejectedWith(ctx, e)
	if err != nil {
		return err
	}
	if all = slices.DeleteFunc(all, correctsNobody); len(all) == 0 {
		return nil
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

const mostBytes = 64 << 10

// Correction is a row of corrections_log, less its date and week. Its JSON form is public.
type Correction struct {
	Source       string   `json:"source,omitempty" doc:"What was corrected, such as brief"`
	OriginalPlan string   `json:"original_plan,omitempty"`
	Correction   string   `json:"correction"`
	DeferredGids []string `json:"deferred_gids,omitempty" doc:"The tasks that were put off"`
	ReasonTag    string   `json:"reason_tag,omitempty" doc:"A word to group by, such as no_time"`
}

// Row is a correction as it was logged. Its JSON form is public.
type Row struct {
	Date       string `json:"date" doc:"The owner's local date"`
	WeekNumber int    `json:"week_number" doc:"Its ISO week"`
	Correction
}

// Add logs a correction that was made at a time, and tells nobody.
func (l *Log) Add(ctx context.Context, c Correction, at time.Time) (Row, error) {
	all := c.Source + c.OriginalPlan + c.Correction + c.ReasonTag + strings.Join(c.DeferredGids, ",")
	switch {
	case strings.TrimSpace(c.Correction) == "":
		return Row{}, change.Errorf(change.ErrInvalid, "the correction is empty").Hintf("say what was done instead")
	case strings.ContainsRune(all, 0):
		return Row{}, change.Errorf(change.ErrInvalid, "the correction holds a NUL character").Hintf("remove it")
	case len(all) > mostBytes:
		return Row{}, change.Errorf(change.ErrTooLarge, "the correction is past the limit of %d KiB", mostBytes>>10).Hintf("shorten it")
	}
	at = at.In(l.Zone())
	_, week := at.ISOWeek()
	if err := store.New(l.Pool).InsertCorrection(ctx, store.InsertCorrectionParams{
		Date: at, WeekNumber: int32(week), //nolint:gosec // at most 53
		Source: c.Source, OriginalPlan: c.OriginalPlan, Correction: c.Correction,
		DeferredGids: append([]string{}, c.DeferredGids...), ReasonTag: c.ReasonTag,
	}); err != nil {
		return Row{}, fmt.Errorf("log the correction: %w", err)
	}
	return Row{Date: at.Format(time.DateOnly), WeekNumber: week, Correction: c}, nil
}

// Week counts one ISO week's corrections by their reason, which may be empty.
type Week struct {
	Monday  time.Time
	Reasons map[string]int64
}

// Weeks returns so many weeks up to that of now, newest first, with the empty ones.
func (l *Log) Weeks(ctx context.Context, now time.Time, count int) ([]Week, error) {
	now = now.In(l.Zone())
	weeks := make([]Week, count)
	for i := range weeks {
		weeks[i] = Week{time.Date(now.Year(), now.Month(), now.Day()-(int(now.Weekday())+6)%7-7*i, 0, 0, 0, 0, time.UTC), map[string]int64{}}
	}
	rows, err := store.New(l.Pool).CountByWeek(ctx, weeks[count-1].Monday)
	if err != nil {
		return nil, fmt.Errorf("count the corrections: %w", err)
	}
	for _, row := range rows {
		for _, week := range weeks {
			if week.Monday.Equal(row.Monday) {
				week.Reasons[row.Reason] = row.Count
			}
		}
	}
	return weeks, nil
}
