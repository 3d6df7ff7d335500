package policy

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// Indexed returns a copy that is quick with many rules, of which there is one for each linked skill.
// That takes longer than a few verdicts do, so it is for a policy that stays in force.
func (p *Policy) Indexed() *Policy {
	indexed := *p
	indexed.rulesUnder, indexed.indexedRules = map[string][]int{}, p.Rules
	for i, rule := range p.Rules {
		folder := "/" // A root that is missing may be added to a copy.
		if dir := p.Dir(rule); dir != "" {
			spelled := rule.Glob[:strings.IndexAny(rule.Glob+"*", `*?[{\`)]
			folder = fold(filepath.Join(dir, spelled[:strings.LastIndexByte(spelled, '/')+1]))
		}
		indexed.rulesUnder[folder] = append(indexed.rulesUnder[folder], i)
	}
	return &indexed
}

// rulesFor yields the rules that match a path, in their order.
func (p *Policy) rulesFor(path string) iter.Seq[*change.Rule] {
	return func(yield func(*change.Rule) bool) {
		count := len(p.Rules)
		var near []int
		// A copy may have been given other rules.
		isIndexed := count > 0 && len(p.indexedRules) == count && &p.indexedRules[0] == &p.Rules[0]
		if isIndexed {
			for folder, last := fold(filepath.Clean(path)), ""; folder != last; folder, last = filepath.Dir(folder), folder {
				near = append(near, p.rulesUnder[folder]...)
			}
			slices.Sort(near)
			count = len(near)
		}
		for i := range count {
			if isIndexed {
				i = near[i]
			}
			if p.matches(&p.Rules[i], path) && !yield(&p.Rules[i]) {
				return
			}
		}
	}
}
