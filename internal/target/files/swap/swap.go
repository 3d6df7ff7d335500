// Package swap replaces one file so that no bytes are lost, whatever else writes to it or crashes. Start reading at Swap.
package swap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// A Swap takes one path from one content to another and back, without ever unlinking bytes
// that are stored nowhere else.
//
// New content is written to a temporary file, renamed to a slot once it is whole, and then
// exchanged with the file in one system call. So the slot ends up with whatever the file held
// at that instant, and keeps it until the change is over. That has two uses: an edit that slips
// in after the last check is found in the slot and returned, and putting the old file back
// needs no room on the disk. A slot is in the repository's own folder, where no hook picks it
// up, and else beside the file.
//
// Every method may be repeated after a crash, since all of the state is on disk.
type Swap struct {
	// Name is the file's, for messages.
	Name string
	File Location
	// Hidden is the repository's own folder, or nil.
	Hidden *os.Root
	// Change names the whole change, and Index this file within it.
	Change string
	Index  int
	// Salt keeps a slot's name from being known beforehand, or an agent could leave content there for Aerie to put in place.
	Salt string

	From, To Entry
	// Permissions are given to a file that has to be made. Zero is the usual ones.
	Permissions fs.FileMode
	// Stored are other contents that the file may hold, and that are kept elsewhere.
	Stored []Entry
	// InPlace keeps the file's inode, and uses no slot: see inplace.go. CutOff says that such a write may be half done.
	InPlace, CutOff bool
	// failedHere says that this very process has seen such a write fail.
	failedHere bool
	// Displaced says that a write in place may have gone over what the file held at first.
	Displaced bool
	// unsynced, if set, takes the file's folder, which is then synced later.
	unsynced map[Location]bool
}

// The two slots. One holds what the change displaced, and one what a trial of the hooks did.
const (
	MainSlot  = "old"
	trialSlot = "trial"
)

// ErrChanged is the kind of error of a file that holds something unexpected.
var ErrChanged = errors.New("was changed by something else meanwhile, and is left as it is")

// Changed is the error for this file, of the kind ErrChanged.
func (s *Swap) Changed() error { return fmt.Errorf("%s %w", s.Name, ErrChanged) }

// Known reports whether a content is one that the change has, or that is kept elsewhere.
func (s *Swap) Known(e Entry) bool {
	return e == s.From || e == s.To || slices.Contains(s.Stored, e) || s.isMix(e)
}

// Load returns what stands at a location, to be compared with From and To.
func (s *Swap) Load(l Location) (Entry, fs.FileInfo, error) {
	e, info, err := l.Load(max(len(s.From.Text), len(s.To.Text), change.MaxTextBytes))
	if err != nil {
		return e, nil, fmt.Errorf("%s cannot be read: %w", s.Name, err)
	}
	if e.Exists && !e.Link() && !s.changesRunBit() { // A bit that the change is not about makes no other version.
		if e.Mode = change.Plain; s.From.Mode == change.Executable || s.To.Mode == change.Executable {
			e.Mode = change.Executable
		}
	}
	return e, info, nil
}

func (s *Swap) changesRunBit() bool {
	return s.From.Exists && s.To.Exists && !s.From.Link() && !s.To.Link() && s.From.Mode != s.To.Mode
}

// WithRunBit returns permissions with the run bits of a mode. Whoever may read the file may then run it.
func WithRunBit(permissions fs.FileMode, mode change.Mode) fs.FileMode {
	switch {
	case change.ModeOf(permissions) == mode:
		return permissions
	case mode == change.Executable:
		permissions = cmp.Or(permissions, 0o644)
		return permissions | permissions&0o444>>2
	}
	return permissions &^ 0o111
}

// Current returns what the file holds. A folder counts as no file.
func (s *Swap) Current() (Entry, error) {
	e, info, err := s.Load(s.File)
	if info != nil && info.IsDir() {
		return Entry{}, nil
	}
	return e, err
}

// places lists where a slot may be, the better place first.
func (s *Swap) places(slot string) []Location {
	name := fmt.Sprintf(".aerie-%s-%d%s.%s", s.Change, s.Index, s.Salt, slot)
	if s.InPlace {
		return nil
	}
	if s.Hidden == nil {
		return []Location{s.File.Beside(name)}
	}
	return []Location{{s.Hidden, name}, s.File.Beside(name)}
}

// Slot returns where a slot is and what it holds, which may be nothing.
func (s *Swap) Slot(slot string) (at Location, held Entry, err error) {
	for _, at = range s.places(slot) {
		if held, _, err = s.Load(at); err != nil || held.Exists {
			break
		}
	}
	return at, held, err
}

// moveToSlot tries each of a slot's places, since the first may be on another disk.
func (s *Swap) moveToSlot(from Location, slot string) (at Location, err error) {
	for _, at = range s.places(slot) {
		if err = from.moveTo(at); err == nil {
			break
		}
	}
	return at, err
}

func (s *Swap) temporary() Location { return s.File.Beside(".aerie-" + s.Change + ".tmp") }

// PutAll gives each file its To, as Put does, and stops at the first error. It syncs each folder only once.
func PutAll(swaps []*Swap) error {
	unsynced := map[Location]bool{}
	defer func() {
		for folder := range unsynced {
			folder.sync()
		}
	}()
	for _, s := range swaps {
		s.unsynced = unsynced
		err := s.Put(s.To)
		if s.unsynced = nil; err != nil {
			return err
		}
	}
	return nil
}

// Put makes the file hold want, which is from or to. If the file holds anything unknown, before
// or at the instant of the exchange, that stays and the error is ErrChanged.
func (s *Swap) Put(want Entry) error {
	if err := s.ReturnEdits(); err != nil {
		return err
	}
	now, err := s.Current()
	switch {
	case err != nil || now == want:
		return err
	case !s.Known(now):
		return s.Changed()
	}
	if err := s.keepIfUnsure(now); err != nil {
		return fmt.Errorf("what %s holds cannot be kept: %w", s.Name, err)
	}
	if err := s.replace(now, want, MainSlot); err != nil {
		return err
	}
	return s.ReturnEdits()
}

// replace puts want in the place of now, and leaves what it displaced in the slot.
func (s *Swap) replace(now, want Entry, slot string) error {
	var err error
	if s.InPlace {
		err = s.replaceInPlace(now, want)
		if !errors.Is(err, fs.ErrExist) {
			s.CutOff, s.failedHere, s.Displaced = s.CutOff || err != nil, s.failedHere || err != nil, true
		}
	} else {
		err = s.exchange(now, want, slot)
	}
	if err == nil {
		if folder := s.File.Beside("."); s.unsynced != nil {
			s.unsynced[folder] = true
		} else {
			folder.sync()
		}
		return nil
	}
	if found, readErr := s.Current(); errors.Is(err, fs.ErrExist) || (readErr == nil && found != now && !s.isMix(found)) {
		return s.Changed()
	}
	return fmt.Errorf("%s cannot be written: %w", s.Name, err)
}

func (s *Swap) exchange(now, want Entry, slot string) error {
	at, err := s.fill(slot, want)
	switch {
	case err != nil:
	case !want.Exists:
		_, err = s.moveToSlot(s.File, slot)
	case !now.Exists:
		if err = errors.Join(s.makeFolders(), s.File.RemoveEmptyFolders()); err == nil {
			err = at.moveTo(s.File)
		}
	default:
		if err = at.rename(s.File, exchangeFlag); errors.Is(err, errors.ErrUnsupported) {
			err = s.overwrite(at, now)
		}
	}
	return err
}

// overwrite stands in for the exchange on a file system that has none. An edit can still slip in
// between its look and its rename.
func (s *Swap) overwrite(with Location, expected Entry) error {
	now, err := s.Current()
	if err != nil {
		return err
	}
	if now != expected {
		return fs.ErrExist
	}
	return with.rename(s.File, 0)
}

// fill makes a slot hold want. Whatever else it holds must be known.
func (s *Swap) fill(slot string, want Entry) (Location, error) {
	at, held, err := s.Slot(slot)
	if err != nil {
		return at, err
	}
	if held == want {
		return at, nil
	}
	if err := at.Remove(); err != nil || !want.Exists {
		return at, err
	}
	if err := s.stage(want); err != nil {
		return at, err
	}
	return s.moveToSlot(s.temporary(), slot)
}

// stage writes the temporary file, with the mode and the owner of the file that it is to replace.
func (s *Swap) stage(want Entry) error {
	if err := errors.Join(s.makeFolders(), s.temporary().Remove()); err != nil {
		return err
	}
	mode, model, err := s.modeFor(want)
	if err != nil {
		return err
	}
	return s.temporary().create(want, mode, model)
}

// modeFor returns the mode that the file has once it holds want, and the file or folder whose owner it takes.
func (s *Swap) modeFor(want Entry) (fs.FileMode, fs.FileInfo, error) {
	model, err := s.File.Stat()
	switch {
	case model == nil || !model.Mode().IsRegular():
		model, err = s.File.Root.Stat(filepath.Dir(s.File.Rel))
		return WithRunBit(s.Permissions, want.Mode), model, err
	case s.changesRunBit():
		return WithRunBit(model.Mode(), want.Mode), model, err
	}
	return model.Mode(), model, err
}

// makeFolders makes the folders above the file. It does not pass through a symlink.
func (s *Swap) makeFolders() error {
	var dir string
	for part := range strings.SplitSeq(filepath.Dir(s.File.Rel), "/") {
		dir = filepath.Join(dir, part)
		if info, _ := s.File.Root.Lstat(dir); info != nil && info.IsDir() {
			continue
		}
		if err := s.File.Root.Mkdir(dir, 0o777); err != nil {
			return err
		}
	}
	return nil
}

// ReturnEdits looks for unknown content in the slots. It makes that the file again and fails with
// ErrChanged. If the file has been edited as well, the content is set aside instead.
func (s *Swap) ReturnEdits() (result error) {
	for _, slot := range []string{trialSlot, MainSlot} {
		for returned := false; ; returned = true {
			at, held, err := s.Slot(slot)
			if err != nil {
				return err
			}
			if !held.Exists || s.Known(held) {
				break
			}
			now, err := s.Current()
			switch {
			case err != nil:
			case now == held && !now.Opaque:
				err = at.Remove()
			case returned || !s.Known(now):
				err = s.SetAside(at)
			case now.Exists:
				err = at.rename(s.File, exchangeFlag)
			default:
				err = at.moveTo(s.File)
			}
			if err != nil {
				return fmt.Errorf("an edit to %s, now in %s, cannot be returned: %w", s.Name, filepath.Join(at.Root.Name(), at.Rel), err)
			}
			result = s.Changed()
		}
	}
	return result
}

// Clear removes the temporary file and the slots. It removes only what is known, so it fails
// with ErrChanged if something wrote to the displaced file through a descriptor that it had open.
func (s *Swap) Clear() error {
	if err := s.ReturnEdits(); err != nil {
		return err
	}
	err := s.temporary().Remove()
	for _, at := range slices.Concat(s.places(MainSlot), s.places(trialSlot)) {
		err = errors.Join(err, at.Remove())
	}
	return err
}

// MissingFolders lists the folders that making the file would make, the deepest first.
func MissingFolders(file Location) (dirs []string) {
	for dir := filepath.Dir(file.Rel); dir != "."; dir = filepath.Dir(dir) {
		if info, _ := (Location{file.Root, dir}).Stat(); info != nil && info.IsDir() {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// RestoreMode gives a file that holds s.to the mode that goes with that.
func (s *Swap) RestoreMode() error {
	now, info, err := s.Load(s.File)
	if err != nil || now != s.To || !now.Exists || now.Link() || s.Permissions == 0 || info.Mode().Perm() == WithRunBit(s.Permissions, now.Mode) {
		return err
	}
	return s.File.Root.Chmod(s.File.Rel, WithRunBit(s.Permissions, now.Mode))
}
