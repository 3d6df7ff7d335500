package schema

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/postgres"
)

// saved names the file of a proposal's rows, and that of the schema as it was.
func (t *Target) saved(id int64) (rows, structure string) {
	stem := filepath.Join(t.SaveDir, fmt.Sprint("proposal-", id))
	return stem + ".sql", stem + "-schema.sql"
}

func sideName(table string, id int64) string {
	const room = 45 // of the 63 bytes in a name
	name := strings.ReplaceAll(strings.TrimPrefix(table, "public."), `"`, "")
	return postgres.Quote(fmt.Sprintf("%s_saved_%d", strings.ToValidUTF8(name[:min(len(name), room)], ""), id))
}

// save writes the tables that will lose data as a script that loads them beside the live
// ones. They have no constraints and no types of the owner's there, so that the script works
// whatever has become of the schema, and loses nothing that was written since.
func (t *Target) save(ctx context.Context, conn *pgx.Conn, id int64, p payload) (err error) {
	if !slices.ContainsFunc(p.Effects, effect.destructive) {
		return nil
	}
	rowsFile, structureFile := t.saved(id)
	structure, err := t.structure(ctx, t.live(session(id)))
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(t.SaveDir, 0o700), os.WriteFile(structureFile, []byte(structure), 0o600)); err != nil {
		return err
	}
	now, err := look(ctx, conn, func(table) ([]column, bool) { return nil, false })
	if err != nil {
		return err
	}
	f, err := os.OpenFile(rowsFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	defer func() { err = errors.Join(err, out.Flush(), f.Sync(), f.Close()) }()
	fmt.Fprintln(out, "SET client_encoding = 'UTF8';")
	for _, table := range now.tables {
		if !slices.ContainsFunc(p.Effects, func(e effect) bool { return e.Table == table.Name && e.destructive() }) {
			continue
		}
		var columns []string
		for _, c := range table.Columns {
			columns = append(columns, c.Name+" "+c.PlainType)
		}
		fmt.Fprintf(out, "\nCREATE TABLE %s (%s);\nCOPY %[1]s FROM stdin;\n", sideName(table.Name, id), strings.Join(columns, ", "))
		if _, err := conn.PgConn().CopyTo(ctx, out, "COPY (SELECT * FROM ONLY "+table.Name+") TO STDOUT"); err != nil {
			return err
		}
		fmt.Fprintln(out, `\.`)
	}
	return nil
}

// howToGetBack is the outcome's note, or "" if nothing was saved.
func (t *Target) howToGetBack(id int64, p payload) string {
	i := slices.IndexFunc(p.Effects, effect.destructive)
	if i < 0 {
		return ""
	}
	rows, structure := t.saved(id)
	return fmt.Sprintf("The affected tables were saved first. To load them beside the live ones, run: aerie psql -1 -f '%s'\n"+
		"Then copy back what you need, as in: INSERT INTO %s SELECT * FROM %s ON CONFLICT DO NOTHING\nThe schema as it was is in %s",
		rows, p.Effects[i].Table, sideName(p.Effects[i].Table, id), structure)
}
