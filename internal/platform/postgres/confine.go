package postgres

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
)

// queryTempFiles is how much each process of a read query may write to temporary files.
const queryTempFiles = "256MB"

// A read-only transaction may still take advisory locks, write WAL and signal other sessions.
// Postgres marks a function that has such an effect as volatile, so those are refused, apart
// from a few harmless ones. The stable ones listed here take a transaction id or run SQL that
// is given as text. The owner's own functions were approved, and are not looked at.
const listForbiddenFunctions = `
SELECT DISTINCT lower(proname) FROM pg_proc p
WHERE (pronamespace = 'pg_catalog'::regnamespace OR oid IN (SELECT objid FROM pg_depend WHERE classid = p.tableoid AND deptype = 'e'))
  AND NOT 'internal'::regtype = ANY (proargtypes)
  AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
  AND (provolatile = 'v' OR proname ~ '^(txid_current|pg_current_xact_id|crosstab\d?|connectby|xpath_table)$')
  AND proname !~ '^(random.*|gen_random_.*|uuid.*|array_s.*|clock_timestamp|timeofday|nextval|set_config|pg_sleep.*|pg_.*_size)$'`

var (
	word          = regexp.MustCompile(`[a-z_][a-z0-9_]*`)
	createsATable = regexp.MustCompile(`(?i)\b(?:create|into)\b`)
)

// refuseEffects refuses a query that names a function with an effect beyond its result.
//
// It goes by the text, since only a superuser could take those functions away from the reading
// role, and only by taking them from all of the owner's other roles too. The role can define
// nothing, so a query has to spell out what it calls.
func refuseEffects(ctx context.Context, conn *pgx.Conn, query string) error {
	query = strings.ToLower(query)
	if strings.Contains(query, `u&"`) {
		return change.Errorf(change.ErrInvalid, `a read query may not write a name with Unicode escapes, as in U&"..."`).Hintf("write the name itself")
	}
	rows, _ := conn.Query(ctx, listForbiddenFunctions+" AND lower(proname) = ANY ($1)", pgx.QueryExecModeExec, word.FindAllString(query, -1))
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("look up the query's functions: %w", err)
	}
	if len(names) > 0 {
		return change.Errorf(change.ErrInvalid, "a read query may not name %s, which can do more than read", strings.Join(names, " or ")).
			Hintf("leave that word out, even from strings and comments, or use aerie psql")
	}
	return nil
}

// LimitTempFiles bounds the temporary files of a role's new sessions in one database.
// It does nothing where the service's role may not set temp_file_limit.
func (db *DB) LimitTempFiles(ctx context.Context, role, database, size string) error {
	_, err := db.Service.Exec(ctx, fmt.Sprintf("ALTER ROLE %s IN DATABASE %s SET temp_file_limit = '%s'", Quote(role), Quote(database), size))
	if err != nil && code(err) != noPrivilege {
		return fmt.Errorf("limit the temporary files of %s: %w", role, err)
	}
	return nil
}

// PreferOverReaders ends each read query that keeps the session pid waiting for a lock, until
// stop is called.
func (db *DB) PreferOverReaders(ctx context.Context, pid uint32) (stop func()) {
	return poll.Every(ctx, 250*time.Millisecond, func(ctx context.Context) {
		// After an error the next round tries again, and the session's lock timeout still stands.
		_, _ = db.Reader.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE usename = current_user AND pid = ANY (pg_blocking_pids($1))`, pid)
	})
}
