package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const (
	mostKeys   = 200
	shownKeys  = 40
	shownWidth = 120
)

// ChangedKeys lists the key paths that differ between the two sides of a YAML or JSON
// file. It returns none if they cannot all be told. A key that is no plain word is
// quoted, so that it cannot pass for a path.
func ChangedKeys(f change.FileChange) (keys []string) {
	format := settingsFormat(f.Path)
	if format == "" || !f.Before.Exists || !f.After.Exists {
		return nil
	}
	before, beforeErr := readTree(format, f.Before.Text)
	after, afterErr := readTree(format, f.After.Text)
	if beforeErr != nil || afterErr != nil || before.doubt != "" || after.doubt != "" {
		return nil
	}
	d := compare(before.root, after.root)
	if d.count > mostKeys {
		return nil
	}
	for _, c := range d.changes {
		keys = append(keys, c.path)
	}
	return keys
}

// Listable reports whether a proposal has little enough YAML and JSON to be compared by key in good time.
func Listable(files []change.FileChange) bool {
	total := 0
	for _, f := range files {
		if settingsFormat(f.Path) != "" {
			total += max(len(f.Before.Text), len(f.After.Text))
		}
	}
	return total <= change.MaxTextBytes
}

// KeysWithin reports whether there are keys, and each is one of allowed or lies under one.
func KeysWithin(keys, allowed []string) bool {
	for _, key := range keys {
		if !slices.ContainsFunc(allowed, func(a string) bool {
			return key == a || strings.HasPrefix(key, a+".") || strings.HasPrefix(key, a+"[")
		}) {
			return false
		}
	}
	return len(keys) > 0
}

// Keys lists a settings file's changes by key, and what its new or changed MCP servers run.
func Keys(ctx context.Context, s change.Subject) (report change.Report) {
	format := settingsFormat(s.Path)
	if format == "" || !s.After.Exists || (s.Verdict.Tier != change.Approval && len(s.Verdict.FreeKeys) == 0) {
		return report
	}
	if !Listable(s.All) {
		report.Findings = one(change.LevelWarning, "keys", "the changes to %s are not listed by key, since the proposal has more than %d MiB of settings; read the whole diff", s.Path.Name, change.MaxTextBytes>>20)
		return report
	}
	before, beforeErr := treeOf(ctx, format, s.Before.Text)
	after, afterErr := treeOf(ctx, format, s.After.Text)
	if errors.Is(afterErr, errSyntax) && beforeErr == nil {
		return report // Syntax refuses it
	}
	why := after.doubt
	if afterErr != nil {
		why = afterErr.Error()
	}
	if why != "" {
		level := change.LevelWarning
		if beforeErr != nil || before.doubt != "" {
			level = change.LevelNote
		}
		report.Findings = one(level, "keys", "the changes to %s cannot all be listed by key, since %s; read the whole diff", s.Path.Name, why)
	}
	if afterErr != nil {
		return report
	}
	mask := text.Known(s.Before.Text) // a renamed key no longer marks its value as a secret
	if d := compare(before.root, after.root); beforeErr == nil && d.count > 0 {
		report.Sections = append(report.Sections, change.Section{Title: "Changes by key in " + s.Path.Name, Body: d.list(mask)})
	}
	if body := servers(before.root, after.root); body != "" {
		report.Sections = append(report.Sections, change.Section{Title: "What the MCP servers in " + s.Path.Name + " would run", Format: "diff", Body: mask(body)})
	}
	return report
}

// difference counts the changed keys, and keeps the first mostKeys.
type difference struct {
	changes []keyChange
	count   int
}

type keyChange struct {
	path          string
	before, after *value
}

func compare(before, after *value) (d difference) {
	d.walk(nil, before, after)
	return d
}

func (d *difference) walk(path []string, before, after *value) {
	// A missing side is an empty one, so that a new section is listed by the keys in it.
	some := cmp.Or(before, after)
	if some == nil {
		return
	}
	empty := &value{kind: some.kind, reading: some.reading, keyReading: some.keyReading}
	a, b := cmp.Or(before, empty), cmp.Or(after, empty)
	alike := a.kind == b.kind && a.text == b.text && a.reading == b.reading && a.keyReading == b.keyReading
	switch {
	case !alike || ((before == nil || after == nil) && len(some.keys)+len(some.items) == 0):
		d.add(path, before, after)
	case some.kind == yaml.MappingNode:
		for _, key := range b.keys {
			d.walk(append(path, "."+segment(key)), a.fields[key], b.fields[key])
		}
		for _, key := range a.keys {
			if b.fields[key] == nil {
				d.walk(append(path, "."+segment(key)), a.fields[key], nil)
			}
		}
	case scalars(a.items) && scalars(b.items):
		if !slices.EqualFunc(a.items, b.items, func(x, y *value) bool { return x.text == y.text && x.reading == y.reading }) {
			d.add(path, before, after)
		}
	default:
		for i := range max(len(a.items), len(b.items)) {
			d.walk(append(path, fmt.Sprintf("[%d]", i)), item(a.items, i), item(b.items, i))
		}
	}
}

func (d *difference) add(path []string, before, after *value) {
	if d.count++; d.count <= mostKeys {
		d.changes = append(d.changes, keyChange{cmp.Or(strings.TrimPrefix(strings.Join(path, ""), "."), "(the whole file)"), before, after})
	}
}

func scalars(items []*value) bool {
	return !slices.ContainsFunc(items, func(v *value) bool { return v.kind != yaml.ScalarNode })
}

func item(items []*value, i int) *value {
	if i < len(items) {
		return items[i]
	}
	return nil
}

var plainKey = text.LazyRegexp(`^[\pL\pN_/@$-]+$`)

func segment(key string) string {
	if plainKey().MatchString(key) {
		return key
	}
	return strconv.Quote(key)
}

func (d difference) list(mask func(string) string) string {
	var b strings.Builder
	shown := func(s string) string { return text.Line(mask(s), shownWidth) }
	for _, c := range d.changes[:min(len(d.changes), shownKeys)] {
		fmt.Fprintf(&b, "%s: %s → %s\n", shown(c.path), shown(c.before.show(c.path)), shown(c.after.show(c.path)))
	}
	if d.count > shownKeys {
		fmt.Fprintf(&b, "and %d more; see the diff\n", d.count-shownKeys)
	}
	return b.String()
}

var (
	secretName = text.LazyRegexp(`(?i)(?:key|token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie)"?$`)
	variable   = regexp.MustCompile(`^(?:Bearer )?\$\{\w+\}$`)
)

// show writes v on one line. A secret is masked here by the name of its key or its
// flag, since the arrow parts a value from that name.
func (v *value) show(name string) string {
	var parts []string
	switch {
	case v == nil:
		return "(none)"
	case v.kind == yaml.MappingNode:
		for _, key := range v.keys {
			parts = append(parts, segment(key)+": "+v.fields[key].show(key))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case v.kind == yaml.SequenceNode:
		flag := ""
		for _, item := range v.items {
			parts = append(parts, item.show(cmp.Or(flag, name)))
			if flag = ""; strings.HasPrefix(item.text, "-") {
				flag = item.text
			}
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.text == "" && v.reading == "!!null":
		return "null"
	case v.text != "" && secretName().MatchString(name) && !variable.MatchString(v.text):
		return text.Masked
	case v.text == "" || strings.ContainsAny(v.text, "\n→") || (strings.HasSuffix(v.reading, quoted) && typed().MatchString(v.text)):
		return strconv.Quote(text.Mask(v.text))
	}
	return v.text
}

// typed matches what means something else without its quotes.
var typed = text.LazyRegexp(`(?i)^(?:true|false|yes|no|on|off|null|[\d.+-]+)$`)
