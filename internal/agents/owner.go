package agents

import (
	"slices"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/watch"
	"aerie/internal/platform/fspath"
)

// How far back an agent's calls count. An edit that is found at a start may be much older than a day.
const (
	lately       = 24 * time.Hour
	beforeAStart = 30 * lately
)

// OwnEdits says which outside edits no agent can have made: the guard would have refused the write,
// and the agents have lately called only from inside one.
func (a *Agents) OwnEdits(edits []watch.Edit) map[string]watch.Author {
	authors, settings := map[string]watch.Author{}, a.Settings()
	var refuses func(file string, isNew bool) bool
	for _, e := range edits {
		switch suspects := a.suspects(e.File); {
		case len(suspects) == 0:
		case !a.onlyGuarded(suspects, e.FoundAtStart):
			authors[e.File] = watch.MaybeUnguardedAgent
		default:
			if refuses == nil {
				refuses = guard.Refusals(a.Home, settings, a.Environ)
			}
			if refuses(e.File, e.IsNew) {
				authors[e.File] = watch.Owner
			}
		}
	}
	return authors
}

// suspects returns the agent whose file it is, or else each agent that is governed or has called.
func (a *Agents) suspects(file string) (all []*known.Agent) {
	preset := a.Gate.Judge(file).Preset
	for _, agent := range known.Agents {
		place, isRoot := agent.Find(a.Settings().Roots, a.Environ)
		_, inItsFolder := change.Within(place.Dir, file)
		if inItsFolder || slices.ContainsFunc(agent.Presets, func(p known.Preset) bool { return p.Name == preset }) {
			return []*known.Agent{agent}
		}
		if (isRoot && fspath.IsFolder(place.Dir)) || !calledAt(a.Home.Inside(), agent.Name).IsZero() {
			all = append(all, agent)
		}
	}
	return all
}

// onlyGuarded reports whether each of the suspects is known to run guarded, and no agent at all has lately called from outside a guard.
func (a *Agents) onlyGuarded(suspects []*known.Agent, foundAtStart bool) bool {
	window := lately
	if foundAtStart {
		window = beforeAStart
	}
	aGuardRuns := slices.ContainsFunc(guard.List(a.Home), func(r guard.Running) bool { return r.Agent })
	for _, agent := range known.Agents {
		inside, outside := calledAt(a.Home.Inside(), agent.Name), calledAt(a.Home, agent.Name)
		if shared := calledAt(a.share, agent.Name); shared.After(outside) {
			outside = shared
		}
		// An agent that has been idle for days counts as guarded while a guard runs, if it last called from one.
		guarded := inside.After(outside) && (aGuardRuns || time.Since(inside) < lately)
		if time.Since(outside) < window || (slices.Contains(suspects, agent) && !guarded) {
			return false
		}
	}
	return true
}
