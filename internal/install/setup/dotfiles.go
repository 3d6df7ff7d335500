package setup

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/git"
)

// Dotfiles is a root with files of an agent's that lies in a repository of the owner's own.
type Dotfiles struct{ Root, Repository string }

func (d Dotfiles) String() string {
	return fmt.Sprintf("The files of the root %s are in your repository %s. If Aerie commits there, your next git pull diverges from what you push elsewhere.", d.Root, d.Repository)
}

// InDotfiles lists the roots for which the settings do not say yet whether Aerie is to commit. A repository
// that is just an agent's folder, and has no remote, is there for the agent's history, and so is left out.
func InDotfiles(settings *config.Settings) (found []Dotfiles) {
	for _, root := range settings.Roots {
		repo := git.Find(nil, root.Path)
		isLinked := root.OnlyNamed != nil && *root.OnlyNamed
		isAgents := slices.ContainsFunc(settings.PresetRules, func(r config.Rule) bool { return r.Preset != PersonalOS && r.Rule().Root == root.Name })
		if root.Commit != nil || repo == nil || root.Name == known.ProjectRoot || (!isLinked && !isAgents) {
			continue
		}
		repoSettings, _ := os.ReadFile(repo.CommonDir() + "/config") // Without them it has no remote.
		if isLinked || repo.Top != root.Path || strings.Contains(string(repoSettings), "[remote ") {
			found = append(found, Dotfiles{root.Name, repo.Top})
		}
	}
	return found
}

func (q Questions) dotfiles(_ context.Context, settings *config.Settings) error {
	for _, d := range InDotfiles(settings) {
		q.Say("\n%s", d)
		commits, err := q.Confirm("Commit there all the same? If not, committing is left to you, and undo still works.", false)
		if err == nil {
			err = amend.SetCommit(q.Home, d.Root, commits)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
