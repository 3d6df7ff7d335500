// Package draft runs a command on a private copy of the governed files, and says what it changed there.
//
// Where a process may have mounts of its own, the copy is mounted over the real folders. Elsewhere the command
// is sent to it by HOME and the agents' variables, and a guard keeps it from the real files. copy.go makes
// the copy, changes.go reads it back, and keep.go writes what is not proposed. Start reading at Draft.Run.
package draft

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
	"aerie/internal/platform/sandbox"
)

// scratchVariable marks the process that has mounts of its own, and names an empty folder for it.
const scratchVariable = "AERIE_DRAFT_SCRATCH"

// Draft is one command.
type Draft struct {
	Policy *policy.Policy
	Argv   []string
	// Earlier has the files as the conversation has proposed them so far.
	Earlier []intercept.EarlierFile
	// Guard starts the command where the copy cannot be mounted. It is nil inside a guard.
	Guard process.Starter
	// File proposes what it changed. It is not called if that is nothing, or if the command failed.
	File func([]intercept.Edit) error
}

// Result is how the command ended.
type Result struct {
	Status syscall.WaitStatus
	// Notes say, in a sentence each, which of its changes are neither proposed nor real.
	Notes []string
}

// Delegate starts this program again, with the same arguments and with mounts of its own, and waits for it.
// It does nothing if this is that process, or if the system allows none.
func Delegate(ctx context.Context) (status syscall.WaitStatus, delegated bool) {
	if os.Getenv(scratchVariable) != "" {
		return 0, false
	}
	scratch, err := os.MkdirTemp("", "aerie-draft-")
	if err != nil { // Run reports the same.
		return 0, false
	}
	defer os.Remove(scratch)
	cmd := command(ctx, append([]string{"/proc/self/exe"}, os.Args[1:]...), append(os.Environ(), scratchVariable+"="+scratch))
	if sandbox.StartWithOwnMounts(cmd) != nil {
		return 0, false
	}
	status, err = wait(cmd)
	return status, err == nil
}

// Run runs the command with this process's input and output.
func (d Draft) Run(ctx context.Context) (r Result, err error) {
	scratch, mounted := os.LookupEnv(scratchVariable)
	if mounted {
		err = errors.Join(os.Unsetenv(scratchVariable), sandbox.MountMemory(scratch))
	} else if scratch, err = os.MkdirTemp("", "aerie-draft-"); err == nil {
		defer os.RemoveAll(scratch)
	}
	if err != nil {
		return r, fmt.Errorf("making room for the copy: %w", err)
	}
	dir, err := syscall.Getwd()
	if err != nil {
		return r, fmt.Errorf("the working folder is gone: %w", err)
	}
	c := newCopy(d.Policy, fspath.Real(scratch), mounted)
	if err := c.make(d.Earlier); err != nil {
		return r, err
	}
	argv, environ, start := d.Argv, os.Environ(), process.Starter(sandbox.StartWithNoRights)
	if !mounted {
		argv, environ, start = c.redirectAll(argv), c.redirectEnviron(environ), d.Guard
	}
	cmd := command(ctx, argv, environ)
	cmd.Dir = c.inCopy(c.nameOf(dir))
	release, err := start.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return r, change.Errorf(change.ErrInvalid, "there is no program %q", argv[0]).Hintf("for a line of shell, use aerie draft -- sh -c '…'")
	} else if err != nil {
		return r, err
	}
	r.Status, err = wait(cmd)
	if release(); err != nil {
		return r, err
	}
	r.Notes, err = c.settle(r.Status == 0, d.File)
	return r, err
}

func command(ctx context.Context, argv, environ []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, environ
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	return cmd
}

// wait returns an error for a command that was told to stop, even if it then ended well.
func wait(cmd *exec.Cmd) (syscall.WaitStatus, error) {
	err := cmd.Wait()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		status, _ := exit.Sys().(syscall.WaitStatus) // It is nothing else on Linux and macOS.
		return status, nil
	}
	return 0, err
}

// redirect has each path in a word that leads into a root lead into its copy. A hidden entry of the home may be a symlink to one.
func (c *privateCopy) redirect(word string) string {
	var pairs []string
	for _, root := range c.policy.Roots {
		pairs = append(pairs, root.Dir+"/", c.inCopy(root.Dir)+"/")
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) && word == home {
		return c.inCopy(fspath.Real(home))
	} else if filepath.IsAbs(home) {
		pairs = append(pairs, home+"/.", c.inCopy(fspath.Real(home))+"/.")
	}
	return strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(word+"/"), "/")
}

func (c *privateCopy) redirectAll(argv []string) []string {
	redirected := slices.Clone(argv[:1])
	for _, word := range argv[1:] {
		redirected = append(redirected, c.redirect(word))
	}
	return redirected
}

func (c *privateCopy) redirectEnviron(environ []string) []string {
	names := []string{"HOME", "PWD"}
	for _, agent := range known.Agents {
		names = append(names, agent.FolderVariable)
	}
	for _, name := range names {
		if path, err := fspath.Expand(os.Getenv(name), "."); err == nil && os.Getenv(name) != "" {
			environ = append(environ, name+"="+c.inCopy(fspath.Real(path)))
		}
	}
	return environ
}
