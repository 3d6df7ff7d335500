package unit

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// overrides finds the shell's variables that change a setting, since the service has none of them.
func overrides(home homedir.Home, settings *config.Settings) (obstacles []obstacle) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		same := true
		switch {
		case strings.HasPrefix(name, "AERIE_"):
			with, _ := config.Load(home, []string{entry})
			same = reflect.DeepEqual(with, settings)
		case settings.Memory.Backend == config.MemoryHindsight:
			with, _ := settings.Memory.Hindsight.With([]string{entry})
			same = reflect.DeepEqual(with, settings.Memory.Hindsight)
		}
		if !same {
			obstacles = append(obstacles, obstacle{name + " overrides a setting in this shell only",
				"move each override into aerie.yaml, a secret as file:PATH, and unset its variable"})
		}
	}
	return obstacles
}

var holdsPassword = text.LazyRegexp(`://[^/@]*:[^/@]+@|\bpassword *=`)

// unseenSecrets reads each secret as the service would.
func (u Unit) unseenSecrets(ctx context.Context, settings *config.Settings) (obstacles []obstacle) {
	const toFile = "put each secret in a file of mode 0600, and name that in aerie.yaml as file:PATH"
	for _, s := range settings.Secrets(nil) {
		if !s.InUse {
			continue
		}
		if name, ok := s.Value.Variable(); ok {
			obstacles = append(obstacles, obstacle{fmt.Sprintf("%s is env:%s, and a service does not get this shell's variables", s.Key, name), toFile})
			continue
		}
		source, fix := s.Value, toFile
		if command, ok := s.Value.Command(); ok {
			source, fix = config.Secret("cmd:"+u.asService(command)), "make each cmd: work without this shell's variables, or use file:PATH"
		}
		value, err := source.Reveal(ctx, u.Home, s.Key)
		if err != nil {
			obstacles = append(obstacles, obstacle{err.Error(), fix})
		} else if s.Key == "database.url" && os.Getenv("PGPASSWORD") != "" && !holdsPassword().MatchString(value) {
			obstacles = append(obstacles, obstacle{"database.url takes its password from PGPASSWORD, which only this shell has", "put the database's password in ~/.pgpass, and unset PGPASSWORD"})
		}
	}
	return obstacles
}

// asService wraps a command, so that it has only the variables that the service gets.
func (u Unit) asService(command string) string {
	given := map[Kind][]string{Launchd: {"TMPDIR", "SSH_AUTH_SOCK"}, SystemdUser: {"XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"}}
	words := []string{"exec /usr/bin/env -i", process.Quote("PATH=" + u.Path), process.Quote("AERIE_HOME=" + string(u.Home))}
	for _, name := range slices.Concat([]string{"HOME", "USER", "LOGNAME", "SHELL"}, given[u.Kind]) {
		if value := os.Getenv(name); value != "" {
			words = append(words, process.Quote(name+"="+value))
		}
	}
	return strings.Join(append(words, "/bin/sh -c", process.Quote(command)), " ")
}

var (
	network = text.LazyRegexp(`^(?i:https?_proxy)$`)
	libpq   = text.LazyRegexp(`^PG(HOST|PORT|USER|DATABASE|PASSFILE|SERVICE|SSL\w+)$`)
	login   = text.LazyRegexp(`^(ANTHROPIC|OPENAI|GEMINI|CLAUDE|GH|GITHUB)_\w*(KEY|TOKEN)$`)
)

// leftBehind warns of variables that no setting names, but that may be why things work in the shell.
func leftBehind(s *config.Settings) []string {
	var names []string
	runsCommands := len(doctor.Commands(s)) > 0
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		movesAgent := slices.ContainsFunc(known.Agents, func(a *known.Agent) bool { return a.FolderVariable == name })
		if value != "" && (network().MatchString(name) || (name == "TZ" && s.Timezone == "") ||
			(s.Database.URL != "" && libpq().MatchString(name)) || (runsCommands && (login().MatchString(name) || movesAgent))) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{}
	}
	return []string{"the service and its commands will not have this shell's " + strings.Join(names, ", ") + "; what needs one must get it from its own settings or login"}
}
