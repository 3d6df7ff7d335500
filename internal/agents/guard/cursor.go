package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/globs"
)

// anyFolders is the part of a glob that matches any number of folders.
const anyFolders = "**"

// cursor is what is left to match of one of a rule's globs, below some folder. The walk goes only
// where a cursor is left, so a large root with few rules costs little.
type cursor struct {
	rule *change.Rule
	// rest has the glob's remaining parts, with no braces.
	rest []string
	// except marks one of the rule's exceptions.
	except bool
	// folderToo marks a rule that names a file, or else a whole folder.
	folderToo bool
}

// cursors returns those of every rule, at the top of the file system.
func cursors(p *policy.Policy) (all []cursor) {
	add := func(c cursor, dir, glob string) {
		for _, glob := range globs.Alternatives(glob) {
			c.rest = strings.FieldsFunc(globs.Escape(dir)+"/"+glob, func(r rune) bool { return r == '/' })
			all = append(all, c)
		}
	}
	for i := range p.Rules {
		rule := &p.Rules[i]
		add(cursor{rule: rule, folderToo: rule.Pattern() != rule.Glob}, p.Dir(*rule), rule.Glob)
		for _, glob := range rule.Except {
			add(cursor{rule: rule, except: true}, p.Dir(*rule), glob)
		}
	}
	for _, path := range p.ReadByAerie { // A rule with no key only names a file.
		add(cursor{rule: &change.Rule{}}, path, "")
	}
	return all
}

func isLiteral(part string) bool { return !strings.ContainsAny(part, `*?[\`) }

// matchesName is quick for the commonest parts, which are a name, or a star and an ending.
func matchesName(part, name string) bool {
	switch ending, starred := strings.CutPrefix(part, "*"); {
	case !isLiteral(ending):
		return doublestar.MatchUnvalidated(part, name)
	case starred:
		return strings.HasSuffix(name, ending)
	}
	return part == name
}

// coversAll reports whether the cursor matches all that is below its folder.
func (c cursor) coversAll() bool { return len(c.rest) == 1 && c.rest[0] == anyFolders }

// next returns the part that an entry of the folder must match in order to advance the cursor, and what is left then.
func (c cursor) next() (part string, rest []string) {
	rest = c.rest
	for len(rest) > 1 && rest[0] == anyFolders {
		rest = rest[1:]
	}
	if rest[0] == anyFolders {
		return "*", rest
	}
	if len(rest) == 1 && c.folderToo {
		return rest[0], []string{anyFolders}
	}
	return rest[0], rest[1:]
}

// step returns the rules that name an entry of the cursors' folder, and the cursors below that entry.
// The cursors of one rule stand together, with its exceptions last, and it keeps them so.
func step(here []cursor, name string) (naming []*change.Rule, below []cursor) {
	var excepted, exceptedBelow []*change.Rule
	var live *change.Rule // This is the last rule that may still match. Its cursors in below start at first.
	first := 0
	for i := range here {
		if here[i].except && here[i].rule != live {
			continue
		}
		c := here[i]
		part, rest := c.next()
		stays, matches := c.rest[0] == anyFolders && !c.coversAll(), matchesName(part, name)
		if (stays || matches) && c.rule != live {
			live, first = c.rule, len(below)
		}
		if stays {
			below = append(below, c)
		}
		if !matches {
			continue
		}
		if c.rest = rest; len(rest) > 0 && !slices.ContainsFunc(below[first:], c.same) {
			below = append(below, c)
		}
		switch {
		case len(rest) > 0 && !c.coversAll():
		case !c.except:
			naming = append(naming, c.rule)
		case c.coversAll():
			exceptedBelow = append(exceptedBelow, c.rule)
			fallthrough
		default:
			excepted = append(excepted, c.rule)
		}
	}
	naming = slices.DeleteFunc(naming, func(r *change.Rule) bool { return slices.Contains(excepted, r) })
	// An exception matters only where its rule can still match.
	alive := map[*change.Rule]bool{}
	for _, c := range below {
		if !c.except && !slices.Contains(exceptedBelow, c.rule) {
			alive[c.rule] = true
		}
	}
	return slices.Compact(naming), slices.DeleteFunc(below, func(c cursor) bool { return !alive[c.rule] })
}

func (c cursor) same(other cursor) bool {
	return c.rule == other.rule && c.except == other.except && slices.Equal(c.rest, other.rest)
}

// leavesOpen reports whether the cursor's rule lets the agent write by itself.
func (c cursor) leavesOpen() bool {
	return !c.except && ((c.rule.Auto != nil && *c.rule.Auto) || c.rule.Watch == change.WatchRecord)
}

// example returns a name that a part of a glob matches, unless the part has a class in brackets.
func example(dir, part string) string {
	return filepath.Join(dir, strings.NewReplacer("*", "new", "?", "n").Replace(part))
}
