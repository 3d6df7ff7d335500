package watch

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
	"aerie/internal/platform/poll"
)

// interest is what the system is asked to report on. Its paths have their symlinks resolved.
type interest struct {
	// paths are the files and folders whose every change matters.
	paths map[string]bool
	// folders are those to watch. The value is true if a pattern may match any new entry.
	folders map[string]bool
}

// add takes in a path. If its folder does not exist yet, the nearest one inside top stands in for it.
func (in interest) add(path, top string) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if fspath.IsFolder(resolved) {
			in.paths[resolved], in.folders[resolved] = true, true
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
func (in interest) addEntry(path string) {
	in.paths[path] = true
	if folder := filepath.Dir(path); !in.folders[folder] {
		in.folders[folder] = false
	}
}

// covers is false for the logs and caches that an agent writes beside its watched files.
func (in interest) covers(event fsnotify.Event) bool {
	return in.paths[event.Name] || (event.Has(fsnotify.Create) && in.folders[filepath.Dir(event.Name)])
}

// events turns the system's reports into wake-ups. A wake-up says only that it is time to
// look, so a report that is lost delays a card until the next poll, and does nothing worse.
type events struct {
	wake     chan struct{}
	interest atomic.Pointer[interest]
	// descriptors is how many file descriptors the watches may use, or zero where they use none.
	descriptors uint64

	system *fsnotify.Watcher
	// inodes holds the inode that each folder had when its watch began.
	inodes map[string]uint64
}

func newEvents() *events {
	e := &events{wake: make(chan struct{}, 1)}
	// On macOS a watched folder costs a descriptor for each file in it. Most of them are left
	// for Postgres, git and the chats.
	if runtime.GOOS != "linux" {
		limit := syscall.Rlimit{Cur: 256}
		_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // If it fails, the system's default stands.
		e.descriptors = min(limit.Cur/4, 4096)
	}
	return e
}

// follow makes the watches match in. After an error nothing is watched.
func (e *events) follow(in interest) (err error) {
	defer func() {
		if err != nil {
			e.close()
		}
	}()
	if err := e.checkDescriptors(in); err != nil {
		return err
	}
	e.interest.Store(&in)
	if e.system == nil && len(in.folders) == 0 {
		return nil
	}
	if e.system == nil {
		if e.system, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
		go e.listen(e.system)
	}
	inodes := map[string]uint64{}
	for _, folder := range e.system.WatchList() {
		if _, wanted := in.folders[folder]; wanted && stampOf(folder).inode == e.inodes[folder] {
			inodes[folder] = e.inodes[folder]
		} else {
			_ = e.system.Remove(folder) // It fails only if the watch has gone already.
		}
	}
	e.inodes = inodes
	for folder := range in.folders {
		if _, watched := inodes[folder]; watched {
			continue
		}
		inodes[folder] = stampOf(folder).inode
		err := e.system.Add(folder)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return fmt.Errorf("watching %s: %w", folder, err)
		}
		poll.Wake(e.wake) // The folder may have changed between the last look and now.
	}
	return nil
}

func (e *events) checkDescriptors(in interest) error {
	if e.descriptors == 0 {
		return nil
	}
	var needed uint64
	for folder := range in.folders {
		entries, _ := os.ReadDir(folder) // What cannot be read cannot be watched either.
		needed += uint64(len(entries)) + 1
	}
	if needed > e.descriptors {
		return fmt.Errorf("it would take %d file descriptors, and only %d can be spared", needed, e.descriptors)
	}
	return nil
}

// listen returns when system is closed.
func (e *events) listen(system *fsnotify.Watcher) {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-system.Events:
			if e.interest.Load().covers(event) {
				poll.Wake(e.wake)
			}
		case _, open = <-system.Errors: // Reports may have been lost.
			poll.Wake(e.wake)
		}
	}
}

func (e *events) close() {
	if e.system != nil {
		_ = e.system.Close()
		e.system = nil
	}
}
