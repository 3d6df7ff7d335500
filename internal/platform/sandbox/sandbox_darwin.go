package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// SurvivesRenames says that a path is protected whichever file stands there, and before any does.
const SurvivesRenames = true

// HasPrivateFolders says that a Private folder is replaced, and not just hidden.
const HasPrivateFolders = false

func remedy() string {
	return "start it from outside any other sandbox, since macOS does not nest them; or use a separate account (docs/reference/security.md)"
}

// startSupervisor starts it inside the sandbox, which then holds with or without it.
func startSupervisor(cmd *exec.Cmd, plan Plan) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd.Path, cmd.Args = "/usr/bin/sandbox-exec", []string{"sandbox-exec", "-p", plan.Layout(true).Seatbelt(), self}
	if err := cmd.Start(); err != nil {
		return unavailable(err)
	}
	return nil
}

func closeSandbox(Plan, Layout) (keepClosed func(chan<- struct{}) error, _ error) {
	return func(chan<- struct{}) error { return nil }, nil
}

func startOf(int) int64 { return 0 }

func startCommand(path string, args []string, _ int, _ int64) (int, error) {
	return forkExec(path, args)
}

// endAll exits. If the command still runs, it is killed first, with the supervisor's process group if it has its own.
func endAll(command, status int) {
	if command != 0 {
		_ = syscall.Kill(command, syscall.SIGKILL)
		_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	}
	os.Exit(status)
}

// StartWithOwnMounts always fails, since macOS has no such thing. So the three that follow are never called.
func StartWithOwnMounts(*exec.Cmd) error { return errors.ErrUnsupported }

// MountMemory is Linux's.
func MountMemory(string) error { return errors.ErrUnsupported }

// MountFolder is Linux's.
func MountFolder(string, string, bool) error { return errors.ErrUnsupported }

// StartWithNoRights is Linux's.
func StartWithNoRights(*exec.Cmd) (release func(), _ error) { return nil, errors.ErrUnsupported }
