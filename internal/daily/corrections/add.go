package corrections

import (
	"context"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/daily/corrections/store"
)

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
