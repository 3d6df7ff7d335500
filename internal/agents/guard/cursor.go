package guard

import (
	"path/filepath"
	"slices"
	"strings"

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
func cursors(p *policy.Policy) *level {
	var all []cursor
	split := map[[2]string][][]string{} // Each linked skill has a rule, and they share their exceptions.
	add := func(c cursor, dir, glob string) {
		key := [2]string{dir, glob}
		if split[key] == nil {
			for _, glob := range globs.Alternatives(glob) {
				split[key] = append(split[key], strings.FieldsFunc(globs.Escape(dir)+"/"+glob, func(r rune) bool { return r == '/' }))
			}
		}
		for _, c.rest = range split[key] {
			all = append(all, c)
		}
	}
	for i := range p.Rules {
		rule := &p.Rules[i]
		dir := p.Dir(*rule)
		add(cursor{rule: rule, folderToo: rule.Pattern() != rule.Glob}, dir, rule.Glob)
		for _, glob := range rule.Except {
			add(cursor{rule: rule, except: true}, dir, glob)
		}
	}
	for _, path := range p.ReadByAerie { // A rule with no key only names a file.
		add(cursor{rule: &change.Rule{}}, path, "")
	}
	return &level{cursors: all}
}

func isLiteral(part string) bool {
	return !strings.ContainsFunc(part, func(r rune) bool { return r == '*' || r == '?' || r == '[' || r == '\\' })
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

// stays reports whether the cursor also holds, as it is, in every folder below.
func (c cursor) stays() bool { return c.rest[0] == anyFolders && !c.coversAll() }

func (c cursor) same(other cursor) bool {
	// Two that differ mostly do so at the end, since they start with their root's folder.
	return c.rule == other.rule && c.except == other.except && c.rest[len(c.rest)-1] == other.rest[len(other.rest)-1] && slices.Equal(c.rest, other.rest)
}

// leavesOpen reports whether the cursor's rule lets the agent write by itself.
func (c cursor) leavesOpen() bool {
	return !c.except && ((c.rule.Auto != nil && *c.rule.Auto) || c.rule.Watch == change.WatchRecord)
}

// example returns a name that a part of a glob matches, unless the part has a class in brackets.
func example(dir, part string) string { return filepath.Join(dir, wildcards.Replace(part)) }

var wildcards = strings.NewReplacer("*", "new", "?", "n")
