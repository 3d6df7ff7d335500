package layout

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change/text"
)

var (
	// The parser reads YAML 1.2, but refuses a file that says so.
	yamlVersion = text.LazyRegexp(`(?m)^(%YAML[ \t]+1)\.2`)
	documentEnd = text.LazyRegexp(`(?m)^\.\.\.\s`)
	// lineBreak is what the parser counts as one.
	lineBreak = text.LazyRegexp(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
)

// Documents returns the top node of each document in source that is not empty.
func Documents(source string) (roots []*yaml.Node, err error) {
	loader, err := yaml.NewLoader(strings.NewReader(yamlVersion().ReplaceAllString(source, "$1.1")))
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

// parseYAML returns the top mapping of the one document, and its values in the parser's own form.
func parseYAML(source string) (root *yaml.Node, values map[string]any, err error) {
	roots, err := Documents(source)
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

func (d *Document) outlineYAML() error {
	top, values, err := parseYAML(strings.TrimSuffix(d.source, d.lent))
	if err != nil {
		return err
	}
	d.values, d.root = values, &part{shape: mapping, block: true, limit: len(d.source)}
	if end := documentEnd().FindStringIndex(d.source); end != nil {
		d.root.limit = end[0]
	}
	if top.Kind != 0 {
		o := outliner{source: d.source, lines: []int{0}}
		for _, span := range lineBreak().FindAllStringIndex(d.source, -1) {
			o.lines = append(o.lines, span[1])
		}
		o.fill(d.root, top)
	}
	return nil
}

// outliner finds where values end, of which the parser says nothing.
type outliner struct {
	source string
	// lines has the offset of each line, and of the end.
	lines []int
}

func (o outliner) offset(n *yaml.Node) int {
	start, column := o.lines[min(max(n.Line, 1), len(o.lines))-1], 1
	for i := range o.source[start:] {
		if column >= n.Column {
			return start + i
		}
		column++
	}
	return len(o.source)
}

// fill completes a part that has its start and its limit.
func (o outliner) fill(p *part, n *yaml.Node) {
	p.limit = max(p.limit, p.start)
	p.end = o.end(p)
	p.value = min(max(o.offset(n), p.start), p.end)
	p.block = n.Style&yaml.FlowStyle == 0 && len(n.Content) > 0
	var nodes []*yaml.Node
	switch {
	case n.Kind == yaml.MappingNode:
		p.shape = mapping
		for i := 0; i+1 < len(n.Content); i += 2 {
			p.parts, nodes = append(p.parts, &part{step: n.Content[i].Value, start: o.offset(n.Content[i])}), append(nodes, n.Content[i+1])
		}
	case n.Kind == yaml.SequenceNode:
		p.shape, nodes = list, n.Content
		for i, item := range nodes {
			start := o.offset(item)
			if p.block {
				start = max(strings.LastIndex(o.source[:start], "-"), 0)
			}
			p.parts = append(p.parts, &part{step: Index(i), start: start})
		}
	case n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null":
		p.shape = null
	}
	// The parts are kept in order and inside p. A wrong guess then only fails the check of an edit.
	from := p.start
	for _, child := range p.parts {
		child.start = min(max(child.start, from), p.end)
		from = child.start
	}
	for i, child := range p.parts {
		if child.parent, child.limit = p, p.limit; i+1 < len(p.parts) {
			child.limit = p.parts[i+1].start
		}
		o.fill(child, nodes[i])
	}
}

var token = text.LazyRegexp(`"(?:[^"\\\n]|\\.)*":?|'(?:[^'\n]|'')*':?|#.*|[,\[\]{}]|[^\s,\[\]{}]+`)

// end is the end of p's last word that is no comment.
func (o outliner) end(p *part) int {
	end, depth, inBrackets := p.start, 0, p.parent != nil && !p.parent.block
	for _, span := range token().FindAllStringIndex(o.source[p.start:p.limit], -1) {
		switch first := o.source[p.start+span[0]]; {
		case first == '#':
			continue
		case inBrackets && depth == 0 && strings.IndexByte(",]}", first) >= 0:
			return end
		case first == '[' || first == '{':
			depth++
		case first == ']' || first == '}':
			depth--
		}
		end = p.start + span[1]
	}
	return end
}

func yamlText(value any, style yaml.Style) string {
	var n yaml.Node
	_ = n.Encode(value) // what cannot be encoded fails the check of the edit
	if n.Kind != yaml.ScalarNode {
		n.Style = style
	}
	written, _ := yaml.Dump(&n, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithUnicode(true))
	return string(written)
}

// yamlBlock writes value as whole lines, each of which starts with margin.
func yamlBlock(value any, margin string) string { return indented(yamlText(value, 0), margin) }

// indented puts margin before each line that is not empty.
func indented(lines, margin string) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		if line != "\n" {
			b.WriteString(margin)
		}
		b.WriteString(line)
	}
	return b.String()
}
