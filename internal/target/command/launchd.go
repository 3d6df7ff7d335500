package command

import (
	"fmt"
	"os"

	"aerie/internal/change"
)

// notLoaded are launchctl's exit statuses for "No such process" and "Could not find service".
var notLoaded = []int{3, 113}

// launchdSteps loads, reloads and unloads the plists among files, and says what each
// loaded one runs. All unloading comes first, since a Label may move between files.
func launchdSteps(files []change.File) (steps []step, agents []change.Section, err error) {
	domain := fmt.Sprint("gui/", os.Getuid())
	unload := func(a agent) {
		if a.labelled() { // with no label, bootout would end the whole login session
			steps = including(steps, step{Argv: []string{"launchctl", "bootout", domain + "/" + a.Label}, Harmless: notLoaded})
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
