package unit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// Run runs the commands in Next.
func (p Placed) Run(ctx context.Context) error {
	for _, command := range p.Next {
		said, err := exec.CommandContext(ctx, "sh", "-c", command).CombinedOutput()
		// Without lingering the service still runs while its owner is logged in, and a job that is not loaded cannot be unloaded.
		if err != nil && !strings.HasPrefix(command, "loginctl ") && command != bootout() {
			return fmt.Errorf("%s failed: %s", command, text.Line(string(said), 300))
		}
	}
	return nil
}

// Start installs the service for this machine, and starts it. If that fails, it leaves no new unit behind.
func Start(ctx context.Context, home homedir.Home) (Placed, error) {
	plan, err := Prepare(ctx, Native(), home)
	if err != nil {
		return Placed{}, err
	}
	_, existed, _ := plan.claim(false) // Install has the same error.
	placed, err := plan.Install(false)
	if err != nil {
		return placed, err
	}
	if err = placed.Run(ctx); err != nil && !existed {
		_, undoing := plan.Uninstall(false)
		err = errors.Join(err, undoing)
	}
	return placed, err
}

// StartAlone starts the service with no unit, apart from this terminal. ended has its last words if it ends.
func StartAlone(ctx context.Context, home homedir.Home) (ended <-chan error, _ error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home.Path("logs"), 0o700); err != nil {
		return nil, err
	}
	// The service keeps a log of its own, which is rotated. This file has only why it ended.
	lastWords := home.Path("logs", "start.log")
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "sh", "-c", `"$0" --home "$1" serve 2>&1 | tail -n 5 >"$2"`, program, string(home), lastWords)
	cmd.Dir, cmd.SysProcAttr = string(home), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() {
		_ = cmd.Wait() // Any end is a failure to start.
		said, _ := os.ReadFile(lastWords)
		done <- fmt.Errorf("the service ended:\n%s", said)
	}()
	return done, nil
}

// Stop ends the home's service however it was started, and returns once it has gone.
func Stop(ctx context.Context, home homedir.Home) error {
	if !process.Held(home.Lock()) {
		return nil
	}
	if pid := home.Process(); pid > 1 && syscall.Kill(pid, syscall.SIGTERM) == nil {
		patience, cancel := context.WithTimeout(ctx, 6*time.Minute) // An apply in hand may take three minutes to end, and Postgres two.
		defer cancel()
		if poll.Until(patience, func() bool { return !process.Held(home.Lock()) }) == nil {
			return nil
		}
	}
	return change.Errorf(change.ErrConflict, "the service on %s could not be stopped from here", home).Hintf("stop it where it runs, and run this again")
}
