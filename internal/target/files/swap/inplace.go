package swap

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
)

// On Linux a guard protects a file by a mount on it, which a rename would drop, and the agent can
// reach the slots and the temporary file of an ordinary swap. So while a guard runs, a swap uses none
// of those, and writes into the file itself. Both contents are in the database by then. A write that
// is cut off leaves a mix of the two, which a recovery writes over. Since an edit by hand can look like
// such a mix, what it holds is first set aside, unless all of it follows from the two contents.

// rewriting keeps Aerie's own reads apart from a write in place. They would fail on its lease, or see half of it.
var rewriting sync.RWMutex

// isMix reports whether e is what a write in place could have left half done.
func (s *Swap) isMix(e Entry) bool {
	if !s.CutOff || !e.Exists || e.Link() || e.Opaque {
		return false
	}
	sides := append([]Entry{s.From, s.To}, s.Stored...)
	longest := len(slices.MaxFunc(sides, func(a, b Entry) int { return len(a.Text) - len(b.Text) }).Text)
	// A file is shortened last, and grows by whole blocks. One of any other length was cut by someone else.
	const block = 512
	grows := len(e.Text) >= min(len(s.From.Text), len(s.To.Text)) && (s.failedHere || len(e.Text)%block == 0)
	if len(e.Text) != longest && len(e.Text) != len(s.From.Text) && !grows {
		return false
	}
	for i := range len(e.Text) {
		fits := e.Text[i] == 0 // After a power cut, a block that was never written reads as zeros.
		for _, side := range sides {
			fits = fits || (i < len(side.Text) && side.Text[i] == e.Text[i])
		}
		if !fits {
			return false
		}
	}
	return len(e.Text) <= longest
}

// keepIfUnsure sets a mix aside before it is written over, unless it is surely Aerie's own: a write
// that it has just seen fail, an empty file, or one whole content with the rest of a longer one after it.
func (s *Swap) keepIfUnsure(now Entry) error {
	sides := append([]Entry{s.From, s.To}, s.Stored...)
	if s.failedHere || now.Text == "" || slices.Contains(sides, now) {
		return nil
	}
	for _, written := range sides {
		for _, old := range sides {
			if len(old.Text) > len(written.Text) && now.Text == written.Text+old.Text[len(written.Text):] {
				return nil
			}
		}
	}
	return s.KeepCopy(now)
}

// replaceInPlace puts want in the place of now. If the file holds anything else, the error is fs.ErrExist.
func (s *Swap) replaceInPlace(now, want Entry) error {
	if now.Exists && want.Exists {
		mode, model, err := s.modeFor(want)
		if err != nil {
			return err
		}
		if stat, ok := model.Sys().(*syscall.Stat_t); ok && stat.Nlink == 1 && !now.Link() && !want.Link() {
			return s.File.rewrite(now.Text, want.Text, mode)
		}
		// A symlink cannot be written into. A hard link may be someone's snapshot, and no guard protects such a file anyway.
		if err := s.stage(want); err != nil {
			return err
		}
		return s.overwrite(s.temporary(), now)
	}
	if now.Exists {
		if found, err := s.Current(); err != nil || found != now {
			return errors.Join(err, fs.ErrExist)
		}
		return s.File.Remove()
	}
	if err := errors.Join(s.makeFolders(), s.File.RemoveEmptyFolders()); err != nil {
		return err
	}
	mode, model, err := s.modeFor(want)
	if err != nil {
		return err
	}
	return s.File.create(want, mode, model)
}

// rewrite gives a file that holds old another text, durably, and keeps its inode.
func (l Location) rewrite(old, text string, mode fs.FileMode) (err error) {
	if mode&0o200 == 0 { // A rename would replace a read-only file too.
		if err := l.Root.Chmod(l.Rel, mode|0o200); err != nil {
			return err
		}
	}
	f, err := l.Root.OpenFile(l.Rel, os.O_RDWR|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	err = overwrite(f, old, text)
	if info, statErr := f.Stat(); statErr != nil || info.Mode() != mode {
		err = errors.Join(err, f.Chmod(mode))
	}
	if err != nil {
		return err
	}
	return f.Sync()
}

// overwrite shortens the file last, so that after a failure the old text still has its room on the disk.
func overwrite(f *os.File, old, text string) error {
	rewriting.Lock()
	defer rewriting.Unlock()
	defer lease(f)()
	found, err := io.ReadAll(io.LimitReader(f, int64(len(old))+1))
	if err != nil {
		return err
	}
	if string(found) != old {
		return fs.ErrExist
	}
	if _, err := f.WriteAt([]byte(text), 0); err != nil {
		return err
	}
	if len(text) >= len(old) {
		return nil
	}
	if err := f.Truncate(int64(len(text))); err != nil {
		return fmt.Errorf("shortening it: %w", err)
	}
	return nil
}
