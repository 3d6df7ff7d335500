package postgres

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/store"
)

const lockNotAvailable = "55P03"

// Adoption gives the public of a database that is in use to the SQL role.
type Adoption struct {
	// Place names the database, its server and the user, and holds no password.
	Place string `json:"place"`
	Changes

	config *pgxpool.Config
}

// PlanAdoption looks at the database at address, and changes nothing. What address
// leaves out comes from the PG variables and libpq's defaults.
func PlanAdoption(ctx context.Context, address string) (*Adoption, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
	a := &Adoption{Place: fmt.Sprintf("%s at %s:%d, as %s", cmp.Or(c.Database, c.User), c.Host, c.Port, c.User), config: config}
	conn, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if _, err := supportedMajor(ctx, conn); err != nil {
		return nil, err
	}
	if a.Changes, err = survey(ctx, conn); err != nil && change.Hint(err) == "" {
		err = change.Errorf(change.ErrUnavailable, "the database %s cannot be looked at: %v", a.Place, innermost(err)).Hintf("see that it has a schema public, then try again")
	}
	return a, err
}

func (a *Adoption) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, a.config.ConnConfig)
	if err != nil {
		return nil, change.Errorf(change.ErrUnavailable, "the database %s, cannot be reached: %v", a.Place, innermost(err)).
			Hintf("start its server, or correct the address, the user or the password")
	}
	return conn, nil
}

// URL is the address in full, for a service that has none of this shell's PG variables.
func (a *Adoption) URL() (address string, hasSecret bool) {
	c := a.config.ConnConfig
	query := url.Values{}
	if given, err := url.Parse(c.ConnString()); err == nil && given.Scheme != "" {
		query = given.Query()
	}
	for _, key := range []string{"user", "password", "dbname"} {
		query.Del(key)
	}
	for _, m := range tlsSetting.FindAllStringSubmatch(c.ConnString(), -1) {
		query.Set(m[1], cmp.Or(query.Get(m[1]), m[2]))
	}
	for _, key := range []string{"sslmode", "sslrootcert", "sslcert", "sslkey"} {
		if value := cmp.Or(query.Get(key), os.Getenv("PG"+strings.ToUpper(key))); value != "" {
			query.Set(key, value)
		}
	}
	query.Set("host", c.Host)
	query.Set("port", strconv.Itoa(int(c.Port)))
	u := url.URL{Scheme: "postgres", User: url.User(c.User), Path: "/" + c.Database, RawQuery: query.Encode()}
	if c.Password != "" {
		u.User = url.UserPassword(c.User, c.Password)
	}
	return u.String(), c.Password != "" || query.Has("sslpassword")
}

// Apply runs all of the planned statements or none. If the user may not run them, the
// error's hint ends with the SQL for an administrator.
func (a *Adoption) Apply(ctx context.Context) error {
	conn, err := a.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		now, err := survey(ctx, conn)
		if err != nil {
			return err
		}
		if !slices.Equal(now.Statements, a.Statements) {
			return change.Errorf(change.ErrConflict, "nothing was adopted: the database changed after the statements were shown").Hintf("see them anew: aerie adopt")
		}
		if _, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '5s';\n"+strings.Join(a.Statements, "\n")); err != nil {
			return err
		}
		// A GRANT by one who holds a right but may not pass it on is only a warning.
		if now, err = survey(ctx, conn); err == nil && len(now.Statements) > 0 {
			return &pgconn.PgError{Code: noPrivilege, Message: "it cannot pass on its rights"}
		}
		return err
	})
	switch {
	case err == nil || change.Hint(err) != "":
		return err
	case code(err) == noPrivilege:
		script := slices.Concat([]string{"BEGIN;"}, a.Statements, a.passwords(ctx), []string{"COMMIT;"})
		return change.Errorf(change.ErrForbidden, "nothing was adopted: the user %s may not make these changes: %v", conn.Config().User, innermost(err)).
			Hintf("have an administrator run this in the database %s, then start aerie serve:\n%s", conn.Config().Database, strings.Join(script, "\n"))
	case code(err) == lockNotAvailable:
		return change.Errorf(change.ErrConflict, "nothing was adopted: another session is holding a table").Hintf("end its transaction, then run aerie adopt")
	}
	return change.Errorf(change.ErrUnavailable, "the adoption failed: %v", innermost(err)).Hintf("put that right, then run aerie adopt")
}

// passwords spares the administrator a second visit, by choosing now the passwords that the
// first start would. Where that cannot be done it returns nothing, and that start asks.
func (a *Adoption) passwords(ctx context.Context) (statements []string) {
	db := &DB{}
	defer db.Close()
	if db.connect(ctx, a.config) != nil || db.migrate(ctx, slog.New(slog.DiscardHandler)) != nil {
		return nil
	}
	writer, reader := roleNames(cmp.Or(a.config.ConnConfig.Database, a.config.ConnConfig.User))
	for _, role := range []string{writer, reader} {
		pool, needed, err := db.login(ctx, a.config, role)
		if pool != nil {
			pool.Close()
		}
		if err == nil && needed != "" { // the plan has made the role by then
			statements = append(statements, "ALTER"+strings.TrimPrefix(needed, firstWord(needed))+";")
		}
	}
	return statements
}

// Changes is what adopting a database takes. Its JSON form is public.
type Changes struct {
	// Statements is empty for a database that is adopted already.
	Statements []string `json:"statements"`
	// Notes says what the statements do not make plain.
	Notes []string `json:"notes"`
}

func (c *Changes) add(format string, args ...any) {
	c.Statements = append(c.Statements, fmt.Sprintf(format, args...)+";")
}

func (c *Changes) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// survey works out the changes that are left to make.
func survey(ctx context.Context, conn *pgx.Conn) (Changes, error) {
	c := Changes{Statements: []string{}, Notes: []string{}}
	q := store.New(conn)
	session, err := q.Session(ctx)
	if err != nil {
		return c, err
	}
	database, user := session.Database, session.User
	writer, reader := roleNames(database)
	var grants Changes
	for _, name := range []string{writer, reader} {
		role, err := q.LesserRole(ctx, name)
		if err != nil {
			return c, err
		}
		if role.IsForeign {
			return c, change.Errorf(change.ErrConflict, "Aerie needs the role name %s, and a role of that name has a login or rights that Aerie did not give it", name).
				Hintf("rename that role, or drop it if it is left from an earlier database, then try again")
		}
		if !role.Exists {
			c.add("CREATE ROLE %s", Quote(name))
		}
		if !role.Connects {
			grants.add("GRANT CONNECT ON DATABASE %s TO %s", Quote(database), Quote(name))
		}
		if !role.UsesPublic && name == reader {
			grants.add("GRANT USAGE ON SCHEMA public TO %s", Quote(name))
		}
	}
	if !session.CreatesSchemas {
		grants.add("GRANT CREATE ON DATABASE %s TO %s", Quote(database), Quote(user))
	}
	objects, err := q.ObjectsInPublic(ctx, reader)
	if err != nil {
		return c, err
	}
	former := formerOwners(objects, writer, reader)
	if len(former) > 0 && !session.Superuser && !slices.Contains(former, user) { // only a member may give a role something
		c.add("GRANT %s TO %s", Quote(writer), Quote(user))
	}
	for _, owner := range former {
		c.add("GRANT %s TO %s", Quote(writer), Quote(owner))
		c.note("%s keeps an owner's rights as a member of %s, and so has them over all of public.", owner, writer)
		grants.add("ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA public GRANT SELECT ON TABLES TO %s, %s", Quote(owner), Quote(writer), Quote(reader))
		grants.add("ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA public GRANT SELECT ON SEQUENCES TO %s", Quote(owner), Quote(writer))
	}
	for _, o := range objects {
		c.transfer(o, writer, reader)
	}
	c.Statements = append(c.Statements, grants.Statements...)
	if session.PublicIsOpenToAll {
		c.note("Every role may create in public. That stays, since one of your logins may rely on it.")
	}
	return c, nil
}

// formerOwners leaves out the reading role, which must never be able to become the SQL role.
func formerOwners(objects []store.ObjectsInPublicRow, writer, reader string) []string {
	owners := map[string]bool{}
	for _, o := range objects {
		if o.Owner != writer && o.Owner != reader && !o.NeedsOwnersRights {
			owners[o.Owner] = true
		}
	}
	return slices.Sorted(maps.Keys(owners))
}

// transfer relies on ALTER ... OWNER to keep what others were granted.
func (c *Changes) transfer(o store.ObjectsInPublicRow, writer, reader string) {
	readers := Quote(reader)
	switch {
	case o.Owner == writer:
	case o.NeedsOwnersRights:
		readers = Quote(writer) + ", " + readers
		c.note("%s stays with %s, whose rights it needs to read what Aerie does not adopt.", o.Name, o.Owner)
	default:
		if !o.FollowsTable {
			c.add("ALTER %s %s OWNER TO %s", o.Kind, o.Name, Quote(writer))
		}
		if !o.OwnerInherits { // membership alone would help it only after a SET ROLE
			kind := o.Kind
			if !slices.Contains([]string{"SCHEMA", "SEQUENCE", "TYPE", "ROUTINE"}, kind) {
				kind = "TABLE"
			}
			c.add("GRANT ALL ON %s %s TO %s", kind, o.Name, Quote(o.Owner))
		}
		if o.SecurityDefiner {
			c.note("%s is SECURITY DEFINER, so it will run with the rights of %s, which end at public.", o.Name, writer)
		}
		if o.RowSecurity {
			c.note("%s has row security, so %s sees only the rows that its policies allow.", o.Name, reader)
		}
	}
	if o.ClosedToReader {
		c.add("GRANT SELECT ON %s TO %s", o.Name, readers)
	}
}
