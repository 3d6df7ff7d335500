package agents

import (
	"context"
	"os/exec"
	"path/filepath"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/fspath"
)

// fileUpdate proposes that an agent's own update command is run outside its guard. The agent's name is all that it takes
// from the caller: the words come from the agent's description, and the program and the environment are the service's.
func (a *Agents) fileUpdate(ctx context.Context, name string, from change.Origin) (intercept.Intercepted, error) {
	agent := known.Named(name)
	if agent == nil {
		return intercept.Intercepted{}, change.Errorf(change.ErrInvalid, "Aerie knows no update command of %q", name).Hintf("ask the owner to update it")
	}
	program, err := exec.LookPath(agent.Program)
	if err != nil || !filepath.IsAbs(program) {
		return intercept.Intercepted{}, change.Errorf(change.ErrConflict, "%s is not on the service's PATH", agent.Program).Hintf("ask the owner to update it")
	}
	argv := append([]string{program}, agent.Update...)
	if place, _ := agent.Find(a.Settings().Roots, a.Environ); fspath.Real(place.Dir) != fspath.Real(usualFolder(agent, a.Environ)) {
		argv = append([]string{"/usr/bin/env", agent.FolderVariable + "=" + place.Dir}, argv...)
	}
	return intercepted(a.Gate.Propose(ctx, change.Request{
		Kind: change.KindCommand, Origin: from, Title: "Update " + agent.Title,
		Reason: "It tried to update itself, which its guard does not allow. A yes runs its updater outside the guard, with all your rights, and that may restart it.",
		// A package manager reads settings from its working folder, so that is one which the agent cannot write.
		Activation: &change.Activation{Command: argv, Dir: "/"},
	}))
}

// usualFolder is where the agent looks for its files if it is not told.
func usualFolder(agent *known.Agent, environ []string) string {
	place, _ := agent.Find(nil, environ)
	return place.Dir
}
