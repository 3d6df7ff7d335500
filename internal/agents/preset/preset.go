// Package preset turns an agent's description into settings: all of its rules for a new home, or
// for an existing one only those that it lacks. Start reading at Missing.
package preset

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
)

// Of returns an agent's preset, with its own folder as the first root. That may start with ~.
// The agent's own checks are left out unless its program is found.
func Of(a *known.Agent, place known.Place) known.Preset {
	own := known.Root{Name: a.Root, Path: place.Dir}
	place.Dir, _ = config.Expand(place.Dir, ".")
	preset := a.Preset(place)
	preset.Roots = append([]known.Root{own}, preset.Roots...)
	if _, err := exec.LookPath(a.Program); err != nil {
		for i := range preset.Rules {
			preset.Rules[i].Health = nil
		}
	}
	return preset
}

// Lines returns the rules as entries of `rules`, with their comments.
func Lines(rules []known.Rule) (lines []string) {
	for _, rule := range rules {
		if rule.What != "" {
			lines = append(lines, "# "+rule.What)
		}
		entry := fmt.Sprintf("- {match: %q, tier: %s", rule.Match, rule.Tier)
		if rule.Label != "" {
			entry += ", label: " + rule.Label
		}
		if rule.Watch != "" {
			entry += ", watch: " + string(rule.Watch)
		}
		if rule.Hidden {
			entry += ", hidden: true"
		}
		lines = append(lines, entry+list("except", rule.Except)+list("health", rule.Health)+"}")
	}
	return lines
}

func list(key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, strconv.Quote(item))
	}
	return fmt.Sprintf(", %s: [%s]", key, strings.Join(quoted, ", "))
}

// Missing returns what the agent's preset would add to the settings. Its rules are meant to go before
// the owner's, whose keys then win. They leave each tier that the owner chose, except to hide a secret.
func Missing(a *known.Agent, settings *config.Settings, environ []string) (missing known.Preset) {
	place, _ := a.Find(settings.Roots, environ)
	preset := Of(a, place)
	owners := policy.Policy{Home: "/dev/null"} // No file is in Aerie's home, as far as this goes.
	for _, root := range settings.Roots {
		owners.Roots = append(owners.Roots, change.Root{Name: root.Name, Dir: root.Path})
	}
	for _, rule := range settings.Rules {
		owners.Rules = append(owners.Rules, rule.Rule())
	}
	names := map[string]string{}
	for _, root := range preset.Roots {
		dir, _ := config.Expand(root.Path, ".")
		dir, _, _ = config.Follow(dir)
		i := slices.IndexFunc(owners.Roots, func(r change.Root) bool { return r.Dir == dir })
		if i < 0 {
			name := root.Name
			for slices.ContainsFunc(owners.Roots, func(r change.Root) bool { return r.Name == name }) {
				name += "2"
			}
			i, owners.Roots = len(owners.Roots), append(owners.Roots, change.Root{Name: name, Dir: dir})
			missing.Roots = append(missing.Roots, known.Root{Name: name, Path: root.Path})
		}
		names[root.Name] = owners.Roots[i].Name
	}
	for _, rule := range preset.Rules {
		root, glob, _ := strings.Cut(rule.Match, ":")
		missing.Rules = append(missing.Rules, lacking(owners, rule, names[root], glob)...)
	}
	return missing
}

// lacking returns the parts of a preset's rule that would change how the owner's rules judge a file.
func lacking(owners policy.Policy, rule known.Rule, root, glob string) (rules []known.Rule) {
	dir := owners.Dir(change.Rule{Root: root})
	all, byTier := known.Alternatives(glob), map[change.Tier][]string{}
	for _, one := range all {
		file := filepath.Join(dir, example(one))
		before := owners.Judge(file)
		added := change.Rule{Root: root, Glob: one, Tier: rule.Tier, Watch: rule.Watch, Health: rule.Health}
		if rule.Hidden {
			added.Hidden = &rule.Hidden
		} else if before.Rule != "" {
			added.Tier = before.Tier
		}
		with := owners
		with.Rules = append([]change.Rule{added}, owners.Rules...)
		after := with.Judge(file)
		after.Rule, after.Matches = before.Rule, before.Matches
		if len(before.Matches) == 0 || (!before.Hidden && !reflect.DeepEqual(before, after)) {
			byTier[added.Tier] = append(byTier[added.Tier], one)
		}
	}
	for _, tier := range change.Tiers {
		globs := byTier[tier]
		if len(globs) == 0 {
			continue
		}
		part, joined := rule, "{"+strings.Join(globs, ",")+"}"
		if len(globs) == len(all) {
			joined = glob
		} else if len(globs) == 1 {
			joined = globs[0]
		}
		part.Tier, part.Match = tier, root+":"+joined
		for _, own := range owners.Rules {
			inside := slices.ContainsFunc(known.Alternatives(own.Glob), func(one string) bool { return doublestar.MatchUnvalidated(joined, example(one)) })
			if own.Root == root && own.Tier != "" && tier.Above(own.Tier) && inside && !rule.Hidden {
				part.Except = append(slices.Clip(part.Except), own.Glob)
			}
		}
		rules = append(rules, part)
	}
	return rules
}

// example is a path that a glob with no braces matches.
func example(glob string) string {
	return strings.NewReplacer("**", "any/any", "*", "any", "?", "a").Replace(glob)
}

// Add writes what is missing into the settings, and leaves all else in them as it is.
func Add(home config.Home, missing known.Preset) error {
	var roots []string
	for _, root := range missing.Roots {
		roots = append(roots, fmt.Sprintf("- {name: %s, path: %q}", root.Name, root.Path))
	}
	return config.AddRules(home, roots, Lines(missing.Rules))
}
