package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// longestExit is a little more than the minute that launchd gives a job to end.
const longestExit = 70 * time.Second

// notLoaded are launchctl's exit statuses for "No such process" and "Could not find service".
var notLoaded = []int{3, 113}

// launchdSteps loads, reloads and unloads the plists among files, and says what each
// loaded one runs. All unloading comes first, since a Label may move between files.
func launchdSteps(files []change.FileChange) (steps []step, agents []change.Section, err error) {
	domain := fmt.Sprint("gui/", os.Getuid())
	unload := func(a agent) {
		if a.labelled() { // with no label, bootout would end the whole login session
			job := domain + "/" + a.Label
			steps = including(steps, step{Argv: []string{"launchctl", "bootout", job}, Harmless: notLoaded, Lingers: []string{"launchctl", "print", job}})
		}
	}
	var loads []step
	for _, f := range files {
		if !isPlist(f.Path) {
			continue
		}
		old, _ := readAgent(f.Before.Text) // a broken one may still give its Label
		unload(old)
		if !f.After.Exists {
			continue
		}
		now, err := readAgent(f.After.Text)
		if err != nil {
			return nil, nil, change.Errorf(change.ErrInvalid, "%s cannot be loaded: %v", f.Path.Name, err).Hintf("propose a change that mends it")
		}
		if f.Before.Exists {
			unload(now)
		}
		loads = append(loads, step{Argv: []string{"launchctl", "bootstrap", domain, f.Path.File}})
		agents = append(agents, now.section(f.Path))
	}
	if steps = append(steps, loads...); len(steps) == 0 {
		return nil, nil, change.Errorf(change.ErrNoChange, "there is no launchd agent to load or unload")
	}
	return steps, agents, nil
}

// spareAerie refuses steps that unload Aerie's own job, since that would end the process that loads it again.
func spareAerie(steps []step) error {
	// launchd gives a job its label in this variable.
	own := []string{process.LaunchdLabel, os.Getenv("XPC_SERVICE_NAME")}
	if !slices.ContainsFunc(steps, func(s step) bool { return s.Lingers != nil && slices.Contains(own, path.Base(s.Lingers[2])) }) {
		return nil
	}
	return fmt.Errorf("this would stop Aerie itself before it could start again; run it in a terminal: %s", strings.Join(spelled(steps), "; "))
}

// awaitGone repeats a command until it fails. bootout returns before its job is gone, and until then bootstrap fails.
func (t *Target) awaitGone(ctx context.Context, dir string, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, longestExit)
	defer cancel()
	err := poll.Retry(ctx, poll.Fixed(250*time.Millisecond), func() (bool, error) {
		err := t.Runner.Run(ctx, dir, argv...)
		if _, gone := errors.AsType[*exec.ExitError](err); gone {
			return true, nil
		}
		return false, err
	})
	if ctx.Err() != nil {
		return fmt.Errorf("the job is still loaded, as %s shows", process.Spell(argv))
	}
	return err
}
