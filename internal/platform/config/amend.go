package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
)

// Amendment is a change to the roots, presets and rules of aerie.yaml.
type Amendment struct {
	// Roots, Presets and Rules go at the top of their lists. Rules are whole lines, with their comments.
	Roots   []Root
	Presets []Preset
	Rules   []string
	// OnlyNamed has the names of the roots that get `only_named: true`.
	OnlyNamed []string
	// Redundant has the indexes of rules that no longer change any verdict. They are taken out, unless the
	// layout of the list does not allow that. The comments in and around them stay, but for RedundantComments.
	Redundant         []int
	RedundantComments []string
}

// Amend edits the file as text, and keeps all else in it as it was. Where it cannot be sure of that,
// it changes nothing, and its error has the lines to add.
func Amend(home Home, a Amendment) error {
	return rewrite(home, func(source string) (string, error) {
		before, err := Parse(home, source, nil)
		if err != nil {
			return "", err
		}
		var kept []Rule
		for i, rule := range before.Rules {
			if !slices.Contains(a.Redundant, i) {
				kept = append(kept, rule)
			}
		}
		if edited := a.add(a.withoutRedundant(source)); a.isRight(home, source, edited, before.Roots, kept) {
			return edited, nil
		}
		if edited := a.add(source); a.isRight(home, source, edited, before.Roots, before.Rules) {
			return edited, nil
		}
		byHand := a.add("")
		for _, root := range a.OnlyNamed {
			byHand += "and only_named: true to the root " + root + "\n"
		}
		return "", change.Errorf(change.ErrConflict, "%s is laid out in a way that cannot be edited safely", home.Settings()).
			Hintf("add this by hand, at the top of each list:\n%s", byHand)
	})
}

// isRight reports whether the edited settings have the additions, then these roots and rules, and every other key as it was.
func (a Amendment) isRight(home Home, source, edited string, roots []Root, rules []Rule) bool {
	after, err := Parse(home, edited, nil)
	if err != nil {
		return false
	}
	added := len(slices.DeleteFunc(slices.Clone(a.Rules), func(line string) bool { return !strings.HasPrefix(line, "- ") }))
	if len(after.Roots) != len(a.Roots)+len(roots) || len(after.Rules) != added+len(rules) || len(after.Presets) < len(a.Presets) {
		return false
	}
	roots = slices.Clone(roots)
	for i := range roots {
		if slices.Contains(a.OnlyNamed, roots[i].Name) {
			roots[i].OnlyNamed = new(true)
		}
	}
	rest := func(source string) map[string]any {
		tree, _, _ := readYAML(source) // Both have just been parsed.
		for _, list := range []string{"roots", "presets", "rules"} {
			delete(tree, list)
		}
		return tree
	}
	return slices.EqualFunc(after.Roots[len(a.Roots):], roots, same) && slices.EqualFunc(after.Rules[added:], rules, same) && same(rest(source), rest(edited))
}

func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func (a Amendment) add(source string) string {
	var roots []string
	for _, root := range a.Roots {
		entry := fmt.Sprintf("- {name: %s, path: %q", root.Name, root.Path)
		if root.OnlyNamed != nil {
			entry += fmt.Sprint(", only_named: ", *root.OnlyNamed)
		}
		roots = append(roots, entry+"}")
	}
	for _, name := range a.OnlyNamed {
		source = withOnlyNamed(source, name)
	}
	return withEntries(withPresets(withEntries(source, "roots", roots), a.Presets), "rules", a.Rules)
}

// String returns the entry as it is written.
func (p Preset) String() string {
	keys := ""
	if p.Root != "" {
		keys += ", root: " + p.Root
	}
	if p.Folder != "" {
		keys += ", folder: " + strconv.Quote(p.Folder)
	}
	if len(p.Except) > 0 {
		keys += ", except: " + p.Except.String()
	}
	if keys == "" {
		return p.Name
	}
	return "{name: " + p.Name + keys + "}"
}

// String returns the list as it is written on one line.
func (n Names) String() string {
	var quoted []string
	for _, name := range n {
		quoted = append(quoted, strconv.Quote(name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// PresetsSetting returns the key `presets` with these entries, under a comment that says what they are.
func PresetsSetting(entries []Preset) string {
	const head = "# The rules of these come with Aerie, and `aerie preset NAME` shows them.\npresets:"
	var written []string
	for _, p := range entries {
		written = append(written, p.String())
	}
	if line := strings.Join(written, ", "); !strings.Contains(line, "{") {
		return head + " [" + line + "]"
	}
	return head + "\n  - " + strings.Join(written, "\n  - ")
}

// withPresets starts a missing list just above the rules and their comments.
func withPresets(source string, entries []Preset) string {
	lines, key, _ := topLevel(source, "presets")
	if key != nil || len(entries) == 0 {
		var written []string
		for _, p := range entries {
			written = append(written, "- "+p.String())
		}
		return withEntries(source, "presets", written)
	}
	setting, at := PresetsSetting(entries), len(lines)
	if _, rules, _ := topLevel(source, "rules"); rules != nil {
		margin := strings.Repeat(" ", rules.Column-1)
		setting, at = margin+strings.ReplaceAll(setting, "\n", "\n"+margin)+"\n", rules.Line-1
		for at > 0 && strings.HasPrefix(lines[at-1], margin+"#") {
			at--
		}
	}
	return strings.TrimPrefix(strings.Join(slices.Insert(lines, at, setting), "\n"), "\n") + "\n"
}

// withEntries puts lines at the top of the list of that name.
func withEntries(source, name string, entries []string) string {
	if len(entries) == 0 {
		return source
	}
	indented := func(column int) (lines []string) {
		for _, entry := range entries {
			lines = append(lines, strings.Repeat(" ", column-1)+entry)
		}
		return lines
	}
	lines, key, list := topLevel(source, name)
	switch {
	case key == nil:
		lines = append(append(lines, name+":"), indented(3)...)
	case len(list.Content) == 0: // nothing, null or []
		lines[key.Line-1] = strings.Repeat(" ", key.Column-1) + name + ":" + comment(lines[key.Line-1])
		lines = slices.Insert(lines, key.Line, indented(key.Column+2)...)
	case list.Style&yaml.FlowStyle != 0:
		var items string
		for _, entry := range entries {
			if item, ok := strings.CutPrefix(entry, "- "); ok {
				items += item + ",\n" + strings.Repeat(" ", list.Column)
			}
		}
		opening := []rune(lines[list.Line-1])
		lines[list.Line-1] = string(opening[:list.Column]) + items + string(opening[list.Column:])
	default:
		lines = slices.Insert(lines, key.Line, indented(list.Column)...)
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n") + "\n"
}

func withOnlyNamed(source, root string) string {
	lines, key, list := topLevel(source, "roots")
	if key == nil {
		return source
	}
	for _, entry := range list.Content {
		_, name := child(entry, "name")
		before, _ := child(entry, "path")
		if name == nil || before == nil || name.Value != root {
			continue
		}
		gap, row := ", ", []rune(lines[before.Line-1])
		if entry.Style&yaml.FlowStyle == 0 {
			gap = "\n" + strings.Repeat(" ", before.Column-1)
		}
		lines[before.Line-1] = string(row[:before.Column-1]) + "only_named: true" + gap + string(row[before.Column-1:])
	}
	return strings.Join(lines, "\n") + "\n"
}

// withoutRedundant works by whole lines, so its result is wrong for a list with several rules on one.
func (a Amendment) withoutRedundant(source string) string {
	lines, key, list := topLevel(source, "rules")
	if key == nil || len(a.Redundant) == 0 {
		return source
	}
	// ruleAt has the index of the rule that starts on a line.
	ruleAt := map[int]int{}
	for i, entry := range list.Content {
		ruleAt[entry.Line-1] = i
		if entry.Line > 1 && strings.TrimSpace(lines[entry.Line-2]) == "-" {
			ruleAt[entry.Line-2] = i
		}
	}
	kept, rule, margin := slices.Clone(lines[:key.Line]), -1, ""
	for n := key.Line; n < len(lines); n++ {
		line, words := lines[n], strings.TrimSpace(lines[n])
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		i, starts := ruleAt[n]
		if starts {
			rule, margin = i, indent
		}
		switch {
		case words == "" && strings.TrimSpace(kept[len(kept)-1]) == "": // What stood between the two has gone.
		case slices.Contains(a.RedundantComments, words):
		case words == "" || words[0] == '#':
			kept = append(kept, line)
		case !starts && rule >= 0 && (len(indent) < len(margin) || (indent == margin && words[0] != '}')):
			return strings.Join(append(kept, lines[n:]...), "\n") + "\n"
		case !slices.Contains(a.Redundant, rule):
			kept = append(kept, line)
		case comment(line) != "":
			kept = append(kept, margin+strings.TrimSpace(comment(line)))
		}
	}
	return strings.Join(kept, "\n") + "\n"
}
