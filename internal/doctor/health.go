package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/homedir"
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

// CheckHome returns an error, with its next step, unless a file can be written in the home.
// It writes one, since free blocks say nothing of quotas, inodes or a read-only mount.
func CheckHome(home homedir.Home) error {
	err := writeAndRemove(string(home))
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the file's random name would only distract
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return change.Errorf(change.ErrUnavailable, "the disk that holds Aerie's home is full: %v", err).
			Hintf("free some space on it; Aerie then goes on by itself")
	}
	return change.Errorf(change.ErrUnavailable, "Aerie's home cannot be written to: %v", err).
		Hintf("let Aerie's user write there, or mount it for writing; Aerie then goes on by itself")
}

// CheckRoomForPostgres returns an error if the home has too little room for a private Postgres,
// which stops when it cannot make a WAL file of 16 MiB, though small files may still fit.
func CheckRoomForPostgres(home homedir.Home) error {
	const needed = 32 << 20
	var disk syscall.Statfs_t
	if err := syscall.Statfs(string(home), &disk); err != nil {
		return fmt.Errorf("measure the home's disk: %w", err)
	}
	if free := float64(disk.Bavail) * float64(disk.Bsize); free < needed {
		return change.Errorf(change.ErrUnavailable, "the disk that holds Aerie's home is full: the private Postgres is down, with %.0f MiB left", free/(1<<20)).
			Hintf("free some space on it, %d MiB at least; Aerie then goes on by itself", needed>>20)
	}
	return nil
}

func writeAndRemove(dir string) error {
	f, err := os.CreateTemp(dir, ".write-check-")
	if err != nil {
		return err
	}
	if err := os.Remove(f.Name()); err != nil { // at once, so that a crash leaves nothing
		return errors.Join(err, f.Close())
	}
	content := make([]byte, 256<<10)
	_, _ = rand.Read(content) // it never fails, and a file system may store zeros in no space
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}

func (m Machine) disk(context.Context) ([]Diagnosis, error) {
	if err := CheckHome(m.Home); err != nil {
		return One(Found(Fault, change.Hint(err), "%v (%s)", err, m.Home))
	}
	return One(Fine("the home can be written to"))
}
