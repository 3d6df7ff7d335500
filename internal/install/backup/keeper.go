package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/required"
)

const (
	day = 24 * time.Hour
	// firstDelay keeps a backup out of the way of a start, and of what the owner started Aerie for.
	firstDelay = 45 * time.Second
	// retryAfter is the pause after a backup that failed.
	retryAfter = time.Hour
)

// KeeperConfig is what a Keeper is made of.
type KeeperConfig struct {
	*config.Live
	// Database is the address of the one that the service uses.
	Database string
	Log      *slog.Logger
}

// Keeper makes the service's own backups, and removes the old ones.
type Keeper struct {
	KeeperConfig

	// holdScripts keeps approved SQL waiting, which would otherwise fail on the dump's locks.
	holdScripts func() (release func())
	room        func(dir string) int64
	failed      atomic.Pointer[failure]
}

// failure is the last try, if that failed, and the settings that it was made under.
type failure struct {
	at       time.Time
	settings *config.Settings
	err      error
}

// NewKeeper makes a keeper.
func NewKeeper(c KeeperConfig) (*Keeper, error) {
	return &Keeper{KeeperConfig: c, room: postgres.Room}, required.Fields(c)
}

// Offer is the keeper's part of the service. holdScripts keeps approved SQL waiting until it is released.
func (k *Keeper) Offer(holdScripts func() (release func())) feature.Offer {
	k.holdScripts = holdScripts
	now := func(ctx context.Context) (string, error) {
		result, err := k.backUp(ctx)
		if err != nil {
			return "", err
		}
		return "Wrote " + result.File + ", and restored it on trial.", nil
	}
	return feature.Offer{
		Commands: []feature.Command{{Usage: "back up", Help: "makes the day's backup now", Run: feature.NoArgs(now)}},
		Probes:   []doctor.Probe{{Name: "backup", Run: k.probe, Offline: true}},
		Loops: []func(context.Context){func(ctx context.Context) {
			if poll.Sleep(ctx, firstDelay) == nil {
				feature.Repeat(k.Log, "the backup", k.BackUpIfDue, feature.Every(time.Minute))(ctx)
			}
		}},
	}
}

// BackUpIfDue makes a backup unless the newest is less than a day old.
func (k *Keeper) BackUpIfDue(ctx context.Context) error {
	settings, now := k.Settings(), k.Now()
	if settings.Backup.Keep == 0 {
		return nil
	}
	if f := k.failed.Load(); f != nil && f.settings == settings && now.Sub(f.at).Abs() < retryAfter {
		return f.err
	}
	all, _ := folderOf(k.Home, settings).list(now) // If it cannot be read, the backup fails and says why.
	if len(all) > 0 && !all[0].made.After(now) && now.Sub(all[0].made) < day {
		k.failed.Store(nil)
		return nil
	}
	_, err := k.backUp(ctx)
	return err
}

// BeforeMigration makes a backup if opening the database would migrate it, since there is no way back from that.
func (k *Keeper) BeforeMigration(ctx context.Context) error {
	if k.Settings().Backup.Keep == 0 {
		return nil
	}
	conn, err := postgres.Attach(ctx, k.Database)
	if err != nil {
		return nil //nolint:nilerr // Opening the database fails too, and gives the better hint.
	}
	outdated, err := postgres.Outdated(ctx, conn)
	if err := errors.Join(err, conn.Close(ctx)); err != nil || !outdated {
		return err
	}
	if _, err := k.backUp(ctx); err != nil {
		return change.Errorf(change.ErrUnavailable, "this release migrates the database, and the backup before that failed: %v", err).
			Hintf("mend that, or go on with the release before; to migrate with no backup, start once with AERIE_BACKUP__KEEP=0")
	}
	return nil
}

// backUp makes one now, and remembers a failure for the doctor.
func (k *Keeper) backUp(ctx context.Context) (result Result, err error) {
	settings := k.Settings()
	defer func() {
		if err == nil {
			k.failed.Store(nil)
			k.Log.InfoContext(ctx, "backed up", "file", result.File, "warnings", result.Warnings)
		} else if ctx.Err() == nil {
			k.failed.Store(&failure{k.Now(), settings, err})
		}
	}()
	// The backup holds aerie.yaml as it is on disk, and a restore has to load that.
	if _, err := config.Load(k.Home, k.Environ); err != nil {
		return result, err
	}
	o := Options{Home: k.Home, Environ: k.Environ, Log: k.Log, holdScripts: k.holdScripts}
	unlock, err := o.lockBackups(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	conn, err := postgres.Attach(ctx, k.Database)
	if err != nil {
		return result, err
	}
	defer conn.Close(ctx)
	f, now := folderOf(k.Home, settings), k.Now()
	if err := k.makeRoom(ctx, conn, f, settings); err != nil {
		return result, err
	}
	if result, err = o.write(ctx, conn, settings, f.path(now), true, now); err != nil {
		return result, err
	}
	all, err := f.list(k.Now())
	if err != nil {
		return result, err
	}
	if settings.Backup.Keep == 0 { // The owner has asked for this one, and looks after the folder.
		return result, nil
	}
	return result, errors.Join(remove(surplus(all, settings.Backup.Keep)), os.RemoveAll(k.Home.Path("postgres", postgres.FormerData)))
}

// makeRoom sees that the folder exists and has room, if need be at the cost of its oldest backups.
func (k *Keeper) makeRoom(ctx context.Context, conn *pgx.Conn, f folder, settings *config.Settings) error {
	// Its parent is not made, since that may be a disk that is not mounted.
	if err := os.Mkdir(f.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return change.Errorf(change.ErrUnavailable, "the folder for backups cannot be made: %v", err).Hintf("make or mount its parent, or correct backup.dir and run aerie reload")
	}
	all, err := f.list(k.Now())
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(f.dir) // list has just read it.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), unfinished) && time.Since(info.ModTime()) > time.Hour { // A crash left it.
			_ = os.Remove(filepath.Join(f.dir, entry.Name()))
		}
	}
	var database int64
	if err := conn.QueryRow(ctx, "SELECT pg_database_size(current_database())").Scan(&database); err != nil {
		return err
	}
	// The scratch copy needs as much again for its WAL.
	scratch, needed := 2*database, database+k.homeBytes()
	if _, inHome := change.Within(string(k.Home), f.dir); inHome {
		needed += scratch
	} else if settings.Database.URL == "" && k.room(string(k.Home)) < scratch {
		return tooLittleRoom(string(k.Home), scratch-k.room(string(k.Home)))
	}
	lacking := needed - k.room(f.dir)
	oldest, enough := toFree(all, lacking)
	if !enough {
		return tooLittleRoom(f.dir, lacking)
	}
	return remove(oldest)
}

func tooLittleRoom(dir string, lacking int64) error {
	return change.Errorf(change.ErrUnavailable, "a backup could fill the disk of %s", dir).
		Hintf("free %d MiB there, or set backup.dir to another disk and run aerie reload", lacking>>20+1)
}

// homeBytes is the size of the files that a backup takes from the home.
func (k *Keeper) homeBytes() (sum int64) {
	for _, name := range k.Home.Lasting() {
		_ = filepath.Walk(k.Home.Path(name), func(_ string, info fs.FileInfo, _ error) error {
			if info != nil {
				sum += info.Size()
			}
			return nil
		})
	}
	return sum
}

// Status returns what the doctor says of the backups, and lists them, the newest first.
func (k *Keeper) Status() (doctor.Diagnosis, []change.Backup) {
	all, _ := folderOf(k.Home, k.Settings()).list(k.Now()) // The diagnosis says why the folder cannot be read.
	var backups []change.Backup
	for _, one := range all {
		backups = append(backups, change.Backup{Path: one.path, Made: one.made, Bytes: one.bytes})
	}
	return k.diagnose(), backups
}

func (k *Keeper) probe(context.Context) ([]doctor.Diagnosis, error) { return doctor.One(k.diagnose()) }

func (k *Keeper) diagnose() doctor.Diagnosis {
	age := lastGood(k.Home, k.Settings(), k.Now())
	if f := k.failed.Load(); f != nil && k.Settings().Backup.Keep > 0 {
		fix := cmp.Or(change.Hint(f.err), "mend that")
		return doctor.Found(doctor.Fault, fix+"; Aerie tries again each hour, or at once with: aerie do back up", "%s, and the last try failed: %v", age.Message, f.err)
	}
	return age
}

// Probe gives the age of the last good backup while the service is down.
func Probe(m doctor.Machine) doctor.Probe {
	return doctor.Probe{Name: "backup", Run: func(context.Context) ([]doctor.Diagnosis, error) {
		return doctor.One(lastGood(m.Home, m.Settings, m.Now))
	}}
}

// lastGood is never a fault. An old backup only means that Aerie was down or asleep, unless a try has failed.
func lastGood(home homedir.Home, settings *config.Settings, now time.Time) doctor.Diagnosis {
	const soon = "a running service makes one within a minute"
	all, err := folderOf(home, settings).list(now)
	switch {
	case settings.Backup.Keep == 0:
		return doctor.Found(doctor.Note, "remove backup.keep from aerie.yaml, and run aerie reload", "Aerie makes none, since backup.keep is 0")
	case err != nil:
		return doctor.Found(doctor.Note, "correct backup.dir, and run aerie reload", "none can be found: %v", err)
	case len(all) == 0 || all[0].made.After(now):
		return doctor.Found(doctor.Note, soon, "there is none yet in %s", settings.Backup.Dir)
	}
	made := fmt.Sprintf("the last good one was made %s: %s", doctor.Ago(now.Sub(all[0].made)), all[0].path)
	if now.Sub(all[0].made) > day+time.Hour {
		return doctor.Found(doctor.Note, soon, "%s", made)
	}
	return doctor.Fine("%s", made)
}
