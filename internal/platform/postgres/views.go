package postgres

import (
	"context"
	"fmt"

	"aerie/internal/platform/postgres/store"
)

// LogSchema holds the views through which the owner reads Aerie's own records. It is apart from
// public, so it takes no name there. A backup leaves it out, since a start makes it anew.
const LogSchema = "aerie_log"

const logViews = `
	CREATE SCHEMA IF NOT EXISTS aerie_log;
	COMMENT ON SCHEMA aerie_log IS 'Aerie''s own records, to read.';
	CREATE OR REPLACE VIEW aerie_log.cron_runs AS
		SELECT id, job, due, manual, late, state, cause, output, model, input_tokens, output_tokens, started_at, finished_at FROM aerie.cron_runs;
	CREATE OR REPLACE VIEW aerie_log.model_usage AS SELECT at, purpose, input_tokens, output_tokens, failed FROM aerie.model_usage;
	GRANT USAGE ON SCHEMA aerie_log TO %[1]s, %[2]s;
	GRANT SELECT ON aerie_log.cron_runs, aerie_log.model_usage TO %[1]s, %[2]s`

// makeViews lets the two lesser roles read the runs and the usage. It leaves alone a schema of that name that is the owner's own.
func (db *DB) makeViews(ctx context.Context, writer, reader string) error {
	settled, err := store.New(db.Service).LogViewsAreSettled(ctx, store.LogViewsAreSettledParams{Writer: writer, Reader: reader})
	if err != nil {
		return fmt.Errorf("look for the schema %s: %w", LogSchema, err)
	}
	if settled {
		return nil
	}
	// A user who may make no schema has to do without the views, which nothing depends on.
	if _, err := db.Service.Exec(ctx, fmt.Sprintf(logViews, Quote(writer), Quote(reader))); err != nil && code(err) != noPrivilege {
		return fmt.Errorf("make the views in %s: %w", LogSchema, err)
	}
	return nil
}
