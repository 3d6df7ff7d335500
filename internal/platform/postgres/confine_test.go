package postgres_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

var roomy = postgres.Limits{Time: time.Minute, Rows: 10, Bytes: 10_000}

func await(t *testing.T, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, poll.Until(ctx, done))
}

func TestAQueryCanOnlyRead(t *testing.T) {
	for _, service := range []string{"a superuser", "no superuser"} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			address := pgtest.Database(t)
			if service == "no superuser" {
				address = handOver(t, address, "CREATEROLE")
			}
			db := open(t, address)
			for query, words := range map[string]string{
				"SELECT pg_advisory_xact_lock(7421, 1)":                        "may not name pg_advisory_xact_lock,",
				"SELECT PG_CATALOG.Pg_Try_Advisory_Lock /* */ (7421, 0)":       "may not name pg_try_advisory_lock,",
				"SELECT (1::bigint).pg_advisory_lock_shared":                   "may not name pg_advisory_lock_shared,",
				`SELECT U&"pg_advisory_l\006Fck"(1)`:                           "Unicode escapes",
				"SELECT query_to_xml('SELECT pg_adv' || 'x', true, true, '')":  "may not name query_to_xml,",
				"SELECT ts_stat('SELECT 1')":                                   "may not name ts_stat,",
				`SELECT "pg_logical_emit_message"(false, 'a', 'b')`:            "may not name pg_logical_emit_message,",
				"SELECT lo_from_bytea(0, 'a')":                                 "may not name lo_from_bytea,",
				"SELECT pg_notify('aerie.river_control', '{}')":                "may not name pg_notify,",
				"SELECT txid_current()":                                        "may not name txid_current,",
				"SELECT pg_terminate_backend(pg_backend_pid())":                "may not name pg_terminate_backend,",
				"EXPLAIN ANALYZE CREATE TEMP TABLE mine AS SELECT 1":           "may not explain",
				"EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1 INTO TEMP TABLE mine": "may not explain",
				"CREATE TEMP TABLE mine AS SELECT 1":                           "not a query",
				"NOTIFY anyone":                                                "not a query",
				"LOCK tasks":                                                   "not a query",
				"SELECT gid FROM tasks FOR UPDATE":                             "read-only",
				"SELECT set_config('temp_file_limit', '-1', false)":            "permission denied",
			} {
				_, err := db.Query(t.Context(), query, roomy)
				refusal(t, err, change.ErrInvalid, words)
			}
			for _, query := range []string{
				"SELECT random(), gen_random_uuid(), clock_timestamp(), pg_total_relation_size('tasks'), 'create a system' FROM tasks TABLESAMPLE system (1)",
				"EXPLAIN ANALYZE SELECT created_at FROM tasks",
			} {
				_, err := db.Query(t.Context(), query, roomy)
				must(t, err)
			}
		})
	}
}

func TestAQuerysTemporaryFilesAreLimited(t *testing.T) {
	t.Parallel()
	_, err := open(t, pgtest.Database(t)).Query(t.Context(), "SELECT count(*) FROM (SELECT repeat('x', 100000) || n FROM generate_series(1, 4000) n ORDER BY -n) sorted WHERE sorted IS NOT NULL", roomy)
	refusal(t, err, change.ErrInvalid, "exceeds temp_file_limit (262144kB)")

	t.Log("a service that is no superuser needs the right to set the limit")
	admin := pgtest.Database(t)
	user := handOver(t, admin, "CREATEROLE")
	for _, want := range []string{"-1", "256MB"} {
		db := open(t, user)
		result, err := db.Query(t.Context(), "SHOW temp_file_limit", roomy)
		must(t, err)
		if got := *result.Rows[0][0]; got != want {
			t.Errorf("the limit is %s, want %s", got, want)
		}
		db.Close()
		pgtest.Exec(t, admin, "GRANT SET ON PARAMETER temp_file_limit TO "+role(db.Service))
	}
}

func TestThePrivateServersLogIsBounded(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	dir := t.TempDir()
	log := filepath.Join(dir, "postgres.log")
	server, err := postgres.StartPrivate(t.Context(), filepath.Join(dir, "postgres"), log, pgtest.Binaries(), silent)
	must(t, err)
	defer server.Stop()
	pgtest.Exec(t, server.URL, "DO $$BEGIN FOR i IN 1..30 LOOP RAISE LOG '%', repeat('x', 1000000); END LOOP; END$$")
	size := func(path string) int64 {
		info, err := os.Stat(path)
		if err != nil {
			return -1
		}
		return info.Size()
	}
	await(t, func() bool { return size(log) <= 8<<20 && size(log+".1") == 8<<20 })
}
