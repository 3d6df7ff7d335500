package schema

import (
	"maps"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// consequences are what a card shows of a rehearsal.
type consequences struct {
	// Lines are the schema diff's added and removed lines, without their context.
	Lines   string   `json:"lines"`
	Effects []effect `json:"effects"`
	// StructureOnly says that the copy had no rows.
	StructureOnly bool `json:"structure_only"`
	// Objects are those that come and go, in a form that the real run can be held to.
	Objects []string `json:"objects"`
}

// effect is what a script does to one table's data.
type effect struct {
	Table   string   `json:"table"`
	Dropped bool     `json:"dropped,omitempty"`
	Emptied bool     `json:"emptied,omitempty"`
	Columns []string `json:"dropped_columns,omitempty"`

	Added       int64 `json:"added,omitempty"`
	Lost        int64 `json:"lost,omitempty"`
	Overwritten int64 `json:"overwritten,omitempty"`
	// Kept counts the rows that are written again with all their old values, as by a backfill.
	Kept int64 `json:"kept,omitempty"`
	// Unknown says that rows are written, in a table whose rows were not looked at.
	Unknown bool `json:"unknown,omitempty"`
	// Compared says that only a look at its content tells that nothing is destroyed.
	Compared bool `json:"compared,omitempty"`
}

func (e effect) destructive() bool {
	return e.Dropped || e.Emptied || e.Unknown || len(e.Columns) > 0 || e.Lost > 0 || e.Overwritten > 0
}

// effects compares the tables. Without rows, any write may be a loss.
func (m measured) effects(s script, structureOnly bool) (effects []effect) {
	written := m.written()
	for _, was := range m.before.tables {
		e := effect{Table: was.Name}
		now, exists := find(m.after.tables, was.OID)
		if !exists {
			e.Dropped, e.Lost = true, was.rows
			effects = append(effects, e)
			continue
		}
		altered := false
		for _, c := range was.Columns {
			if kept, ok := now.column(c.Number); ok {
				altered = altered || kept.Version != c.Version
			} else {
				e.Columns = append(e.Columns, c.Name)
			}
		}
		rewritten := now.File != was.File
		switch e.Added = now.Inserted; {
		case structureOnly:
			e.Added, e.Unknown = 0, rewritten || written[was.OID]
		case was.sum == "":
			e.Unknown = rewritten || now.Updated > 0 || now.Deleted > 0
		default:
			e.count(was, now, altered)
			e.Emptied = rewritten && s.has("TRUNCATE ") && now.rows == now.Inserted
		}
		if e.destructive() || e.Compared || e.Added > 0 {
			effects = append(effects, e)
		}
	}
	return effects
}

// count fills in the rows, from the server's own counts and the table's content.
func (e *effect) count(was, now table, altered bool) {
	rewritten := now.File != was.File
	if e.Compared = rewritten || now.Updated > 0 || now.Deleted > 0; was.rows == now.rows && was.sum == now.sum {
		e.Added, e.Kept = 0, min(now.Updated, was.rows)
		return
	}
	e.Lost = min(now.Deleted, was.rows)
	if rewritten { // TRUNCATE counts no deletions
		e.Lost = max(e.Lost, min(was.rows+now.Inserted-now.rows, was.rows))
	}
	e.Overwritten = min(now.Updated, was.rows-e.Lost)
	unexplained := now.Inserted+now.Updated+e.Lost == 0 && len(e.Columns) == 0
	if (rewritten && altered) || unexplained { // as by ALTER COLUMN ... USING
		e.Overwritten = was.rows - e.Lost
	}
}

// written returns the tables that were locked for writing, and those that they cascade to.
func (m measured) written() map[int64]bool {
	written := map[int64]bool{}
	for more := true; more; {
		more = false
		for _, t := range m.after.tables {
			if !written[t.OID] && (t.Written || slices.ContainsFunc(t.Parents, func(oid int64) bool { return written[oid] })) {
				written[t.OID], more = true, true
			}
		}
	}
	return written
}

// beyond returns the first of got that destroys something that shown does not.
func beyond(shown, got []effect) (effect, bool) {
	for _, g := range got {
		s, _ := first(shown, func(e effect) bool { return e.Table == g.Table })
		structure := (g.Dropped && !s.Dropped) || slices.ContainsFunc(g.Columns, func(c string) bool { return !slices.Contains(s.Columns, c) })
		rows := g.Unknown || g.Lost > s.Lost || g.Overwritten > s.Overwritten || (g.Emptied && !s.Emptied)
		if structure || (rows && !s.Unknown && !s.Dropped && !s.Emptied) {
			return g, true
		}
	}
	return effect{}, false
}

func (e effect) String() string {
	var said []string
	say := func(when bool, words string) {
		if when {
			said = append(said, words)
		}
	}
	rows := func(n int64, what string) { say(n > 0, text.Count(n, "row")+" "+what) }
	say(e.Dropped, "the table is dropped")
	say(e.Emptied, "truncated")
	for _, name := range e.Columns {
		say(true, "the column "+name+" is dropped, with its values")
	}
	rows(e.Lost, "lost")
	if len(e.Columns) > 0 { // what was left could not be compared
		rows(e.Overwritten, "changed")
	} else {
		rows(e.Overwritten, "changed, old values overwritten")
	}
	rows(e.Kept, "changed, every old value kept")
	rows(e.Added, "added")
	say(e.Unknown, "rows may be changed or lost")
	say(len(said) == 0, "every old value kept")
	return strings.TrimPrefix(e.Table, "public.") + ": " + strings.Join(said, "; ")
}

// objects lists what the script added to the schema and took from it.
func (m measured) objects() (changed []string) {
	net := map[string]int{}
	for _, object := range m.before.objects {
		net[object]--
	}
	for _, object := range m.after.objects {
		net[object]++
	}
	for object, n := range net {
		if n > 0 {
			changed = append(changed, "it adds the "+object)
		} else if n < 0 {
			changed = append(changed, "it removes the "+object)
		}
	}
	slices.Sort(changed)
	return changed
}

// droppedViews names the materialized views that are gone, even if another has the same name.
func (m measured) droppedViews() (names []string) {
	for oid, name := range m.before.views {
		if _, kept := m.after.views[oid]; !kept {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// movedSequences names the sequences that the script drew from or set.
func (m measured) movedSequences() (moved []string) {
	for name, was := range m.before.sequences {
		if m.after.sequences[name] != was {
			moved = append(moved, name)
		}
	}
	return moved
}

// unseen warns of what neither the diff nor the rows would show.
func (m measured) unseen(s script) (findings []change.Finding) {
	for _, name := range slices.Sorted(maps.Keys(m.after.sequences)) {
		if was := m.before.sequences[name]; m.after.sequences[name] < was {
			findings = append(findings, change.Found(change.LevelWarning, "sql", "it sets the sequence %s back from %d, so new rows may collide with old ones", name, was))
		}
	}
	if s.has("REVOKE ") || s.has("ALTER DEFAULT PRIVILEGES ") {
		findings = append(findings, change.Found(change.LevelWarning, "sql", "it may take rights away, which the diff does not show; status.md needs the reading role's"))
	}
	return findings
}

// usedColumns warns where the script would get in the way of Aerie's own reads and writes.
func (m measured) usedColumns(used map[string][]string) (findings []change.Finding) {
	warn := func(format string, args ...any) {
		findings = append(findings, change.Found(change.LevelWarning, "aerie-columns", format, args...))
	}
	for _, was := range m.before.tables {
		name := strings.TrimPrefix(was.Name, "public.")
		now, _ := find(m.after.tables, was.OID)
		if used[name] == nil {
			continue
		}
		if now.Name != was.Name {
			warn("it drops or renames the table %s, which Aerie itself uses", name)
			continue
		}
		for _, c := range was.Columns {
			if kept, _ := now.column(c.Number); slices.Contains(used[name], strings.Trim(c.Name, `"`)) && (kept.Name != c.Name || kept.Shape != c.Shape) {
				warn("it drops, renames or alters %s.%s, a column that Aerie itself uses", name, c.Name)
			}
		}
		for _, c := range now.Columns {
			if old, _ := was.column(c.Number); c.Required && !old.Required && !slices.Contains(used[name], strings.Trim(c.Name, `"`)) {
				warn("%s.%s would need a value in each new row, and the rows that Aerie itself adds have none; give it a default", name, c.Name)
			}
		}
	}
	return findings
}
