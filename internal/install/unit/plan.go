package unit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Plan is a unit under which the service would find its commands and its secrets.
type Plan struct {
	Unit
	Commands []Found
	Warnings []string
}

// Found says where a command is. Its JSON form is public.
type Found struct {
	For  string `json:"for"`
	Path string `json:"path"`
}

// obstacle is something that the service would miss, and the way to give it that.
type obstacle struct{ cause, fix string }

// Prepare plans the unit for this program, account and PATH. It names every obstacle at once.
func Prepare(ctx context.Context, kind Kind, home homedir.Home) (Plan, error) {
	settings, err := config.Load(home, nil) // as the service would
	if err != nil {
		if _, inShell := config.Load(home, os.Environ()); inShell == nil {
			err = change.Errorf(change.ErrInvalid, "the settings hold only with this shell's AERIE_ variables: %v", err).Hintf("move their values into %s", home.Settings())
		}
		return Plan{}, err
	}
	p := Plan{Unit: Unit{Kind: kind, Home: home, Path: searchPath()}, Warnings: leftBehind(settings)}
	if p.Program, err = OwnPath(); err != nil {
		return Plan{}, err
	}
	if kind == SystemdSystem {
		account, err := user.Current()
		if err != nil || account.Uid == "0" {
			return Plan{}, change.Errorf(change.ErrInvalid, "a system unit needs an account of Aerie's own, which is not root").
				Hintf("run this as that account: sudo -iu aerie aerie service install --kind %s --print", kind)
		}
		p.Account, p.Writable = account.Username, writable(account.HomeDir, home, settings)
	}
	var causes, fixes []string
	for _, o := range slices.Concat(p.findCommands(ctx, settings), overrides(home, settings), p.unseenSecrets(ctx, settings)) {
		if causes = append(causes, o.cause); !slices.Contains(fixes, o.fix) {
			fixes = append(fixes, o.fix)
		}
	}
	if len(causes) > 0 {
		return Plan{}, change.Errorf(change.ErrInvalid, "the service would not work, so no unit was made:\n  %s", strings.Join(causes, "\n  ")).
			Hintf("%s", strings.Join(fixes, "; "))
	}
	return p, nil
}

func (p *Plan) findCommands(ctx context.Context, settings *config.Settings) (obstacles []obstacle) {
	for _, c := range append([]doctor.Command{{Key: "Aerie", Program: "git"}}, doctor.Commands(settings)...) {
		if path, err := c.Find(); err != nil {
			obstacles = append(obstacles, obstacle{err.Error(), "install what is missing, or put its folder on this shell's PATH"})
		} else {
			p.Commands = append(p.Commands, Found{For: c.Key, Path: path})
		}
	}
	if dir, err := (doctor.Machine{Home: p.Home, Settings: settings}).FindPostgres(ctx); err != nil {
		p.Warnings = append(p.Warnings, err.Error())
	} else {
		p.Commands = append(p.Commands, Found{For: "Postgres", Path: dir})
	}
	return obstacles
}

// searchPath keeps all of the shell's folders, in order: a test or a coding agent runs
// programs that no setting names.
func searchPath() string {
	var dirs []string
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin", "/bin") {
		if _, err := os.Stat(dir); err == nil && filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}

// OwnPath is the path of this program for a file that starts it. It prefers a link on PATH, which outlasts an upgrade.
func OwnPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the program's own path: %w", err)
	}
	if strings.Contains(path, "/go-build") {
		return "", change.Errorf(change.ErrInvalid, "%s is a temporary build", path).Hintf("run go install ./cmd/..., and use that program")
	}
	link, _ := exec.LookPath("aerie")
	if target, _ := filepath.EvalSymlinks(link); filepath.IsAbs(link) && target == path {
		return link, nil
	}
	return path, nil
}

// writable lists the folders that the service writes to, and none that is inside another.
func writable(account string, home homedir.Home, s *config.Settings) (dirs []string) {
	all := []string{account, string(home), s.Share, filepath.Dir(s.Status.Path), s.Backup.Dir}
	for _, root := range s.Roots {
		all = append(all, root.Path)
		if repo := git.Find(nil, root.Path); repo != nil {
			all = append(all, repo.Top)
		}
	}
	for _, repo := range s.Executor.Repos {
		all = append(all, repo.Path, s.Executor.Isolation.Dir)
	}
	slices.Sort(all)
	for _, dir := range all {
		if dir != "" && !slices.ContainsFunc(dirs, func(outer string) bool { return strings.HasPrefix(dir+"/", outer+"/") }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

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
