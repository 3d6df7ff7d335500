package schema

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
)

// lane is a queue of rehearsals, of which one runs at a time. There are several,
// so that a slow script that nobody has approved holds up only others of its own kind.
type lane int

const (
	agentLane    lane = iota // what an agent or a task proposes
	ownerLane                // what the owner proposes, undoes or retries
	approvalLane             // what has just been given a yes
	trialLane                // what Aerie tries of its own writes
	laneCount
)

// laneFor picks the lane of a new proposal. One that replaces an approved script is planned while
// that approval is in hand, and so stays in its lane.
func (t *Target) laneFor(req change.Request) lane {
	replaced := t.replaced.Load()
	switch {
	case replaced != nil && *replaced == req.SQL && t.replaced.CompareAndSwap(replaced, nil):
		return approvalLane
	case req.Origin.Actor.Owner || req.Origin.Actor.Approver:
		return ownerLane
	}
	return agentLane
}

// OnCopy calls work with the login to a throwaway copy of public, which it may change as it likes.
func (t *Target) OnCopy(ctx context.Context, work func(*pgx.ConnConfig) error) error {
	return t.inLane(ctx, trialLane, func(s stage) error { return work(s.login) })
}

// inLane waits for its turn, calls work with a fresh copy, and removes the copy.
func (t *Target) inLane(ctx context.Context, l lane, work func(stage) error) error {
	t.lanes[l].Lock()
	defer t.lanes[l].Unlock()
	prefix, err := t.prefix(ctx)
	if err != nil {
		return err
	}
	prefix = fmt.Sprintf("%s%d_", prefix, l)
	s, err := t.build(ctx, prefix, t.live("aerie rehearsal"))
	if err == nil {
		err = work(s)
	}
	if err := t.removeCopies(context.WithoutCancel(ctx), prefix); err != nil {
		return err
	}
	return err
}

// stage is a throwaway database, and a throwaway role of the same name that owns its public.
// Like the SQL role, that role does not own its database.
type stage struct {
	login         *pgx.ConnConfig
	structureOnly bool
	// prefix begins its name, and flaws are what could not be copied quite as it was.
	prefix string
	flaws  []string
}

// prefix begins the names of this database's copies, apart from those of another Aerie
// on the same server.
func (t *Target) prefix(ctx context.Context) (prefix string, err error) {
	err = t.DB.Service.QueryRow(ctx, "SELECT 'aerie_rehearsal_' || oid || '_' FROM pg_database WHERE datname = current_database()").Scan(&prefix)
	return prefix, err
}

// Clean removes every copy and its role, such as those that a crash left. No rehearsal may be running.
func (t *Target) Clean(ctx context.Context) error {
	prefix, err := t.prefix(ctx)
	if err != nil {
		return err
	}
	return t.removeCopies(ctx, prefix)
}

func (t *Target) removeCopies(ctx context.Context, prefix string) error {
	rows, _ := t.DB.Service.Query(ctx, `SELECT rolname FROM pg_roles WHERE starts_with(rolname, $1)
		UNION SELECT datname FROM pg_database WHERE starts_with(datname, $1)`, prefix)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, name := range names {
		// FORCE ends a script that is still running, even one that catches a cancel.
		for _, statement := range []string{"DROP DATABASE IF EXISTS %s WITH (FORCE)", "DROP ROLE IF EXISTS %s"} {
			if err == nil {
				_, err = t.DB.Service.Exec(ctx, fmt.Sprintf(statement, postgres.Quote(name)))
			}
		}
	}
	if err != nil {
		return fmt.Errorf("remove a rehearsal's copy: %w", err)
	}
	return nil
}

// build makes a stage with a copy of the public that source owns. The stage's name begins with prefix.
// The caller removes it, also after an error.
func (t *Target) build(ctx context.Context, prefix string, source *pgx.ConnConfig) (_ stage, err error) {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	s := stage{login: t.live("aerie rehearsal"), prefix: prefix}
	name := prefix + strings.ToLower(rand.Text()[:8])
	s.login.Database, s.login.User, s.login.Password = name, name, rand.Text()
	if s.structureOnly, err = t.create(ctx, s.login, source); err != nil {
		return s, err
	}
	if err := t.DB.LimitTempFiles(ctx, name, name, rehearsalTempFiles); err != nil {
		return s, err
	}

	file, err := os.CreateTemp("", "aerie-copy-")
	if err != nil {
		return s, err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil { // at once, so that a crash leaves nothing
		return s, err
	}
	// A dump that named public would lack the casts, which belong to no schema. So this one names the others.
	args := []string{"--format=custom", "--compress=1", "--no-blobs", "--no-publications", "--no-subscriptions"}
	rows, _ := t.DB.Service.Query(ctx, "SELECT format('--exclude-schema=%I', nspname) FROM pg_namespace WHERE nspname !~ '^(pg_|public$)'")
	if args, err = pgx.AppendRows(args, rows, pgx.RowTo[string]); err != nil {
		return s, fmt.Errorf("list the schemas: %w", err)
	}
	if s.structureOnly {
		args = append(args, "--schema-only")
	}
	release := func() {}
	if source.Database == t.DB.SQL.Config().ConnConfig.Database {
		release = t.HoldScripts()
	}
	err = t.dump(ctx, source, file, args...)
	if release(); err != nil {
		return s, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, 0, math.MaxInt64)), nil }
	service := t.DB.Service.Config().ConnConfig
	service.Database = name
	dump := postgres.Dump{Open: open, Client: t.Client, Login: s.login, Args: postgres.ForOneOwner()}
	if s.flaws, err = dump.LoadPublic(ctx, service, func(entry string) bool { return strings.HasPrefix(entry, "CAST ") }); err != nil {
		return s, change.Errorf(errNotLoaded, "%v", err).Hintf("mend what that names in aerie psql, and try again")
	}
	return s, nil
}

// errNotLoaded is the class of a dump that was made, and could not be loaded.
var errNotLoaded = fmt.Errorf("the copy could not be loaded: %w", change.ErrConflict)

// refuseUnrestorable copies the stage once more, as a backup would be restored. Otherwise a script
// could leave a database of which there can be no backup and no further rehearsal.
func (t *Target) refuseUnrestorable(ctx context.Context, s stage) error {
	again, err := t.build(ctx, s.prefix, s.login)
	if errors.Is(err, errNotLoaded) && ctx.Err() == nil && t.DB.CheckWrite(ctx) == nil {
		return &fault{"after it, a backup of the database would not restore: " + err.Error()}
	}
	if err != nil {
		return err
	}
	for _, flaw := range again.flaws {
		if !slices.Contains(s.flaws, flaw) {
			return &fault{"after it, a backup of the database would not restore as it was: " + flaw}
		}
	}
	return nil
}

// asService connects to a database as the service, for which nothing in public stands in for a built-in function.
func (t *Target) asService(ctx context.Context, database string) (*pgx.Conn, error) {
	login := t.DB.Service.Config().ConnConfig
	login.Database = database
	conn, err := pgx.ConnectConfig(ctx, login)
	if err != nil {
		return nil, fmt.Errorf("enter the database %s: %w", database, err)
	}
	return conn, nil
}

// limitGrowth calls exceeded if the stage grows by more than MostGrowth, until stop is called.
func (t *Target) limitGrowth(ctx context.Context, s stage, exceeded context.CancelCauseFunc) (stop func(), err error) {
	const measure = "SELECT pg_database_size($1::name)"
	var start int64
	if err := t.DB.Service.QueryRow(ctx, measure, s.login.Database).Scan(&start); err != nil {
		return nil, fmt.Errorf("measure the rehearsal's copy: %w", err)
	}
	most := cmp.Or(t.MostGrowth, MostGrowth)
	return poll.Every(ctx, 250*time.Millisecond, func(ctx context.Context) {
		var size int64
		_ = t.DB.Service.QueryRow(ctx, measure, s.login.Database).Scan(&size) // the next round tries again
		if size-start > most {
			exceeded(&fault{fmt.Sprintf("it wrote more than the limit of %d MiB; do less at a time", most>>20)})
		}
	}), nil
}

// create makes the role, and a database like that of source, with its extensions.
func (t *Target) create(ctx context.Context, login, source *pgx.ConnConfig) (tooLarge bool, err error) {
	original, err := t.asService(ctx, source.Database)
	if err != nil {
		return false, err
	}
	defer original.Close(ctx)
	var options string
	var extensions []string
	// What a script has installed belongs to the stage's role, so that another script can drop it.
	const asOwner = "GRANT CREATE ON DATABASE %2$I TO %2$I; SET ROLE %2$I; %1$s; RESET ROLE; REVOKE CREATE ON DATABASE %2$I FROM %2$I"
	// An extension that reaches other databases is left out, and with it all that uses it.
	err = original.QueryRow(ctx, `
		SELECT format('ENCODING %L LC_COLLATE %L LC_CTYPE %L', pg_encoding_to_char(encoding), datcollate, datctype),
		    (SELECT coalesce(sum(pg_table_size(oid)), 0) > $1 FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'm')),
		    ARRAY(SELECT format(CASE WHEN pg_get_userbyid(extowner) = $2 THEN $4 ELSE '%s' END,
		                        format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA public CASCADE', extname), $3::text) FROM pg_extension
		          WHERE extnamespace = 'public'::regnamespace AND extname NOT IN ('dblink', 'postgres_fdw') ORDER BY oid)
		FROM pg_database WHERE datname = current_database()`, t.MostCopied, source.User, login.User, asOwner).Scan(&options, &tooLarge, &extensions)
	if err != nil {
		return false, fmt.Errorf("look at the database: %w", err)
	}
	name, service := postgres.Quote(login.User), t.DB.Service.Config().ConnConfig
	for _, statement := range []string{
		fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; GRANT %[1]s TO %[3]s", name, postgres.Verifier(login.Password), postgres.Quote(service.User)),
		fmt.Sprintf("CREATE DATABASE %s TEMPLATE template0 %s", name, options),
		fmt.Sprintf("REVOKE ALL ON DATABASE %s FROM PUBLIC; GRANT CONNECT, TEMPORARY ON DATABASE %[1]s TO %[1]s", name),
	} {
		if err == nil {
			_, err = t.DB.Service.Exec(ctx, statement)
		}
	}
	if err != nil && !serverFault(err) {
		return false, change.Errorf(change.ErrForbidden, "a copy to rehearse on cannot be made: %v", err).
			Hintf("have an administrator run: ALTER ROLE %s CREATEDB CREATEROLE;", postgres.Quote(service.User))
	}
	if err != nil {
		return false, err
	}
	conn, err := t.asService(ctx, login.Database)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	for _, statement := range extensions {
		_, _ = conn.Exec(ctx, statement) // if a table needs one that failed, the restore says so
	}
	// A script writes WAL through its tables, whose growth is watched. These would write it unseen.
	// Unless the service is a superuser, this only gives a warning.
	const revoke = `DO $$DECLARE f regprocedure; BEGIN
		FOR f IN SELECT oid FROM pg_proc WHERE proname = 'pg_logical_emit_message' LOOP EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', f); END LOOP; END$$`
	if _, err = conn.Exec(ctx, revoke+"; ALTER SCHEMA public OWNER TO "+name); err != nil {
		return false, fmt.Errorf("prepare the rehearsal's copy: %w", err)
	}
	return tooLarge, nil
}
