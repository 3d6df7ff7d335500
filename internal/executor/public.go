package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/executor/store"
)

// public.executor_runs may be the owner's own, with other types and only the fixed columns. So
// its statements are not generated, and a row goes through the table's own row type.

// publicRow is a run as that table has it. What is empty becomes NULL.
type publicRow struct {
	ID            string    `json:"id"`
	State         string    `json:"state"`
	Repository    string    `json:"repository"`
	Task          string    `json:"task"`
	TaskGid       string    `json:"task_gid,omitempty"`
	PromptVersion string    `json:"prompt_version"`
	LogPath       string    `json:"log_path"`
	PatchPath     string    `json:"patch_path,omitempty"`
	Branch        string    `json:"branch,omitempty"`
	Error         string    `json:"error,omitempty"`
	UpdatedAt     time.Time `json:"updated_at"`
}

func addPublicRow(ctx context.Context, tx pgx.Tx, now time.Time) (id string, err error) {
	err = tx.QueryRow(ctx, `INSERT INTO public.executor_runs (state, updated_at) VALUES ('queued', $1::timestamptz) RETURNING id::text`, now).Scan(&id)
	if err != nil {
		return "", change.Errorf(change.ErrConflict, "executor_runs does not take a new row: %v", err).
			Hintf("propose SQL that gives its id, and each other column that must not be null, a default")
	}
	return id, nil
}

// copyOut brings a run's public row up to date, in the columns that the table has.
func (e *Executor) copyOut(ctx context.Context, row store.AerieRun) error {
	if row.Copied == row.Version {
		return nil
	}
	r := e.view(row)
	encoded, err := json.Marshal(publicRow{row.RowID, r.State, r.Repository, r.Task, r.TaskGid, r.PromptVersion, r.LogPath, r.PatchPath, r.Branch, r.Error, r.UpdatedAt})
	if err != nil {
		return err
	}
	rows, _ := e.DB.SQL.Query(ctx, `SELECT format('%1$I = fresh.%1$I', attname) FROM pg_attribute
		WHERE attrelid = 'public.executor_runs'::regclass AND NOT attisdropped AND (attname IN ('state', 'updated_at') OR (
			attname IN ('repository', 'task', 'task_gid', 'prompt_version', 'log_path', 'patch_path', 'branch', 'error') AND atttypid = 'text'::regtype AND NOT attnotnull))`)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil {
		_, err = e.DB.SQL.Exec(ctx, `UPDATE public.executor_runs r SET `+strings.Join(columns, ", ")+`
			FROM jsonb_populate_record(NULL::public.executor_runs, $1::text::jsonb) fresh WHERE r.id = fresh.id`, string(encoded))
	}
	if err != nil {
		return fmt.Errorf("copy run %d to executor_runs: %w", row.ID, err)
	}
	return e.store().Copied(ctx, store.CopiedParams{ID: row.ID, Version: row.Version})
}
