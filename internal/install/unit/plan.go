package unit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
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
	if p.Program, err = ownPath(); err != nil {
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

// ownPath prefers a link on PATH, which outlasts an upgrade.
func ownPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the program's own path: %w", err)
	}
	if strings.Contains(path, "/go-build") {
		return "", change.Errorf(change.ErrInvalid, "%s is a temporary build", path).Hintf("run go install ./cmd/aerie, and use that program")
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
