package guard

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/sandbox"
)

func agentPlan(home homedir.Home, settings *config.Settings, environ []string) Plan {
	plan := NewPlan(home, settings, environ)
	plan.Placeholders = true
	return plan
}

// Run runs an agent guarded, in this process's place: with its terminal, its signals and its number.
// It returns how the agent ended. After an error the agent has not run, or has been killed.
func Run(ctx context.Context, home homedir.Home, settings *config.Settings, argv []string, placed Placed) (syscall.WaitStatus, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, agentEnviron(home, settings)
	// On a terminal the agent must share this process's group. Elsewhere it has its own, which holds nothing else that it could signal.
	terminal, err := os.Open("/dev/tty")
	if cmd.SysProcAttr = (&syscall.SysProcAttr{Setpgid: err != nil}); err == nil {
		defer terminal.Close()
	}
	caught := sandbox.Catch()
	box, release, err := start(ctx, home, cmd, agentPlan(home, settings, os.Environ()), os.Getpid(), placed)
	if err != nil {
		return 0, err
	}
	defer release()
	go func() {
		for s := range caught {
			if sent, ok := s.(syscall.Signal); ok && !fromTerminal(terminal, sent) {
				box.Signal(sent)
			}
		}
	}()
	for {
		status, err := box.Next()
		if err != nil || !status.Stopped() {
			_ = cmd.Wait() // The status is the agent's own.
			return status, err
		}
		if terminal != nil { // The shell takes the terminal back once this process stops, and later continues the whole group.
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
	}
}

// fromTerminal reports whether a signal is one that the terminal has sent to the agent too.
// Without a terminal, a stop is dropped as well: nothing would continue the agent.
func fromTerminal(terminal *os.File, s syscall.Signal) bool {
	if s == syscall.SIGTSTP || s == syscall.SIGTTIN || s == syscall.SIGTTOU {
		return true
	}
	if terminal == nil || (s != syscall.SIGINT && s != syscall.SIGQUIT) {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// EndAs ends this process as the agent ended, so that a shell or systemd sees the same.
func EndAs(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	// At any other signal Go would print its stacks, or go on.
	if s := status.Signal(); slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL}, s) {
		signal.Reset(s)
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // The signal may reach another thread.
	}
	os.Exit(128 + int(status.Signal()))
}

// agentEnviron is this process's environment without Aerie's settings and secrets. The model's key stays,
// since the agent often has the same one.
func agentEnviron(home homedir.Home, settings *config.Settings) []string {
	var secrets []string
	for _, secret := range settings.Secrets(nil) {
		if name, ok := secret.Value.Variable(); ok && secret.Key != "model.key" {
			secrets = append(secrets, name)
		}
	}
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "AERIE_") || slices.Contains(secrets, name)
	}), "AERIE_HOME="+string(home))
}
