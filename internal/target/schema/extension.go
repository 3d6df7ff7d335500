package schema

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// Postgres lets a role install a trusted extension if it may create in the database. The same right
// would let it make schemas, which no rehearsal covers. So a script's role has that right
// only during a CREATE EXTENSION statement that Aerie has written out itself.

var createsExtension = text.LazyRegexp(`(?i)^CREATE\s+EXTENSION\s+((?:IF\s+NOT\s+EXISTS\s+)?(?:\w+|"[\w-]+"))(?:\s+WITH)?(?:\s+SCHEMA\s+(?:public|"public"))?(\s+CASCADE)?$`)

const (
	// howToAdminister ends the refusal of what only an administrator may do.
	howToAdminister = "the owner can run it in: aerie psql --admin"
	mayCreate       = "SELECT pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE'), current_user, pg_catalog.current_database() FROM pg_catalog.pg_am LIMIT 1"
)

// installExtension runs one CREATE EXTENSION in the script's own transaction.
func (s script) installExtension(ctx context.Context, conn *pgconn.PgConn, st statement) (err error) {
	m := createsExtension().FindStringSubmatch(s.source[st.start:st.end])
	if m == nil {
		return s.faultAt(st.start, "an extension can be installed only in public, in its default version; otherwise %s", howToAdminister)
	}
	// Taking a new lock makes the session notice a change of its rights, and the savepoint gives that lock back.
	rights := func() (granted bool, role, database string, err error) {
		results, err := conn.Exec(ctx, "SAVEPOINT aerie_rights; "+mayCreate+"; ROLLBACK TO aerie_rights; RELEASE aerie_rights").ReadAll()
		if err != nil {
			return false, "", "", err
		}
		row := results[1].Rows[0]
		return string(row[0]) == "t", string(row[1]), string(row[2]), nil
	}
	had, role, database, err := rights()
	if err != nil {
		return err
	}
	if !had {
		if _, err := s.service.Exec(ctx, fmt.Sprintf("GRANT CREATE ON DATABASE %s TO %s", postgres.Quote(database), postgres.Quote(role))); err != nil {
			return s.faultAt(st.start, "Aerie's own role may not allow an extension here (%v); %s", err, howToAdminister)
		}
		defer func() {
			if err = errors.Join(err, revokeCreate(context.WithoutCancel(ctx), s.service, database, role)); err != nil {
				return
			}
			var has bool
			if has, _, _, err = rights(); has {
				err = s.faultAt(st.start, "the right to install it could not be taken back in mid-script; propose the extension by itself")
			}
		}()
	}
	_, err = conn.Exec(ctx, "CREATE EXTENSION "+m[1]+" SCHEMA public"+m[2]).ReadAll()
	const noPrivilege = "42501"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == noPrivilege {
		return s.faultAt(st.start, "%s: only one that Postgres trusts, such as pg_trgm or citext, can be proposed; %s", e.Message, howToAdminister)
	}
	return s.explain(err, st.start)
}

func revokeCreate(ctx context.Context, service *pgxpool.Pool, database, role string) error {
	_, err := service.Exec(ctx, fmt.Sprintf("REVOKE CREATE ON DATABASE %s FROM %s", postgres.Quote(database), postgres.Quote(role)))
	return err
}
