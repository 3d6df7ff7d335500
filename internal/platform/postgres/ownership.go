package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/store"
)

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
