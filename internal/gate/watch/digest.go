package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
)

const (
	// The digest of the days before is posted from this hour on.
	digestHour = 8
	// It names no more files than this, and has about so many lines for them together.
	mostDigested = 20
	mostLines    = 40
	longestQuote = 100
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
	files := map[string][]item{}
	for _, p := range kept {
		if p, err = w.Gate.WithBody(ctx, p.ID); err != nil {
			return err
		}
		for _, f := range p.Files {
			items := itemsOf(p.ID, f)
			if slices.ContainsFunc(p.Findings, func(found change.Finding) bool {
				return found.Check == check.Repeat && strings.HasPrefix(found.Message, f.Path.Name+" ")
			}) {
				items[len(items)-1].remark = " (it says again what was there already)"
			}
			if from := p.Provenance; len(from.Read) > 0 || from.Scheduled {
				items[len(items)-1].remark += " · " + strings.TrimSuffix(from.String(), ".")
			}
			files[f.Path.Name] = append(files[f.Path.Name], items...)
		}
	}
	if len(kept) > 0 {
		if err := w.Notify(ctx, digest(today, files)); err != nil {
			return err
		}
		if err := w.Gate.MarkTold(ctx, "digest", kept...); err != nil {
			return err
		}
	}
	w.digested = today
	return nil
}

// item is one thing that a recorded version added, changed or dropped.
type item struct {
	proposal   int64
	verb, what string
	// remark follows what, with a space before it.
	remark string
}

const added = "added"

// Describe has a line for each thing that a recorded version added, changed or dropped, as the digest words it.
func Describe(f change.FileChange) (lines []string) {
	for _, it := range itemsOf(0, f) {
		lines = append(lines, it.verb+": "+it.what)
	}
	return lines
}

func itemsOf(proposal int64, f change.FileChange) (items []item) {
	quote := func(lines []string) string {
		return text.Line(strings.Join(lines[:min(len(lines), longestQuote)], " / "), longestQuote)
	}
	if !f.Before.IsText() || !f.After.IsText() {
		return []item{{proposal: proposal, verb: "changed", what: "it is not text"}}
	}
	// A value is known for a secret by the lines around it, so the whole texts are masked.
	for _, e := range diff.Edits(text.Mask(f.Before.Text), text.Mask(f.After.Text)) {
		switch {
		case len(e.Removed) == 0:
			items = append(items, item{proposal: proposal, verb: added, what: quote(e.Added)})
		case len(e.Added) == 0:
			items = append(items, item{proposal: proposal, verb: "dropped", what: quote(e.Removed)})
		default:
			items = append(items, item{proposal: proposal, verb: "changed", what: quote(e.Removed) + " → " + quote(e.Added)})
		}
	}
	if len(items) == 0 {
		return []item{{proposal: proposal, verb: "changed", what: "only blank lines, line ends or its run bit"}}
	}
	return items
}

func digest(today time.Time, files map[string][]item) change.Notice {
	n := change.Notice{
		Key: "recorded before " + today.Format(time.DateOnly), Subject: "Recorded changes", MayWait: true, Silent: true,
		Text: "This was written with no card, and each version was kept. Answer show N to see one, or undo N to take it back.",
	}
	names := slices.Sorted(maps.Keys(files))
	if len(names) > mostDigested {
		names, n.Text = names[:mostDigested], n.Text+fmt.Sprintf(" For %d more files, run aerie log.", len(names)-mostDigested)
	}
	// What a short list leaves of its share goes to the longer ones.
	byLength, room, shares := slices.Clone(names), mostLines, map[string]int{}
	slices.SortStableFunc(byLength, func(a, b string) int { return len(files[a]) - len(files[b]) })
	for i, name := range byLength {
		shares[name] = min(len(files[name]), room/(len(byLength)-i))
		room -= shares[name]
	}
	for _, name := range names {
		n.Sections = append(n.Sections, change.Section{Title: name, Body: listed(name, files[name], shares[name])})
	}
	return n
}

// listed has a line for each of a file's items, or for the most that may be shown. A loss then comes before an addition.
func listed(name string, items []item, most int) string {
	if len(items) > most {
		isAddition := func(it item) bool { return it.verb == added }
		additions := slices.DeleteFunc(slices.Clone(items), func(it item) bool { return !isAddition(it) })
		items = append(slices.DeleteFunc(items, isAddition), additions...)
	}
	var lines []string
	for _, it := range items[:most] {
		lines = append(lines, fmt.Sprintf("%s: %s%s · undo %d", it.verb, it.what, it.remark, it.proposal))
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("and %d more: aerie log %s", len(items)-most, name))
	}
	return strings.Join(lines, "\n")
}
