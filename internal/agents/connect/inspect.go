package connect

import (
	"os"
	"path/filepath"
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/agents/known/layout"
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
		return Installed{Command: link.Plugin.Hook(d)}, nil
	}
	program, _ := os.Executable() // without it, the hook is known by its name
	hooks := ownHooks(link, d, link.ToolEvent, program)
	if len(hooks) == 0 {
		return found, nil
	}
	hook := hooks[0]
	return Installed{
		Command:  hook.words,
		Outdated: !slices.Contains(hook.words, "--agent") || d.Text(hook.entry.To("matcher")) != Matcher(a) || len(ownHooks(link, d, link.TurnEvent, program)) == 0,
		Skipped:  link.Allowlist != "" && !accepted(filepath.Join(place.Dir, link.Allowlist), link.ToolEvent, d.Text(hook.path.To("command"))),
	}, nil
}

func accepted(allowlist, event, command string) bool {
	d, err := known.ReadSettings(layout.JSON, allowlist)
	approvals := layout.Path{"approvals"}
	for i := 0; err == nil && i < d.Len(approvals); i++ {
		if entry := approvals.To(layout.Index(i)); d.Text(entry.To("event")) == event && d.Text(entry.To("command")) == command {
			return true
		}
	}
	return false
}
