package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change/text"
)

var (
	// The parser reads YAML 1.2, but refuses a file that says so.
	yamlVersion = regexp.MustCompile(`(?m)^(%YAML[ \t]+1)\.2`)
	loneDash    = regexp.MustCompile(`^- *[,\]]`)
	octal       = regexp.MustCompile(`^[-+]?0[o_]*[0-7]`)
	// quoted is how the parser's messages cite the file, which may hold a secret.
	quoted = regexp.MustCompile(` ".*"| \x60.*\x60|(anchor) '.*'`)
)

// documents returns the top node of each document in source that is not empty.
func documents(source string) (roots []*yaml.Node, err error) {
	loader, err := yaml.NewLoader(strings.NewReader(yamlVersion.ReplaceAllString(source, "$1.1")))
	if err != nil {
		return nil, err
	}
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && document.Content[0].ShortTag() != "!!null" {
			roots = append(roots, document.Content[0])
		}
	}
}

// ParseYAML returns the top mapping of the one document, and its values in the parser's own form.
func ParseYAML(source string) (root *yaml.Node, values map[string]any, err error) {
	roots, err := documents(source)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("it is no YAML mapping: %w", err)
	case len(roots) > 1:
		return nil, nil, errors.New("it holds several YAML documents")
	case len(roots) == 0:
		return &yaml.Node{}, map[string]any{}, nil
	}
	if err := roots[0].Decode(&values); err != nil {
		return nil, nil, fmt.Errorf("it is no YAML mapping: %w", err)
	}
	return roots[0], values, nil
}

// keyLines holds the line of each key and list entry, such as rules[2].tier.
type keyLines map[string]int

// readYAML returns the settings file in the form that koanf takes, and the line of each key.
func readYAML(source string) (tree map[string]any, keys keyLines, faults []fault) {
	roots, err := documents(source)
	if repaired := quoteLoneDash(source, err); repaired != source {
		return readYAML(repaired)
	}
	switch {
	case err != nil:
		return nil, nil, syntaxFault(source, err)
	case len(roots) == 0:
		return nil, nil, nil
	case len(roots) > 1:
		return nil, nil, []fault{{line: roots[1].Line, message: "a second document would be ignored; remove the --- above it"}}
	case roots[0].Kind != yaml.MappingNode:
		return nil, nil, []fault{{line: roots[0].Line, message: "the file must hold keys with their values"}}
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
func (k keyLines) visit(path string, node *yaml.Node) (faults []fault) {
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
		return []fault{{line: node.Line, message: "a number that starts with 0 is octal in YAML; drop the 0, or put it in quotes"}}
	case tag == "!!timestamp", tag == "!!float" && !strings.Contains(node.Value, "."):
		node.Tag = "!!str"
	}
	return faults
}

// quoteLoneDash quotes the dash that err points at, in a command such as [codex, exec, -].
// Strict YAML refuses it, though its meaning is plain.
func quoteLoneDash(source string, err error) string {
	e, ok := errors.AsType[*yaml.LoadError](err)
	lines := strings.Split(source, "\n")
	if !ok || e.Mark.Line < 1 || e.Mark.Line > len(lines) {
		return source
	}
	line := []rune(lines[e.Mark.Line-1])
	at := min(max(e.Mark.Column-1, 0), len(line))
	if loneDash.MatchString(string(line[at:])) {
		lines[e.Mark.Line-1] = string(line[:at]) + `"-"` + string(line[at+1:])
	}
	return strings.Join(lines, "\n")
}

func syntaxFault(source string, err error) []fault {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return []fault{{message: "not valid YAML"}}
	}
	line, column, cause := e.Mark.Line, e.Mark.Column, quoted.ReplaceAllString(e.Message, "$1")
	if line == 0 { // A character that YAML forbids has only an offset.
		line, column = text.Position(source, e.Mark.Index)
	}
	if e.ContextMark.Line > 0 && e.ContextMark.Line != line {
		cause += fmt.Sprintf(", %s that starts at line %d", e.ContextMsg, e.ContextMark.Line)
	}
	return []fault{{line: line, message: fmt.Sprintf("not valid YAML at column %d: %s", column, cause)}}
}
