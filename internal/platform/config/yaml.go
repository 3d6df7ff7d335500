package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change/text"
	"aerie/internal/platform/layout"
)

var (
	loneDash = regexp.MustCompile(`^- *[,\]]`)
	octal    = regexp.MustCompile(`^[-+]?0[o_]*[0-7]`)
	// quoted is how the parser's messages cite the file, which may hold a secret.
	quoted = regexp.MustCompile(` ".*"| \x60.*\x60|(anchor) '.*'`)
)

// keyLines holds the line of each key and list entry, such as rules[2].tier.
type keyLines map[string]int

// readYAML returns the settings file in the form that koanf takes, and the line of each key.
func readYAML(source string) (tree map[string]any, keys keyLines, faults []Fault) {
	roots, err := layout.Documents(source)
	if err != nil {
		source = QuoteLoneDashes(source)
		roots, err = layout.Documents(source)
	}
	switch {
	case err != nil:
		return nil, nil, syntaxFault(source, err)
	case len(roots) == 0:
		return nil, nil, nil
	case len(roots) > 1:
		return nil, nil, []Fault{{line: roots[1].Line, message: "a second document would be ignored; remove the --- above it"}}
	case roots[0].Kind != yaml.MappingNode:
		return nil, nil, []Fault{{line: roots[0].Line, message: "the file must hold keys with their values"}}
	}
	keys = keyLines{}
	faults = keys.visit("", roots[0])
	if err := roots[0].Decode(&tree); err != nil {
		return nil, nil, syntaxFault(source, err)
	}
	return tree, keys, faults
}

// visit records the lines under node, and reports numbers that would be misread. It marks as
// text what the parser would take for a date, or for a number though it reads as a word (12e4).
func (k keyLines) visit(path string, node *yaml.Node) (faults []Fault) {
	k[path] = cmp.Or(k[path], node.Line)
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.AliasNode:
	case node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			faults = append(faults, k.visit(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case node.Kind == yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			// In strict YAML, {tier:free} is one key with no value. Aerie reads it as it is meant.
			if before, after, found := strings.Cut(key.Value, ":"); found && node.Style&yaml.FlowStyle != 0 && value.ShortTag() == "!!null" {
				key.Value, value.Value, value.Tag = before, after, ""
			}
			if key.Kind == yaml.ScalarNode && key.Value != "<<" {
				key.Tag = "!!str"
			}
			name := strings.TrimPrefix(path+"."+key.Value, ".")
			k[name] = key.Line
			faults = append(faults, k.visit(name, value)...)
		}
	case tag == "!!int" && octal.MatchString(node.Value):
		return []Fault{{line: node.Line, message: "a number that starts with 0 is octal in YAML; drop the 0, or put it in quotes"}}
	case tag == "!!timestamp", tag == "!!float" && !strings.Contains(node.Value, "."):
		node.Tag = "!!str"
	}
	return faults
}

// QuoteLoneDashes quotes the dash in each command such as [codex, exec, -].
// Strict YAML refuses it, though its meaning is plain.
func QuoteLoneDashes(source string) string {
	_, err := layout.Documents(source)
	e, ok := errors.AsType[*yaml.LoadError](err)
	lines := strings.Split(source, "\n")
	if !ok || e.Mark.Line < 1 || e.Mark.Line > len(lines) {
		return source
	}
	line := []rune(lines[e.Mark.Line-1])
	at := min(max(e.Mark.Column-1, 0), len(line))
	if !loneDash.MatchString(string(line[at:])) {
		return source
	}
	lines[e.Mark.Line-1] = string(line[:at]) + `"-"` + string(line[at+1:])
	return QuoteLoneDashes(strings.Join(lines, "\n"))
}

func syntaxFault(source string, err error) []Fault {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return []Fault{{message: "not valid YAML"}}
	}
	line, column, cause := e.Mark.Line, e.Mark.Column, quoted.ReplaceAllString(e.Message, "$1")
	if line == 0 { // A character that YAML forbids has only an offset.
		line, column = text.Position(source, e.Mark.Index)
	}
	if e.ContextMark.Line > 0 && e.ContextMark.Line != line {
		cause += fmt.Sprintf(", %s that starts at line %d", e.ContextMsg, e.ContextMark.Line)
	}
	return []Fault{{line: line, message: fmt.Sprintf("not valid YAML at column %d: %s", column, cause)}}
}
