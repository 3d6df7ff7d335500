package connect

import (
	"os"
	"path/filepath"
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/platform/layout"
)

// Installed is what an agent's settings say of Aerie's hook.
type Installed struct {
	// Command is the hook's program with its arguments, or nil if there is none.
	Command []string
	// Outdated says that it lacks the agent's name, or is not called for every tool and event that it should be.
	Outdated bool
	// Broken says why the agent cannot load it, as in "the plugin's files are missing".
	Broken string
	// Skipped says that the owner has yet to accept it.
	Skipped bool
}

// Inspect reads how far the agent has been connected.
func Inspect(a *known.Agent, place known.Place) (found Installed, _ error) {
	link := a.Link
	d, err := known.ReadSettings(link.Format, filepath.Join(place.Dir, link.Settings))
	if err != nil {
		return found, err
	}
	if link.Plugin != nil {
		found.Command = link.Plugin.Hook(d)
		for _, file := range (Connection{Agent: a, Place: place}).hookFiles() {
			if before, after, err := file.Edit(); err != nil || before != after {
				found.Broken = file.Path + " is missing, or is not the one that this program installs"
			}
		}
		return found, nil
	}
	program, _ := os.Executable() // without it, the hook is known by its name
	hooks := ownHooks(link, d, link.ToolEvent, program)
	if len(hooks) == 0 {
		return found, nil
	}
	hook := hooks[0]
	allowlist, unreadable := known.ReadSettings(layout.JSON, filepath.Join(place.Dir, link.Allowlist))
	return Installed{
		Command:  hook.words,
		Outdated: !slices.Contains(hook.words, "--agent") || d.Text(hook.entry.To("matcher")) != Matcher(a) || slices.ContainsFunc(link.Events(), func(event string) bool { return len(ownHooks(link, d, event, program)) == 0 }),
		Skipped:  link.Allowlist != "" && (unreadable != nil || !accepted(allowlist, link.ToolEvent, d.Text(hook.path.To("command")))),
	}, nil
}
