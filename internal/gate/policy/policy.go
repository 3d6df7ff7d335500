// Package policy says which tier a path has. It is pure: the caller resolves
// symlinks, and hands it absolute, clean paths.
//
// Of the rules that match a path the strictest tier wins, and every other key
// comes from the last matching rule that sets it. A rule that is not `free` also
// matches in any letter case and Unicode form, since macOS treats those as one file.
package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"aerie/internal/change"
)

// Policy is one good load of the roots and rules. It never changes. Its JSON form is policy.json.
type Policy struct {
	// Home is Aerie's home. Nothing in it but sample/ can be proposed.
	Home string `json:"home"`
	// Own lists files of Aerie's that live elsewhere, such as the target of a
	// symlinked aerie.yaml or a file that holds a secret.
	Own   []string      `json:"own"`
	Roots []change.Root `json:"roots"`
	Rules []change.Rule `json:"rules"`
	// OnlyNamed has the names of the roots that hold only the files that a rule names.
	OnlyNamed []string `json:"only_named,omitempty"`
	// ReadByAerie lists the files that Aerie acts on as they were last approved.
	ReadByAerie []string `json:"obeyed"`
	// Scheduled says that Aerie runs a list of jobs of its own.
	Scheduled bool `json:"scheduled"`
	// Aliases maps a file to the symlinks to it that a strict rule names.
	Aliases map[string][]string `json:"aliases"`
	// Links has the symlinks by which skills are linked in, by their paths. It is nil if nobody has looked for those.
	Links map[string]Link `json:"skill_links"`
	// Awaited has the folders that an agent would load, and that do not exist.
	Awaited []string `json:"awaited,omitempty"`

	// rulesUnder has the numbers of indexedRules, by the folded folder that each spells out.
	rulesUnder   map[string][]int
	indexedRules []change.Rule
}

// Link is where a symlink in a folder of skills leads.
type Link struct {
	Target string `json:"target"`
	// Shared says that a rule would name the target without any link, as one does for a folder that several agents share.
	Shared bool `json:"shared,omitempty"`
}

// Judge gives the verdict on one file, which may be known by several paths. The
// strictest of them decides; other keys come from the later path that sets them.
func (p *Policy) Judge(paths ...string) change.Verdict {
	var all change.Verdict
	for _, path := range paths {
		paths = slices.Concat(p.Aliases[path], paths)
	}
	for i, path := range paths {
		v := p.judge(path)
		if i > 0 {
			v = combine(all, v)
		}
		all = v
	}
	if all.Watch == change.WatchRecord && all.Tier != change.Free { // the stricter tier needs an answer
		all.Watch = change.WatchNotify
	}
	all.ReadByAerie = slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(p.ReadByAerie, path) })
	return all
}

// Names reports whether a rule names the file at path, Aerie acts on it, or it is a .env file in a root.
func (p *Policy) Names(path string) bool {
	return len(p.Aliases[path]) > 0 || slices.Contains(p.ReadByAerie, path) || p.hasRuleFor(path) || (IsEnvFile(path) && p.Holds(path))
}

func (p *Policy) hasRuleFor(path string) bool {
	for range p.rulesFor(path) {
		return true
	}
	return false
}

// LinksTo returns the paths of those among Links that lead to a folder above a file, in order.
func (p *Policy) LinksTo(file string) (links []string) {
	for path, link := range p.Links {
		if rest, ok := strings.CutPrefix(file, link.Target); ok && strings.HasPrefix(rest, "/") {
			links = append(links, path)
		}
	}
	slices.Sort(links)
	return links
}

// IsNewSince reports whether a file has only come within an agent's reach since an earlier policy, with a folder
// that has appeared or a new link. Such a file is news, though no rule of that policy watched it.
func (p *Policy) IsNewSince(earlier *Policy, file string) bool {
	if earlier.Links != nil && slices.ContainsFunc(p.LinksTo(file), func(link string) bool { return earlier.Judge(link).Watched() }) {
		return true
	}
	return slices.ContainsFunc(earlier.Awaited, func(dir string) bool { return change.IsWithin(dir, file) })
}

// Intercepts reports whether a write to the file, known by these paths, must be proposed.
func (p *Policy) Intercepts(paths ...string) bool {
	return slices.ContainsFunc(paths, p.Names) && p.Judge(paths...).Watch != change.WatchRecord
}

// Holds reports whether path is in a root.
func (p *Policy) Holds(path string) bool {
	return slices.ContainsFunc(p.Roots, func(r change.Root) bool {
		return change.IsWithin(r.Dir, path) && (change.IsWithin(path, r.Dir) || !slices.Contains(p.OnlyNamed, r.Name) || p.hasRuleFor(path))
	})
}

// InHome reports whether path is in Aerie's home, its sample/ aside.
func (p *Policy) InHome(path string) bool {
	return change.IsWithin(fold(p.Home), fold(path)) && !change.IsWithin(filepath.Join(p.Home, "sample"), path)
}

// Owns reports whether path is one of Own.
func (p *Policy) Owns(path string) bool {
	folded := fold(path)
	return slices.ContainsFunc(p.Own, func(own string) bool { return fold(own) == folded })
}

func combine(a, b change.Verdict) change.Verdict {
	// A key is free only if it is so by each path that is not free altogether.
	if b.Tier == change.Free {
		b.FreeKeys = a.FreeKeys
	} else if a.Tier != change.Free {
		b.FreeKeys = common(a.FreeKeys, b.FreeKeys)
	}
	if a.Tier.Above(b.Tier) || (a.Tier == b.Tier && b.Rule == "") {
		b.Tier, b.Rule, b.Preset = a.Tier, a.Rule, a.Preset
	}
	b.Barred = cmp.Or(b.Barred, a.Barred)
	b.Label = cmp.Or(b.Label, a.Label)
	b.Watch = cmp.Or(b.Watch, a.Watch)
	b.Auto = a.Auto && b.Auto
	b.Hidden = a.Hidden || b.Hidden
	b.Writers = common(a.Writers, b.Writers)
	b.Verify, b.Validate, b.Activate = later(a.Verify, b.Verify), later(a.Validate, b.Validate), later(a.Activate, b.Activate)
	b.Health, b.HealthWithin = later(a.Health, b.Health), cmp.Or(b.HealthWithin, a.HealthWithin)
	b.Matches = slices.Concat(a.Matches, slices.DeleteFunc(b.Matches, func(m string) bool { return slices.Contains(a.Matches, m) }))
	return b
}

func (p *Policy) judge(path string) change.Verdict {
	if why := p.barred(path); why != "" {
		return change.Verdict{Tier: change.Deny, Barred: why}
	}
	v, hiddenBy := change.Verdict{Hidden: IsEnvFile(path)}, EnvRule
	for rule := range p.rulesFor(path) {
		v.Matches = append(v.Matches, rule.String())
		if rule.Tier != "" && !v.Tier.Above(rule.Tier) {
			v.Tier, v.Rule, v.Preset = rule.Tier, rule.String(), rule.Preset
		}
		set(&v.Auto, rule.Auto)
		if rule.Hidden != nil {
			v.Hidden, hiddenBy = *rule.Hidden, rule.String()
		}
		set(&v.Label, rule.Label)
		v.Watch = cmp.Or(rule.Watch, v.Watch)
		v.Verify, v.Validate, v.Activate = later(v.Verify, rule.Verify), later(v.Validate, rule.Validate), later(v.Activate, rule.Activate)
		v.Health, v.HealthWithin = later(v.Health, rule.Health), cmp.Or(rule.HealthWithin, v.HealthWithin)
		v.Writers, v.FreeKeys = later(v.Writers, rule.Writers), later(v.FreeKeys, rule.FreeKeys)
	}
	if v.Hidden && v.Tier != change.Deny {
		v.Tier, v.Rule, v.Preset = change.Deny, hiddenBy, ""
	}
	if v.Tier == "" && v.Watch == change.WatchRecord {
		v.Tier, v.Rule = change.Free, v.Matches[len(v.Matches)-1]
	}
	v.Tier = cmp.Or(v.Tier, change.Approval)
	v.Auto = v.Auto && v.Tier == change.Free
	return v
}

// later returns b if it is set. An empty list is set, and so takes a back.
func later(a, b []string) []string {
	if b == nil {
		return a
	}
	return b
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(b), func(s string) bool { return !slices.Contains(a, s) })
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// OutsideRoots is the Barred of a file that no root holds.
const OutsideRoots = "is outside every root"

func (p *Policy) barred(path string) string {
	switch {
	case p.InHome(path):
		return "is in Aerie's home"
	case p.Owns(path):
		return "is one of Aerie's own files"
	case !p.Holds(path):
		return OutsideRoots
	case strings.Contains("/"+fold(path)+"/", "/.git/"):
		return "is under .git"
	}
	return ""
}

// Dir returns the folder of a rule's root, or "" if there is no such root.
func (p *Policy) Dir(rule change.Rule) string { return p.dirOf(rule.Root) }

func (p *Policy) dirOf(root string) string {
	for i := range p.Roots {
		if p.Roots[i].Name == root {
			return p.Roots[i].Dir
		}
	}
	return ""
}

func (p *Policy) matches(rule *change.Rule, path string) bool {
	dir := p.dirOf(rule.Root)
	if dir == "" || plainlyElsewhere(dir, rule.Glob, path) {
		return false
	}
	// Each test leans to the strict side: an exception to a strict rule must match
	// exactly, and an exception to a free rule matches in any spelling.
	strict, glob := rule.Strict(), rule.Glob
	if strict && !strings.ContainsAny(glob, "*?") { // it may name a folder
		glob += "/**"
	}
	return match(dir, glob, path, strict) &&
		!slices.ContainsFunc(rule.Except, func(glob string) bool { return match(dir, glob, path, !strict) })
}

// plainlyElsewhere reports whether the very start of a rule keeps it from matching a path in any spelling.
// There is a rule for each linked skill, so most must cost next to nothing.
func plainlyElsewhere(dir, glob, path string) bool {
	rest, inDir := strings.CutPrefix(path, dir)
	if !inDir {
		return partWays(dir, path)
	}
	return partWays(glob, strings.TrimPrefix(rest, "/"))
}

// partWays reports whether two names differ, in more than letter case, before either ends or leaves ASCII,
// and before the first has a character that is special in a glob.
func partWays(a, b string) bool {
	const caseBit = 'a' - 'A'
	for i := 0; i < min(len(a), len(b)) && a[i]|b[i] < utf8.RuneSelf; i++ {
		if c := a[i]; c == '*' || c == '?' || c == '[' || c == '{' || c == '\\' {
			return false
		} else if c|caseBit != b[i]|caseBit {
			return true
		}
	}
	return false
}

func match(dir, glob, path string, anySpelling bool) bool {
	if rel, ok := change.Within(dir, path); ok && doublestar.MatchUnvalidated(glob, rel) {
		return true
	}
	return anySpelling && match(fold(dir), fold(glob), fold(path), false)
}

// fold maps all the spellings that a Mac's file system takes for one name to one.
func fold(s string) string {
	if utf8.RuneCountInString(s) == len(s) && utf8.ValidString(s) { // Most names are ASCII, and every rule folds each.
		return strings.ToLower(s)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(s)))
}

// Current is the policy that is in force. The gate replaces it, and the targets read it.
// Until then it allows nothing.
type Current struct {
	policy atomic.Pointer[Policy]

	mu       sync.Mutex
	replaced chan struct{}
}

// Get returns the policy.
func (c *Current) Get() *Policy { return cmp.Or(c.policy.Load(), &Policy{}) }

// Set puts another policy in force.
func (c *Current) Set(p *Policy) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.policy.Store(p)
	if c.replaced != nil {
		close(c.replaced)
		c.replaced = nil
	}
}

// Replaced returns a channel that the next Set closes.
func (c *Current) Replaced() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.replaced == nil {
		c.replaced = make(chan struct{})
	}
	return c.replaced
}

// Roots returns the policy's roots.
func (c *Current) Roots() []change.Root { return c.Get().Roots }

// Judge asks the policy about one file, known by these paths.
func (c *Current) Judge(paths ...string) change.Verdict { return c.Get().Judge(paths...) }

// Translated returns the policy with its home and its roots where translate says that they are.
func (p *Policy) Translated(translate func(string) string) Policy {
	moved := *p
	moved.Home, moved.Roots = translate(p.Home), slices.Clone(p.Roots)
	for i, root := range p.Roots {
		moved.Roots[i].Dir = translate(root.Dir)
	}
	return moved
}
