package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/platform/config"
)

// Restore fills an empty home, and an empty database, from the backup at path.
// After an error both are empty again.
func Restore(ctx context.Context, o Options, path string) (_ Result, err error) {
	f, err := os.Open(path)
	if err != nil {
		return Result{}, change.Errorf(change.ErrNotFound, "%s cannot be read: %v", path, errors.Unwrap(err)).Hintf("name a file that aerie backup wrote")
	}
	defer f.Close()
	a, err := readArchive(f)
	if err != nil {
		return Result{}, err
	}
	leave, err := o.claimEmptyHome()
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, leave(err == nil)) }()
	warnings, err := o.fill(ctx, a)
	return Result{File: path, Home: string(o.Home), Format: a.Format, Made: a.Made, Bytes: a.bytes, Warnings: warnings}, err
}

// claimEmptyHome locks the home. leave unlocks it, and first empties it unless told to keep it.
func (o Options) claimEmptyHome() (leave func(keep bool) error, _ error) {
	dir := string(o.Home)
	occupied := change.Errorf(change.ErrConflict, "the home %s is not empty", dir).Hintf("move it away, or set AERIE_HOME to a new folder")
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return nil, occupied
	}
	missing := errors.Is(err, fs.ErrNotExist)
	if err == nil || missing {
		err = o.Home.Make()
	}
	// Of two restores at once, only the one that makes this file may go on, or clean up.
	lock := flock.New(o.Home.Lock(), flock.SetFlag(os.O_CREATE|os.O_EXCL|os.O_RDWR))
	if err == nil {
		err = lock.Lock()
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, occupied
	} else if err != nil {
		return nil, change.Errorf(change.ErrUnavailable, "the home %s cannot be used: %v", dir, err).Hintf("set AERIE_HOME to a folder that you may write to")
	}
	return func(keep bool) error {
		if keep {
			return lock.Unlock()
		}
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(o.Home.Path(entry.Name())))
		}
		if missing {
			err = errors.Join(err, os.Remove(dir))
		}
		return errors.Join(err, lock.Unlock())
	}, nil
}

func (o Options) fill(ctx context.Context, a *archive) (warnings []string, _ error) {
	home, err := os.OpenRoot(string(o.Home))
	if err != nil {
		return nil, err
	}
	defer home.Close()
	if err := a.extract(home); err != nil {
		return nil, err
	}
	// The settings get their name last, so that no service starts on what a killed restore left.
	aside := o.Home.Settings() + ".restoring"
	written, err := fs.ReadFile(a.zip, homePrefix+settingsName)
	if err == nil {
		err = renameio.WriteFile(aside, written, 0o600, renameio.WithTempDir(string(o.Home)))
	}
	if err != nil {
		return nil, fmt.Errorf("write the settings: %w", err)
	}
	source, err := config.ReadText(aside)
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	settings, err := config.Parse(o.Home, source, o.Environ)
	if err != nil {
		return nil, change.Errorf(change.ErrInvalid, "the backup's settings do not hold here: %v", err).
			Hintf("override that key with its AERIE_ variable, or upgrade Aerie if the backup is from a newer one")
	}
	url, err := settings.Database.URL.Reveal(ctx, o.Home, "database.url")
	if err != nil {
		return nil, change.Errorf(change.ErrInvalid, "%v", err).Hintf("provide it here too, or name an empty database in AERIE_DATABASE__URL")
	}
	if url == "" {
		private, err := o.startPrivate(ctx)
		if err != nil {
			return nil, err
		}
		defer private.Stop()
		url = private.URL
	}
	flaws, err := o.load(ctx, a, url, func() error { return os.Rename(aside, o.Home.Settings()) })
	return append(o.cautions(source, settings), flaws...), err
}

// cautions lists what the owner has to see to before the new home is served.
func (o Options) cautions(source string, settings *config.Settings) []string {
	warnings := []string{}
	if written, err := config.Parse(o.Home, source, nil); err == nil && written.Database.URL != settings.Database.URL {
		warnings = append(warnings, "aerie.yaml does not name the database that was restored: keep AERIE_DATABASE__URL set, or put it in database.url before aerie serve")
	}
	for _, root := range settings.Roots {
		if _, err := os.Stat(root.Path); err != nil {
			warnings = append(warnings, fmt.Sprintf("the root %s is not at %s: a backup does not hold the governed folders, so copy it there", root.Name, root.Path))
		}
	}
	return warnings
}
