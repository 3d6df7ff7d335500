package watch

import (
	"context"
	"path/filepath"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/skill"
)

// skillCards returns, by the name of each file that belongs to a skill, the watcher's card about that skill, if one waits and has room.
func (w *Watcher) skillCards(ctx context.Context, found []sighting) map[string]change.Proposal {
	cards := map[string]change.Proposal{}
	size := 0
	for _, s := range found {
		size += s.Size
	}
	if len(found) == 0 || len(found) > change.MaxFiles/2 || size > change.MaxProposalBytes/8 {
		return cards
	}
	pending, _ := w.Gate.PendingFrom(ctx, gate.Watcher) // Without them, the files get a card of their own.
	for _, p := range pending {
		var files []string
		for _, path := range p.Paths {
			files = append(files, path.File)
		}
		if !p.Observed || len(files) > change.MaxFiles/2 {
			continue
		}
		dir := skill.Of(w.Gate.Roots(), files)
		for _, s := range found {
			if _, inside := change.Within(dir, s.Path.File); dir != "" && inside && s.Watch == change.WatchNotify && slices.Contains(p.Locks, s.Lock) {
				cards[s.name] = p
			}
		}
	}
	return cards
}

// isOneSkill reports whether the files all belong to a skill that is there, or has just gone.
func (w *Watcher) isOneSkill(files []string) bool {
	dir := skill.Of(w.Gate.Roots(), files)
	return dir != "" && (skill.Installed(dir) || slices.Contains(files, filepath.Join(dir, skill.File)))
}
