package activity

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// The methods here write made-up rows as a sync would, so m.Pool must be on a throwaway copy.

// TryPlace writes ActivityWatch's row of sync_state, and reads it back.
func (m *Mirror) TryPlace(ctx context.Context) error {
	if err := m.Recount(ctx); err != nil {
		return err
	}
	_, err := m.watermark(ctx, m.Now())
	return err
}

// TryDays counts two days, and then counts them again with another result.
func (m *Mirror) TryDays(ctx context.Context) error {
	today := date(m.Now(), m.Zone)
	var batch pgx.Batch
	for _, totals := range []map[string]time.Duration{{Unclassified: time.Second, strings.Repeat("trial ", 20): 12 * time.Hour}, {Unclassified: 1500 * time.Millisecond}} {
		replaceDay(&batch, today.AddDate(0, 0, -1), totals)
		replaceDay(&batch, today, totals)
	}
	return m.Pool.SendBatch(ctx, &batch).Close()
}
