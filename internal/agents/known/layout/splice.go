package layout

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const space = " \t\r\n"

// placings returns the source with value at rest under p, in each way that may be right.
func (d *Document) placings(p *part, rest Path, value any) []string {
	whole := nested(rest, value)
	_, isIndex := index(cmp.Or(rest...))
	switch {
	case len(rest) > 0 && p.shape == null && p.parent.block:
		bare := strings.TrimRight(d.source[:p.value], " \t") + d.source[p.end:d.nextLine(p.end)]
		return []string{bare + d.ended(yamlBlock(whole, d.margin(p.start)+"  ")) + d.source[d.nextLine(p.end):]}
	case len(rest) == 0 && d.format == YAML && p.parent.shape == mapping:
		return []string{d.splice(p.start, p.end, d.member(Path{p.step}, value, "", false))}
	case len(rest) == 0 || p.shape == null:
		return []string{d.splice(p.value, p.end, d.written(whole, d.margin(p.start), d.startsLine(p)))}
	case p.shape == scalar || isIndex != (p.shape == list):
		return nil
	case !p.block:
		return []string{d.inBrackets(p, rest, value)}
	}
	margin := ""
	if len(p.parts) > 0 {
		margin = strings.Repeat(" ", p.parts[0].start-d.lineStart(p.parts[0].start))
	}
	// Comments after the last entry are about what follows, unless a block of text owns them.
	places := []int{d.nextLine(p.end), d.lineStart(p.limit)}
	if p == d.root {
		places = []int{p.limit}
	}
	var sources []string
	for _, at := range places {
		sources = append(sources, d.splice(at, at, yamlBlock(whole, margin)))
	}
	return sources
}

// inBrackets adds a last part to p. One that fills an empty pair of brackets keeps close to
// them, which is how onlyHolds knows that they were there before.
func (d *Document) inBrackets(p *part, rest Path, value any) string {
	if len(p.parts) == 0 {
		inside := p.value + strings.IndexAny(d.source[p.value:], "[{") + 1
		if p == d.root {
			return d.splice(inside, inside, "\n  "+d.member(rest, value, "  ", true)+"\n")
		}
		return d.splice(inside, inside, d.member(rest, value, d.margin(p.start), d.startsLine(p)))
	}
	last := p.parts[len(p.parts)-1]
	if !d.startsLine(last) {
		return d.splice(last.end, last.end, ", "+d.member(rest, value, "", false))
	}
	margin := d.margin(last.start)
	addition := "\n" + margin + d.member(rest, value, margin, true)
	at := max(d.beforeSpace(p.end-1), last.end) // past the last part's comment
	if d.commaAfter(last) >= 0 {
		return d.splice(at, at, addition+",")
	}
	return d.source[:last.end] + "," + d.splice(at, at, addition)[last.end:]
}

// member writes the first step of rest, with all that is under it.
func (d *Document) member(rest Path, value any, margin string, spread bool) string {
	written := d.written(nested(rest[1:], value), margin, spread)
	if _, isIndex := index(rest[0]); isIndex {
		return written
	}
	return d.written(rest[0], "", false) + ": " + written
}

func (d *Document) written(value any, margin string, spread bool) string {
	if d.format == YAML {
		return strings.TrimSpace(yamlText(value, yaml.FlowStyle))
	}
	unit := ""
	if spread {
		if unit = "  "; len(d.root.parts) > 0 {
			unit = cmp.Or(d.margin(d.root.parts[0].start), unit)
		}
	}
	return jsonText(value, margin, unit)
}

// onlyHolds reports whether p seems to be there for its one part alone.
func (d *Document) onlyHolds(p *part) bool {
	if p == d.root || len(p.parts) != 1 {
		return false
	}
	child := p.parts[0]
	switch around := d.source[p.start:child.start] + d.source[child.end:max(p.end, child.end)]; {
	case strings.ContainsAny(around, "#/"): // a comment
		return false
	case d.format == YAML:
		return p.block || !p.parent.block
	}
	return d.startsLine(child) || !d.startsLine(p)
}

// without returns the source less p, and less the comma or the lines that go with it.
func (d *Document) without(p *part) string {
	siblings := p.parent.parts
	i, from, comma := slices.Index(siblings, p), d.beforeSpace(p.start), d.commaAfter(p)
	switch {
	case p.parent.block:
		return d.splice(d.lineStart(p.start), d.nextLine(p.end), "")
	case comma >= 0 && i == 0 && !d.startsLine(p):
		return d.source[:p.start] + strings.TrimLeft(d.source[comma+1:], " ")
	case comma >= 0:
		return d.splice(from, comma+1, "")
	case i == 0 && d.beforeSpace(p.parent.end-1) == p.end && from == p.parent.value+1 && d.startsLine(p):
		return d.splice(from, p.parent.end-1, "")
	case i > 0 && d.commaAfter(siblings[i-1]) >= 0:
		comma = d.commaAfter(siblings[i-1])
		return d.source[:comma] + d.splice(from, p.end, "")[comma+1:]
	}
	return d.splice(from, p.end, "")
}

func (d *Document) splice(from, to int, text string) string {
	return d.source[:from] + d.ended(text) + d.source[to:]
}

// commaAfter is the offset of the comma that follows p, or -1.
func (d *Document) commaAfter(p *part) int {
	if rest := strings.TrimLeft(d.source[p.end:], space); strings.HasPrefix(rest, ",") {
		return len(d.source) - len(rest)
	}
	return -1
}

func (d *Document) beforeSpace(at int) int { return len(strings.TrimRight(d.source[:at], space)) }

func (d *Document) lineStart(at int) int { return strings.LastIndexByte(d.source[:at], '\n') + 1 }

func (d *Document) nextLine(at int) int { return at + strings.IndexByte(d.source[at:], '\n') + 1 }

// margin is the indentation of the line that at is in.
func (d *Document) margin(at int) string {
	line := d.source[d.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Document) startsLine(p *part) bool {
	return d.lineStart(p.start)+len(d.margin(p.start)) == p.start
}
