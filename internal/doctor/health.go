package doctor

import (
	"cmp"
	"context"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
)

// writeCheck remembers when the database last took a write.
type writeCheck struct {
	mu     sync.Mutex
	passed time.Time
}

// Health returns an error unless the service can store what it is given.
func (d *Doctor) Health(ctx context.Context) error {
	if err := CheckHome(d.Home); err != nil {
		return err
	}
	// Anyone may ask, so a flood of requests must not become a flood of writes.
	d.writeCheck.mu.Lock()
	defer d.writeCheck.mu.Unlock()
	if time.Since(d.writeCheck.passed) < 100*time.Millisecond && d.DB.Service.Ping(ctx) == nil {
		return nil
	}
	if err := d.checkDatabase(ctx); err != nil {
		return err
	}
	d.writeCheck.passed = time.Now()
	return nil
}

// checkDatabase tries a write, and gives the cause and the next step where it can tell them.
func (d *Doctor) checkDatabase(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	err := d.DB.CheckWrite(ctx)
	switch {
	case err == nil:
		return nil
	case postgres.Down(err) && d.started.Database.URL == "":
		return cmp.Or(CheckRoomForPostgres(d.Home), err)
	case postgres.Down(err):
		return err
	}
	return change.Errorf(change.ErrUnavailable, "the database cannot write: %v", err).
		Hintf("free some space on its disk, or let it write again; Aerie then goes on by itself")
}
