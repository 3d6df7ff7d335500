// Package layout edits a JSON, JSON5 or YAML file as text, so that its comments, order, indentation,
// line ends and byte order mark stay as they were. No edit is taken on trust: the result is
// parsed again, and must differ from the source in the one value that was named.
// Start reading at layout.go. lines.go has the edits that take YAML as the caller has written it.
package layout

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change/text"
)

// Format is the syntax of a file.
type Format int

// JSON may have comments and trailing commas, but nothing else of JSON5. What is added to
// a JSON5 file is written as JSON. JSONList is JSON whose top is a list.
const (
	JSON Format = iota
	YAML
	JSON5
	JSONList
)

// Path leads to a value. Each step is a mapping's key, or a list's index as Index gives it.
type Path []string

// To returns a longer path.
func (p Path) To(steps ...string) Path { return slices.Concat(p, steps) }

var errUnsafe = errors.New("it is laid out so that the edit would change something else")

// Document is a parsed file. An edit that fails leaves it as it was.
type Document struct {
	format Format
	// The file is bom + source, less the line end that was lent to its last line.
	bom, source, lent string
	root              *part
	values            any
}

type shape int

const (
	scalar shape = iota
	null
	mapping
	list
)

// part is where a value lies in the source. start is at its key or dash, if it has one.
type part struct {
	step              string
	start, value, end int
	// limit is where the next part starts, in YAML.
	limit int
	shape shape
	// block is set if indentation holds its parts together, and not brackets.
	block  bool
	parent *part
	parts  []*part
}

// Parse reads a file. An empty one is an empty mapping, or an empty JSONList.
func Parse(format Format, file string) (*Document, error) {
	source := strings.TrimPrefix(file, "\uFEFF")
	d := &Document{format: format, bom: file[:len(file)-len(source)], source: source}
	if format != YAML {
		if blank := strings.TrimSpace(source) == ""; blank && format == JSONList {
			d.source = d.ended("[]\n")
		} else if blank {
			d.source = "{}\n"
		}
		return d, d.outlineJSON()
	}
	if source != "" && !strings.HasSuffix(source, "\n") {
		d.lent = d.ended("\n")
		d.source += d.lent
	}
	return d, d.outlineYAML()
}

// String returns the file.
func (d *Document) String() string { return d.bom + strings.TrimSuffix(d.source, d.lent) }

// Values returns the document as plain maps, lists and scalars. They are its own, so it must not be used after they are changed.
func (d *Document) Values() any { return d.values }

// Has reports whether there is a value at path, other than null.
func (d *Document) Has(path Path) bool { return at(d.values, path) != nil }

// Len is the length of the list at path, or 0 if there is none.
func (d *Document) Len(path Path) int {
	items, _ := at(d.values, path).([]any)
	return len(items)
}

// Text is the string at path, or "" if there is none.
func (d *Document) Text(path Path) string {
	s, _ := at(d.values, path).(string)
	return s
}

// Texts is the strings of the list at path. Any other item is "".
func (d *Document) Texts(path Path) (texts []string) {
	for i := range d.Len(path) {
		texts = append(texts, d.Text(path.To(Index(i))))
	}
	return texts
}

// Keys is the sorted keys of the mapping at path.
func (d *Document) Keys(path Path) []string {
	fields, _ := at(d.values, path).(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

// Number is the whole number at path, or 0 if there is none.
func (d *Document) Number(path Path) int {
	n, _ := strconv.Atoi(fmt.Sprint(at(d.values, path)))
	return n
}

// Is reports whether the value at path is that boolean.
func (d *Document) Is(path Path, want bool) bool { return at(d.values, path) == want }

// Lists reports whether the list at path has this value among its items.
func (d *Document) Lists(path Path, value any) bool {
	items, _ := at(d.values, path).([]any)
	want, err := d.decoded(path, value)
	return err == nil && slices.ContainsFunc(items, func(item any) bool { return reflect.DeepEqual(item, want) })
}

// decoded returns value as it would be read back from path.
func (d *Document) decoded(path Path, value any) (any, error) {
	parsed, err := Parse(d.format, Snippet(d.format, path, value))
	return at(parsed.values, firstItems(path)), err
}

// Set puts value at path, and makes what leads there. The index after a list's last appends.
// A json.RawMessage is written as it is spelled.
func (d *Document) Set(path Path, value any) error {
	want, err := d.decoded(path, value)
	if err != nil {
		return err
	}
	if reflect.DeepEqual(at(d.values, path), want) {
		return nil
	}
	p, rest := d.find(path)
	return d.adopt(d.placings(p, rest, value), d.changesOnly(path, want))
}

// changesOnly returns a test that an edit has put want at path, and has left every other value as it was.
func (d *Document) changesOnly(path Path, want any) func(after any) bool {
	return func(after any) bool {
		return reflect.DeepEqual(at(after, path), want) && reflect.DeepEqual(pruned(d.values, path, true), pruned(after, path, true))
	}
}

// Insert puts value before item i of a list in brackets, or after its last.
func (d *Document) Insert(path Path, i int, value any) error {
	length := d.Len(path)
	next, rest := d.find(path.To(Index(i)))
	if len(rest) > 0 {
		return d.Set(path.To(Index(i)), value)
	}
	gap := d.source[d.beforeSpace(next.start):next.start]
	item := d.written(value, d.margin(next.start), d.startsLine(next))
	return d.adopt([]string{d.splice(next.start, next.start, item+","+text.ToLF(gap))}, func(after any) bool {
		items, _ := at(after, path).([]any)
		return len(items) == length+1
	})
}

// Remove takes out the value at path, with the levels that were there only to hold it.
func (d *Document) Remove(path Path) error {
	if !d.Has(path) {
		return nil
	}
	p, rest := d.find(path)
	if len(rest) > 0 { // it comes by way of an alias
		return errUnsafe
	}
	for d.onlyHolds(p.parent) {
		p = p.parent
	}
	return d.adopt([]string{d.without(p)}, d.removesOnly(path))
}

// removesOnly is changesOnly for an edit that takes out the value at path.
func (d *Document) removesOnly(path Path) func(after any) bool {
	return func(after any) bool {
		return reflect.DeepEqual(pruned(d.values, path, true), pruned(after, path[:len(path)-1], false))
	}
}

// Snippet is a file that holds only value at path.
func Snippet(format Format, path Path, value any) string {
	if format != YAML {
		return jsonText(nested(path, value), "", "  ") + "\n"
	}
	return yamlBlock(nested(path, value), "")
}

// find returns the last part on the way to path, and the steps that are left.
func (d *Document) find(path Path) (*part, Path) {
	p := d.root
	for ; len(path) > 0; path = path[1:] {
		i := slices.IndexFunc(p.parts, func(child *part) bool { return child.step == path[0] })
		if i < 0 {
			break
		}
		p = p.parts[i]
	}
	return p, path
}

// adopt takes the first of the sources that parses to the right values.
func (d *Document) adopt(sources []string, right func(after any) bool) error {
	for _, source := range sources {
		if after, err := Parse(d.format, d.bom+strings.TrimSuffix(source, d.lent)); err == nil && right(after.values) {
			*d = *after
			return nil
		}
	}
	return errUnsafe
}

// ended gives new text the file's line ends.
func (d *Document) ended(s string) string {
	if text.UsesCRLF(d.source) {
		return text.ToCRLF(s)
	}
	return s
}
