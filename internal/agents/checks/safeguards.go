package checks

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
)

// paragraph finds that the agent loses its instructions about Aerie.
func paragraph(_ context.Context, s change.Subject) (report change.Report) {
	if connect.LosesParagraph(s.Before.Text, s.After.Text) {
		report.Findings = []change.Finding{change.Found(change.LevelWarning, change.SafeguardCheck, "%s loses or rewords the paragraph that tells the agent to go through Aerie", s.Path.Name)}
		report.Destructive = true
	}
	return report
}

// comparison is the two sides of an agent's settings, and what has been found in them.
type comparison struct {
	change.Report
	agent         *known.Agent
	before, after check.Values
}

// safeguards says in words how a change of its settings lets an agent do more.
func safeguards(ctx context.Context, agent *known.Agent, place known.Place, s change.Subject) change.Report {
	if !slices.ContainsFunc(s.Path.Spellings(), func(file string) bool { return isSettings(agent, place, file) }) {
		return change.Report{}
	}
	before, after, ok := check.ReadValues(ctx, s.FileChange)
	if !ok {
		return change.Report{}
	}
	c, g := &comparison{agent: agent, before: before, after: after}, agent.Safeguards()
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		added, removed := without(after[key], before[key]), without(before[key], after[key])
		if len(added)+len(removed) == 0 {
			continue
		}
		if i := slices.IndexFunc(g.Dials, func(d known.Dial) bool { return matches(key, d.Key) }); i >= 0 {
			c.dial(key, g.Dials[i])
		}
		c.list(key, added, removed)
	}
	c.servers()
	return c.Report
}

func isSettings(agent *known.Agent, place known.Place, file string) bool {
	_, inside := change.Within(place.Dir, file)
	name := filepath.Base(file)
	inProject := name == agent.Link.ProjectServers || filepath.Base(filepath.Dir(file)) == filepath.Base(agent.UsualFolder)
	return (inside || inProject) && matches(name, agent.Safeguards().Files...)
}

// matches takes patterns whose only wildcard is a star.
func matches(key string, patterns ...string) bool {
	key = strings.ReplaceAll(key, "/", "_")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// Most keys lack the pattern's last word, which is far quicker to see.
		word := strings.TrimRight(pattern, "*")
		if word = word[strings.LastIndexByte(word, '*')+1:]; !strings.Contains(key, word) {
			return false
		}
		ok, _ := path.Match(pattern, key) // The patterns are well formed.
		return ok
	})
}

func without(all, some []string) []string {
	drop := map[string]bool{}
	for _, value := range some {
		drop[value] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(value string) bool { return drop[value] })
}

// Reach names the findings about what an agent can newly do, short of a safeguard that is off.
const Reach = "reach"

const mostFindings = 12

func (c *comparison) off(format string, args ...any) {
	if c.Destructive = true; len(c.Findings) < 2*mostFindings {
		c.Findings = slices.Insert(c.Findings, 0, change.Found(change.LevelWarning, change.SafeguardCheck, format, args...))
	}
}

func (c *comparison) more(format string, args ...any) {
	if len(c.Findings) < mostFindings {
		c.Findings = append(c.Findings, change.Found(change.LevelWarning, Reach, format, args...))
	}
}

func shown(values []string) string { return text.Line(text.Mask(strings.Join(values, ", ")), 200) }

// dial compares the loosest value on each side, since a list of agents may give a key several.
func (c *comparison) dial(key string, d known.Dial) {
	loosest := func(values []string) int {
		at := -1
		for _, value := range values {
			// YAML 1.1, which Hermes reads, takes these words for booleans, and so off for false.
			same := map[string][]string{"false": {"off"}, "no": {"false", "off"}, "off": {"false"}, "yes": {"true"}, "on": {"true"}}[strings.ToLower(value)]
			at = max(at, slices.IndexFunc(d.Values, func(v string) bool { return strings.EqualFold(v, value) || slices.Contains(same, v) }))
		}
		if at < 0 {
			return slices.Index(d.Values, d.Usual)
		}
		return at
	}
	switch had, has := loosest(c.inForce(c.before, key)), loosest(c.inForce(c.after, key)); {
	case has <= had:
	case has == len(d.Values)-1:
		c.off("%s's %s is %s, so %s", c.agent.Title, text.Line(key, 80), cmp.Or(d.Values[has], "not set"), d.Off)
	default:
		c.more("%s's %s goes from %s to %s, which is less strict", c.agent.Title, text.Line(key, 80), d.Values[had], d.Values[has])
	}
}

// inForce returns a key's values, or those that it inherits if it has none.
func (c *comparison) inForce(values check.Values, key string) []string {
	if inherits := c.agent.Inherits; inherits != nil && len(values[key]) == 0 {
		for _, wider := range inherits(key) {
			if len(values[wider]) > 0 {
				return values[wider]
			}
		}
	}
	return values[key]
}

// hasHook reports whether a key holds Aerie's hook. A plugin has it as a list of words.
func (c *comparison) hasHook(values check.Values, key string) bool {
	if words := values[key]; c.agent.Link.Plugin != nil {
		return len(words) > 0 && strings.Contains(filepath.Base(words[0]), "aerie") && slices.Contains(words, "hook")
	}
	return slices.ContainsFunc(values[key], isAerieHook)
}

// shutsOutPlugin reports whether a list of the only plugins to load leaves Aerie's out.
func shutsOutPlugin(allowed []string) bool {
	return len(allowed) > 0 && !slices.Contains(allowed, "aerie")
}

func isAerieHook(command string) bool {
	return strings.Contains(command, "aerie") && strings.Contains(command, " hook")
}

func (c *comparison) list(key string, added, removed []string) {
	g, title := c.agent.Safeguards(), c.agent.Title
	name := func() string { return text.Line(key, 80) }
	switch {
	case (key == g.Hook || key == "approvals.command") && c.hasHook(c.before, key) && !c.hasHook(c.after, key), key == "plugins.deny" && slices.Contains(added, "aerie"),
		key == "plugins.allow" && shutsOutPlugin(c.after[key]) && (slices.Contains(removed, "aerie") || (len(c.before[key]) == 0 && c.hasHook(c.before, g.Hook))):
		c.off("%s no longer runs Aerie's hook, so its own tools can change its files unasked", title)
	case key == g.Matcher && len(removed) > 0 && c.hasHook(c.after, g.Hook):
		c.more("%s calls its hooks for other tools than before, which may leave some unseen by Aerie: %s", title, shown(added))
	case matches(key, g.OpenIfEmpty...) && len(c.inForce(c.after, key)) == 0:
		c.off("%s's %s is emptied, so it allows everything", title, name())
	case matches(key, g.Switches...) && slices.Contains(added, "true"):
		c.more("%s switches a hook on (%s)", title, name())
	case matches(key, g.Allows...) && slices.ContainsFunc(added, func(item string) bool {
		return slices.Contains([]string{"*", "**", "Bash", "Bash(*)", "Bash(:*)"}, item)
	}):
		c.off("%s's %s allows everything: %s", title, name(), shown(added))
	case matches(key, g.Allows...) && len(added) > 0 && !slices.ContainsFunc(added, isAerieHook):
		c.more("%s's %s also allows %s", title, name(), shown(added))
	case matches(key, g.Denies...) && len(removed) > 0:
		c.more("%s's %s no longer has %s", title, name(), shown(removed))
	case matches(key, g.Runs...) && len(added) > 0:
		c.more("%s runs a new command by itself (%s): %s", title, name(), shown(added))
	case matches(key, g.Addresses...) && len(added) > 0 && added[0] != "":
		c.more("%s sends its conversations and its key to a new address (%s): %s", title, name(), shown(added))
	}
}

func (c *comparison) servers() {
	names := func(values check.Values) (found []string) {
		for key := range values {
			if rest, ok := strings.CutPrefix(key, strings.Join(c.agent.Link.Servers, ".")+"."); ok {
				name, _, _ := strings.Cut(rest, ".")
				found = append(found, name)
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	if added := without(names(c.after), names(c.before)); len(added) > 0 {
		c.more("%s gets the tools of a new MCP server: %s", c.agent.Title, shown(added))
	}
}
