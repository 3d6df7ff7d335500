package setup

import (
	"os"
	"slices"
	"strings"

	"aerie/internal/agents/connect"
	"aerie/internal/change"
	"aerie/internal/platform/config"
)

// PersonalOS is the preset for the home that Aerie is built for. The others are named for an agent.
const PersonalOS = "personal-os"

// Presets lists the homes that Aerie knows.
var Presets = append([]string{PersonalOS}, connect.Names()...)

// project is the root of a Claude Code project. It has no usual place, so it is left out unless given.
const project = "project"

// Preset writes settings for the owner's folders, and touches none of them. paths puts
// some of the roots elsewhere than the preset expects.
func Preset(home config.Home, name string, paths map[string]string) (Result, error) {
	roots := usualRoots(name)
	if roots == nil {
		return Result{}, change.Errorf(change.ErrInvalid, "there is no preset named %q", name).Hintf("use one of %v", Presets)
	}
	var names []string
	for _, root := range roots {
		names = append(names, root.Name)
	}
	for name, path := range paths {
		i := slices.Index(names, name)
		if i < 0 {
			return Result{}, change.Errorf(change.ErrInvalid, "the preset has no root named %q", name).Hintf("its roots are: %s", strings.Join(names, ", "))
		}
		var err error
		if roots[i].Path, err = config.Expand(path, "."); err != nil {
			return Result{}, err
		}
	}
	if err := begin(home); err != nil {
		return Result{}, err
	}
	made, err := finish(home, name, slices.DeleteFunc(roots, func(r Root) bool { return r.Path == "" }))
	made.Next = append(made.Next, connectStep(name, made.Roots)...)
	return made, err
}

func usualRoots(preset string) []Root {
	of := func(a *connect.Agent) Root { return Root{Name: a.Root, Path: a.UsualFolder(os.Environ())} }
	switch agent := connect.Named(preset); {
	case preset == PersonalOS:
		return []Root{
			{Name: "os", Path: "~/Developer/personal-os"}, of(connect.Hermes),
			{Name: "vault", Path: "~/obsidian"}, {Name: "launchd", Path: "~/Library/LaunchAgents"},
		}
	case agent == connect.ClaudeCode:
		return []Root{of(agent), {Name: project}}
	case agent != nil:
		return []Root{of(agent)}
	}
	return nil
}

// connectStep is the command that connects the preset's agent. That of personal-os is Hermes, if it is there.
func connectStep(preset string, roots []Root) []string {
	if preset == PersonalOS {
		if !slices.ContainsFunc(roots, func(r Root) bool { return r.Name == connect.Hermes.Root && r.Exists }) {
			return nil
		}
		preset = connect.Hermes.Name
	}
	command := []string{"aerie", "connect", preset}
	if last := roots[len(roots)-1]; last.Name == project {
		command = append(command, "--project", last.Path)
	}
	return []string{connect.CommandLine(command...)}
}
