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

	"aerie/internal/platform/fspath"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
)

// savedFiles are the files that a destructive proposal leaves.
type savedFiles struct {
	// rows loads the saved tables beside the live ones, and restore then copies back what was lost.
	rows, restore string
	// structure is the schema as it was.
	structure string
}

func (t *Target) saved(id int64) savedFiles {
	stem := filepath.Join(t.SaveDir, fmt.Sprint("proposal-", id))
	return savedFiles{rows: stem + ".sql", restore: stem + "-restore.sql", structure: stem + "-schema.sql"}
}

// remove deletes those of the files that exist.
func (f savedFiles) remove() error {
	for _, path := range []string{f.rows, f.restore, f.structure} {
		if err := os.Remove(path); err != nil && fspath.Exists(path) {
			return err
		}
	}
	return nil
}

// savedTable is a table that will lose data, and the name under which its saved rows are loaded.
type savedTable struct {
	table
	side string
}

// atStake picks the tables that lose data, and gives each a name of its own.
func atStake(tables []table, effects []effect, id int64) (saved []savedTable) {
	const room = 40 // of the 63 bytes in a name
	for _, t := range tables {
		if !slices.ContainsFunc(effects, func(e effect) bool { return e.Table == t.Name && e.destructive() }) {
			continue
		}
		name := strings.ReplaceAll(strings.TrimPrefix(t.Name, "public."), `"`, "")
		name = fmt.Sprintf("%s_saved_%d", strings.ToValidUTF8(name[:min(len(name), room)], ""), id)
		if slices.ContainsFunc(saved, func(s savedTable) bool { return s.side == postgres.Quote(name) }) {
			name += fmt.Sprint("_", len(saved))
		}
		saved = append(saved, savedTable{t, postgres.Quote(name)})
	}
	return saved
}

const scriptHead = "\\set ON_ERROR_STOP on\nSET client_encoding = 'UTF8';\n"

// save writes the tables that will lose data as a script that loads them beside the live
// ones. They have no constraints and no types of the owner's there, so that the script works
// whatever has become of the schema, and loses nothing that was written since.
// When it returns nil, all the files are whole and on the disk.
func (t *Target) save(ctx context.Context, conn *pgx.Conn, id int64, p payload, restore string) error {
	if !slices.ContainsFunc(p.Effects, effect.destructive) {
		return nil
	}
	structure, err := t.structure(ctx, t.live(session(id)))
	if err != nil {
		return err
	}
	now, err := look(ctx, conn, noColumns)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.SaveDir, 0o700); err != nil {
		return err
	}
	files, tables := t.saved(id), atStake(now.tables, p.Effects, id)
	if err := writeSynced(files.rows, func(out *bufio.Writer) error { return copyOut(ctx, conn, tables, out) }); err != nil {
		return err
	}
	texts := map[string]string{files.structure: structure}
	if restore != "" {
		texts[files.restore] = restore
	}
	for path, text := range texts {
		err := writeSynced(path, func(out *bufio.Writer) error {
			_, err := out.WriteString(text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(syncFolder(t.SaveDir), syncFolder(filepath.Dir(t.SaveDir)))
}

// copyOut leaves a failed write to be reported by out's Flush.
func copyOut(ctx context.Context, conn *pgx.Conn, tables []savedTable, out *bufio.Writer) error {
	fmt.Fprint(out, scriptHead)
	for _, t := range tables {
		columns := list(t.Columns, func(c column) string { return c.Name + " " + c.PlainType })
		fmt.Fprintf(out, "\nCREATE TABLE %s (%s);\nCOPY %[1]s FROM stdin;\n", t.side, columns)
		if _, err := conn.PgConn().CopyTo(ctx, out, "COPY (SELECT * FROM ONLY "+t.Name+") TO STDOUT"); err != nil {
			return err
		}
		fmt.Fprintln(out, `\.`)
	}
	return nil
}

func writeSynced(path string, write func(*bufio.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	if err := write(out); err != nil {
		return errors.Join(err, f.Close())
	}
	return errors.Join(out.Flush(), f.Sync(), f.Close())
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// howToGetBack is the outcome's note, or "" if nothing was saved.
func (t *Target) howToGetBack(id int64, p payload, restorable bool) string {
	if !slices.ContainsFunc(p.Effects, effect.destructive) {
		return ""
	}
	command := func(file string) string {
		if t.Home == "" {
			return "aerie psql -1 -f " + process.Quote(file)
		}
		return "aerie psql -1 -f " + process.Quote(file) + " --home " + process.Quote(t.Home)
	}
	files := t.saved(id)
	restore := "Aerie has no tested way to put these rows back in place, so copy what you need from the loaded tables."
	if restorable {
		restore = "To put the lost rows and values back in place, keeping rows added since, run: " + command(files.restore)
	}
	return fmt.Sprintf("The affected tables were saved first. To load them beside the live ones, with _saved_%d after their names, run: %s\n%s\nThe schema as it was is in %s",
		id, command(files.rows), restore, files.structure)
}
