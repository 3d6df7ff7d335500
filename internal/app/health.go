package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/platform/postgres"
)

// writeCheck remembers when the database last took a write.
type writeCheck struct {
	mu     sync.Mutex
	passed time.Time
}

// Health returns an error unless the service can store what it is given.
func (s *Service) Health(ctx context.Context) error {
	if err := doctor.CheckHome(s.Home); err != nil {
		return err
	}
	// Anyone may ask, so a flood of requests must not become a flood of writes.
	s.writeCheck.mu.Lock()
	defer s.writeCheck.mu.Unlock()
	if time.Since(s.writeCheck.passed) < 100*time.Millisecond && s.db.Service.Ping(ctx) == nil {
		return nil
	}
	if err := s.checkDatabase(ctx); err != nil {
		return err
	}
	s.writeCheck.passed = time.Now()
	return nil
}

// checkDatabase tries a write, and gives the cause and the next step where it can tell them.
func (s *Service) checkDatabase(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	err := s.db.CheckWrite(ctx)
	switch {
	case err == nil:
		return nil
	case postgres.Down(err) && s.started.Database.URL == "":
		return cmp.Or(doctor.CheckRoomForPostgres(s.Home), err)
	case postgres.Down(err):
		return err
	}
	return change.Errorf(change.ErrUnavailable, "the database cannot write: %v", err).
		Hintf("free some space on its disk, or let it write again; Aerie then goes on by itself")
}
