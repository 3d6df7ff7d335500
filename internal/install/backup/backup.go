// Package backup carries a home's database and settings to a new home, in one file.
//
// Write reads beside a service that may be running, and Restore fills a home that has none yet. The
// service makes its own backups with a Keeper. A backup counts only once it has been restored on trial.
// Start reading at Write and Restore.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/install/backup/store"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
)

// Options name the home that is backed up or restored.
type Options struct {
	Home homedir.Home
	// Environ holds the AERIE_ variables that override the settings.
	Environ []string
	Log     *slog.Logger

	// holdScripts is the Keeper's, or nil.
	holdScripts func() (release func())
}

// Result describes a backup that was written or restored. Its JSON form is public.
type Result struct {
	File     string    `json:"file"`
	Home     string    `json:"home"`
	Format   int       `json:"format"`
	Made     time.Time `json:"made"`
	Bytes    int64     `json:"bytes"`
	Warnings []string  `json:"warnings"`
}

// Write puts a backup at path. After an error, path is as it was.
func Write(ctx context.Context, o Options, path string, replace bool) (Result, error) {
	if err := mayWrite(path, replace); err != nil {
		return Result{}, err
	}
	settings, err := config.Load(o.Home, o.Environ)
	if err != nil {
		return Result{}, err
	}
	conn, release, err := o.reach(ctx, settings)
	if err != nil {
		return Result{}, err
	}
	defer release()
	unlock, err := o.lockBackups(ctx)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	return o.write(ctx, conn, settings, path, replace, time.Now())
}

// unfinished begins the name of a backup until it is written and checked.
const unfinished = ".aerie-backup-"

func (o Options) write(ctx context.Context, conn *pgx.Conn, settings *config.Settings, path string, replace bool, made time.Time) (Result, error) {
	unwritable := func(err error) error {
		return change.Errorf(change.ErrUnavailable, "%s cannot be written: %v", path, err).Hintf("choose a folder that exists, that you may write to, and that has room")
	}
	f, err := os.CreateTemp(filepath.Dir(path), unfinished)
	if err != nil {
		return Result{}, unwritable(errors.Unwrap(err))
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }()

	w := &writer{zip: zip.NewWriter(f), manifest: manifest{
		Format: format, Made: made.Truncate(time.Second), Home: string(o.Home), Files: map[string]fs.FileMode{},
	}}
	if w.self, err = f.Stat(); err != nil {
		return Result{}, err
	}
	warnings, err := o.addDatabase(ctx, w, conn)
	if err != nil {
		return Result{}, err
	}
	// After the dump, so that every saved file that the dump names is there.
	if err := o.addFiles(w, settings); err != nil {
		return Result{}, change.Errorf(change.ErrUnavailable, "the home's files cannot be copied: %v", err).Hintf("mend that, and run aerie backup again")
	}
	if err := errors.Join(w.finish(), f.Sync(), ctx.Err()); err != nil {
		return Result{}, unwritable(err)
	}
	a, err := readArchive(f)
	if err != nil {
		return Result{}, err
	}
	flaws, err := o.check(ctx, a, conn)
	if err != nil {
		return Result{}, err
	}
	for _, flaw := range flaws {
		warnings = append(warnings, "in a restore, "+flaw)
	}
	// A link, unlike a rename, fails if the name was taken meanwhile. Some disks have none.
	if replace || os.Link(f.Name(), path) != nil {
		if err := mayWrite(path, replace); err != nil {
			return Result{}, err
		}
		if err := os.Rename(f.Name(), path); err != nil {
			return Result{}, unwritable(err)
		}
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil { // Older backups may now be removed, so this name has to last.
		_, _ = dir.Sync(), dir.Close()
	}
	return Result{File: path, Home: string(o.Home), Format: a.Format, Made: w.Made, Bytes: a.bytes, Warnings: warnings}, nil
}

func mayWrite(path string, replace bool) error {
	info, _ := os.Lstat(path)
	switch {
	case info == nil:
		return nil
	case !info.Mode().IsRegular():
		return change.Errorf(change.ErrInvalid, "%s is not an ordinary file", path).Hintf("name the file to write, such as aerie.backup")
	case !replace:
		return change.Errorf(change.ErrConflict, "%s already exists", path).Hintf("choose another name, or replace it with --force")
	}
	return nil
}

func (o Options) addDatabase(ctx context.Context, w *writer, conn *pgx.Conn) (warnings []string, _ error) {
	// Read before the dump: a head that is ahead of its table would show as a cut-off record.
	head, err := os.ReadFile(o.Home.Path("audit.head"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the record's head: %w", err)
	}
	source, err := store.New(conn).Source(ctx)
	if err != nil {
		return nil, fmt.Errorf("look at the database: %w", err)
	}
	if !source.UsedByAerie {
		return nil, o.noDatabase()
	}
	w.Postgres, w.Extensions = int(source.Major), source.Extensions
	if warnings, err = checkHead(ctx, conn, string(head)); err != nil {
		return nil, err
	}
	if o.holdScripts != nil {
		defer o.holdScripts()()
	}
	leftOut, unread, err := unreadable(ctx, conn)
	if err != nil {
		return nil, err
	}
	if err := o.addDump(ctx, w, conn, leftOut); err != nil {
		return nil, err
	}
	warnings = append(warnings, unread...)
	if len(head) == 0 {
		return warnings, nil
	}
	return warnings, w.add("audit.head", 0o600, strings.NewReader(string(head)))
}

func (o Options) addDump(ctx context.Context, w *writer, conn *pgx.Conn, args []string) error {
	out, err := w.create(dumpName, 0o600, zip.Store)
	if err != nil {
		return err
	}
	// A new home makes its own passwords for the lesser roles, and its own views of the record.
	args = append(args, "--exclude-table-data=aerie.logins", "--exclude-schema="+postgres.LogSchema,
		"--no-publications", "--no-subscriptions", "--format=custom", "--lock-wait-timeout=60000")
	return o.binaries().Clients(w.Postgres, o.Log).Run(ctx, postgres.Call{Program: "pg_dump", Args: args, Login: conn.Config(), Out: out})
}

// checkHead only warns, since a record that was tampered with is worth keeping too.
func checkHead(ctx context.Context, conn *pgx.Conn, head string) ([]string, error) {
	fields := strings.Fields(head)
	if len(fields) != 2 {
		return []string{}, nil
	}
	var found bool
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM aerie.events WHERE hash = $1)", fields[1]).Scan(&found); err != nil {
		return nil, fmt.Errorf("read the record: %w", err)
	}
	if found {
		return []string{}, nil
	}
	return []string{"the database lacks the event that audit.head names: check that it is the one that aerie serve uses, and run aerie audit verify"}, nil
}

func (o Options) addFiles(w *writer, settings *config.Settings) error {
	home := os.DirFS(string(o.Home))
	names, err := fs.Glob(home, "*.token")
	secrets := settings.Secrets(nil)
	// A variable may stand in for a secret whose file the settings still name.
	if written, err := config.Load(o.Home, nil); err == nil {
		secrets = append(secrets, written.Secrets(nil)...)
	}
	for _, secret := range secrets {
		path, isFile := secret.Value.File(o.Home)
		if name, err := filepath.Rel(string(o.Home), path); isFile && err == nil && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	for _, name := range append(names, o.Home.Lasting()...) {
		if info, _ := fs.Stat(home, name); info != nil && info.IsDir() {
			err = errors.Join(err, w.addFolder(home, name))
		} else {
			err = errors.Join(err, w.addFile(home, name))
		}
	}
	return err
}

// patience bounds the wait for a service that is starting or stopping, and for a clean-up.
const patience = time.Minute

func (o Options) binaries() postgres.Binaries { return postgres.SystemBinaries(o.Home.Path("cache")) }

func (o Options) startPrivate(ctx context.Context) (*postgres.Private, error) {
	return postgres.StartPrivate(ctx, o.Home.Path("postgres"), o.Home.Path("logs", "postgres.log"), o.binaries(), o.Log)
}

func (o Options) noDatabase() error {
	return change.Errorf(change.ErrNotFound, "the home %s has no database to back up", o.Home).
		Hintf("run aerie serve once; if it runs with AERIE_DATABASE__URL, set that here too")
}

// reach connects to the database of a home that is in use, whether or not its service runs.
func (o Options) reach(ctx context.Context, settings *config.Settings) (conn *pgx.Conn, release func(), err error) {
	url, err := settings.Database.URL.Reveal(ctx, o.Home, "database.url")
	if err != nil {
		return nil, nil, err
	}
	hangUp := func() { _ = conn.Close(ctx) }
	if url != "" {
		conn, err = postgres.Attach(ctx, url)
		return conn, hangUp, err
	}
	if _, err := os.Stat(o.Home.Path("postgres", "data")); err != nil {
		return nil, nil, o.noDatabase()
	}
	// Whoever holds the home's lock runs its server.
	lock := flock.New(o.Home.Lock())
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if poll.Until(waiting, func() bool {
		if _, err = lock.TryLock(); err != nil || lock.Locked() {
			return true
		}
		if url := postgres.RunningURL(o.Home.Path("postgres")); url != "" {
			conn, _ = postgres.Attach(waiting, url)
		}
		return conn != nil
	}) != nil {
		return nil, nil, change.Errorf(change.ErrUnavailable, "the service is running, but its private Postgres does not answer").
			Hintf("read %s; if the service runs with AERIE_DATABASE__URL, set that here too", o.Home.Path("logs", "postgres.log"))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("lock the home: %w", err)
	}
	if conn != nil {
		return conn, hangUp, nil
	}
	// With the lock held, other commands would trust an address that a crash left.
	_ = os.Remove(o.Home.Address())
	private, err := o.startPrivate(ctx)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Unlock())
	}
	stop := func() { private.Stop(); _ = lock.Unlock() }
	if conn, err = postgres.Attach(ctx, private.URL); err != nil {
		stop()
		return nil, nil, err
	}
	return conn, func() { hangUp(); stop() }, nil
}

// lockBackups waits until no other backup of the home is being made.
func (o Options) lockBackups(ctx context.Context) (unlock func(), _ error) {
	lock := flock.New(o.Home.Path("backup.lock"))
	if _, err := lock.TryLockContext(ctx, 250*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the backup that is being made: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
