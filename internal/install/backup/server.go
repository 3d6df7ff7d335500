package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
)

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
