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
		return []string{d.asBlock(p, yamlText(whole, 0))}
	case len(rest) == 0 && d.format == YAML && p.parent.shape == mapping:
		return []string{d.splice(p.start, p.end, d.member(Path{p.step}, value, "", false))}
	case len(rest) == 0 || p.shape == null:
		return []string{d.splice(p.value, p.end, d.written(whole, d.margin(p.start), d.startsLine(p)))}
	case p.shape == scalar || isIndex != (p.shape == list):
		return nil
	case !p.block:
		return []string{d.inBrackets(p, rest, value)}
	}
	var sources []string
	for _, at := range d.endsOf(p) {
		sources = append(sources, d.splice(at, at, yamlBlock(whole, d.innerMargin(p))))
	}
	return sources
}

// endsOf returns the offsets at which a new last line of a block may belong, the best first.
// Comments after its last entry are about what follows, unless they are indented into that entry.
func (d *Document) endsOf(p *part) []int {
	if p == d.root {
		return []int{p.limit}
	}
	at := d.nextLine(p.end)
	for at < d.lineStart(p.limit) && len(d.margin(at)) > len(d.innerMargin(p)) {
		at = d.nextLine(at)
	}
	return []int{at, d.lineStart(p.limit)}
}

// innerMargin is the indentation of a block's entries.
func (d *Document) innerMargin(p *part) string {
	if len(p.parts) == 0 {
		return ""
	}
	return strings.Repeat(" ", p.parts[0].start-d.lineStart(p.parts[0].start))
}

// asBlock returns the source with lines in place of p's empty value. The comment on p's line stays.
func (d *Document) asBlock(p *part, lines string) string {
	next := d.nextLine(p.end)
	return strings.TrimRight(d.source[:p.value], " \t") + d.source[p.end:next] + d.ended(indented(lines, d.margin(p.start)+"  ")) + d.source[next:]
}

// inBrackets adds a last part to p. One that fills an empty pair of brackets keeps close to
// them, which is how onlyHolds knows that they were there before.
func (d *Document) inBrackets(p *part, rest Path, value any) string {
	if len(p.parts) == 0 {
		inside := p.value + strings.IndexAny(d.source[p.value:], "[{") + 1
		if p == d.root {
			addition := "\n  " + d.member(rest, value, "  ", true)
			if !strings.Contains(d.source[inside:p.end], "\n") {
				addition += "\n"
			}
			return d.splice(inside, inside, addition)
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
