package layout

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"aerie/internal/change/json5"
)

func (d *Document) outlineJSON() error {
	source, name := d.source, "JSON"
	var origins map[int]int
	if d.format == JSON5 {
		source, origins = json5.Respell(d.source)
		name = "JSON5"
	}
	top, err := hujson.Parse([]byte(source))
	if err != nil { // the parser's own words may quote a secret
		return errors.New("it is not valid " + name)
	}
	if d.root = jsonPart(nil, "", top.StartOffset, top); d.root.shape != mapping && d.format != JSONList {
		return errors.New("it is no JSON object")
	}
	if d.format == JSON5 {
		d.root.moveTo(origins)
	}
	top.Standardize()
	decoder := json.NewDecoder(strings.NewReader(top.String()))
	decoder.UseNumber()
	return decoder.Decode(&d.values)
}

func jsonPart(parent *part, step string, start int, v hujson.Value) *part {
	p := &part{parent: parent, step: step, start: start, value: v.StartOffset, end: v.EndOffset}
	switch v := v.Value.(type) {
	case *hujson.Object:
		p.shape = mapping
		for _, member := range v.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			p.parts = append(p.parts, jsonPart(p, name.String(), member.Name.StartOffset, member.Value))
		}
	case *hujson.Array:
		p.shape = list
		for i, item := range v.Elements {
			p.parts = append(p.parts, jsonPart(p, Index(i), item.StartOffset, item))
		}
	case hujson.Literal:
		if v.Kind() == 'n' {
			p.shape = null
		}
	}
	return p
}

// jsonText writes value on one line if unit is empty. Its later lines start with margin.
func jsonText(value any, margin, unit string) string {
	if raw, isWritten := value.(json.RawMessage); isWritten {
		return string(raw)
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if unit != "" {
		encoder.SetIndent(margin, unit)
	}
	_ = encoder.Encode(value) // what cannot be encoded fails the check of the edit
	return strings.TrimSuffix(b.String(), "\n")
}

// moveTo turns the offsets of p and its parts into those of the source.
func (p *part) moveTo(origins map[int]int) {
	p.start, p.value, p.end = origins[p.start], origins[p.value], origins[p.end]
	for _, child := range p.parts {
		child.moveTo(origins)
	}
}
