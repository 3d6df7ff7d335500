package unit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
	"time"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// Placed is a file that was written or removed. Its JSON form is public.
type Placed struct {
	File string `json:"file"`
	// Next holds the commands that start or stop the service.
	Next []string `json:"next"`
}

// Install writes the file. Without force, it replaces only one that it wrote for this home.
func (u Unit) Install(force bool) (Placed, error) {
	content, err := u.Text()
	if err != nil {
		return Placed{}, err
	}
	file, existed, err := u.claim(force)
	if err != nil {
		return Placed{}, err
	}
	// launchd makes no folder for its log.
	if err := errors.Join(os.MkdirAll(u.Home.Path("logs"), 0o700), writeFile(u.Home, file, content, 0o644)); err != nil {
		return Placed{}, change.Errorf(change.ErrUnavailable, "%s cannot be written: %v", file, err).
			Hintf("make its folder yours, or put there what aerie service install --print gives")
	}
	if u.Kind != Launchd {
		return Placed{file, []string{"systemctl --user daemon-reload", "systemctl --user enable aerie", "systemctl --user restart aerie", "loginctl enable-linger"}}, nil
	}
	start := bootstrap(guiDomain(), file)
	if existed {
		return Placed{file, append(unload(label), start)}, nil
	}
	return Placed{file, []string{start}}, nil
}

// Uninstall removes the file, on the same terms. It needs only Kind and Home.
func (u Unit) Uninstall(force bool) (Placed, error) {
	file, existed, err := u.claim(force)
	if err != nil {
		return Placed{}, err
	}
	if !existed {
		return Placed{}, change.Errorf(change.ErrNotFound, "no service is installed: there is no %s", file).Hintf("aerie service install writes it")
	}
	placed, link := Placed{file, []string{bootout(guiDomain(), label)}}, ""
	if u.Kind != Launchd { // systemctl disable refuses a unit that is gone, so its link goes too
		placed.Next = []string{"systemctl --user stop aerie", "systemctl --user daemon-reload"}
		link = filepath.Join(filepath.Dir(file), "default.target.wants", filepath.Base(file))
	}
	if err := errors.Join(os.Remove(file), os.RemoveAll(link)); err != nil {
		return Placed{}, change.Errorf(change.ErrUnavailable, "the unit cannot be removed: %v", err).Hintf("remove it by hand")
	}
	_ = syscall.Rmdir(filepath.Dir(link)) // It stays if it holds another.
	return placed, nil
}

// Lingering is the doctor's probe of whether the owner's unit outlasts a logout.
func Lingering(home homedir.Home) doctor.Probe {
	return doctor.Probe{Name: "login", Costly: true, Run: func(ctx context.Context) ([]doctor.Diagnosis, error) {
		if _, installed, err := (Unit{Kind: SystemdUser, Home: home}).claim(false); !installed || err != nil {
			return nil, nil //nolint:nilerr // Then that unit does not run this home.
		}
		said, _ := exec.CommandContext(ctx, "loginctl", "show-user", fmt.Sprint(os.Getuid()), "-p", "Linger").Output() // Without logind, no logout stops it.
		switch strings.TrimSpace(string(said)) {
		case "Linger=yes":
			return []doctor.Diagnosis{doctor.Fine("Aerie goes on when you log out")}, nil
		case "Linger=no":
			return []doctor.Diagnosis{doctor.Found(doctor.Fault, fmt.Sprint("sudo loginctl enable-linger ", os.Getuid()), "Aerie stops when you log out, and does not start with the machine")}, nil
		}
		return nil, nil
	}}
}

// claim finds the file's place, and refuses one that is there for another purpose.
func (u Unit) claim(force bool) (file string, exists bool, err error) {
	file, home := filepath.Join(userUnits(), "aerie.service"), quote("AERIE_HOME="+string(u.Home))
	switch u.Kind {
	case SystemdUser:
	case SystemdSystem:
		return "", false, change.Errorf(change.ErrInvalid, "a system unit is checked as Aerie's account, and put in place by root").
			Hintf("as that account, add --print; then, as root, save the text as /etc/systemd/system/aerie.service")
	case Launchd:
		file, home = launchAgent(label), ">"+template.HTMLEscapeString(string(u.Home))+"<"
	}
	if file, err = fspath.Expand(file, "."); err != nil {
		return "", false, err
	}
	old, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return file, false, nil
	}
	if ours := strings.Contains(string(old), mark) && strings.Contains(string(old), home); !ours && !force {
		return "", true, change.Errorf(change.ErrConflict, "%s was not written by Aerie for the home %s", file, u.Home).
			Hintf("look at it, and add --force if it may go")
	}
	return file, true, nil
}

// Run runs the commands in Next.
func (p Placed) Run(ctx context.Context) error { return run(ctx, p.Next...) }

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
