package corrections

import (
	"context"
	"fmt"
	"time"

	"aerie/internal/daily/corrections/store"
)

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
