package preset

import (
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/globs"
)

// sample is one pattern of a rule, with no braces. A file that it matches stands for them all.
type sample struct {
	root, glob string
	// rule is the rule that the pattern is from.
	rule config.Rule
}

// samples returns one for each pattern that the rules name, and then for each that they pass over.
func samples(rules []config.Rule) (all []sample) {
	var passedOver []sample
	for _, written := range rules {
		rule := written.Rule()
		for _, glob := range globs.Alternatives(rule.Glob) {
			all = append(all, sample{rule.Root, glob, written})
		}
		for _, except := range rule.Except {
			for _, glob := range globs.Alternatives(except) {
				passedOver = append(passedOver, sample{root: rule.Root, glob: glob})
			}
		}
	}
	return append(all, passedOver...)
}

var wildcards = strings.NewReplacer("**", "any/any", "*", "any", "?", "a")

// judge says what the rules make of the sample's file.
func (s sample) judge(roots []config.Root, rules ...[]config.Rule) (change.Verdict, strictness) {
	p := policy.Policy{Home: "/dev/null"} // No file is in Aerie's home, as far as this goes.
	for _, root := range roots {
		p.Roots = append(p.Roots, change.Root{Name: root.Name, Dir: root.Path})
	}
	for _, rule := range slices.Concat(rules...) {
		p.Rules = append(p.Rules, rule.Rule())
	}
	file := filepath.Join(p.Dir(change.Rule{Root: s.root}), wildcards.Replace(s.glob))
	v := p.Judge(file)
	level := map[bool]int{true: 1}
	return v, strictness{
		slices.Index(change.Tiers, v.Tier), level[v.Hidden], level[p.Intercepts(file)], level[!v.Auto], level[len(v.Health) > 0],
		max(slices.Index([]change.Watch{change.WatchOff, change.WatchRecord, change.WatchNotify, change.WatchRevert}, v.Watch), 0),
	}
}

// strictness has a level for each way in which rules can be strict with a file.
type strictness [6]int

// exceeds reports whether there is a way in which each of the levels is above the base.
func exceeds(base strictness, levels ...strictness) bool {
	for way := range base {
		if !slices.ContainsFunc(levels, func(s strictness) bool { return s[way] <= base[way] }) {
			return true
		}
	}
	return false
}

// keepOwnersSay gives an entry an exception wherever the preset would overrule a choice of the owner's.
// before are the rules as they stand, and kept those that will follow the preset's. Where before is laxer
// than untouched, which is what the owner started from, that was a choice. So was a tier for a file
// that untouched does not name. A secret that the owner has never seen hidden is hidden all the same.
func keepOwnersSay(entry *config.Preset, roots []config.Root, before, kept, untouched []config.Rule) {
	for _, s := range samples(slices.Concat(entry.Rules(), untouched, before)) {
		was, wasLevels := s.judge(roots, before)
		will, willLevels := s.judge(roots, entry.Rules(), kept)
		usual, usualLevels := s.judge(roots, untouched)
		chosen := exceeds(wasLevels, willLevels, usualLevels) || (was.Rule != "" && usual.Rule == "" && will.Tier.Above(was.Tier))
		if _, without := s.judge(roots, kept); chosen && willLevels != without && (usual.Hidden || !will.Hidden) {
			except(entry, s)
		}
	}
}

// except has an entry pass over the sample's pattern.
func except(entry *config.Preset, s sample) {
	pattern := s.glob
	if s.root != entry.Rules()[0].Rule().Root {
		pattern = s.root + ":" + pattern
	}
	if !slices.Contains(entry.Except, pattern) {
		entry.Except = append(entry.Except, pattern)
	}
}
