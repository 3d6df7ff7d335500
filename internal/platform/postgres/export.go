package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/postgres/store"
)

// Postgres's data can be read only by the major version that wrote it, and an upgrade of the system
// may remove that version at any time. So a private server's last act is an export, which any later
// version can load. It lies in the folder "export", until the server starts again.

// exportPatience leaves a stop within the minute that a service manager gives it.
const exportPatience = 40 * time.Second

// export describes the files of an export. It is written last, so one that has it is whole.
type export struct {
	// Control is the digest of the stopped server's control file, which every start changes.
	Control string `json:"control"`
	// SQLPassword is that of the SQL role, if there is one.
	SQLPassword string             `json:"sql_password"`
	Databases   []exportedDatabase `json:"databases"`
}

type exportedDatabase struct {
	Name string `json:"name"`
	// Counts has the number of rows of each table, and the value of each sequence.
	Counts map[string]int64 `json:"counts"`
}

func (p *Private) exportPath(name string) string { return p.path("export", name) }

func (p *Private) dumpPath(database int) string {
	return p.exportPath(strconv.Itoa(database) + ".dump")
}

// exportAndHalt stops the server, and leaves an export of all that it held unless there is an error.
func (p *Private) exportAndHalt(ctx context.Context) error {
	e, err := p.writeExport(ctx)
	p.halt()
	if err == nil {
		e.Control, err = p.controlDigest()
	}
	if err == nil {
		encoded, _ := json.Marshal(e) // It has nothing that JSON cannot hold.
		err = renameio.WriteFile(p.exportPath("export.json"), encoded, 0o600, renameio.WithTempDir(p.path("export")))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(p.path("export")))
	}
	return nil
}

// currentExport returns the export, and reports whether the server has not run since it was made.
func (p *Private) currentExport() (e export, current bool) {
	encoded, _ := os.ReadFile(p.exportPath("export.json"))
	control, err := p.controlDigest()
	return e, err == nil && json.Unmarshal(encoded, &e) == nil && e.Control == control
}

func (p *Private) controlDigest() (string, error) {
	control, err := os.ReadFile(p.path("data", "global", "pg_control"))
	return fmt.Sprintf("%x", sha256.Sum256(control)), err
}

func (p *Private) writeExport(ctx context.Context) (e export, _ error) {
	// With the socket under another name and every other session ended, nothing more is written.
	login := p.login(DatabaseName)
	login.Port++
	if err := os.Rename(filepath.Join(p.socket, ".s.PGSQL.5432"), filepath.Join(p.socket, ".s.PGSQL.5433")); err != nil {
		return e, err
	}
	conn, err := pgx.ConnectConfig(ctx, login)
	if err != nil {
		return e, err
	}
	defer conn.Close(ctx)
	var names []string
	var size int64
	_, err = conn.Exec(ctx, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
	if err == nil {
		err = conn.QueryRow(ctx, "SELECT array_agg(datname::text), sum(pg_database_size(oid))::bigint FROM pg_database WHERE datallowconn AND datname <> 'template1'").Scan(&names, &size)
	}
	if err != nil {
		return e, err
	}
	if Room(p.path()) < size {
		return e, errors.New("the disk has too little room")
	}
	writer, _ := roleNames(DatabaseName)
	_ = conn.QueryRow(ctx, "SELECT password FROM aerie.logins WHERE role = $1", writer).Scan(&e.SQLPassword) // A new database has no such table.

	if err := os.MkdirAll(p.path("export"), 0o700); err != nil {
		return e, err
	}
	// If the server's own programs have been removed while it ran, a later version's can read it too.
	client := clientIn(cmp.Or(installed(ctx, []string{p.Bin}, "pg_dump", p.laterOrSame), installed(ctx, p.binaries.Places, "pg_dump", p.laterOrSame), p.Bin))
	if err := client.writeFile(ctx, p.exportPath("roles.sql"), Call{Program: "pg_dumpall", Args: []string{"--roles-only"}, Login: login}); err != nil {
		return e, err
	}
	for _, name := range names {
		login.Database = name
		counts, err := countRows(ctx, login)
		if err != nil {
			return e, err
		}
		if name == "postgres" && len(counts) == 0 { // Every server has one of its own.
			continue
		}
		if err := client.writeFile(ctx, p.dumpPath(len(e.Databases)), Call{Program: "pg_dump", Args: []string{"--format=custom", "--compress=1"}, Login: login}); err != nil {
			return e, err
		}
		e.Databases = append(e.Databases, exportedDatabase{name, counts})
	}
	return e, nil
}

func (p *Private) laterOrSame(major int) bool { return major >= p.major }

func (c Client) writeFile(ctx context.Context, path string, call Call) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	call.Out = f
	return errors.Join(c.Run(ctx, call), f.Sync(), f.Close())
}

func countRows(ctx context.Context, login *pgx.ConnConfig) (map[string]int64, error) {
	conn, err := pgx.ConnectConfig(ctx, login)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	query, err := store.New(conn).QueryToCountRows(ctx)
	if err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, query)
	counts := map[string]int64{}
	var name string
	var count int64
	_, err = pgx.ForEachRow(rows, []any{&name, &count}, func() error {
		counts[name] = count
		return nil
	})
	return counts, err
}

// Room returns how many bytes Aerie may add to the disk of dir. That leaves 256 MiB free, so that
// no copy of the database is what fills the disk. It is negative if less is free.
func Room(dir string) int64 {
	const spare = 256 << 20
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return -spare
	}
	return int64(float64(disk.Bavail)*float64(disk.Bsize)) - spare
}
