package preset

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/globs"
)

//go:embed released.yaml
var releasedText string

// release is the rules that one version copied into the settings for a preset.
type release struct {
	Preset string
	// Beside, if set, is a root that each home with these rules has.
	Beside string
	Rules  []config.Rule
}

var readReleases = sync.OnceValues(func() (releases []release, _ error) {
	err := yaml.Unmarshal([]byte(releasedText), &releases)
	return releases, err
})

// copied is a preset that was found among the owner's rules.
type copied struct {
	entry config.Preset
	// untouched is the copy as it was first written, and score how well the owner's rules still fit that.
	untouched []config.Rule
	score     int
}

// migration is the state of the work on one home's rules.
type migration struct {
	*config.Settings
	found []copied
	// redundant has the indexes of the rules that the presets replace.
	redundant []int
	// held has the patterns, by root, that a preset would make free and that stay in the approval tier.
	held map[string][]string
}

// Migration returns the edit that names a preset in place of each copy of one. The owner's own rules
// stay, and what the owner changed in a copy or took out of it becomes an exception. No file is
// governed less strictly than before. The edit is empty if the settings hold no copy.
func Migration(settings *config.Settings) (edit amend.Amendment, _ error) {
	releases, err := readReleases()
	if err != nil {
		return edit, fmt.Errorf("reading the released presets: %w", err)
	}
	m := migration{Settings: settings, held: map[string][]string{}}
	for _, c := range m.candidates(releases) {
		m.take(c, releases)
	}
	if len(m.found) == 0 {
		return edit, nil
	}
	slices.SortStableFunc(m.found, func(a, b copied) int { return cmp.Compare(a.entry.Name, b.entry.Name) })
	for i := range m.found {
		keepOwnersSay(&m.found[i].entry, m.Roots, m.Rules, m.kept(), m.found[i].untouched)
	}
	// A skill's working data asks nothing in any home, unless a rule of the owner's names it.
	all := slices.DeleteFunc(samples(slices.Concat(m.presetRules(), m.Rules)), func(s sample) bool { return s.rule.Match == "" && known.IsWorkingData(s.glob) })
	for _, s := range all {
		m.holdTight(s)
	}
	m.keepNeededCopies()
	if i := slices.IndexFunc(all, m.loosens); i >= 0 {
		return edit, fmt.Errorf("a preset would govern %s:%s less strictly than your rules do", all[i].root, all[i].glob)
	}
	for _, c := range m.found {
		edit.Presets = append(edit.Presets, c.entry)
	}
	edit.Rules, edit.Redundant = Lines(m.holds()), m.redundant
	for line := range strings.Lines(releasedText) {
		if strings.HasPrefix(line, "    #") {
			edit.RedundantComments = append(edit.RedundantComments, strings.TrimSpace(line))
		}
	}
	return edit, nil
}

// candidates returns each place in which at least half of a release's patterns stand. Whole roots come
// before folders, and then the best fit.
func (m *migration) candidates(releases []release) (all []copied) {
	for _, r := range releases {
		if r.Beside != "" && !slices.ContainsFunc(m.Roots, func(root config.Root) bool { return root.Name == r.Beside }) {
			continue
		}
		for _, entry := range m.places(r) {
			c, matched := copied{entry: entry, untouched: entry.Place(r.Rules)}, 0
			for _, rule := range c.untouched {
				if slices.ContainsFunc(m.Rules, func(own config.Rule) bool { return own.Match == rule.Match }) {
					matched++
				}
			}
			if c.score = 2*matched - len(r.Rules); c.score >= 0 && matched >= min(3, len(r.Rules)) {
				all = append(all, c)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b copied) int { return cmp.Or(len(a.entry.Folder)-len(b.entry.Folder), b.score-a.score) })
	return all
}

// places returns an entry for each root and folder in which one of the release's patterns stands.
func (m *migration) places(r release) (entries []config.Preset) {
	for _, own := range m.Rules {
		for _, rule := range r.Rules {
			folder, ends := strings.CutSuffix("/"+own.Rule().Glob, "/"+rule.Rule().Glob)
			if !ends || rule.Rule().Root != r.Rules[0].Rule().Root || strings.ContainsAny(folder, "*?{[") {
				continue
			}
			entry := entryFor(r.Preset, own.Rule().Root, path.Join(".", folder)).AsReleased()
			if !slices.ContainsFunc(entries, func(e config.Preset) bool { return e.String() == entry.String() }) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// take marks the rules that any release of the candidate's preset wrote in its place. It passes over a
// candidate that has none left, since a better fit has taken them.
func (m *migration) take(c copied, releases []release) {
	var written []config.Rule
	for _, r := range releases {
		if r.Preset == c.entry.Name {
			written = append(written, c.entry.Place(r.Rules)...)
		}
	}
	before, patterns := len(m.redundant), samples(written)
	for i, own := range m.Rules {
		if !slices.Contains(m.redundant, i) && isCopy(own, patterns) {
			m.redundant = append(m.redundant, i)
		}
	}
	if len(m.redundant) == before {
		return
	}
	// An exception that the owner added to a rule holds for the preset too.
	for _, own := range m.Rules {
		for _, glob := range own.Rule().Except {
			inCopy := slices.ContainsFunc(written, func(r config.Rule) bool { return r.Match == own.Match })
			if inCopy && !slices.ContainsFunc(written, func(r config.Rule) bool { return slices.Contains(r.Except, glob) }) {
				except(&c.entry, sample{root: own.Rule().Root, glob: glob})
			}
		}
	}
	m.found = append(m.found, c)
}

// isCopy goes pattern by pattern, since `aerie preset --add` wrote only those that a home lacked.
func isCopy(own config.Rule, written []sample) bool {
	rule := own.Rule()
	for _, glob := range globs.Alternatives(rule.Glob) {
		if !slices.ContainsFunc(written, func(s sample) bool {
			if s.rule.Match, s.rule.Preset = own.Match, ""; own.Health == nil { // It was written only where the agent's program was found.
				s.rule.Health = nil
			}
			return s.root == rule.Root && s.glob == glob && reflect.DeepEqual(s.rule, own)
		}) {
			return false
		}
	}
	return true
}

// keepNeededCopies keeps each copied rule for which its preset cannot stand in. A preset's rules come
// first, so an earlier rule that the copy overruled would then overrule them. And an exception holds
// for the whole preset, so it may reach files that the copy governed.
func (m *migration) keepNeededCopies() {
	var exceptions []change.Rule
	for _, c := range m.found {
		for _, glob := range c.entry.Except {
			if !strings.Contains(glob, ":") {
				glob = c.entry.Rules()[0].Rule().Root + ":" + glob
			}
			exceptions = append(exceptions, config.Rule{Match: glob}.Rule())
		}
	}
	var earlier []change.Rule
	for i, written := range m.Rules {
		rule := written.Rule()
		overruled := func(other change.Rule) bool { return orderMatters(other, rule) && mayOverlap(m.Roots, other, rule) }
		excepted := func(other change.Rule) bool { return rule.Hidden == nil && mayOverlap(m.Roots, other, rule) }
		if slices.Contains(m.redundant, i) && !slices.ContainsFunc(earlier, overruled) && !slices.ContainsFunc(exceptions, excepted) {
			continue
		}
		m.redundant, earlier = slices.DeleteFunc(m.redundant, func(j int) bool { return j == i }), append(earlier, rule)
	}
}

func (m *migration) kept() (rules []config.Rule) {
	for i, rule := range m.Rules {
		if !slices.Contains(m.redundant, i) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (m *migration) presetRules() (rules []config.Rule) {
	for _, c := range m.found {
		rules = append(rules, c.entry.Rules()...)
	}
	return rules
}

// holds returns the rules that keep files in the approval tier.
func (m *migration) holds() (rules []known.Rule) {
	for _, root := range m.Roots {
		if globs := m.held[root.Name]; len(globs) > 0 {
			rules = append(rules, known.Rule{
				What:  "These were in the approval tier before the upgrade. Without this rule, their preset makes them free.",
				Match: root.Name + ":{" + strings.Join(globs, ",") + "}", Tier: change.Approval,
			})
		}
	}
	return rules
}

// after says what the migrated settings make of a sample.
func (m *migration) after(s sample) (change.Verdict, strictness) {
	var holds []config.Rule
	for _, rule := range m.holds() {
		holds = append(holds, config.Rule{Match: rule.Match, Tier: rule.Tier})
	}
	return s.judge(m.Roots, m.presetRules(), holds, m.kept())
}

func (m *migration) loosens(s sample) bool {
	_, was := s.judge(m.Roots, m.Rules)
	_, will := m.after(s)
	return exceeds(will, was)
}

// holdTight sees to it that the sample is governed at least as strictly as before.
func (m *migration) holdTight(s sample) {
	if !m.loosens(s) {
		return
	}
	was, _ := s.judge(m.Roots, m.Rules)
	m.redundant = slices.DeleteFunc(m.redundant, func(i int) bool { return slices.Contains(was.Matches, m.Rules[i].Rule().String()) })
	if will, _ := m.after(s); will.Watch != change.WatchRecord && was.Tier.Above(will.Tier) {
		m.held[s.root] = append(m.held[s.root], s.glob)
	}
	// In the approval tier, notes that an agent writes all day would each raise a card, so they stay as they were.
	for i := range m.found {
		if v, _ := s.judge(m.Roots, m.found[i].entry.Rules()); len(v.Matches) > 0 && m.loosens(s) {
			except(&m.found[i].entry, s)
		}
	}
}
