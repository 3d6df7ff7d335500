package backup

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
)

// format is raised whenever an older Aerie would misread a backup.
const format = 1

// A backup is a zip file. Every name in it starts with top, by which even one that
// has lost its end can be told from a foreign file.
const (
	top          = "aerie-backup/"
	manifestName = top + "manifest.json"
	dumpName     = top + "database.dump"
	homePrefix   = top + "home/"
	settingsName = "aerie.yaml"
)

// manifest says what a backup holds. Zip has checksums for contents only, so the
// names and modes that count are the ones here.
type manifest struct {
	Format     int                    `json:"format"`
	Made       time.Time              `json:"made"`
	Home       string                 `json:"home"`
	Postgres   int                    `json:"postgres"`
	Extensions []string               `json:"extensions"`
	Files      map[string]fs.FileMode `json:"files"`
}

type writer struct {
	zip *zip.Writer
	manifest
	// self is the file being written, which may lie in a folder that is being read.
	self fs.FileInfo
}

func (w *writer) create(name string, mode fs.FileMode, method uint16) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: method, Modified: w.Made}
	header.SetMode(mode)
	return w.zip.CreateHeader(header)
}

func (w *writer) add(name string, mode fs.FileMode, content io.Reader) error {
	w.Files[name] = mode
	if mode.IsDir() {
		return nil
	}
	out, err := w.create(homePrefix+name, mode, zip.Deflate)
	if err == nil {
		_, err = io.Copy(out, content)
	}
	return err
}

// addFile follows a link, and passes over a file that is missing.
func (w *writer) addFile(home fs.FS, name string) error {
	if _, added := w.Files[name]; added {
		return nil
	}
	f, err := home.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if os.SameFile(info, w.self) {
		return nil
	}
	return w.add(name, info.Mode().Perm(), f)
}

// addFolder keeps links as links, and passes over sockets and what vanishes meanwhile.
func (w *writer) addFolder(home fs.FS, folder string) error {
	return fs.WalkDir(home, folder, func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.IsDir():
			return w.add(name, fs.ModeDir|info.Mode().Perm(), nil)
		case info.Mode().IsRegular():
			return w.addFile(home, name)
		case info.Mode().Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(home, name)
			if err != nil {
				return err
			}
			return w.add(name, fs.ModeSymlink|fs.ModePerm, strings.NewReader(target))
		}
		return nil
	})
}

func (w *writer) finish() error {
	out, err := w.create(manifestName, 0o600, zip.Deflate)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(out).Encode(w.manifest), w.zip.Close())
}

// archive is a backup that has been read through once, and found whole.
type archive struct {
	zip   *zip.Reader
	bytes int64
	manifest
}

func readArchive(f *os.File) (*archive, error) {
	foreign := change.Errorf(change.ErrInvalid, "%s is not an Aerie backup", f.Name()).Hintf("name a file that aerie backup wrote")
	damaged := func(cause error) error {
		return change.Errorf(change.ErrInvalid, "the backup %s is damaged: %v", f.Name(), cause).Hintf("copy it again from where it was made, or use another backup")
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	start := make([]byte, 64)
	if n, _ := f.ReadAt(start, 0); !bytes.Contains(start[:n], []byte(top)) {
		return nil, foreign
	}
	a := &archive{bytes: info.Size()}
	if a.zip, err = zip.NewReader(f, info.Size()); err != nil {
		return nil, damaged(errors.New("its end is missing or cannot be read"))
	}
	encoded, err := fs.ReadFile(a.zip, manifestName)
	if err != nil {
		return nil, damaged(err)
	}
	// The format is set even if a later one gives another field a new shape.
	err = json.Unmarshal(encoded, &a.manifest)
	if a.Format > format {
		return nil, change.Errorf(change.ErrInvalid, "the backup %s has format %d, and this Aerie knows only %d", f.Name(), a.Format, format).Hintf("upgrade Aerie")
	}
	if err == nil {
		err = a.verify()
	}
	if err != nil {
		return nil, damaged(err)
	}
	return a, nil
}

func (a *archive) verify() error {
	if mode, has := a.Files[settingsName]; a.Format < 1 || !has || !mode.IsRegular() {
		return errors.New("it lacks its format or its settings")
	}
	for name, mode := range a.Files {
		if !fs.ValidPath(name) || name == "." {
			return fmt.Errorf("%q lies outside the home", name)
		}
		if mode.IsDir() {
			continue
		}
		if err := a.copy(io.Discard, homePrefix+name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return a.copy(io.Discard, dumpName)
}

func (a *archive) copy(to io.Writer, name string) error {
	from, err := a.zip.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

// extract writes all but the settings. No name or link can lead it out of home.
func (a *archive) extract(home *os.Root) error {
	for _, name := range slices.Sorted(maps.Keys(a.Files)) {
		if name == settingsName {
			continue
		}
		if err := a.extractOne(home, name); err != nil {
			return change.Errorf(change.ErrUnavailable, "%s cannot be restored: %v", name, err).
				Hintf("see that the disk of %s has room, or use another backup", home.Name())
		}
	}
	return nil
}

func (a *archive) extractOne(home *os.Root, name string) error {
	if err := home.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	mode := a.Files[name]
	switch mode.Type() {
	case fs.ModeDir:
		return home.MkdirAll(name, mode.Perm()|0o700)
	case fs.ModeSymlink:
		var target strings.Builder
		if err := a.copy(&target, homePrefix+name); err != nil {
			return err
		}
		return home.Symlink(target.String(), name)
	}
	f, err := home.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(a.copy(f, homePrefix+name), f.Chmod(mode.Perm()), f.Sync(), f.Close())
}
