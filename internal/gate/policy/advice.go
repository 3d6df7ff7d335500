package policy

import (
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// HowToFree returns the edits of aerie.yaml that put a pattern of a root in the free tier, or "" if
// it is there already or no edit can. A file that the pattern covers stands for them all.
// It is for the owner's eyes: a refusal never says how to lift a rule.
func (p *Policy) HowToFree(root, glob, file string) string {
	v := p.Judge(file)
	if v.Tier == change.Free || v.Barred != "" || v.Hidden {
		return ""
	}
	var b strings.Builder
	freed, excepted := false, false
	for _, rule := range p.Rules {
		switch {
		case !p.matches(&rule, file):
		case rule.Tier == change.Free:
			freed = true
		case rule.Tier != "" && rule.Preset != "":
			if advice := fmt.Sprintf("# Under presets, add this pattern to the except of %s, as in:\n- {name: %[1]s, except: [%q]}\n", rule.Preset, root+":"+glob); !strings.Contains(b.String(), advice) {
				b.WriteString(advice)
			}
			excepted = true
		case rule.Tier != "":
			// The strictest rule wins, so a further rule alone would change nothing.
			var except []string
			for _, kept := range rule.Except {
				except = append(except, fmt.Sprintf("%q", kept))
			}
			within, _ := change.Within(p.Dir(rule), p.Dir(change.Rule{Root: root})+"/"+glob)
			fmt.Fprintf(&b, "# In the %s rule for %q, set:\nexcept: [%s]\n", rule.Tier, rule.String(), strings.Join(append(except, fmt.Sprintf("%q", within)), ", "))
		}
	}
	if !freed || excepted { // A preset's exception holds for its free rules too.
		fmt.Fprintf(&b, "# Under rules, add:\n- {match: %q, tier: free}\n", root+":"+glob)
	}
	return b.String() + "# Then run: aerie reload\n"
}

// Sample returns a pattern for all that a written place covers, and a path that stands for them.
// A place with no extension and no wildcard is a folder.
func Sample(place string) (glob, rel string) {
	glob = strings.TrimSuffix(strings.TrimPrefix(place, "./"), "/")
	if last := glob[strings.LastIndexByte(glob, '/')+1:]; !strings.ContainsAny(last, "*?.") {
		glob += "/**"
	}
	rel = alternatives().ReplaceAllString(glob, "$1")
	if folder, ok := strings.CutSuffix(rel, "*"); ok {
		rel = strings.TrimSuffix(folder, "*") + "note.md"
	}
	return glob, strings.NewReplacer("**", "any", "*", "any", "?", "a").Replace(rel)
}

var alternatives = text.LazyRegexp(`\{([^,{}]*)[^{}]*\}`)
