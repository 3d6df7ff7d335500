package status

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed sample.sql
var sample string

// Seed adds sample tasks and a week of activity around today, unless there are tasks.
// The pool is the SQL role's.
func Seed(ctx context.Context, pool *pgxpool.Pool, today time.Time) error {
	if _, err := pool.Exec(ctx, sample, today.Format(time.DateOnly)); err != nil {
		return fmt.Errorf("add the sample tasks and activity: %w", err)
	}
	return nil
}
