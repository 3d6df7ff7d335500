package swap

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Aside is the nth name under which a version of the file is left for the owner.
func (s *Swap) Aside(n int) Location {
	return s.File.Beside(fmt.Sprintf(".aerie-aside-%s-%d-%.50s", s.Change, n, filepath.Base(s.File.Rel)))
}

// Asides returns the names that are in use.
func (s *Swap) Asides() (names []string) {
	for {
		at := s.Aside(len(names) + 1)
		if info, _ := at.Stat(); info == nil {
			return names
		}
		names = append(names, filepath.Base(at.Rel))
	}
}

// AsideRemark tells the owner of those, or is empty.
func (s *Swap) AsideRemark() string {
	if names := s.Asides(); len(names) > 0 {
		return fmt.Sprintf("another version of %s is beside it, as %s", s.Name, strings.Join(names, " and "))
	}
	return ""
}

func (s *Swap) SetAside(from Location) error {
	if err := s.makeFolders(); err != nil {
		return err
	}
	return from.moveTo(s.Aside(len(s.Asides()) + 1))
}

// KeepOriginal sets aside what the change displaced, for a file that cannot have it back.
func (s *Swap) KeepOriginal() error {
	if s.InPlace && s.Displaced && s.From.Exists && len(s.Asides()) == 0 {
		return s.KeepCopy(s.From)
	}
	at, held, err := s.Slot(MainSlot)
	if err != nil {
		return err
	}
	if !held.Exists || held != s.From {
		return nil
	}
	return s.SetAside(at)
}

// KeepCopy sets a copy of e aside for the owner, after which the file may lose it.
func (s *Swap) KeepCopy(e Entry) error {
	if err := s.stage(e); err != nil {
		return err
	}
	if err := s.SetAside(s.temporary()); err != nil {
		return err
	}
	s.Stored = append(s.Stored, e)
	return nil
}

// PrepareTrial makes the file hold want, and leaves what it holds now in the trial slot.
func (s *Swap) PrepareTrial(now, want Entry) error {
	if err := s.ReturnEdits(); err != nil && !errors.Is(err, ErrChanged) {
		return err
	}
	if s.InPlace { // There is no slot, so it waits beside the file until the trial has shown whose it is.
		if err := s.KeepCopy(now); err != nil {
			return err
		}
		return s.replace(now, want, trialSlot)
	}
	// A file system with no exchange would drop what is displaced, so that is written to the slot.
	if err := s.replace(now, want, trialSlot); err != nil {
		return err
	}
	if _, held, err := s.Slot(trialSlot); err != nil || held.Exists {
		return err
	}
	_, err := s.fill(trialSlot, now)
	return err
}
