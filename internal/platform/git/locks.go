package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// ErrLocked says that a lock may belong to a program that is still at work.
var ErrLocked = errors.New("another git is at work in the repository, and may hold its lock")

// ClearStaleLocks removes the lock files that a git which died in a commit on branch leaves behind.
// It is for the time after one of Aerie's own gits has run, where no lock stood before.
//
// Git does not say whose a lock is. One counts as stale if it belongs to this account, stays as it is
// for a moment, and no git is at work in the repository and no program has it open.
func (r *Repo) ClearStaleLocks(ctx context.Context, branch string) error {
	before := r.locks(branch)
	if len(before) == 0 {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if poll.Until(waiting, func() bool { return len(r.locks(branch)) == 0 }) == nil {
		return nil
	}
	if r.inUse(ctx, before) {
		return ErrLocked
	}
	for path, now := range r.locks(branch) {
		then, stood := before[path]
		if stat, ok := now.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() || !stood || !os.SameFile(then, now) || !then.ModTime().Equal(now.ModTime()) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return fmt.Errorf("removing the lock that git left behind: %w", err)
		}
	}
	return nil
}

func (r *Repo) locks(branch string) map[string]os.FileInfo {
	common := r.CommonDir()
	paths := []string{filepath.Join(common, branch+".lock"), filepath.Join(common, "packed-refs.lock"), filepath.Join(common, "reftable", "tables.list.lock")}
	entries, _ := os.ReadDir(r.gitDir) // With no folder there is no lock.
	for _, entry := range entries {
		if name := entry.Name(); name == "index.lock" || name == "HEAD.lock" || strings.HasPrefix(name, "next-index-") {
			paths = append(paths, filepath.Join(r.gitDir, name))
		}
	}
	found := map[string]os.FileInfo{}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			found[path] = info
		}
	}
	return found
}

// reader matches the arguments of a git that may run for hours and takes no lock, as under an editor or a pager.
var reader = regexp.MustCompile(`^[^\x00]*git\x00(cat-file|log|show|diff|blame|check-ignore|check-attr|fsmonitor--daemon)\x00`)

// inUse reports whether a git is at work in the repository, or a program has one of the locks open.
// If it cannot tell, it says yes.
func (r *Repo) inUse(ctx context.Context, locks map[string]os.FileInfo) bool {
	holds := func(program, path string, isWorkingDir bool) bool {
		_, inside := change.Within(r.Top, path)
		return locks[path] != nil || (program == "git" && isWorkingDir && inside)
	}
	if runtime.GOOS != "linux" {
		return inUseByLsof(ctx, holds)
	}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd") // The pattern is well formed.
	return len(links) == 0 || slices.ContainsFunc(links, func(link string) bool {
		dir := filepath.Dir(link)
		name, _ := os.ReadFile(dir + "/comm") // A process may have ended meanwhile.
		if arguments, _ := os.ReadFile(dir + "/cmdline"); reader.Match(arguments) {
			return false
		}
		open, _ := filepath.Glob(dir + "/fd/*")
		return slices.ContainsFunc(append(open, link), func(each string) bool {
			path, err := os.Readlink(each)
			return err == nil && holds(strings.TrimSpace(string(name)), path, each == link)
		})
	})
}

// inUseByLsof reads lsof's fields: c is a program's name, f a descriptor, and n its file.
func inUseByLsof(ctx context.Context, holds func(program, path string, isWorkingDir bool) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	out, err := exec.CommandContext(ctx, "/usr/sbin/lsof", "-n", "-P", "-w", "-Fcfn", "-u", fmt.Sprint(os.Geteuid())).Output()
	if _, ran := errors.AsType[*exec.ExitError](err); (err != nil && !ran) || len(out) == 0 {
		return true
	}
	var program, descriptor string
	for line := range strings.Lines(string(out)) {
		switch value := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case 'c':
			program = value
		case 'f':
			descriptor = value
		case 'n':
			if holds(program, value, descriptor == "cwd") {
				return true
			}
		}
	}
	return false
}
