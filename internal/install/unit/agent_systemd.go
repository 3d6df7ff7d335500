package unit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/shlex"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
)

// agentUnit guards an agent's systemd unit by a drop-in, which is a file of its own and so outlasts a rewriting of the unit.
type agentUnit struct{ AgentService }

const dropIn = `# Written by aerie guard install.
[Service]
ExecStart=
ExecStart=%s %s
# This would run outside the guard, in a folder that the agent can write. The guard ends all that the agent started.
ExecStopPost=
# The agent tells systemd that it is ready, and the main process is now the guard.
NotifyAccess=all
`

func (u agentUnit) file() string { return filepath.Join(userUnits(), u.name()+".service") }

func (u agentUnit) guardFile() string { return u.file() + ".d/aerie-guard.conf" }

func (u agentUnit) isGuarded() bool {
	content, _ := os.ReadFile(u.guardFile()) // Without the file it is not.
	return strings.Contains(string(content), " "+argument(string(u.Home))+" ")
}

var execStart = text.LazyRegexp(`(?m)^\s*ExecStart\s*=(.*)$`)

func (u agentUnit) command(definition string) ([]string, error) {
	var line string
	for _, match := range execStart().FindAllStringSubmatch(strings.ReplaceAll(definition, "\\\n", " "), -1) {
		line = strings.TrimSpace(match[1])
	}
	if line == "" {
		return nil, change.Errorf(change.ErrInvalid, "%s has no ExecStart", u.file()).Hintf("have %s install its service again", u.Agent.Title)
	}
	argv, err := shlex.Split(line)
	hasPrefix := strings.IndexAny(strings.TrimLeft(line, `"'`), "@-:+!") == 0
	hasUnknown := strings.ContainsAny(strings.NewReplacer("%%", "", "%h", "", "$$", "").Replace(line), "%$")
	if err != nil || len(argv) == 0 || hasPrefix || hasUnknown {
		return nil, change.Errorf(change.ErrInvalid, "the ExecStart of %s has a variable, a prefix or a specifier that only systemd can read", u.file()).
			Hintf("write it out in full, or put aerie guard -- before it yourself")
	}
	for i, word := range argv {
		argv[i] = strings.NewReplacer("%%", "%", "%h", os.Getenv("HOME"), "$$", "$").Replace(word)
	}
	return argv, nil
}

func (u agentUnit) guard(ctx context.Context, self, _ string) error {
	words := u.arguments("start")
	for i, word := range words {
		words[i] = argument(word)
	}
	if err := writeFile(u.Home, u.guardFile(), fmt.Sprintf(dropIn, program(self), strings.Join(words, " ")), 0o644); err != nil {
		return err
	}
	if u.Profile != "" {
		return u.restart(ctx)
	}
	return u.systemctl(ctx, "restart")
}

func (u agentUnit) unguard(ctx context.Context) error {
	if err := os.Remove(u.guardFile()); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(u.guardFile())) // It stays if it holds another.
	if !fspath.Exists(u.file()) {
		return nil
	}
	return u.restart(ctx)
}

func (u agentUnit) restart(ctx context.Context) error { return u.systemctl(ctx, "try-restart") }

func (u agentUnit) systemctl(ctx context.Context, verb string) error {
	return run(ctx, "systemctl --user daemon-reload", "systemctl --user "+verb+" "+u.name())
}
