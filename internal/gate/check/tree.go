package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
)

// Limits on a file as it is read, since a few aliases can expand to gigabytes.
const (
	mostValues   = 200_000
	mostExpanded = 4 << 20
	longestKey   = 256
)

// value is a part of a YAML or JSON file as its program reads it. Nil is no value.
type value struct {
	kind yaml.Kind
	text string
	// The readings hold a scalar's tag and whether it is quoted, and those of the value's
	// key: parsers disagree on what a bare word such as no or 010 means.
	reading, keyReading string
	items               []*value
	keys                []string
	fields              map[string]*value
}

func (v *value) at(path ...string) *value {
	for _, key := range path {
		if v != nil {
			v = v.fields[key]
		}
	}
	return v
}

func (v *value) set(key string, field *value) {
	if v.fields == nil {
		v.fields = map[string]*value{}
	}
	if v.fields[key] == nil {
		v.keys = append(v.keys, key)
	}
	v.fields[key] = field
}

// tree is one side of a file.
type tree struct {
	root *value
	// doubt says why another parser might read the file otherwise.
	doubt         string
	values, bytes int
}

var json5Names []string

// RegisterJSON5 has files of this name read as JSON5, though it ends in .json. The package that knows the agents calls it from an init function.
func RegisterJSON5(name string) { json5Names = append(json5Names, name) }

// settingsFormat returns "JSON", "JSON5", "TOML", "YAML" or "".
func settingsFormat(path change.Path) string {
	for _, spelling := range path.Spellings() {
		switch strings.ToLower(filepath.Ext(spelling)) {
		case ".json5", ".jsonc":
			return "JSON5"
		case ".toml":
			return "TOML"
		case ".json":
			if slices.Contains(json5Names, filepath.Base(spelling)) {
				return "JSON5"
			}
			return "JSON"
		case ".yaml", ".yml":
			return "YAML"
		}
	}
	return ""
}

var errSyntax = errors.New("it does not parse")

// readTree leaves the root nil after an error.
func readTree(format, source string) (t tree, err error) {
	source = strings.TrimPrefix(source, bom)
	if convert := asJSON[format]; convert != nil && strings.TrimSpace(source) != "" {
		converted, fault := convert(source)
		if fault != nil {
			return t, errSyntax
		}
		format, source = "JSON", converted
	}
	var node *yaml.Node
	switch {
	case strings.TrimSpace(source) == "":
	case format == "JSON" && jsonFault(source) == nil:
		decoder := json.NewDecoder(strings.NewReader(source))
		decoder.UseNumber()
		node, err = jsonNode(decoder)
	case format == "YAML":
		node, err = t.yamlNode(source)
	default:
		err = errSyntax
	}
	if node != nil && err == nil {
		t.root, err = t.resolve(node, 0)
	}
	return t, err
}

func (t *tree) yamlNode(source string) (*yaml.Node, error) {
	documents, fault := yamlDocuments(source)
	if fault != nil {
		return nil, errSyntax
	}
	if strings.Contains("\n"+source, "\n%") {
		t.doubt = "it has a directive"
	}
	if len(documents) > 1 {
		t.doubt = "it has several documents"
	}
	if len(documents) == 0 || len(documents[0].Content) == 0 {
		return nil, nil
	}
	return documents[0].Content[0], nil
}

// jsonNode goes by tokens, since Unmarshal would lose a repeated key and the keys' order.
func jsonNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: token}, nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := jsonNode(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err := decoder.Token()
		return node, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}

var coreTags = []string{"", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge", "!!timestamp"}

// resolve copies node with its aliases and merge keys expanded.
func (t *tree) resolve(node *yaml.Node, depth int) (*value, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	t.values, t.bytes = t.values+1, t.bytes+len(node.Value)
	if t.values > mostValues || t.bytes > mostExpanded || depth > change.MaxDepth {
		return nil, fmt.Errorf("it expands past the limit of %d values, %d MiB or %d levels", mostValues, mostExpanded>>20, change.MaxDepth)
	}
	if !slices.Contains(coreTags, node.Tag) {
		t.doubt = "it has a custom tag"
	}
	v := &value{kind: node.Kind, text: node.Value, reading: node.Tag}
	if node.Kind == yaml.ScalarNode && node.Style&^yaml.FlowStyle != 0 {
		v.reading += quoted
	}
	for _, child := range node.Content {
		item, err := t.resolve(child, depth+1)
		if err != nil {
			return nil, err
		}
		v.items = append(v.items, item)
	}
	if node.Kind == yaml.MappingNode {
		if err := t.pair(v); err != nil {
			return nil, err
		}
	}
	return v, nil
}

const quoted = " quoted"

// pair turns a mapping's items, which are its keys and values by turns, into fields.
func (t *tree) pair(v *value) error {
	var merged []*value
	seen := map[string]bool{}
	for pair := range slices.Chunk(v.items, 2) {
		key, field := pair[0], pair[1]
		if key.kind != yaml.ScalarNode || len(key.text) > longestKey {
			return fmt.Errorf("it has a key that is not a text of at most %d bytes", longestKey)
		}
		if seen[key.text] {
			t.doubt = "it repeats a key"
		}
		seen[key.text] = true
		switch {
		case !strings.HasPrefix(key.reading, "!!merge"):
			field.keyReading = key.reading
			v.set(key.text, field)
		case field.kind == yaml.SequenceNode:
			merged = append(merged, field.items...)
		default:
			merged = append(merged, field)
		}
	}
	v.items = nil
	for _, from := range merged {
		if from.kind != yaml.MappingNode {
			return errors.New("it merges something that is not a mapping")
		}
		for _, key := range from.keys {
			if v.fields[key] == nil {
				v.set(key, from.fields[key])
			}
		}
	}
	return nil
}
