package postgres_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func TestQuery(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	db := open(t, admin)
	limits := postgres.Limits{Time: time.Minute, Rows: 3, Bytes: 1000}
	allowed(t, db.SQL, correction, "CREATE SEQUENCE counter", "GRANT ALL ON counter TO PUBLIC",
		"CREATE FUNCTION take_lock(key int) RETURNS void LANGUAGE sql AS 'SELECT pg_advisory_lock(key)'",
		`CREATE FUNCTION stubborn() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
			LOOP BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN END; END LOOP; END $$`)
	leftovers := "SELECT (SELECT count(*) FROM pg_stat_activity WHERE usename = r.rolname AND state <> 'idle'), rolconfig, " +
		"(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 4242) FROM pg_roles r WHERE rolname = '" + role(db.Reader) + "'"

	t.Run("values", func(t *testing.T) {
		result, err := db.Query(t.Context(), "SELECT week_number AS n, '' AS empty, NULL::date AS none, deferred_gids AS gids FROM corrections_log; -- all", limits)
		must(t, err)
		got, err := json.Marshal(result)
		must(t, err)
		const want = `{"columns":[{"name":"n","type_id":23},{"name":"empty","type_id":25},{"name":"none","type_id":1082},{"name":"gids","type_id":1009}],"rows":[["53","",null,"{1,2}"]]}`
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	t.Run("refusals", func(t *testing.T) {
		for query, words := range map[string]string{
			"SELECT 'é',\n  'é', nope FROM tasks": `column "nope" does not exist (line 2, column 8)`,
			"SELECT 1; SELECT 2":                  "one statement at a time",
			"SELECT $1::int":                      "has a parameter",
			"SELECT 1\x00":                        "NUL",
			"":                                    "not a query",
			"COMMIT":                              "not a query",
			"ALTER ROLE CURRENT_USER SET work_mem = 99":                      "not a query",
			"COPY tasks TO STDOUT":                                           "not a query",
			"DELETE FROM corrections_log RETURNING id":                       "aerie propose --sql",
			"SELECT nextval('counter')":                                      "read-only",
			"SELECT * FROM aerie.logins":                                     "permission denied",
			"SELECT take_lock(4242), 1/(n - 1) FROM generate_series(0, 1) n": "division by zero",
			"SELECT set_config('transaction_read_only', 'off', true)":        "before any query",
		} {
			_, err := db.Query(t.Context(), query, limits)
			refusal(t, err, change.ErrInvalid, words)
		}
		is(t, admin, leftovers, "0||0")
	})
	t.Run("nothing reaches the next user", func(t *testing.T) {
		_, err := db.Query(t.Context(), "SELECT take_lock(4242), set_config('my.mark', 'left', false)", limits)
		must(t, err)
		is(t, admin, leftovers, "0||0")
		result, err := db.Query(t.Context(), "SELECT current_setting('my.mark', true)", limits)
		if must(t, err); result.Rows[0][0] != nil {
			t.Errorf("the next query saw the setting %q", *result.Rows[0][0])
		}
	})
	t.Run("size", func(t *testing.T) {
		for _, c := range []struct {
			query, limit string
			rows         int
		}{
			{"SELECT generate_series(1, 3)", "", 3},
			{"SELECT take_lock(4242), generate_series(1, 1e12)", "3 rows", 3},
			{"SELECT repeat('x', 400) FROM generate_series(1, 3)", "1000 bytes", 2},
			{"SELECT repeat('x', n) FROM unnest('{1,1000000}'::int[]) n", "1000 bytes", 1},
		} {
			result, err := db.Query(t.Context(), c.query, limits)
			if must(t, err); len(result.Rows) != c.rows || !strings.Contains(result.Truncated, c.limit) || (c.limit == "") != (result.Truncated == "") {
				t.Errorf("%s: got %d rows and %q, want %d and %q", c.query, len(result.Rows), result.Truncated, c.rows, c.limit)
			}
			is(t, admin, leftovers, "0||0")
		}
	})
	t.Run("time", func(t *testing.T) {
		for _, query := range []string{"SELECT set_config('statement_timeout', '0', false), pg_sleep(600)", "SELECT stubborn()"} {
			_, err := db.Query(t.Context(), query, postgres.Limits{Time: 100 * time.Millisecond, Rows: 1, Bytes: 100})
			refusal(t, err, change.ErrInvalid, "time limit is 100ms")
			is(t, admin, leftovers, "0||0")
		}
	})
}
