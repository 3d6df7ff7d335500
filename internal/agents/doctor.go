package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/checks"
	"aerie/internal/agents/connect"
	"aerie/internal/agents/hook"
	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/agents/reach"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/build"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Probes has the checks of each agent whose folder is a root. They need only this machine.
func Probes(m doctor.Machine, environ []string) (probes []doctor.Probe) {
	for _, agent := range known.Agents {
		place, isRoot := agent.Find(m.Settings.Roots, environ)
		if !isRoot {
			continue
		}
		probes = append(probes, doctor.Probe{Name: agent.Name, Costly: true, Run: func(ctx context.Context) ([]doctor.Diagnosis, error) {
			var found []doctor.Diagnosis
			for _, home := range agent.Homes(place) {
				found = append(found, connection(ctx, m, agent, home).In(filepath.Join(home.Dir, agent.Link.Settings)))
				for _, problem := range agent.HooksOff(home) {
					found = append(found, doctor.Found(doctor.Fault, problem.Fix, "%s", problem.What))
				}
				found = append(found, checks.Dropped(ctx, agent, home)...)
			}
			return slices.Concat(found, newerThanKnown(agent, place), presetGap(m, agent, place)), nil
		}})
	}
	return append(probes, doctor.Probe{Name: "what the agents load", Costly: true, Run: func(context.Context) (found []doctor.Diagnosis, _ error) {
		for _, path := range reach.Extend(m.Home, m.Settings, environ).Ungoverned {
			found = append(found, doctor.Found(doctor.Note, "to govern it, add its folder to roots and give it a rule", "an agent loads %s, which Aerie does not take into its care by itself", path))
		}
		return found, nil
	}})
}

// newerThanKnown has a note if the installed agent may have tools or arguments that its description lacks.
func newerThanKnown(agent *known.Agent, place known.Place) []doctor.Diagnosis {
	const fix = "upgrade Aerie when there is a later release; until then the hook may miss or misread a new kind of call, so read each card with care"
	switch release := agent.Installed(place); {
	case release.After(agent.Newest):
		return []doctor.Diagnosis{doctor.Found(doctor.Note, fix, "%s %s is newer than any that Aerie knows, which is up to %s", agent.Title, text.Clip(release.Number, 40), agent.Newest)}
	case release.OrLater:
		return []doctor.Diagnosis{doctor.Found(doctor.Note, fix, "%s names no version, and is later than %s, so it may be newer than any that Aerie knows", agent.Title, release.Number)}
	}
	return nil
}

func presetGap(m doctor.Machine, agent *known.Agent, place known.Place) []doctor.Diagnosis {
	var entries []string
	for _, entry := range preset.Missing(agent, place, m.Settings).Presets {
		entries = append(entries, entry.String())
	}
	if len(entries) == 0 {
		return nil
	}
	return []doctor.Diagnosis{doctor.Found(doctor.Note, "aerie preset "+agent.Name+" --add",
		"its preset would add rules, and keep them up to date, if presets had %s", text.Clip(strings.Join(entries, ", "), 600))}
}

// connection says whether an agent's hook is installed, is accepted and works, and when it last called.
func connection(ctx context.Context, m doctor.Machine, agent *known.Agent, place known.Place) doctor.Diagnosis {
	again, settings, called := "run aerie connect "+agent.Name, filepath.Join(place.Dir, agent.Link.Settings), lastCall(m, agent.Name)
	installed, err := connect.Inspect(agent, place)
	switch {
	case err != nil:
		return doctor.Found(doctor.Note, again+", which prints what the file should hold", "whether the hook is installed cannot be told from %s: %v", settings, err)
	case installed.Command == nil:
		return doctor.Found(doctor.Note, again+", and answer its card", "it is not connected: the hook is not installed in %s", settings)
	case missing(installed.Command[0]):
		return doctor.Found(doctor.Fault, again+" again", "the hook is installed, but its program %s is missing or cannot be run", installed.Command[0])
	case installed.Broken != "":
		return doctor.Found(doctor.Fault, again+" again", "the hook is installed, but %s", installed.Broken)
	case installed.Skipped:
		return doctor.Found(doctor.Fault, again+" again",
			"the hook is installed but not accepted in %s, so it is skipped; %s", filepath.Join(place.Dir, agent.Link.Allowlist), called)
	case !isThisProgram(installed.Command[0]):
		// The agent may have written that command, so it is not run.
		return doctor.Found(doctor.Note, again+" again", "the hook is installed, but was not tried, since %s is not this program; %s", installed.Command[0], called)
	}
	if err := try(ctx, m.Home, agent, installed.Command); err != nil {
		return doctor.Found(doctor.Fault, again+" again", "the hook is installed, but %v", err)
	}
	if installed.Outdated {
		return doctor.Found(doctor.Note, again+" again", "the hook works, but misses some of the agent's tools, or tells it no outcomes; %s", called)
	}
	if agent.Link.Allowlist != "" {
		return doctor.Fine("the hook is installed and accepted, and blocked a trial call; %s", called)
	}
	return doctor.Fine("the hook is installed, and blocked a trial call; %s", called)
}

// try asks the installed hook if the agent may read Aerie's settings. Only a hook that knows this home says no.
func try(ctx context.Context, home homedir.Home, agent *known.Agent, command []string) error {
	tool, input := agent.Link.Read(home.Settings())
	encoded, inputErr := json.Marshal(input)
	call, callErr := json.Marshal(known.Call{Event: agent.Link.ToolEvent, Tool: tool, Input: encoded, Session: hook.DoctorSession, Dir: "/"})
	if err := errors.Join(inputErr, callErr); err != nil {
		return err
	}
	if len(command) < 2 || command[1] != "hook" {
		return errors.New("its command is not aerie hook")
	}
	if !slices.ContainsFunc(command, func(word string) bool { return strings.HasPrefix(word, "--agent") }) {
		return errors.New("without --agent it blocks every call")
	}
	ctx, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// The agent has none of the variables that Aerie was started with.
	cmd.Stdin, cmd.Env = bytes.NewReader(call), []string{"HOME=" + os.Getenv("HOME")}
	said, _ := cmd.CombinedOutput() // The status and the words tell.
	if cmd.ProcessState.ExitCode() == 2 && bytes.Contains(said, []byte(hook.Hidden)) {
		return nil
	}
	return fmt.Errorf("it did not block a trial read of %s as it should (status %d) %s", home.Settings(), cmd.ProcessState.ExitCode(), text.Line(string(said), 200))
}

// missing judges only a full path, since the agent has its own PATH and variables.
func missing(program string) bool {
	if !strings.HasPrefix(program, "/") || strings.Contains(program, "${") {
		return false
	}
	_, err := exec.LookPath(program)
	return err != nil
}

// isThisProgram also accepts the aerie-hook that was built with it.
func isThisProgram(program string) bool {
	path, _ := exec.LookPath(program)
	own, _ := os.Executable()
	a, errA := os.Stat(path)
	return slices.ContainsFunc([]string{own, build.Hook(own)}, func(ours string) bool {
		b, errB := os.Stat(ours)
		return errA == nil && errB == nil && os.SameFile(a, b)
	})
}

func lastCall(m doctor.Machine, agent string) string {
	var last time.Time
	var from string
	for home, words := range map[homedir.Home]string{
		m.Home: ", from outside any guard", m.Home.Inside(): ", from inside a guard", homedir.Home(m.Settings.Share): ", by the shared home",
	} {
		if at := calledAt(home, agent); at.After(last) {
			last, from = at, words
		}
	}
	if last.IsZero() {
		return "it has never called"
	}
	return "it last called " + doctor.Ago(m.Now.Sub(last)) + from
}
