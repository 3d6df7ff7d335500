// Package history works out what applied changes did to files: what an undo or a rewind must
// write, and who wrote each line. It does no I/O, and the gate gives it the changes.
//
// Each answer is one walk through the changes in the order in which they were made. Where a change
// did not find a file as the one before left it, the difference is an edit made by hand.
// Start reading at replay, then Undo, Rewind and Blame.
package history

import (
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

// Change is an applied proposal, with its Body.
type Change struct {
	change.Proposal
	// Outside says that Files are instead the outside edits that were approved as part of the proposal.
	Outside bool
}

// Changes yields changes, oldest first.
type Changes = iter.Seq2[Change, error]

// Reader returns what a file holds now, and the path by which to change it. It fails if the file may not be read or changed.
type Reader func(change.Path) (now change.Version, way string, _ error)

// Reversible reports whether edits and a script can take it back.
func (c Change) Reversible() bool {
	return c.Outside || (c.Undo != nil && (len(c.Undo.Changes) > 0 || c.Undo.SQL != ""))
}

func (c Change) String() string {
	if c.Outside {
		return fmt.Sprintf("an outside edit to %s, approved as part of #%d", names(c.Files), c.ID)
	}
	return fmt.Sprintf("#%d %s", c.ID, c.Title)
}

func names(files []change.FileChange) string {
	var all []string
	for _, f := range files {
		all = append(all, f.Path.Name)
	}
	return strings.Join(all, ", ")
}

// track is one file in a replay.
type track struct {
	path change.Path
	// actual is what the file held at this point, and wanted what it would have held without the dropped changes.
	actual, wanted change.Version
	// first is what it held before the first of those.
	first change.Version
	// permissions are those that it had when it was last deleted.
	permissions fs.FileMode
}

// script is the SQL that a proposal ran, and the SQL that takes it back.
type script struct {
	id       int64
	up, down string
}

func joined(scripts []script) (all change.Request) {
	for _, s := range scripts {
		all = all.Then(change.Request{SQL: s.up, Down: s.down})
	}
	return all
}

// replay walks through history, and leaves some changes out.
type replay struct {
	// tracks has each file that a dropped change has touched, by its absolute path.
	tracks map[string]*track
	// scripted are the dropped changes that ran a script, in order.
	scripted []script
	findings []change.Finding
	// edited names the files with nothing to take back that still differ from what they were.
	edited []string
	// keepsDeleted leaves a file away that has gone since. An undo has no lines to take back there.
	keepsDeleted bool
}

func newReplay() *replay { return &replay{tracks: map[string]*track{}} }

func (r *replay) warn(format string, args ...any) {
	if found := change.Found(change.LevelWarning, "conflict", format, args...); !slices.Contains(r.findings, found) {
		r.findings = append(r.findings, found)
	}
}

// follow takes in an edit that is not to be dropped, as far as it merges.
func (r *replay) follow(t *track, now change.Version, what string) {
	merged, fit := diff.Merge(t.actual, t.wanted, now)
	switch {
	case fit == diff.Clean:
	case fit == diff.Copied:
		r.warn("a line that this takes out of %s was written there again by %s, and that copy stays", t.path.Name, what)
	case fit == diff.Unsure:
		r.warn("lines of %s were moved by %s, so Aerie cannot be sure which to take back, or where; this diff is its best guess", t.path.Name, what)
	case !now.Exists && r.keepsDeleted:
		merged = now
		r.warn("%s was deleted or moved by %s, and stays so", t.path.Name, what)
	case !now.Exists:
		r.warn("%s was deleted or moved by %s; this brings it back", t.path.Name, what)
	case !merged.Exists:
		r.warn("%s was also changed by %s; this deletes it, with those edits", t.path.Name, what)
	case !t.actual.Exists:
		r.warn("%s was made anew by %s; this replaces all of it", t.path.Name, what)
	case !now.IsText() || !merged.IsText():
		r.warn("%s was also changed by %s; this takes that back too", t.path.Name, what)
	default:
		r.warn("%s was also changed by %s, in the same lines; this takes those lines back too", t.path.Name, what)
	}
	t.actual, t.wanted = now, merged
}

// reach takes in the edits that were made by hand before a change.
func (r *replay) reach(c Change) {
	for _, f := range c.Files {
		if t := r.tracks[f.Path.File]; t != nil {
			r.follow(t, f.Before, "hand")
		}
	}
}

func (r *replay) keep(c Change) {
	for _, f := range c.Files {
		if t := r.tracks[f.Path.File]; t != nil {
			r.follow(t, f.After, c.String())
		}
	}
}

// needsDropped reports whether a change touched lines that a dropped one had written.
func (r *replay) needsDropped(c Change) bool {
	return slices.ContainsFunc(c.Files, func(f change.FileChange) bool {
		t := r.tracks[f.Path.File]
		if t == nil {
			return false
		}
		_, fit := diff.Merge(t.actual, t.wanted, f.After)
		return fit == diff.Conflict
	})
}

func (r *replay) drop(c Change) {
	for _, f := range c.Files {
		t := r.tracks[f.Path.File]
		if t == nil {
			t = &track{first: f.Before, wanted: f.Before}
			r.tracks[f.Path.File] = t
		}
		if t.path, t.actual = f.Path, f.After; !f.After.Exists {
			t.permissions = f.Permissions
		}
	}
	if c.Undo != nil && c.Undo.SQL != "" {
		r.dropScript(c)
		r.findings = append(r.findings, c.LostData()...)
	}
}

// LostData warns that taking the change back does not bring back what its script destroyed, if it destroyed anything.
func (c Change) LostData() []change.Finding {
	if !c.Destructive || c.Script() == "" {
		return nil
	}
	return []change.Finding{change.Found(change.LevelWarning, "down",
		"any rows and values that #%d dropped or overwrote stay lost, unless its down script writes them again. The outcome of #%[1]d says how to put back those that were saved", c.ID)}
}

// dropScript notes that a change's script is to be taken back. If it only undid the scripts just before it,
// they cancel out. To run them all backwards would end at the same schema, but could drop rows on the way.
func (r *replay) dropScript(c Change) {
	first := len(r.scripted)
	for first > 0 && slices.Contains(c.TakesBack, r.scripted[first-1].id) {
		first--
	}
	if first < len(r.scripted) && joined(r.scripted[first:]).Down == c.Undo.Down {
		r.scripted = r.scripted[:first]
		return
	}
	r.scripted = append(r.scripted, script{id: c.ID, up: c.Undo.Down, down: c.Undo.SQL})
}

// request ends the replay at the files as they are now. It leaves out, and returns the errors of, those that cannot be read.
func (r *replay) request(read Reader) (req change.Request, unread map[string]error) {
	scripts := joined(r.scripted)
	req, unread = change.Request{Kind: change.KindSet, SQL: scripts.Down, Down: scripts.SQL}, map[string]error{}
	for _, file := range slices.Sorted(maps.Keys(r.tracks)) {
		t := r.tracks[file]
		now, way, err := read(t.path)
		if err != nil {
			unread[file] = err
			continue
		}
		if r.follow(t, now, "hand"); t.wanted != now {
			path := change.Path{File: way, MovedFrom: t.path.MovedTo}
			req.Changes = append(req.Changes, change.FileChange{Path: path, Before: now, After: t.wanted, Permissions: t.permissions})
		} else if now != t.first {
			r.edited = append(r.edited, t.path.Name)
		}
	}
	return req, unread
}

// warnings are the findings' words, a line each.
func warnings(findings []change.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Message)
	}
	return strings.Join(lines, "\n")
}

// listed makes the section that has the lines, if there are any.
func listed(title string, lines []string) []change.Section {
	if len(lines) == 0 {
		return nil
	}
	return []change.Section{{Title: title, Body: strings.Join(lines, "\n") + "\n", Leads: true}}
}

// leftOver says what stays of a reversible change when it is taken back.
func (c Change) leftOver() (lines []string) {
	if c.Undo != nil && c.Undo.Reversal != nil {
		for _, f := range c.Undo.Reversal.Findings {
			lines = append(lines, fmt.Sprintf("%s: %s", c, f.Message))
		}
	}
	return lines
}

const staysTitle = "What it cannot take back"
