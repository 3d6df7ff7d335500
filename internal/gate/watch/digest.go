package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
)

const (
	// The digest of the days before is posted from this hour on.
	digestHour = 8
	// It names no more files than this.
	mostDigested = 30
)

// Digest says once a day, in the owner's zone, what `watch: record` has kept. It may be called at any time.
func (w *Watcher) Digest(ctx context.Context) error {
	now := w.Now()
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if now.Hour() < digestHour || w.digested.Equal(today) {
		return nil
	}
	kept, err := w.Gate.UntoldRecords(ctx, today)
	if err != nil {
		return err
	}
	if len(kept) > 0 {
		if err := w.Notify(ctx, digest(today, kept)); err != nil {
			return err
		}
		if err := w.Gate.MarkTold(ctx, "digest", kept); err != nil {
			return err
		}
	}
	w.digested = today
	return nil
}

func digest(today time.Time, kept []change.Proposal) change.Notice {
	type tally struct {
		versions, added, removed int
		last                     int64
	}
	files := map[string]tally{}
	for _, p := range kept {
		for _, path := range p.Paths {
			t := files[path.Name]
			files[path.Name] = tally{t.versions + 1, t.added + path.Added, t.removed + path.Removed, p.ID}
		}
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(files))[:min(len(files), mostDigested)] {
		t := files[name]
		lines = append(lines, fmt.Sprintf("%s +%d -%d, versions: %d, the last is #%d", name, t.added, t.removed, t.versions, t.last))
	}
	if len(files) > mostDigested {
		lines = append(lines, fmt.Sprintf("and %d more files: aerie list", len(files)-mostDigested))
	}
	return change.Notice{
		Key: "recorded before " + today.Format(time.DateOnly), Subject: "Recorded changes", MayWait: true,
		Text:     "These files were written outside Aerie, and each version was kept. Answer show N to see one, or undo N to take it back.",
		Sections: []change.Section{{Title: "Since the last digest", Body: strings.Join(lines, "\n")}},
	}
}
