package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"aerie/internal/platform/poll"

	"golang.org/x/sys/unix"
)

// keep mounts each file again that was replaced from outside, and those that the plan newly names.
// It signals changed after each.
func (m *mounts) keep(changed chan<- struct{}) error {
	buffer := make([]byte, 16<<10)
	var outdated bool
	var nextLayout time.Time
	for m.running = true; ; {
		n, err := m.events.Read(buffer)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("the sandbox no longer sees new files: %w", err)
		}
		concerned, err := m.handle(buffer[:n])
		// A short wait lets a program finish what it has begun to make, such as a repository.
		if soonest := time.Now().Add(50 * time.Millisecond); concerned && !outdated && soonest.After(nextLayout) {
			nextLayout = soonest
		}
		if concerned {
			poll.Wake(changed)
		}
		if outdated = outdated || concerned; err == nil && outdated && time.Now().After(nextLayout) {
			// However many files a busy command makes, new layouts take only a small share of the time.
			began := time.Now()
			err, outdated = m.adopt(m.plan.Layout(false)), false
			nextLayout = time.Now().Add(min(50*time.Since(began), 5*time.Second))
			poll.Wake(changed)
		}
		if err != nil {
			return fmt.Errorf("the sandbox could not be kept closed: %w", err)
		}
		deadline := time.Time{}
		if outdated {
			deadline = nextLayout
		}
		if err := m.events.SetReadDeadline(deadline); err != nil {
			return err
		}
		if n < len(buffer)/2 {
			time.Sleep(20 * time.Millisecond) // A burst of new files then costs one wake.
		}
	}
}

// handle mends what some events name, and reports whether one calls for a new layout.
func (m *mounts) handle(events []byte) (concerned bool, _ error) {
	for len(events) > 0 {
		var event unix.InotifyEvent
		if _, err := binary.Decode(events, binary.NativeEndian, &event); err != nil {
			return false, err
		}
		end := unix.SizeofInotifyEvent + event.Len
		path := filepath.Join(m.watched[event.Wd], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
		events = events[end:]
		var err error
		switch isFolder := event.Mask&unix.IN_ISDIR != 0; {
		case event.Mask&unix.IN_IGNORED != 0:
			delete(m.watched, event.Wd)
		case event.Mask&unix.IN_Q_OVERFLOW != 0, isFolder && m.access[path] != 0:
			concerned, err = true, m.adopt(m.layout)
		case m.access[path] != 0: // It may now be a symlink, whose target needs protection too.
			concerned, err = true, m.mend(path)
		case !m.layout.Concerns(path, isFolder):
		case isFolder:
			concerned = true
		default: // A new file does not wait for the new layout.
			m.access[path] = ReadOnly
			concerned, err = true, m.mend(path)
		}
		if err != nil {
			return false, err
		}
	}
	return concerned, nil
}

// awaitsContent reports whether a file is new and still empty, and if so has its first write reported.
// Claude Code's own sandbox makes such files for each command, and must be able to remove them.
func (m *mounts) awaitsContent(path string, fd int) bool {
	isEmptyFile := func() bool { stat := statOf(fd); return stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Size == 0 }
	if !m.running || m.protected[path] || !isEmptyFile() {
		return false
	}
	watch, err := unix.InotifyAddWatch(m.eventFD, path, unix.IN_MODIFY|unix.IN_ONESHOT|unix.IN_DONT_FOLLOW)
	if err != nil {
		return false
	}
	m.watched[int32(watch)] = path //nolint:gosec // The kernel's numbers have 32 bits.
	return isEmptyFile()
}
