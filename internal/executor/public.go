package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/executor/store"
)

// public.executor_runs may be the owner's own, with other types and only the fixed columns. So
// its statements are not generated, and a row goes through the table's own row type.

// publicRow is a run under the id that it has in that table. A field that its JSON leaves out becomes NULL.
type publicRow struct {
	Run
	ID string `json:"id"`
}

func insertPublicRow(ctx context.Context, tx pgx.Tx, now time.Time) (id string, err error) {
	err = tx.QueryRow(ctx, `INSERT INTO public.executor_runs (state, updated_at) VALUES ('queued', $1::timestamptz) RETURNING id::text`, now).Scan(&id)
	return id, err
}

// copyOut brings a run's public row up to date.
func (e *Executor) copyOut(ctx context.Context, row store.AerieRun) error {
	if row.Copied == row.Version {
		return nil
	}
	if err := updatePublicRow(ctx, e.DB.SQL, publicRow{e.view(row), row.RowID}); err != nil {
		return fmt.Errorf("copy run %d to executor_runs: %w", row.ID, err)
	}
	return e.store().Copied(ctx, store.CopiedParams{ID: row.ID, Version: row.Version})
}

// textColumns gives an assignment for each optional column that holds text. The cast cuts a value
// to the column's length, and a column that must not be null keeps what it has in place of a NULL.
const textColumns = `
	SELECT format('%1$I = coalesce(($1::jsonb ->> %1$L)::%2$s, %3$s)',
		attname, format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN format('r.%I', attname) ELSE 'NULL' END)
	FROM pg_attribute
	WHERE attrelid = 'public.executor_runs'::regclass AND NOT attisdropped AND attgenerated = '' AND atttypid IN ('text'::regtype, 'varchar'::regtype)
		AND attname IN ('repository', 'task', 'task_gid', 'prompt_version', 'log_path', 'patch_path', 'branch', 'error')`

// updatePublicRow fills in the columns that the table has.
func updatePublicRow(ctx context.Context, pool *pgxpool.Pool, row publicRow) error {
	rows, _ := pool.Query(ctx, textColumns)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	columns = append(columns, "state = fresh.state", "updated_at = fresh.updated_at")
	_, err = pool.Exec(ctx, `UPDATE public.executor_runs r SET `+strings.Join(columns, ", ")+`
		FROM jsonb_populate_record(NULL::public.executor_runs, (
			SELECT jsonb_object_agg(key, value) FROM jsonb_each($1::jsonb) WHERE key IN ('id', 'state', 'updated_at'))) fresh
		WHERE r.id = fresh.id`, row)
	return err
}

// TryWrites takes two made-up runs through every state, and checks that their rows say what
// happened. pool must be on a throwaway copy.
func TryWrites(ctx context.Context, pool *pgxpool.Pool, now time.Time) error {
	long := strings.Repeat("trial ", 1000)
	for range 2 {
		row := publicRow{Run: Run{Repository: long[:100], Task: long, TaskGid: "1", PromptVersion: "1", LogPath: "1.log", Branch: "aerie/run-1", UpdatedAt: now}}
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			row.ID, err = insertPublicRow(ctx, tx, now)
			return err
		})
		if err != nil {
			return err
		}
		for _, row.State = range []string{Queued, Running, Testing, AwaitingApproval, Blocked, Complete, Abandoned} {
			if row.State == Abandoned {
				row.Error = long
			}
			if err := updatePublicRow(ctx, pool, row); err != nil {
				return err
			}
		}
		var whole bool
		err = pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM public.executor_runs WHERE id::text = $1 AND repository::text = $2 AND task::text = $3 AND error::text = $3)`,
			row.ID, row.Repository, long).Scan(&whole)
		if err != nil {
			return err
		}
		if !whole {
			return errors.New("a run's row does not keep its whole task, repository and error")
		}
	}
	return nil
}
