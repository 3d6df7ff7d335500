package model

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
)

// schema is the part of JSON Schema that servers of models have in common. Other keywords are
// dropped as it is read. That is safe, since each tool checks its arguments itself.
type schema struct {
	Type types `json:"type,omitempty"`
	keywords
	Enum       []json.RawMessage `json:"enum,omitempty"`
	Properties properties        `json:"properties,omitzero"`
	Required   []string          `json:"required,omitempty"`
	Additional json.RawMessage   `json:"additionalProperties,omitempty"`
	Items      *schema           `json:"items,omitempty"`
	AnyOf      []schema          `json:"anyOf,omitempty"`

	// These are read, and then said with the keywords above.
	Ref         string          `json:"$ref,omitempty"`
	Const       json.RawMessage `json:"const,omitempty"`
	AllOf       []schema        `json:"allOf,omitempty"`
	OneOf       []schema        `json:"oneOf,omitempty"`
	PrefixItems *schema         `json:"prefixItems,omitempty"`
	Patterns    json.RawMessage `json:"patternProperties,omitempty"`
}

// keywords are those that hold no schema, and are passed on as they are.
type keywords struct {
	Description      string          `json:"description,omitempty"`
	Default          json.RawMessage `json:"default,omitempty"`
	Format           string          `json:"format,omitempty"`
	Pattern          string          `json:"pattern,omitempty"`
	Minimum          json.Number     `json:"minimum,omitempty"`
	Maximum          json.Number     `json:"maximum,omitempty"`
	ExclusiveMinimum json.Number     `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum json.Number     `json:"exclusiveMaximum,omitempty"`
	MinLength        json.Number     `json:"minLength,omitempty"`
	MaxLength        json.Number     `json:"maxLength,omitempty"`
	MinItems         json.Number     `json:"minItems,omitempty"`
	MaxItems         json.Number     `json:"maxItems,omitempty"`
}

// readSchema never fails. A keyword whose value has another form than the usual one is left
// out, as are true and false. A list, as of a tuple's items, is read as a choice.
func readSchema(written json.RawMessage) schema {
	type fields schema // This type has no UnmarshalJSON, which would call this function again.
	var s schema
	if bytes.HasPrefix(written, []byte("[")) {
		_ = json.Unmarshal(written, &s.AnyOf)
	} else {
		_ = json.Unmarshal(written, (*fields)(&s))
	}
	return s
}

func (s *schema) UnmarshalJSON(written []byte) error {
	*s = readSchema(written)
	return nil
}

// types is read from one name or a list of them. It is written once it holds only one.
type types []string

func (t *types) UnmarshalJSON(written []byte) error {
	var one string
	if json.Unmarshal(written, (*[]string)(t)) != nil && json.Unmarshal(written, &one) == nil {
		*t = types{one}
	}
	return nil
}

func (t types) MarshalJSON() ([]byte, error) { return json.Marshal(t[0]) }

// properties keep their order, since some servers make the model write its arguments in it.
type properties []property

type property struct {
	name   string
	schema schema
}

func (p properties) index(name string) int {
	return slices.IndexFunc(p, func(one property) bool { return one.name == name })
}

func (p *properties) UnmarshalJSON(written []byte) error {
	*p = properties{}
	for name, value := range members(written) {
		if string(value) != "false" {
			*p = append(*p, property{name, readSchema(value)})
		}
	}
	return nil
}

func (p properties) MarshalJSON() ([]byte, error) {
	var pairs [][]byte
	for _, one := range p {
		pairs = append(pairs, slices.Concat(encode(one.name), []byte(":"), encode(one.schema)))
	}
	return slices.Concat([]byte("{"), bytes.Join(pairs, []byte(",")), []byte("}")), nil
}

// members yields the names and values of a JSON object, or the indexes and values of an array, in their order.
func members(written json.RawMessage) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(written))
		opening, _ := decoder.Token() // What is not JSON has no members.
		for i := 0; decoder.More(); i++ {
			name := strconv.Itoa(i)
			if opening == json.Delim('{') {
				key, _ := decoder.Token() // After an error here, Decode fails too.
				name, _ = key.(string)
			}
			var value json.RawMessage
			if decoder.Decode(&value) != nil || !yield(name, value) {
				return
			}
		}
	}
}
