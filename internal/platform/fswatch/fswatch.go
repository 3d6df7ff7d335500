// Package fswatch has the system report changes to given files and folders, whether or not they exist yet.
package fswatch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"aerie/internal/platform/fspath"
)

// Interest is what the system is asked to report on. Its paths have their symlinks resolved.
type Interest struct {
	// Paths are the files and folders whose every change matters.
	Paths map[string]bool
	// Folders are those to watch. The value is true if a pattern may match any new entry.
	Folders map[string]bool
}

// NewInterest returns one in nothing.
func NewInterest() Interest { return Interest{Paths: map[string]bool{}, Folders: map[string]bool{}} }

// Add takes in a path. If its folder does not exist yet, the nearest one inside top stands in for it.
func (in Interest) Add(path, top string) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if fspath.IsFolder(resolved) {
			in.Paths[resolved], in.Folders[resolved] = true, true
			return
		}
		in.addEntry(resolved)
	}
	for ; path != top && strings.HasPrefix(path, top); path = filepath.Dir(path) {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			in.addEntry(filepath.Join(folder, filepath.Base(path)))
			return
		}
	}
}

// addEntry watches a file through its folder, because editors save by replacing the file.
func (in Interest) addEntry(path string) {
	in.Paths[path] = true
	if folder := filepath.Dir(path); !in.Folders[folder] {
		in.Folders[folder] = false
	}
}

// Covers is false for the logs and caches that an agent writes beside its watched files.
func (in Interest) Covers(event fsnotify.Event) bool {
	return in.Paths[event.Name] || (event.Has(fsnotify.Create) && in.Folders[filepath.Dir(event.Name)])
}

// Watcher turns the system's reports into wake-ups. A wake-up says only that it is time to
// look, so a report that is lost delays that until the next poll, and does nothing worse.
type Watcher struct {
	wake     func()
	interest atomic.Pointer[Interest]
	// descriptors is how many file descriptors the watches may use, or zero where they use none.
	descriptors uint64

	system *fsnotify.Watcher
	// inodes holds the inode that each folder had when its watch began.
	inodes map[string]uint64
}

// New makes a watcher that calls wake, from any goroutine.
func New(wake func()) *Watcher {
	w := &Watcher{wake: wake}
	// On macOS a watched folder costs a descriptor for each file in it. Most of them are left
	// for Postgres, git and the chats.
	if runtime.GOOS != "linux" {
		limit := syscall.Rlimit{Cur: 256}
		_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // If it fails, the system's default stands.
		w.descriptors = min(limit.Cur/4, 4096)
	}
	return w
}

// Follow makes the watches match in. After an error nothing is watched.
func (w *Watcher) Follow(in Interest) (err error) {
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	if err := w.checkDescriptors(in); err != nil {
		return err
	}
	w.interest.Store(&in)
	if w.system == nil && len(in.Folders) == 0 {
		return nil
	}
	if w.system == nil {
		if w.system, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
		go w.listen(w.system)
	}
	inodes := map[string]uint64{}
	for _, folder := range w.system.WatchList() {
		if _, wanted := in.Folders[folder]; wanted && fspath.StampOf(folder).Inode == w.inodes[folder] {
			inodes[folder] = w.inodes[folder]
		} else {
			_ = w.system.Remove(folder) // It fails only if the watch has gone already.
		}
	}
	w.inodes = inodes
	for folder := range in.Folders {
		if _, watched := inodes[folder]; watched {
			continue
		}
		inodes[folder] = fspath.StampOf(folder).Inode
		err := w.system.Add(folder)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return fmt.Errorf("watching %s: %w", folder, err)
		}
		w.wake() // The folder may have changed between the last look and now.
	}
	return nil
}

func (w *Watcher) checkDescriptors(in Interest) error {
	if w.descriptors == 0 {
		return nil
	}
	var needed uint64
	for folder := range in.Folders {
		entries, _ := os.ReadDir(folder) // What cannot be read cannot be watched either.
		needed += uint64(len(entries)) + 1
	}
	if needed > w.descriptors {
		return fmt.Errorf("it would take %d file descriptors, and only %d can be spared", needed, w.descriptors)
	}
	return nil
}

// listen returns when system is closed.
func (w *Watcher) listen(system *fsnotify.Watcher) {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-system.Events:
			if w.interest.Load().Covers(event) {
				w.wake()
			}
		case _, open = <-system.Errors: // Reports may have been lost.
			w.wake()
		}
	}
}

// Close ends the watches.
func (w *Watcher) Close() {
	if w.system != nil {
		_ = w.system.Close()
		w.system = nil
	}
}
