package postgres

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/store"
)

// roleNames names the two lesser roles after the database, since roles belong to the whole cluster.
func roleNames(database string) (writer, reader string) {
	stem := database[:min(len(database), 58)]
	return stem + "_sql", stem + "_read"
}

// openRoles makes the two lesser roles where they are missing, and logs in as each.
func (db *DB) openRoles(ctx context.Context, service *pgxpool.Config) (err error) {
	var database string
	if err := db.Service.QueryRow(ctx, "SELECT current_database()").Scan(&database); err != nil {
		return err
	}
	writer, reader := roleNames(database)
	// The limit comes before the role's first session, which would otherwise lack it.
	if err := db.LimitTempFiles(ctx, reader, database, queryTempFiles); err != nil && code(err) != noSuchRole {
		return err
	}
	var script []string
	for role, pool := range map[string]**pgxpool.Pool{writer: &db.SQL, reader: &db.Reader} {
		var statement string
		if *pool, statement, err = db.login(ctx, service, role); err != nil {
			return fmt.Errorf("look for the role %s: %w", role, err)
		}
		if statement != "" {
			script = append(script, statement)
		}
	}
	grants, err := db.missingGrants(ctx, database, writer, reader)
	if err != nil {
		return fmt.Errorf("look at the rights in public: %w", err)
	}
	if script = append(script, grants...); len(script) > 0 {
		statements := strings.Join(script, ";\n") + ";"
		// A GRANT by one who holds a right but may not pass it on is only a warning.
		if _, err = db.Service.Exec(ctx, statements); err == nil {
			if grants, err = db.missingGrants(ctx, database, writer, reader); len(grants) > 0 {
				statements = strings.Join(grants, ";\n") + ";"
				err = &pgconn.PgError{Code: noPrivilege, Message: "it cannot pass on its rights in public"}
			}
		}
		if code(err) == noPrivilege {
			return change.Errorf(change.ErrForbidden, "the user in database.url may not set up Aerie's roles: %v", innermost(err)).
				Hintf("have an administrator run this in the database %s, then start again:\n%s", database, statements)
		} else if err != nil {
			return fmt.Errorf("set up the roles: %w", err)
		}
		if err := db.LimitTempFiles(ctx, reader, database, queryTempFiles); err != nil {
			return err
		}
	}
	if db.queries, err = pgxpool.NewWithConfig(ctx, db.Reader.Config()); err != nil {
		return err
	}
	for role, pool := range map[string]*pgxpool.Pool{writer: db.SQL, reader: db.Reader} {
		if err := pool.Ping(ctx); err != nil {
			return change.Errorf(change.ErrForbidden, "Postgres does not let the role %s log in: %v", role, innermost(err)).
				Hintf("allow it a password login in pg_hba.conf, or use host localhost in database.url")
		}
	}
	_, err = db.SQL.Exec(ctx, "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO "+Quote(reader))
	if err != nil {
		return fmt.Errorf("let the role %s read new tables: %w", reader, err)
	}
	if err := db.makeViews(ctx, writer, reader); err != nil {
		return err
	}
	return db.makeTables(ctx)
}

// login returns a pool for role, and the statement that it needs in order to work.
func (db *DB) login(ctx context.Context, service *pgxpool.Config, role string) (*pgxpool.Pool, string, error) {
	kept, err := store.New(db.Service).KeepLogin(ctx, store.KeepLoginParams{Role: role, Password: rand.Text()})
	if err != nil {
		return nil, "", err
	}
	config := service.Copy()
	config.MaxConns = 4
	config.ConnConfig.Tracer = nil // These roles run people's own SQL, which may be slow, so waiting for a connection would not pay.
	config.ConnConfig.User, config.ConnConfig.Password = role, kept.Password
	config.ConnConfig.RuntimeParams["search_path"] = "public"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return pool, "", err
	}
	if kept.RoleExists && pool.Ping(ctx) == nil {
		return pool, "", nil
	}
	verb := "CREATE"
	if kept.RoleExists {
		verb = "ALTER"
	}
	return pool, fmt.Sprintf("%s ROLE %s LOGIN PASSWORD '%s'", verb, Quote(role), Verifier(kept.Password)), nil
}

// missingGrants gives an empty public to the SQL role. One that already holds the
// owner's tables keeps its owner until it is adopted, and gets only what Aerie needs there.
func (db *DB) missingGrants(ctx context.Context, database, writer, reader string) ([]string, error) {
	rights, err := store.New(db.Service).RightsInPublic(ctx, store.RightsInPublicParams{Writer: writer, Reader: reader})
	if err != nil {
		return nil, err
	}
	if rights.Granted && (rights.WriterOwns || !rights.Empty) {
		return nil, nil
	}
	writer, reader = Quote(writer), Quote(reader)
	grants := []string{
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO %s, %s", Quote(database), writer, reader),
		"GRANT USAGE, CREATE ON SCHEMA public TO " + writer,
		"GRANT USAGE ON SCHEMA public TO " + reader,
	}
	if rights.Empty && !rights.WriterOwns && !rights.Superuser {
		grants = append(grants, "GRANT "+writer+" TO "+Quote(db.Service.Config().ConnConfig.User))
	}
	if rights.Empty {
		// A database that was made before Postgres 15 lets every role create there.
		grants = append(grants, "REVOKE CREATE ON SCHEMA public FROM PUBLIC", "ALTER SCHEMA public OWNER TO "+writer)
	}
	if rights.HasCorrectionsLog {
		grants = append(grants, "GRANT SELECT, INSERT ON public.corrections_log TO "+writer,
			"GRANT SELECT ON public.corrections_log TO "+reader, "GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO "+writer)
	}
	return grants, nil
}

// Quote makes a name safe to put in a statement.
func Quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// Verifier is a password as Postgres stores it, so that the password itself is in no statement, log or message.
// The password must come from rand.Text. Nobody can guess such a one, so it is hashed in a single
// round: Postgres's usual 4096 would only be paid again at every login, and each read query has its own.
func Verifier(password string) string {
	const rounds = 1
	salt := []byte(rand.Text())
	salted, _ := pbkdf2.Key(sha256.New, password, salt, rounds, sha256.Size) // It fails only for a bad length of key or salt.
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", rounds, encode(salt), encode(stored[:]), encode(key("Server Key")))
}
