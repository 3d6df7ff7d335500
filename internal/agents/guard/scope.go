package guard

import (
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
)

// Scope is what the rules say at one step of a walk through folders.
type Scope struct {
	named bool
	below *level
}

// ScopeOf returns that of an absolute path.
func ScopeOf(p *policy.Policy, path string) Scope {
	s := Scope{below: cursors(p)}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		s = s.Enter(name)
	}
	return s
}

// Enter returns the scope of an entry of this folder.
func (s Scope) Enter(name string) Scope {
	naming, below := s.below.step(name)
	return Scope{len(naming) > 0, below}
}

// IsNamed reports whether a rule names a file here.
func (s Scope) IsNamed() bool { return s.named }

// NamesBelow reports whether a rule can name a file in a folder here.
func (s Scope) NamesBelow() bool { return !s.below.isEmpty() }

// CoversAll reports whether a rule names all that is below, but for its exceptions.
func (s Scope) CoversAll() bool { return s.below.has(cursor.coversAll) }

// DeniesAll reports whether nothing below can be proposed, though it may be read.
func (s Scope) DeniesAll() bool {
	return s.below.has(func(c cursor) bool {
		return c.coversAll() && c.rule.Tier == change.Deny && c.rule.Hidden == nil && len(c.rule.Except) == 0
	})
}

// FollowsLinks reports whether the rules reach through a symlink here. Under ** one could lead over the whole disk.
func (s Scope) FollowsLinks() bool {
	return s.below.has(func(c cursor) bool { return c.coversAll() || c.rest[0] != anyFolders })
}
