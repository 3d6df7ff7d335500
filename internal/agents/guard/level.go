package guard

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
)

// level has the cursors of a folder. Those of one rule stand together, with its exceptions last.
//
// Most entries match the same cursors, so a level works out each kind of step only once. Folders that
// are reached by the same step share the level below, and with it all that it has worked out.
type level struct {
	cursors []cursor

	mu sync.Mutex
	// parts has what an entry must match in order to advance each cursor.
	parts []part
	// spelled has the rules that only a certain name keeps alive, by that name. open has the others.
	spelled map[string][]span
	open    []span
	// known has the steps so far, by the numbers of the cursors that the entry matched.
	known map[string]outcome
}

// span has the cursors of one rule, which are a level's cursors[from:to].
type span struct{ from, to int }

// outcome is the result of a step.
type outcome struct {
	naming []*change.Rule
	below  *level
}

// part is one part of a glob. It is quick for the commonest, which are a name, or a star and an ending.
type part struct {
	text            string
	literal, ending bool
}

func (p part) matches(name string) bool {
	switch {
	case p.literal:
		return p.text == name
	case p.ending:
		return strings.HasSuffix(name, p.text[1:])
	}
	return doublestar.MatchUnvalidated(p.text, name)
}

func (l *level) index() {
	l.parts, l.spelled, l.known = make([]part, len(l.cursors)), map[string][]span{}, map[string]outcome{}
	for rule := (span{}); rule.to < len(l.cursors); rule.from = rule.to {
		var names []string
		open := false
		for ; rule.to < len(l.cursors) && l.cursors[rule.to].rule == l.cursors[rule.from].rule; rule.to++ {
			c := l.cursors[rule.to]
			text, _ := c.next()
			l.parts[rule.to] = part{text, isLiteral(text), text[0] == '*' && isLiteral(text[1:])}
			if !c.except {
				names, open = append(names, text), open || c.stays() || !l.parts[rule.to].literal
			}
		}
		if open {
			l.open = append(l.open, rule)
			continue
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			l.spelled[name] = append(l.spelled[name], rule)
		}
	}
}

// step returns the rules that name an entry of the folder, and the cursors below that entry. Neither may be changed.
func (l *level) step(name string) (naming []*change.Rule, below *level) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known == nil {
		l.index()
	}
	rules := l.open
	if spelled := l.spelled[name]; len(spelled) > 0 {
		rules = slices.Concat(rules, spelled)
		slices.SortFunc(rules, func(a, b span) int { return a.from - b.from })
	}
	matched := make([]byte, 0, 64)
	for _, rule := range rules {
		for i := rule.from; i < rule.to; i++ {
			if l.parts[i].matches(name) {
				matched = binary.AppendVarint(matched, int64(i))
			}
		}
	}
	o, found := l.known[string(matched)]
	if !found {
		most := 0
		for _, rule := range rules {
			most += rule.to - rule.from
		}
		o.below = &level{cursors: make([]cursor, 0, most)}
		for _, rule := range rules {
			l.stepRule(rule, name, &o)
		}
		l.known[string(matched)] = o
	}
	return o.naming, o.below
}

// stepRule adds to an outcome what one rule makes of an entry.
func (l *level) stepRule(rule span, name string, o *outcome) {
	below := o.below.cursors
	first := len(below)
	var named, excepted, exceptedBelow bool
	for i := rule.from; i < rule.to; i++ {
		c := l.cursors[i]
		if c.stays() {
			below = append(below, c)
		}
		if !l.parts[i].matches(name) {
			continue
		}
		if _, c.rest = c.next(); len(c.rest) > 0 && !slices.ContainsFunc(below[first:], c.same) {
			below = append(below, c)
		}
		switch {
		case len(c.rest) > 0 && !c.coversAll():
		case c.except:
			excepted, exceptedBelow = true, exceptedBelow || c.coversAll()
		default:
			named = true
		}
	}
	if named && !excepted {
		o.naming = append(o.naming, l.cursors[rule.from].rule)
	}
	// An exception matters only where its rule can still match.
	if !exceptedBelow && len(below) > first && !below[first].except {
		o.below.cursors = below
	}
}

// has reports whether a cursor that is no exception is of some kind.
func (l *level) has(kind func(cursor) bool) bool {
	return slices.ContainsFunc(l.cursors, func(c cursor) bool { return !c.except && kind(c) })
}

// isEmpty reports whether no rule can name anything here.
func (l *level) isEmpty() bool { return len(l.cursors) == 0 }
