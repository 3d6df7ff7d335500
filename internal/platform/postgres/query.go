package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/poll"
)

// Limits bounds a query. Each number must be above zero.
type Limits struct {
	Time        time.Duration
	Rows, Bytes int
	// Zone, if set, is the ZoneName that current_date goes by.
	Zone string
	// BuiltIn is for a query whose text is Aerie's own. It is not searched for functions with
	// effects, and its connection may serve another query.
	BuiltIn bool
}

// ZoneName names a time's zone to Postgres. It falls back on the offset for a zone with no
// name, which POSIX counts westwards.
func ZoneName(now time.Time) string {
	if name := now.Location().String(); name != "Local" {
		return name
	}
	return "LOCAL" + strings.NewReplacer("+", "-", "-", "+").Replace(now.Format("-07:00"))
}

// Result is a query's answer. Its JSON form is public.
type Result struct {
	Columns []Column `json:"columns"`
	// Rows holds each value as Postgres writes it, and nil for NULL.
	Rows [][]*string `json:"rows"`
	// Truncated names the limit that left rows out, or is "".
	Truncated string `json:"truncated,omitempty"`
}

// Column is a column of a Result.
type Column struct {
	Name string `json:"name"`
	// TypeID is the type's oid, which pgtype has names for.
	TypeID uint32 `json:"type_id"`
}

// Numeric reports whether the column holds numbers.
func (c Column) Numeric() bool {
	switch c.TypeID {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID, pgtype.OIDOID:
		return true
	}
	return false
}

// Query runs one statement that returns rows, from anyone, as the reading role. Nothing
// that it does is kept, and unless it is built in, its connection serves no one after it.
func (db *DB) Query(ctx context.Context, query string, limits Limits) (Result, error) {
	if strings.ContainsRune(query, 0) {
		return Result{}, change.Errorf(change.ErrInvalid, "the query holds a NUL character").Hintf("remove it")
	}
	pooled, err := cmp.Or(db.queries, db.Reader).Acquire(ctx)
	if err != nil {
		return Result{}, err
	}
	defer pooled.Release()
	conn := pooled.Conn().PgConn()
	if !limits.BuiltIn {
		defer conn.Close(context.WithoutCancel(ctx))
		if err := refuseEffects(ctx, pooled.Conn(), query); err != nil {
			return Result{}, err
		}
	}

	// A function can catch the server's own timeout, so this side keeps the time too.
	timed, cancel := context.WithTimeout(ctx, limits.Time+250*time.Millisecond)
	defer cancel()
	result, err := read(timed, conn, query, limits)
	late := timed.Err() != nil
	// Closing alone would free the session's locks only some time later.
	if conn.IsBusy() || conn.Exec(timed, "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()").Close() != nil {
		db.endReader(ctx, conn.PID())
	}
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case code(err) == adminShutdown && db.Reader.Ping(ctx) == nil:
		return Result{}, change.Errorf(change.ErrUnavailable, "the query was ended, as happens when an approved change needs its table").Hintf("run it again")
	case late || code(err) == queryCanceled:
		return Result{}, change.Errorf(change.ErrInvalid, "the query was stopped: its time limit is %s", limits.Time).
			Hintf("narrow it with WHERE or LIMIT, or run it in aerie psql")
	}
	return Result{}, explain(err, query)
}

// read leaves conn busy when it stops at a limit.
func read(ctx context.Context, conn *pgconn.PgConn, query string, limits Limits) (Result, error) {
	// After the transaction's first query, it cannot be made read-write.
	begin := fmt.Sprintf("BEGIN READ ONLY; SET LOCAL client_encoding = 'UTF8'; SET LOCAL statement_timeout = %d; SELECT", max(limits.Time.Milliseconds(), 1))
	if limits.Zone != "" {
		begin += "; SET LOCAL timezone = " + Quote(limits.Zone)
	}
	if err := conn.Exec(ctx, begin).Close(); err != nil {
		return Result{}, err
	}
	statement, err := conn.Prepare(ctx, "", query, nil)
	switch {
	case err != nil:
		return Result{}, err
	case len(statement.Fields) == 0: // such as COMMIT, PREPARE TRANSACTION, DO and COPY
		return Result{}, change.Errorf(change.ErrInvalid, "this is not a query: only a statement that returns rows is run, and it can only read").Hintf(toWrite)
	case statement.Fields[0].Name == "QUERY PLAN" && createsATable.MatchString(query):
		// EXPLAIN ANALYZE creates a temporary table even in a read-only transaction.
		return Result{}, change.Errorf(change.ErrInvalid, "a read query may not explain a statement with CREATE or INTO").Hintf("explain the SELECT alone")
	case len(statement.ParamOIDs) > 0:
		return Result{}, change.Errorf(change.ErrInvalid, "the query has a parameter, such as $1").Hintf("write its value in the query")
	}
	result := Result{Rows: [][]*string{}}
	for _, field := range statement.Fields {
		result.Columns = append(result.Columns, Column{Name: field.Name, TypeID: field.DataTypeOID})
	}
	tooLarge := fmt.Sprintf("the limit of %d bytes was reached", limits.Bytes)
	conn.Frontend().SetMaxBodyLen(max(limits.Bytes, 1<<16)) // or one huge row would be held in memory whole
	rows := conn.ExecPrepared(ctx, "", nil, nil, nil)
	for size := 0; rows.NextRow(); {
		row := make([]*string, len(result.Columns))
		for i, value := range rows.Values() {
			if size += len(value) + 4; value != nil { // as on the wire, where NULL has a length too
				row[i] = new(string(value))
			}
		}
		switch {
		case len(result.Rows) == limits.Rows:
			result.Truncated = fmt.Sprintf("the limit of %d rows was reached", limits.Rows)
			return result, nil
		case size > limits.Bytes:
			result.Truncated = tooLarge
			return result, nil
		}
		result.Rows = append(result.Rows, row)
	}
	_, err = rows.Close()
	if _, huge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); huge {
		result.Truncated, err = tooLarge, nil
	}
	return result, err
}

// endReader stops a query, which the server would run on with nobody listening. It logs in
// anew, since the pool may be full of such queries.
func (db *DB) endReader(ctx context.Context, pid uint32) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, db.Reader.Config().ConnConfig)
	if err != nil {
		return // statement_timeout still stands
	}
	defer conn.Close(ctx)
	// The function can wait by itself, but looks only ten times a second. It returns no row once the session has ended.
	_ = poll.Until(ctx, func() bool {
		ended, err := conn.Exec(ctx, "SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_get_activity($1)", pid)
		return err != nil || ended.RowsAffected() == 0
	})
}

const toWrite = "to change something, use aerie propose --sql FILE, or aerie psql"

// explain gives Postgres's own message, and its place in the query.
func explain(err error, query string) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || Down(err) || DiskFault(err) {
		return err
	}
	message, hint := e.Message, "correct the query"
	if characters := []rune(query); e.Position > 0 {
		line, column := text.Position(query, len(string(characters[:min(int(e.Position)-1, len(characters))])))
		message += fmt.Sprintf(" (line %d, column %d)", line, column)
	}
	if e.Detail != "" {
		message += ": " + e.Detail
	}
	switch {
	case e.Code == noPrivilege:
		hint = "the reading role can only read public; if a table there is closed to it, run aerie adopt"
	case e.Code == "25006": // a write in a read-only transaction
		hint = toWrite
	case e.Routine == "exec_parse_message":
		hint = "send one statement at a time"
	}
	return change.Errorf(change.ErrInvalid, "%s", text.Clip(message, 2000)).Hintf("%s", cmp.Or(e.Hint, hint))
}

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
