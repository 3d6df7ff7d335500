package files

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

// A swap takes one path from one content to another and back, without ever unlinking bytes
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
type swap struct {
	// name is the file's, for messages.
	name string
	file location
	// hidden is the repository's own folder, or nil.
	hidden *os.Root
	// change names the whole change, and index this file within it.
	change string
	index  int
	// salt keeps a slot's name from being known beforehand, or an agent could leave content there for Aerie to put in place.
	salt string

	from, to entry
	// permissions are given to a file that has to be made. Zero is the usual ones.
	permissions fs.FileMode
	// stored are other contents that the file may hold, and that are kept elsewhere.
	stored []entry
	// inPlace keeps the file's inode, and uses no slot: see inplace.go. cutOff says that such a write may be half done.
	inPlace, cutOff bool
	// failedHere says that this very process has seen such a write fail.
	failedHere bool
	// displaced says that a write in place may have gone over what the file held at first.
	displaced bool
}

// The two slots. One holds what the change displaced, and one what a trial of the hooks did.
const (
	mainSlot  = "old"
	trialSlot = "trial"
)

// errChanged is the kind of error of a file that holds something unexpected.
var errChanged = errors.New("was changed by something else meanwhile, and is left as it is")

func (s *swap) changed() error { return fmt.Errorf("%s %w", s.name, errChanged) }

func (s *swap) known(e entry) bool {
	return e == s.from || e == s.to || slices.Contains(s.stored, e) || s.isMix(e)
}

func (s *swap) load(l location) (entry, fs.FileInfo, error) {
	e, info, err := l.load(max(len(s.from.Text), len(s.to.Text), change.MaxTextBytes))
	if err != nil {
		return e, nil, fmt.Errorf("%s cannot be read: %w", s.name, err)
	}
	if e.Exists && !e.link() && !s.changesRunBit() { // A bit that the change is not about makes no other version.
		if e.Mode = change.Plain; s.from.Mode == change.Executable || s.to.Mode == change.Executable {
			e.Mode = change.Executable
		}
	}
	return e, info, nil
}

func (s *swap) changesRunBit() bool {
	return s.from.Exists && s.to.Exists && !s.from.link() && !s.to.link() && s.from.Mode != s.to.Mode
}

// withRunBit returns permissions with the run bits of a mode. Whoever may read the file may then run it.
func withRunBit(permissions fs.FileMode, mode change.Mode) fs.FileMode {
	switch {
	case change.ModeOf(permissions) == mode:
		return permissions
	case mode == change.Executable:
		permissions = cmp.Or(permissions, 0o644)
		return permissions | permissions&0o444>>2
	}
	return permissions &^ 0o111
}

// current returns what the file holds. A folder counts as no file.
func (s *swap) current() (entry, error) {
	e, info, err := s.load(s.file)
	if info != nil && info.IsDir() {
		return entry{}, nil
	}
	return e, err
}

// places lists where a slot may be, the better place first.
func (s *swap) places(slot string) []location {
	name := fmt.Sprintf(".aerie-%s-%d%s.%s", s.change, s.index, s.salt, slot)
	if s.inPlace {
		return nil
	}
	if s.hidden == nil {
		return []location{s.file.beside(name)}
	}
	return []location{{s.hidden, name}, s.file.beside(name)}
}

// slot returns where a slot is and what it holds, which may be nothing.
func (s *swap) slot(slot string) (at location, held entry, err error) {
	for _, at = range s.places(slot) {
		if held, _, err = s.load(at); err != nil || held.Exists {
			break
		}
	}
	return at, held, err
}

// moveToSlot tries each of a slot's places, since the first may be on another disk.
func (s *swap) moveToSlot(from location, slot string) (at location, err error) {
	for _, at = range s.places(slot) {
		if err = from.moveTo(at); err == nil {
			break
		}
	}
	return at, err
}

func (s *swap) temporary() location { return s.file.beside(".aerie-" + s.change + ".tmp") }

// put makes the file hold want, which is from or to. If the file holds anything unknown, before
// or at the instant of the exchange, that stays and the error is errChanged.
func (s *swap) put(want entry) error {
	if err := s.returnEdits(); err != nil {
		return err
	}
	now, err := s.current()
	switch {
	case err != nil || now == want:
		return err
	case !s.known(now):
		return s.changed()
	}
	if err := s.keepIfUnsure(now); err != nil {
		return fmt.Errorf("what %s holds cannot be kept: %w", s.name, err)
	}
	if err := s.replace(now, want, mainSlot); err != nil {
		return err
	}
	return s.returnEdits()
}

// replace puts want in the place of now, and leaves what it displaced in the slot.
func (s *swap) replace(now, want entry, slot string) error {
	var err error
	if s.inPlace {
		err = s.replaceInPlace(now, want)
		if !errors.Is(err, fs.ErrExist) {
			s.cutOff, s.failedHere, s.displaced = s.cutOff || err != nil, s.failedHere || err != nil, true
		}
	} else {
		err = s.exchange(now, want, slot)
	}
	if err == nil {
		s.file.syncFolder()
		return nil
	}
	if found, readErr := s.current(); errors.Is(err, fs.ErrExist) || (readErr == nil && found != now && !s.isMix(found)) {
		return s.changed()
	}
	return fmt.Errorf("%s cannot be written: %w", s.name, err)
}

func (s *swap) exchange(now, want entry, slot string) error {
	at, err := s.fill(slot, want)
	switch {
	case err != nil:
	case !want.Exists:
		_, err = s.moveToSlot(s.file, slot)
	case !now.Exists:
		if err = errors.Join(s.makeFolders(), s.file.removeEmptyFolders()); err == nil {
			err = at.moveTo(s.file)
		}
	default:
		if err = at.rename(s.file, exchangeFlag); errors.Is(err, errors.ErrUnsupported) {
			err = s.overwrite(at, now)
		}
	}
	return err
}

// overwrite stands in for the exchange on a file system that has none. An edit can still slip in
// between its look and its rename.
func (s *swap) overwrite(with location, expected entry) error {
	now, err := s.current()
	if err != nil {
		return err
	}
	if now != expected {
		return fs.ErrExist
	}
	return with.rename(s.file, 0)
}

// fill makes a slot hold want. Whatever else it holds must be known.
func (s *swap) fill(slot string, want entry) (location, error) {
	at, held, err := s.slot(slot)
	if err != nil {
		return at, err
	}
	if held == want {
		return at, nil
	}
	if err := at.remove(); err != nil || !want.Exists {
		return at, err
	}
	if err := s.stage(want); err != nil {
		return at, err
	}
	return s.moveToSlot(s.temporary(), slot)
}

// stage writes the temporary file, with the mode and the owner of the file that it is to replace.
func (s *swap) stage(want entry) error {
	if err := errors.Join(s.makeFolders(), s.temporary().remove()); err != nil {
		return err
	}
	mode, model, err := s.modeFor(want)
	if err != nil {
		return err
	}
	return s.temporary().create(want, mode, model)
}

// modeFor returns the mode that the file has once it holds want, and the file or folder whose owner it takes.
func (s *swap) modeFor(want entry) (fs.FileMode, fs.FileInfo, error) {
	model, err := s.file.stat()
	switch {
	case model == nil || !model.Mode().IsRegular():
		model, err = s.file.root.Stat(filepath.Dir(s.file.rel))
		return withRunBit(s.permissions, want.Mode), model, err
	case s.changesRunBit():
		return withRunBit(model.Mode(), want.Mode), model, err
	}
	return model.Mode(), model, err
}

// makeFolders makes the folders above the file. It does not pass through a symlink.
func (s *swap) makeFolders() error {
	var dir string
	for part := range strings.SplitSeq(filepath.Dir(s.file.rel), "/") {
		dir = filepath.Join(dir, part)
		if info, _ := s.file.root.Lstat(dir); info != nil && info.IsDir() {
			continue
		}
		if err := s.file.root.Mkdir(dir, 0o777); err != nil {
			return err
		}
	}
	return nil
}

// returnEdits looks for unknown content in the slots. It makes that the file again and fails with
// errChanged. If the file has been edited as well, the content is set aside instead.
func (s *swap) returnEdits() (result error) {
	for _, slot := range []string{trialSlot, mainSlot} {
		for returned := false; ; returned = true {
			at, held, err := s.slot(slot)
			if err != nil {
				return err
			}
			if !held.Exists || s.known(held) {
				break
			}
			now, err := s.current()
			switch {
			case err != nil:
			case now == held && !now.opaque:
				err = at.remove()
			case returned || !s.known(now):
				err = s.setAside(at)
			case now.Exists:
				err = at.rename(s.file, exchangeFlag)
			default:
				err = at.moveTo(s.file)
			}
			if err != nil {
				return fmt.Errorf("an edit to %s, now in %s, cannot be returned: %w", s.name, filepath.Join(at.root.Name(), at.rel), err)
			}
			result = s.changed()
		}
	}
	return result
}

// aside is the nth name under which a version of the file is left for the owner.
func (s *swap) aside(n int) location {
	return s.file.beside(fmt.Sprintf(".aerie-aside-%s-%d-%.50s", s.change, n, filepath.Base(s.file.rel)))
}

// asides returns the names that are in use.
func (s *swap) asides() (names []string) {
	for {
		at := s.aside(len(names) + 1)
		if info, _ := at.stat(); info == nil {
			return names
		}
		names = append(names, filepath.Base(at.rel))
	}
}

// asideRemark tells the owner of those, or is empty.
func (s *swap) asideRemark() string {
	if names := s.asides(); len(names) > 0 {
		return fmt.Sprintf("another version of %s is beside it, as %s", s.name, strings.Join(names, " and "))
	}
	return ""
}

func (s *swap) setAside(from location) error {
	if err := s.makeFolders(); err != nil {
		return err
	}
	return from.moveTo(s.aside(len(s.asides()) + 1))
}

// keepOriginal sets aside what the change displaced, for a file that cannot have it back.
func (s *swap) keepOriginal() error {
	if s.inPlace && s.displaced && s.from.Exists && len(s.asides()) == 0 {
		return s.keepCopy(s.from)
	}
	at, held, err := s.slot(mainSlot)
	if err != nil {
		return err
	}
	if !held.Exists || held != s.from {
		return nil
	}
	return s.setAside(at)
}

// clear removes the temporary file and the slots. It removes only what is known, so it fails
// with errChanged if something wrote to the displaced file through a descriptor that it had open.
func (s *swap) clear() error {
	if err := s.returnEdits(); err != nil {
		return err
	}
	err := s.temporary().remove()
	for _, at := range slices.Concat(s.places(mainSlot), s.places(trialSlot)) {
		err = errors.Join(err, at.remove())
	}
	return err
}

// missingFolders lists the folders that making the file would make, the deepest first.
func missingFolders(file location) (dirs []string) {
	for dir := filepath.Dir(file.rel); dir != "."; dir = filepath.Dir(dir) {
		if info, _ := (location{file.root, dir}).stat(); info != nil && info.IsDir() {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}
