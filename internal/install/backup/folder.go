package backup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// folder holds a home's automatic backups. A file gets a name of this form only once it has been
// restored, so each is a good one. The name has a mark of the home, since two homes may share a folder.
type folder struct {
	dir, mark string
}

const nameForm = "aerie-2006-01-02T150405Z"

func folderOf(home homedir.Home, settings *config.Settings) folder {
	real, _, _ := fspath.Follow(string(home))
	return folder{dir: settings.Backup.Dir, mark: fmt.Sprintf("-%.3x.backup", sha256.Sum256([]byte(real)))}
}

func (f folder) path(made time.Time) string {
	return filepath.Join(f.dir, made.UTC().Format(nameForm)+f.mark)
}

type kept struct {
	path  string
	made  time.Time
	bytes int64
}

// list returns the backups, the newest first. Those that are dated after now come last: the clock
// was wrong when they were made, and they must not pass for the newest.
func (f folder) list(now time.Time) (all []kept, _ error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ahead []kept
	for _, entry := range slices.Backward(entries) {
		name := entry.Name()
		made, err := time.Parse(nameForm, name[:min(len(name), len(nameForm))])
		if err != nil || filepath.Base(f.path(made)) != name {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		if k := (kept{f.path(made), made, info.Size()}); made.After(now) {
			ahead = append(ahead, k)
		} else {
			all = append(all, k)
		}
	}
	return append(all, ahead...), nil
}

// surplus returns the backups beyond those to keep: the first of each of the last seven days that
// have one, and then the first of each earlier week. The newest always stays, and takes no other's place.
func surplus(all []kept, keep int64) (extra []kept) {
	week := func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) }
	days := 0
	for i, k := range all {
		var before time.Time
		if i+1 < len(all) {
			before = all[i+1].made
		}
		daily := days < 7 && !before.Truncate(day).Equal(k.made.Truncate(day))
		if daily {
			days++
		}
		if keep > 0 && (daily || week(before) != week(k.made)) {
			keep--
		} else if i > 0 {
			extra = append(extra, k)
		}
	}
	return extra
}

// toFree returns the oldest backups that together have that many bytes, and reports whether there
// are such. It never gives up the newest.
func toFree(all []kept, bytes int64) (_ []kept, enough bool) {
	from := len(all)
	for ; bytes > 0 && from > 1; from-- {
		bytes -= all[from-1].bytes
	}
	return all[from:], bytes <= 0
}

func remove(backups []kept) (err error) {
	for _, k := range backups {
		err = errors.Join(err, os.Remove(k.path))
	}
	return err
}
