package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
)

func (t *trial) guard(ctx context.Context) (string, error) {
	const script = "cp .aerie/aerie.yaml .aerie/copy; cat .aerie/owner.token >seen; echo more >>files/SOUL.md; mv files/SOUL.md moved; echo free >notes"
	if _, err := t.aerie(ctx, "guard", "--", "sh", "-c", script); err != nil {
		return "", err
	}
	switch {
	case t.read("files/SOUL.md") != soul:
		return "", errors.New("a guarded command changed a governed file")
	case t.read("seen") != "" || t.read(".aerie/copy") != "":
		return "", errors.New("a guarded command reached Aerie's home")
	case t.read("notes") != "free\n":
		return "", errors.New("a guarded command could not write a file that no rule names")
	}
	return "it kept a command from a governed file and from the owner's token, and let it write elsewhere", nil
}

// draft runs inside a guard, as an agent's does.
func (t *trial) draft(ctx context.Context) (string, error) {
	if _, err := t.aerie(ctx, "guard", "--", t.program, "draft", "--", "sh", "-c", `echo Be kind. >>"$HOME/files/SOUL.md"`); err != nil {
		return "", err
	}
	if t.read("files/SOUL.md") != soul {
		return "", errors.New("a draft changed a real file before the yes")
	}
	if _, err := t.aerie(ctx, "approve", "1"); err != nil {
		return "", err
	}
	if now := t.read("files/SOUL.md"); now != soul+"Be kind.\n" {
		return "", fmt.Errorf("after the yes to a draft, the file holds %q", now)
	}
	return "a guarded command's change became a proposal, and was applied after the yes", nil
}

func (t *trial) watcher(ctx context.Context) (string, error) {
	if err := t.write("files/outside.md", "An edit that did not ask.\n"); err != nil {
		return "", err
	}
	var said string
	var err error
	if !await(ctx, func() bool {
		said, err = t.aerie(ctx, "list", "--state", "pending", "--json")
		return err != nil || strings.Contains(said, "files:outside.md")
	}) {
		return "", fmt.Errorf("an outside edit got no card within %s", patience)
	}
	return "an outside edit got its card", err
}

// manager has launchd or systemd run a guard once, which lists the owner's real roots. A job may be refused a folder that a terminal is not.
func (t *trial) manager(ctx context.Context) (string, error) {
	const script = `for root; do ls "$root" >/dev/null; done 2>"$HOME/refused"; echo ran >"$HOME/managed"`
	name := filepath.Base(t.dir)
	start, end := []string{"systemd-run", "--user", "--collect", "--quiet", "--unit", name, "--"}, []string{"systemctl", "--user", "stop", name}
	if runtime.GOOS == "darwin" {
		start, end = []string{"launchctl", "submit", "-l", name, "--"}, []string{"launchctl", "remove", name}
	}
	// The job is in a file, since systemd would fill in the variables of a command line.
	if err := errors.Join(t.write("roots", script), t.write("job", `exec "$@" >"$HOME/job.log" 2>&1`)); err != nil {
		return "", err
	}
	job := slices.Concat([]string{"/usr/bin/env"}, t.env, []string{"sh", t.path("job"), t.program, "guard", "--", "sh", t.path("roots")}, t.roots)
	if _, err := t.run(ctx, os.Environ(), slices.Concat(start, job)...); err != nil {
		return "", change.Errorf(change.ErrUnavailable, "%v", err).Hintf("run this in a login of your own, not under su or in a container; without a service manager, Aerie runs only until the machine restarts")
	}
	ran := await(ctx, func() bool { return t.read("managed")+t.read("job.log") != "" }) && t.read("managed") != ""
	_, _ = t.run(context.WithoutCancel(ctx), os.Environ(), end...) // A job that has ended may be gone already.
	if !ran {
		return "", fmt.Errorf("%s took a job, and its guard did not run: %s", start[0], t.read("job.log"))
	}
	if refused := t.read("refused"); refused != "" {
		return "", change.Errorf(change.ErrForbidden, "a service cannot read every root: %s", refused).Hintf("%s", fspath.AllowReading(t.program))
	}
	return fmt.Sprintf("%s ran a guard, which could read your %d roots", start[0], len(t.roots)), nil
}
