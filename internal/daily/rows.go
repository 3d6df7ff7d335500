package daily

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/platform/postgres"
)

const largestRow = 16 << 10

type rowArguments struct {
	Table string `json:"table"`
	// Only the table knows the values' types, so Postgres checks them.
	Values map[string]any `json:"values" jsonschema:"By column name. Leave out those that have a default"`
}

type removeArguments struct {
	Number int64 `json:"number"`
}

// logTablesInWords names the tables for the tool's description. `aerie mcp` lists the tools with no settings at hand.
func (d *Daily) logTablesInWords() string {
	if d.Live == nil || len(d.Settings().Agent.LogTables) == 0 {
		return " It works on the tables that Eagle made, and on those in agent.log_tables of aerie.yaml."
	}
	return " The tables: " + strings.Join(d.Settings().Agent.LogTables, ", ") + ", and those that Eagle made."
}

// inZone runs work as the role that owns the owner's tables, with times read and written in a zone.
func (d *Daily) inZone(ctx context.Context, zone string, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, d.DB.SQL, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT set_config('timezone', $1, true), set_config('statement_timeout', '10s', true)`, zone); err != nil {
			return err
		}
		return work(tx)
	})
}

func (s toolSet) addRow(ctx context.Context, in rowArguments) (string, error) {
	values, err := change.Encode(in.Values)
	name := strings.TrimPrefix(in.Table, "public.")
	allowed := slices.Contains(s.Settings().Agent.LogTables, name)
	if !allowed && err == nil {
		allowed, err = s.Gate.MadeLogTable(ctx, name)
	}
	switch {
	case err != nil:
		return "", err
	case !allowed:
		return "", change.Errorf(change.ErrForbidden, "%q is not in agent.log_tables", text.Clip(name, 80)).
			Hintf("use propose_sql. The owner can allow rows without a card by adding the table to log_tables under agent in aerie.yaml")
	case len(in.Values) == 0 || len(values) > largestRow:
		return "", change.Errorf(change.ErrInvalid, "a row has at least one value, and at most %d KiB", largestRow>>10).Hintf("%s", s.columnsOf(ctx, name))
	default:
		in.Table = name
	}
	var columns []string
	for _, name := range slices.Sorted(maps.Keys(in.Values)) {
		columns = append(columns, postgres.Quote(name))
	}
	insert := fmt.Sprintf(`INSERT INTO public.%[1]s AS added (%[2]s) SELECT %[2]s FROM jsonb_populate_record(NULL::public.%[1]s, $1::text::jsonb) RETURNING to_jsonb(added.*)::text`,
		postgres.Quote(in.Table), strings.Join(columns, ", "))
	var number int64
	var stored string
	zone := postgres.ZoneName(s.LocalNow())
	// The row is kept only if the way to take it back is.
	err = s.inZone(ctx, zone, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, insert, string(values)).Scan(&stored); err != nil {
			return err
		}
		return s.DB.Service.QueryRow(ctx, `INSERT INTO aerie.added_rows (table_name, content, zone, actor, at) VALUES ($1, $2::text::jsonb, $3, $4, $5) RETURNING id`,
			in.Table, stored, zone, s.from.Actor.ID, s.Now()).Scan(&number)
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !postgres.Down(err) {
		return "", change.Errorf(change.ErrInvalid, "no row was added: %s", text.Line(refusal.Message, 500)).Hintf("%s", s.columnsOf(ctx, in.Table))
	}
	if err != nil {
		return "", err
	}
	said := fmt.Sprintf("Logged in %s: %s. To take it back, say: remove row %d", in.Table, text.Line(stored, 400), number)
	if s.from.Chat == "" {
		return said, nil
	}
	if err := s.Notify(ctx, change.Notice{Key: fmt.Sprint("row ", number), To: s.from, OnlyThere: true, Text: said}); err != nil {
		return said, nil //nolint:nilerr // An error would have the model add the row again, so it is left to pass this on.
	}
	return "Aerie has told the owner this, so do not repeat it: " + said, nil
}

func (d *Daily) columnsOf(ctx context.Context, table string) string {
	var columns *string
	err := d.DB.SQL.QueryRow(ctx, `
		SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod), CASE WHEN atthasdef OR attidentity <> '' THEN '(has a default)' WHEN attnotnull THEN '(required)' END), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`, "public."+postgres.Quote(table)).Scan(&columns)
	if err != nil || columns == nil {
		return "make the table with propose_sql"
	}
	return "its columns are: " + *columns
}

// removeRow deletes one row that add_row added, if that is still as it was. Only the owner may remove another's.
func (d *Daily) removeRow(ctx context.Context, asked feature.Asked, number int64) (said string, err error) {
	err = pgx.BeginFunc(ctx, d.DB.Service, func(record pgx.Tx) error {
		var table, content, zone string
		err := record.QueryRow(ctx, `SELECT table_name, content::text, zone FROM aerie.added_rows WHERE id = $1 AND content IS NOT NULL AND ($2 OR actor = $3) FOR UPDATE`,
			number, asked.From.Actor.Owner, asked.From.Actor.ID).Scan(&table, &content, &zone)
		if errors.Is(err, pgx.ErrNoRows) {
			return change.Errorf(change.ErrConflict, "there is no logged row %d to remove", number).Hintf("use the number from the message that said it was logged")
		}
		if err != nil {
			return err
		}
		if _, err := record.Exec(ctx, `UPDATE aerie.added_rows SET content = NULL WHERE id = $1`, number); err != nil {
			return err
		}
		said = fmt.Sprintf("Removed from %s: %s", table, text.Line(content, 400))
		return d.inZone(ctx, zone, func(tx pgx.Tx) error {
			// The table may have no key, and may have gained columns since.
			deleted, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM public.%[1]s WHERE (tableoid, ctid) =
				(SELECT tableoid, ctid FROM public.%[1]s logged WHERE to_jsonb(logged.*) || $1::text::jsonb = to_jsonb(logged.*) LIMIT 1)`, postgres.Quote(table)), content)
			if _, refused := errors.AsType[*pgconn.PgError](err); refused && !postgres.Down(err) {
				return change.Errorf(change.ErrConflict, "row %d was not removed: %s", number, text.Line(err.Error(), 300)).Hintf("ask for it to be deleted with SQL")
			}
			if err == nil && deleted.RowsAffected() == 0 {
				return change.Errorf(change.ErrConflict, "row %d has been changed or deleted since, so nothing was removed", number).Hintf("ask for it to be deleted with SQL")
			}
			return err
		})
	})
	if err != nil {
		return "", err
	}
	return said, nil
}
