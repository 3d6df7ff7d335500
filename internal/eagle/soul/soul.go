// Package soul reads the rules that SOUL.md's front matter sets for code to enforce. They
// can only narrow what aerie.yaml allows.
//
//	---
//	focus: [{days: mon-fri, from: "09:00", to: "12:00"}]
//	routes: {briefs: daily, failures: ops}
//	vault_write: ["work/projects/**"]
//	---
//
// Start reading at Parse, and go on to Enforcer.
package soul

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Rules are a front matter's. The zero value holds, routes and narrows nothing.
type Rules struct {
	// Present says that the front matter has at least one of the three keys.
	Present bool
	Focus   []Window
	Routes  map[change.Topic]string
	// VaultWrite is nil where the agent is not narrowed, and empty where it may write nowhere.
	VaultWrite []string
}

// Window is a time of day on some days. One that ends before it starts runs past midnight.
type Window struct {
	Days     [7]bool
	From, To time.Duration
}

// Focused reports whether a local time is in a focus window.
func (r Rules) Focused(at time.Time) bool {
	clock := time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute
	today, yesterday := at.Weekday(), (at.Weekday()+6)%7
	return slices.ContainsFunc(r.Focus, func(w Window) bool {
		if w.From < w.To {
			return w.Days[today] && clock >= w.From && clock < w.To
		}
		return (w.Days[today] && clock >= w.From) || (w.Days[yesterday] && clock < w.To)
	})
}

// MayWrite reports whether the agent may write at a path from the top of the vault.
func (r Rules) MayWrite(rel string) bool {
	return r.VaultWrite == nil || slices.ContainsFunc(r.VaultWrite, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(glob, "vault:"), "./"), "/")
		return doublestar.MatchUnvalidated(glob, rel) || (!strings.ContainsAny(glob, "*?") && doublestar.MatchUnvalidated(glob+"/**", rel))
	})
}

var (
	frontMatter = text.LazyRegexp(`(?s)\A\x{FEFF}?\s*?---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	ourKey      = text.LazyRegexp(`(?m)^(?:focus|routes|vault_write)\s*:`)
	likeOurs    = text.LazyRegexp(`(?im)^(?:focus(?:[-_ ]?windows?)?|rout(?:es?|ing)|vault[-_ ]?writes?)\s*:`)
	span        = text.LazyRegexp(`^(.*?)\s*(\d{1,2}:\d\d)\s*[-–]\s*(\d{1,2}:\d\d)$`)
)

// Parse returns the rules that are sound, and the faults of the rest. A route must name one
// of channels, unless there are none. If vault_write cannot be read, it allows nothing.
func Parse(source string, channels []string) (r Rules, faults []string) {
	m := frontMatter().FindStringSubmatch(strings.ReplaceAll(source, "\r\n", "\n"))
	if m == nil {
		return r, nil
	}
	for _, key := range likeOurs().FindAllString(m[1], -1) {
		if !ourKey().MatchString(key) {
			faults = append(faults, fmt.Sprintf("its front matter has %q, which is not enforced; the keys are focus, routes and vault_write", key))
		}
	}
	if !ourKey().MatchString(m[1]) {
		return r, faults
	}
	if r.Present = true; strings.Contains("\n"+m[1], "\nvault_write") {
		r.VaultWrite = []string{}
	}
	var keys struct {
		Focus      yaml.Node `yaml:"focus"`
		Routes     yaml.Node `yaml:"routes"`
		VaultWrite yaml.Node `yaml:"vault_write"`
	}
	if err := yaml.Unmarshal([]byte("\n"+m[1]), &keys); err != nil {
		return r, []string{fmt.Sprint("its front matter is not valid YAML: ", err)}
	}
	for _, node := range items(&keys.Focus) {
		if w, ok := window(node); ok {
			r.Focus = append(r.Focus, w)
		} else {
			faults = append(faults, `a focus window is not like {days: mon-fri, from: "09:00", to: "12:00"} or "mon-fri 09:00-12:00"`)
		}
	}
	for _, node := range items(&keys.VaultWrite) {
		if node.Kind == yaml.ScalarNode && node.Value != "" && doublestar.ValidatePattern(node.Value) {
			r.VaultWrite = append(r.VaultWrite, node.Value)
		} else {
			faults = append(faults, `vault_write must list patterns from the top of the vault, such as "work/projects/**"`)
		}
	}
	var more []string
	r.Routes, more = routes(&keys.Routes, channels)
	return r, append(faults, more...)
}

// items reads a single entry as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == 0 || node.Tag == "!!null":
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

func routes(node *yaml.Node, channels []string) (routes map[change.Topic]string, faults []string) {
	var written map[string]string
	if node.Kind != 0 && node.Decode(&written) != nil {
		return nil, []string{"routes must give a channel for each kind of message, as in {briefs: daily}"}
	}
	routes = map[change.Topic]string{}
	for _, kind := range slices.Sorted(maps.Keys(written)) {
		topic, channel := change.Topic(strings.TrimSuffix(kind, "s")+"s"), strings.TrimLeft(written[kind], "#~")
		switch {
		case !slices.Contains(change.Topics, topic):
			faults = append(faults, fmt.Sprintf("routes has %q, and the kinds of message are %v", kind, change.Topics))
		case channel == "":
			faults = append(faults, fmt.Sprintf("the route of %s is empty; YAML reads #name as a comment, so drop the #", kind))
		case len(channels) > 0 && !slices.ContainsFunc(channels, func(c string) bool { return strings.EqualFold(c, channel) }):
			faults = append(faults, fmt.Sprintf("the route of %s is %q, and the channels that are set up are %v", kind, channel, channels))
		default:
			routes[topic] = channel
		}
	}
	return routes, faults
}

func window(node *yaml.Node) (w Window, ok bool) {
	var days, from, to string
	if m := span().FindStringSubmatch(node.Value); m != nil {
		days, from, to = m[1], m[2], m[3]
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		switch value := node.Content[i+1]; node.Content[i].Value {
		case "days":
			for _, day := range items(value) {
				days += day.Value + ","
			}
		case "from", "start":
			from = value.Value
		case "to", "end":
			to = value.Value
		default:
			return w, false
		}
	}
	var okFrom, okTo bool
	w.From, okFrom = clock(from)
	w.To, okTo = clock(to)
	w.Days, ok = weekdays(days)
	return w, ok && okFrom && okTo && w.From != w.To
}

func clock(written string) (time.Duration, bool) {
	if written == "24:00" {
		return 24 * time.Hour, true
	}
	t, err := time.Parse("15:04", written)
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, err == nil
}

// weekdays reads "mon-fri" or "sat, sun". With none written, it is every day.
func weekdays(written string) (days [7]bool, ok bool) {
	number := func(name string) int {
		return slices.IndexFunc([]string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"},
			func(day string) bool { return len(name) >= 3 && strings.HasPrefix(day, name) })
	}
	parts := strings.Fields(strings.ToLower(strings.ReplaceAll(written, ",", " ")))
	if len(parts) == 0 {
		parts = []string{"sun-sat"}
	}
	for _, part := range parts {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, to := number(first), number(last)
		if from < 0 || to < 0 {
			return days, false
		}
		for days[to] = true; from != to; from = (from + 1) % 7 {
			days[from] = true
		}
	}
	return days, true
}

// Check refuses a change to SOUL.md that brings a fault into its front matter.
func Check(f change.FileChange, channels []string) (findings []change.Finding) {
	_, before := Parse(f.Before.Text, channels)
	_, after := Parse(f.After.Text, channels)
	for _, fault := range after {
		level := change.LevelError
		if slices.Contains(before, fault) {
			level = change.LevelNote
		}
		findings = append(findings, change.Found(level, "soul", "%s: %s", f.Path.Name, fault))
	}
	return findings
}
