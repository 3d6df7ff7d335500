package adoption

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// Postgres's error codes, and the classes that they begin with.
const (
	notNullViolation = "23502"
	tooLong          = "22001"
	noPrivilege      = "42501"
	badValue         = "22"
	brokenConstraint = "23"
	badStatement     = "42"
)

// fix is SQL that may end a refusal.
type fix struct {
	sql  string
	safe bool
}

var lastQuoted = text.LazyRegexp(`"(\w+)"$`)

// fixes lists what may end a refusal, the mildest first.
func (t *table) fixes(refusal error) []fix {
	said, ok := errors.AsType[*pgconn.PgError](refusal)
	if !ok { // The driver could not give a value its column's type, or a row did not read back.
		return slices.Concat(t.numbering(), t.widening(), t.retyping())
	}
	switch {
	case said.Code == notNullViolation && said.TableName == t.Name:
		return t.filling(said.ColumnName)
	case strings.HasPrefix(said.Code, brokenConstraint) && said.TableName == t.Name && said.ConstraintName != "":
		name := postgres.Quote(said.ConstraintName)
		return []fix{{sql: t.alter("DROP CONSTRAINT " + name)}, {sql: "DROP INDEX public." + name + ";"}}
	case said.Code == tooLong:
		return t.widening()
	case said.Routine == "enum_in":
		return append(t.labelling(said.Message), t.retyping()...)
	case strings.HasPrefix(said.Code, badValue) || (strings.HasPrefix(said.Code, badStatement) && said.Code != noPrivilege):
		return t.retyping()
	}
	return nil
}

func (t *table) alter(actions ...string) string {
	return fmt.Sprintf("ALTER TABLE public.%s %s;", t.Name, strings.Join(actions, ", "))
}

// filling lets a row leave a column out. A key cannot be NULL, so one that Aerie does not use gets a default.
func (t *table) filling(name string) []fix {
	c, _ := t.column(name)
	switch {
	case !c.InPrimaryKey && !t.isRunID(c):
		return []fix{{sql: t.alter("ALTER COLUMN " + c.Quoted + " DROP NOT NULL"), safe: true}}
	case c.Wanted == "" || t.isRunID(c):
		return t.defaulting(c)
	}
	return nil
}

// isRunID is the one column that Aerie uses and the table must fill in. It may be of any type.
func (t *table) isRunID(c column) bool { return t.Name == "executor_runs" && c.Name == "id" }

func (t *table) numbering() []fix {
	if id, _ := t.column("id"); t.isRunID(id) && !id.HasDefault {
		return t.defaulting(id)
	}
	return nil
}

// defaulting gives each new row a value of its own.
func (t *table) defaulting(c column) []fix {
	set := func(value string) string { return t.alter("ALTER COLUMN " + c.Quoted + " SET DEFAULT " + value) }
	switch {
	case c.Category == "S" || c.Type == "uuid":
		return []fix{{sql: set("gen_random_uuid()"), safe: true}}
	case strings.HasPrefix(c.Type, "timestamp"):
		return []fix{{sql: set("clock_timestamp()"), safe: true}}
	case c.Category == "N":
		sequence := "public." + t.Name + "_numbers"
		return []fix{{safe: true, sql: fmt.Sprintf("CREATE SEQUENCE %[1]s OWNED BY public.%[2]s.%[3]s;\n"+
			"SELECT setval('%[1]s', greatest(max(%[3]s), 0)::bigint + 1, false) FROM public.%[2]s;\n%[4]s", sequence, t.Name, c.Quoted, set("nextval('"+sequence+"')"))}}
	}
	return nil
}

// widening lifts the limits on length, first from the columns that Aerie uses and then from a key that it gave a default.
func (t *table) widening() (fixes []fix) {
	var used, keys []string
	for _, c := range t.columns {
		switch action := "ALTER COLUMN " + c.Quoted + " TYPE text"; {
		case c.HasMaxLength && c.Wanted != "":
			used = append(used, action)
		case c.HasMaxLength && c.InPrimaryKey:
			keys = append(keys, action)
		}
	}
	for _, actions := range [][]string{used, keys} {
		if len(actions) > 0 {
			fixes = append(fixes, fix{sql: t.aroundView(t.alter(actions...)), safe: true})
		}
	}
	return fixes
}

// labelling adds a run's state to the owner's enum of them. Postgres gives the value only in its message.
func (t *table) labelling(message string) []fix {
	state, _ := t.column("state")
	label := lastQuoted().FindStringSubmatch(message)
	if state.Wanted == "" || state.Category != "E" || label == nil {
		return nil
	}
	return []fix{{sql: fmt.Sprintf("ALTER TYPE %s ADD VALUE '%s';", state.Type, label[1]), safe: true}}
}

// retyping gives Aerie's types to the columns that have another family's. If their values do not
// convert, the columns keep them under other names.
func (t *table) retyping() (fixes []fix) {
	var convert, rename []string
	generated := false
	for _, c := range t.columns {
		if c.Wanted == "" || (!c.OtherFamily && !c.Generated) || t.isRunID(c) || (c.Name == "state" && c.Category == "E") {
			continue
		}
		generated = generated || c.Generated
		if c.HasDefault {
			convert = append(convert, "ALTER COLUMN "+c.Quoted+" DROP DEFAULT")
		}
		convert = append(convert, fmt.Sprintf("ALTER COLUMN %[1]s TYPE %[2]s USING %[1]s::text::%[2]s", c.Quoted, c.Wanted))
		rename = append(rename, t.alter("RENAME COLUMN "+c.Quoted+" TO "+c.Name+"_own"), t.alter("ADD COLUMN "+c.Quoted+" "+c.Wanted))
	}
	if len(rename) == 0 {
		return nil
	}
	if !generated {
		fixes = append(fixes, fix{sql: t.aroundView(t.alter(convert...))})
	}
	return append(fixes, fix{sql: t.aroundView(strings.Join(rename, "\n"))})
}

func (t *table) aroundView(script string) string {
	if !t.hasView {
		return script
	}
	return fmt.Sprintf("DROP VIEW public.%s;\n%s%s", t.View, script, strings.TrimRight(t.CreateView, "\n"))
}
