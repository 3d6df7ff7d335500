package backup

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/postgres"
)

// Other schemas are those that the owner has made beside public. They have a dump of their own, so
// that nothing in them can keep Aerie's data from being restored.

// addOtherSchemas dumps those that the service may read, and warns of the rest.
func (o Options) addOtherSchemas(ctx context.Context, w *writer, conn *pgx.Conn) (warnings []string, _ error) {
	var unreadable, extensions []string
	err := conn.QueryRow(ctx, `
		WITH others AS (
		    SELECT n.oid, nspname::text AS name, has_schema_privilege(n.oid, 'USAGE') AND NOT EXISTS (
		        SELECT FROM pg_class c WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'S')
		           AND (NOT has_table_privilege(c.oid, 'SELECT') OR row_security_active(c.oid))) AS readable
		    FROM pg_namespace n WHERE nspname !~ '^(pg_|(information_schema|aerie|aerie_log|public)$)')
		SELECT ARRAY(SELECT name FROM others WHERE readable ORDER BY 1), ARRAY(SELECT name FROM others WHERE NOT readable ORDER BY 1),
		    ARRAY(SELECT extname::text FROM pg_extension JOIN others ON others.oid = extnamespace WHERE readable)`).
		Scan(&w.OtherSchemas, &unreadable, &extensions)
	if err != nil {
		return nil, fmt.Errorf("look for other schemas: %w", err)
	}
	if len(unreadable) > 0 {
		warnings = []string{"these schemas are not in the backup, since the user in database.url may not read them: " + strings.Join(unreadable, ", ")}
	}
	if len(w.OtherSchemas) == 0 {
		return warnings, nil
	}
	var args []string
	for _, name := range w.OtherSchemas {
		args = append(args, "--schema="+postgres.Quote(name))
	}
	for _, name := range extensions {
		args = append(args, "--extension="+postgres.Quote(name))
	}
	return warnings, o.addDump(ctx, w, conn, othersName, args...)
}

// loadWithOtherSchemas loads public. The other schemas go before it, since it may depend on them,
// or else after it, since they may depend on it.
func (a *archive) loadWithOtherSchemas(ctx context.Context, public postgres.Dump, service *pgx.Conn) ([]string, error) {
	if len(a.OtherSchemas) == 0 {
		return public.Load(ctx)
	}
	others := a.dump(othersName, public.Client, service.Config())
	if others.LoadAtOnce(ctx) != nil {
		flaws, err := public.Load(ctx)
		if err != nil {
			return nil, err
		}
		if err := others.LoadAtOnce(ctx); err != nil {
			flaws = append(flaws, fmt.Sprintf("the schemas %s are not loaded, and stay in the backup as %s: %v", strings.Join(a.OtherSchemas, ", "), othersName, err))
		}
		return flaws, ctx.Err()
	}
	var quoted []string
	for _, name := range a.OtherSchemas {
		quoted = append(quoted, postgres.Quote(name))
	}
	// The SQL role may refer to them only for the time of the load.
	rights := func(verb, preposition string) error {
		_, err := service.Exec(ctx, fmt.Sprintf("%s USAGE ON SCHEMA %s %s %s; %[1]s SELECT, REFERENCES ON ALL TABLES IN SCHEMA %[2]s %[3]s %[4]s",
			verb, strings.Join(quoted, ", "), preposition, postgres.Quote(public.Login.User)))
		return err
	}
	if err := rights("GRANT", "TO"); err != nil {
		return nil, err
	}
	flaws, err := public.Load(ctx)
	if err != nil {
		return nil, err
	}
	return flaws, rights("REVOKE", "FROM")
}
