package layout

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Entries are new entries of a YAML list or mapping, in both of the forms that a file may need.
type Entries struct {
	// Lines are whole lines with no margin, and may have comments. Inline is the same for use in brackets.
	Lines, Inline string
}

// Prepend puts entries at the top of the list or mapping at path, and makes that if it is missing.
func (d *Document) Prepend(path Path, e Entries) error {
	want, err := d.joined(path, e, true)
	if err != nil {
		return err
	}
	return d.adopt(d.atTop(path, e), d.changesOnly(path, want))
}

// Append puts entries at the end of the list at path. In brackets, or where the last item would change by that, it prepends them.
func (d *Document) Append(path Path, e Entries) error {
	want, err := d.joined(path, e, false)
	if err != nil {
		return err
	}
	var sources []string
	if p, rest := d.find(path); len(rest) == 0 && p.block {
		for _, at := range d.endsOf(p) {
			sources = append(sources, d.withLines(p, at, e.Lines))
		}
	}
	if d.adopt(sources, d.changesOnly(path, want)) == nil {
		return nil
	}
	return d.Prepend(path, e)
}

// Put gives the key at path a value that is written on one line. The comments in an earlier value stay, below it.
func (d *Document) Put(path Path, written string) error {
	parent, key := path[:len(path)-1], path[len(path)-1:]
	entry := key[0] + ": " + written
	p, rest := d.find(path)
	switch {
	case len(rest) > 0:
		return d.Prepend(parent, Entries{Lines: entry + "\n", Inline: entry})
	case len(p.parts) > 0 && !p.parent.block: // There is no line for its comments to stay on.
		return errUnsafe
	}
	_, parsed, err := parseYAML(entry)
	if err != nil {
		return err
	}
	next := d.nextLine(p.end)
	source := d.source[:p.start] + entry + d.source[p.end:next] + d.ended(d.comments(p.start, p.end, d.margin(p.start)+"  ")) + d.source[next:]
	return d.adopt([]string{source}, d.changesOnly(path, at(parsed, key)))
}

// Respell puts a value that is written on one line in place of the list's item at path.
func (d *Document) Respell(path Path, written string) error {
	p, rest := d.find(path)
	_, parsed, err := parseYAML(written)
	if err != nil || len(rest) > 0 {
		return errUnsafe
	}
	old := strings.TrimLeft(d.source[p.start:p.end], "- \t")
	return d.adopt([]string{d.splice(p.end-len(old), p.end, written)}, d.changesOnly(path, parsed))
}

// Cut takes out the lines of the entry at path, and leaves their comments. If note is set, it stands above those.
func (d *Document) Cut(path Path, note string) error {
	p, rest := d.find(path)
	if len(rest) > 0 || !p.parent.block {
		return errUnsafe
	}
	from, to, margin := d.lineStart(p.start), d.nextLine(p.end), d.margin(p.start)
	return d.adopt([]string{d.splice(from, to, indented(note, margin)+d.comments(from, to, margin))}, d.removesOnly(path))
}

// DropComments takes these comments out of the block at path, and leaves no two blank lines in a row there.
func (d *Document) DropComments(path Path, comments []string) error {
	p, _ := d.find(path)
	kept, wasBlank := "", false
	for line := range strings.Lines(d.source[p.start:p.limit]) {
		words := strings.TrimSpace(line)
		if !slices.Contains(comments, words) && (words != "" || !wasBlank) {
			kept, wasBlank = kept+line, words == ""
		}
	}
	return d.adopt([]string{d.source[:p.start] + kept + d.source[p.limit:]}, func(after any) bool { return reflect.DeepEqual(d.values, after) })
}

// InsertAbove puts the lines of a new key above another key of the top mapping, and above that one's comments.
// If there is no such key, they go at the end.
func (d *Document) InsertAbove(other, key, lines string) error {
	_, parsed, err := parseYAML(lines)
	if err != nil {
		return err
	}
	start := d.root.limit
	if p, rest := d.find(Path{other}); len(rest) == 0 {
		start = d.lineStart(p.start)
		for start > 0 && strings.HasPrefix(d.source[d.lineStart(start-1):], d.margin(p.start)+"#") {
			start = d.lineStart(start - 1)
		}
	}
	return d.adopt([]string{d.withLines(d.root, start, lines)}, d.changesOnly(Path{key}, parsed[key]))
}

// joined returns the value at path with the entries added.
func (d *Document) joined(path Path, e Entries, first bool) (any, error) {
	_, parsed, err := parseYAML("new:\n" + indented(e.Lines, " "))
	if err != nil {
		return nil, err
	}
	old := at(d.values, path)
	oldItems, wasList := old.([]any)
	oldFields, wasMapping := old.(map[string]any)
	newItems, isList := parsed["new"].([]any)
	newFields, isMapping := parsed["new"].(map[string]any)
	switch {
	case old == nil:
		return parsed["new"], nil
	case wasMapping && isMapping:
		maps.Copy(newFields, oldFields)
		return newFields, nil
	case wasList && isList && first:
		return slices.Concat(newItems, oldItems), nil
	case wasList && isList:
		return slices.Concat(oldItems, newItems), nil
	}
	return nil, errors.New("it holds another kind of value there")
}

// atTop returns the source with the entries first under path, if there is a way to write that.
// A new key of the top mapping goes at the end of the file.
func (d *Document) atTop(path Path, e Entries) []string {
	p, rest := d.find(path)
	for _, key := range slices.Backward(rest) {
		e = Entries{Lines: key + ":\n" + indented(e.Lines, "  ")}
	}
	switch {
	case p == d.root:
		return []string{d.withLines(p, p.limit, e.Lines)}
	case len(p.parts) == 0 && p.parent.block:
		return []string{d.asBlock(p, e.Lines)}
	case p.block:
		return []string{d.withLines(p, d.nextLine(p.start), e.Lines)}
	case p.shape == list || p.shape == mapping:
		inside := p.value + strings.IndexAny(d.source[p.value:], "[{") + 1
		return []string{d.splice(inside, inside, e.Inline+", ")}
	}
	return nil
}

// withLines returns the source with lines of the block p at an offset. They are indented as its first entry is.
func (d *Document) withLines(p *part, at int, lines string) string {
	if p.shape == list {
		afterDash := d.source[p.parts[0].start+1:]
		extra := strings.Repeat(" ", max(len(afterDash)-len(strings.TrimLeft(afterDash, " "))-1, 0))
		lines = strings.NewReplacer("\n- ", "\n- "+extra, "\n ", "\n "+extra).Replace("\n" + lines)[1:]
	}
	source := d.splice(at, at, indented(lines, d.innerMargin(p)))
	if at == len(d.source) { // The new last line keeps its own end.
		source += d.lent
	}
	return source
}

// comments returns those between two offsets, each on a line of its own.
func (d *Document) comments(from, to int, margin string) (lines string) {
	for _, word := range token().FindAllString(d.source[from:to], -1) {
		if word[0] == '#' {
			lines += margin + strings.TrimSpace(word) + "\n"
		}
	}
	return lines
}
