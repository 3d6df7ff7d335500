package check

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Schema has those keywords of a JSON Schema by which agents refuse their settings. It is checked here, and not
// by a library, since a card must name every key that is at fault, and may quote no value.
type Schema struct {
	// Never is the schema false, which nothing fits.
	Never bool `json:"-"`
	// Type names the types that are allowed. If it is empty, any is.
	Type                               Types
	Const, Default                     json.RawMessage
	Enum                               []json.RawMessage
	Pattern                            string
	Minimum, ExclusiveMinimum, Maximum *float64
	MinLength                          int
	Properties                         map[string]*Schema
	Required                           []string
	AdditionalProperties, Items        *Schema
	AnyOf, OneOf                       []*Schema
}

// UnmarshalJSON also takes true and false. The list that describes a tuple allows anything.
func (s *Schema) UnmarshalJSON(data []byte) error {
	type keywords Schema
	if s.Never = string(data) == "false"; data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*keywords)(s))
}

// Types is written as one name or as a list.
type Types []string

// UnmarshalJSON takes both.
func (t *Types) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// Mismatch is one place where settings do not fit their schema.
type Mismatch struct {
	// Key is a path with dots, and Says the rest of a sentence about it.
	Key, Says string
	// Unlisted says that it is a key or a value that the schema does not list, and that a later version may know.
	Unlisted bool
}

// Mismatches returns where a JSON or JSON5 file does not fit a schema. A file that does not parse has none.
func Mismatches(ctx context.Context, path change.Path, source string, schema *Schema) []Mismatch {
	t, _ := treeOf(ctx, settingsFormat(path), source) // Another check tells of its syntax.
	return schema.mismatches("", t.root)
}

// jsonType names a value's type as a schema does.
func (v *value) jsonType() string {
	switch {
	case v.kind == yaml.MappingNode:
		return "object"
	case v.kind == yaml.SequenceNode:
		return "array"
	case strings.HasSuffix(v.reading, quoted):
		return "string"
	case v.text == "true" || v.text == "false":
		return "boolean"
	case v.text == "null":
		return "null"
	}
	return "number"
}

var typeWords = map[string]string{
	"object": "a {…} of keys", "array": "a […] list", "string": "text in quotes", "boolean": "true or false", "null": "null", "number": "a number", "integer": "a whole number",
}

func (s *Schema) mismatches(key string, v *value) (found []Mismatch) {
	// What takes the place of an include is not known here.
	if s == nil || v == nil || v.at("$include") != nil {
		return nil
	}
	if says, unlisted := s.refusal(v); says != "" {
		return []Mismatch{{key, says, unlisted}}
	}
	below := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	for _, name := range s.Required {
		if property := s.Properties[name]; v.kind == yaml.MappingNode && v.at(name) == nil && (property == nil || property.Default == nil) {
			found = append(found, Mismatch{Key: below(name), Says: "is missing"})
		}
	}
	for _, name := range v.keys {
		property, listed := s.Properties[name]
		if !listed {
			property = s.AdditionalProperties
		}
		found = append(found, property.mismatches(below(name), v.fields[name])...)
	}
	for i, item := range v.items {
		found = append(found, s.Items.mismatches(below(strconv.Itoa(i)), item)...)
	}
	return append(found, nearest(slices.Concat(s.AnyOf, s.OneOf), key, v)...)
}

// nearest returns the mismatches of the form that a value most likely was meant to have.
func nearest(forms []*Schema, key string, v *value) (fewest []Mismatch) {
	least := 0
	for i, form := range forms {
		found := form.mismatches(key, v)
		distance := len(found)
		if distance > 0 && found[0].Key == key && !found[0].Unlisted { // It is not even of that type.
			distance = mostValues
		}
		if i == 0 || distance < least {
			fewest, least = found, distance
		}
	}
	return fewest
}

// refusal judges a value without its keys and items.
func (s *Schema) refusal(v *value) (says string, unlisted bool) {
	kind := v.jsonType()
	number, _ := strconv.ParseFloat(v.text, 64) // It counts only for a number.
	isWhole := kind == "number" && number == float64(int64(number))
	allowed := s.Enum
	if s.Const != nil {
		allowed = []json.RawMessage{s.Const}
	}
	switch {
	case s.Never:
		return "is not a key that it knows", true
	case len(s.Type) > 0 && !slices.Contains(s.Type, kind) && (!isWhole || !slices.Contains(s.Type, "integer")):
		var wanted []string
		for _, name := range s.Type {
			wanted = append(wanted, typeWords[name])
		}
		return fmt.Sprintf("must be %s, not %s", text.List(wanted, "or"), typeWords[kind]), false
	case kind == "string" && strings.Contains(v.text, "${"): // The agent fills in a variable first.
	case allowed != nil && !slices.ContainsFunc(allowed, v.is):
		return "must be " + text.Clip(strings.Trim(fmt.Sprintf("%s", allowed), "[]"), 200) + map[bool]string{true: " (one of these)"}[len(allowed) > 1], true
	case kind == "string" && (len(v.text) < s.MinLength || !fits(s.Pattern, v.text)):
		return "is empty, or is not of the form that it needs", false
	case kind == "number" && ((s.Minimum != nil && number < *s.Minimum) || (s.ExclusiveMinimum != nil && number <= *s.ExclusiveMinimum) || (s.Maximum != nil && number > *s.Maximum)):
		return "is outside the range that it takes", false
	}
	return "", false
}

func (v *value) is(written json.RawMessage) bool {
	var s string
	if v.jsonType() == "string" {
		return json.Unmarshal(written, &s) == nil && s == v.text
	}
	return v.kind == yaml.ScalarNode && string(written) == v.text
}

// fits passes a pattern that only JavaScript can read.
func fits(pattern, s string) bool {
	matches, err := regexp.MatchString(pattern, s)
	return matches || err != nil
}
