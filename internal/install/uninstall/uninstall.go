// Package uninstall takes Aerie off a machine: out of the agents' files, and out of the service manager.
package uninstall

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/install/alias"
	"aerie/internal/install/setup"
	"aerie/internal/install/unit"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Result is the result of `aerie uninstall`. Its JSON form is public.
type Result struct {
	// Changed has the agents' files that were edited or deleted, and ByHand those that could not be.
	Changed     []string `json:"changed"`
	ByHand      []string `json:"by_hand"`
	Unit        string   `json:"unit,omitempty"`
	HomeDeleted bool     `json:"home_deleted"`
}

// Run shows what it would do, asks unless yes is set, and then does it.
func Run(ctx context.Context, home homedir.Home, d dialog.Dialog, yes, deleteHome bool) (Result, error) {
	result := Result{Changed: []string{}, ByHand: []string{}, HomeDeleted: deleteHome}
	settings, err := config.Load(home, os.Environ())
	if err != nil {
		return result, err
	}
	if deleteHome && holdsOwnersFiles(home, settings) {
		return result, change.Errorf(change.ErrConflict, "%s holds files of your own, so Aerie will not delete it", home).Hintf("run aerie uninstall without --delete-home")
	}
	if name := home.Foreign(); deleteHome && name != "" {
		return result, change.Errorf(change.ErrConflict, "%s holds %q, which Aerie did not make, so Aerie will not delete it", home, name).
			Hintf("move that out of it, or run aerie uninstall without --delete-home")
	}
	changes, err := showRemoval(home, d, settings, &result)
	if err != nil {
		return result, err
	}
	aliases := alias.Installed(home, known.Agents...)
	for _, a := range aliases {
		d.Say("This line will be taken out of %s:\n%s\n", a.File, a.Line)
	}
	d.Say("The service will be stopped and removed.")
	if deleteHome {
		d.Say("%s will be deleted, with the history, any tables in its private database and the backups in it. aerie backup FILE would save them first.", home)
	}
	if !yes {
		if yes, err = d.Confirm("Go ahead?", false); !yes {
			return result, errors.Join(err, change.Errorf(change.ErrForbidden, "without a yes, nothing was changed").Hintf("run it again and type y, or pass --yes"))
		}
	}
	// The service goes first, or its watcher would take these edits for an agent's.
	placed, err := unit.Unit{Kind: unit.Native(), Home: home}.Uninstall(false)
	if err == nil {
		result.Unit, err = placed.File, placed.Run(ctx)
	}
	if !errors.Is(err, change.ErrNotFound) {
		warn(d, err)
	}
	if err := unit.Stop(ctx, home); err != nil {
		return result, err
	}
	runner := &process.Runner{Dir: string(home), Env: func() []string { return process.Environ(nil) }}
	committed := committedFiles(ctx, runner, settings, changes)
	for _, f := range changes {
		if err := connect.Write(f); err != nil {
			return result, err
		}
		if result.Changed = append(result.Changed, f.Path.File); !f.After.Exists {
			_ = syscall.Rmdir(filepath.Dir(f.Path.File)) // Aerie's plugin had a folder to itself. Any other holds more, and stays.
		}
	}
	for top, paths := range committed {
		err = git.Find(runner, top).Commit(ctx, "Take Aerie out", paths)
		warn(d, err)
	}
	for _, a := range aliases {
		warn(d, a.Remove())
	}
	guard.NewPlan(home, settings, os.Environ()).RemovePlaceholders()
	// The agents restart last, since one that finds a placeholder such as ~/.local/bin writes it into its unit's PATH.
	for _, s := range unit.GuardedServices(home, known.Agents...) {
		_, err = s.Unguard(ctx)
		warn(d, err)
	}
	if deleteHome {
		folder, _, _ := fspath.Follow(string(home)) // The home may be a link, and the tokens are where it leads.
		return result, errors.Join(os.RemoveAll(folder), os.RemoveAll(string(home)))
	}
	return result, nil
}

func warn(d dialog.Dialog, err error) {
	if err != nil {
		d.Say("warning: %s", text.Safe(err.Error()))
	}
}

// committedFiles lists, by repository, those of the files that Aerie commits and that hold no other uncommitted work.
func committedFiles(ctx context.Context, runner *process.Runner, settings *config.Settings, changes []change.FileChange) map[string][]string {
	byRepository := map[string][]string{}
	for _, f := range changes {
		file := fspath.Real(f.Path.File)
		repo := git.Find(runner, filepath.Dir(file))
		leftToOwner := slices.ContainsFunc(settings.Roots, func(r config.Root) bool {
			_, inside := change.Within(r.Path, file)
			return inside && r.Commit != nil && !*r.Commit
		})
		if repo == nil || leftToOwner {
			continue
		}
		rel, _ := change.Within(repo.Top, file)
		if status, err := repo.Status(ctx, []string{rel}, nil); err == nil && status.Files[rel] == git.Clean {
			byRepository[repo.Top] = append(byRepository[repo.Top], rel)
		}
	}
	return byRepository
}

// holdsOwnersFiles reports whether deleting the home would take a governed folder with it, or the user's own home.
func holdsOwnersFiles(home homedir.Home, settings *config.Settings) bool {
	folder, _, _ := fspath.Follow(string(home))
	return slices.ContainsFunc(append([]config.Root{{Path: fspath.Real("~")}}, settings.Roots...), func(r config.Root) bool {
		_, inside := change.Within(folder, r.Path)
		_, sample := change.Within(homedir.Home(folder).Path("sample"), r.Path)
		return inside && !sample
	})
}

// showRemoval prints the diff of each agent's files, and returns the changes.
func showRemoval(home homedir.Home, d dialog.Dialog, settings *config.Settings, result *Result) (all []change.FileChange, _ error) {
	for _, agent := range setup.Governed(settings) {
		c := connect.Connection{Agent: agent}
		c.Place, _ = agent.Find(settings.Roots, os.Environ())
		if _, gone := os.Stat(c.Project); gone != nil {
			c.Project = "."
		}
		if err := c.Locate(home, settings, os.Environ()); err != nil {
			return nil, err
		}
		changes, byHand := c.Removal()
		for _, f := range changes {
			d.Say("%s", text.Safe(diff.Unified(f.Path.File[1:], f.Before, f.After)))
		}
		for _, f := range byHand {
			d.Say("Aerie cannot edit %s. Take this out by hand, if it is there:\n%s", f.Path, f.Text)
			result.ByHand = append(result.ByHand, f.Path)
		}
		if agent.Link.RemoveServer != "" {
			d.Say("If you added Aerie's MCP server to %s yourself, also run: %s", agent.Title, agent.Link.RemoveServer)
		}
		all = append(all, changes...)
	}
	return all, nil
}
