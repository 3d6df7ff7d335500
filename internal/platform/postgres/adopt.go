package postgres

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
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
