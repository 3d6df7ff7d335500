// Package governed takes the gate's part of aerie.yaml. It needs no database, so the hook can use it.
package governed

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/prompts"
)

// Settings are what a reload replaces.
type Settings struct {
	Policy      *policy.Policy
	ExpireAfter time.Duration
	// Repositories are the executor's. Like the roots, they are followed by name when they move.
	Repositories []change.Root
}

// LoadPolicy reads the roots and rules from the settings, with no service.
func LoadPolicy(home homedir.Home, environ []string) (*policy.Policy, error) {
	settings, err := config.Load(home, environ)
	if err != nil {
		return nil, err
	}
	return From(home, settings).Policy, nil
}

// From takes the gate's part of aerie.yaml.
func From(home homedir.Home, settings *config.Settings) Settings {
	p := &policy.Policy{Home: fspath.Real(string(home)), Scheduled: settings.Schedule.File != ""}
	for _, path := range []string{home.Settings(), home.Path("owner.token"), home.Path("agent.token"), home.Path("postgres", "password")} {
		p.Own = append(p.Own, fspath.Real(path))
	}
	copies, _ := fs.Glob(os.DirFS(p.Home), filepath.Base(home.EarlierSettings())+"*") // The pattern is well formed.
	for _, name := range copies {
		p.Own = append(p.Own, filepath.Join(p.Home, name))
	}
	for _, secret := range settings.Secrets(nil) {
		secret.Value.Remember(home)
		if path, ok := secret.Value.File(home); ok {
			p.Own = append(p.Own, fspath.Real(path))
		}
	}
	readByAerie := []string{settings.Schedule.File, settings.Agent.Soul}
	if settings.Agent.Prompts != "" && len(settings.Executor.Repos) > 0 {
		readByAerie = append(readByAerie, settings.Agent.Prompts+"/"+prompts.Worker)
	}
	if settings.Model != nil {
		readByAerie = append(readByAerie, settings.Model.Follow)
	}
	for _, place := range readByAerie {
		name, rel, _ := strings.Cut(place, ":")
		if i := slices.IndexFunc(settings.Roots, func(r config.Root) bool { return r.Name == name }); i >= 0 {
			p.ReadByAerie = append(p.ReadByAerie, filepath.Join(settings.Roots[i].Path, rel))
		}
	}
	for _, root := range settings.Roots {
		p.Roots = append(p.Roots, change.Root{Name: root.Name, Dir: root.Path, NoCommit: root.Commit != nil && !*root.Commit})
		if root.OnlyNamed != nil && *root.OnlyNamed {
			p.OnlyNamed = append(p.OnlyNamed, root.Name)
		}
	}
	for _, rule := range settings.AllRules() {
		p.Rules = append(p.Rules, rule.Rule())
	}
	all := Settings{Policy: p, ExpireAfter: settings.ExpireAfter}
	for _, repo := range settings.Executor.Repos {
		all.Repositories = append(all.Repositories, change.Root{Name: repo.Name, Dir: repo.Path})
	}
	return all
}
