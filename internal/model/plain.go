package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// maxReferences bounds how many references of one schema are written out, since a few
// definitions that each use the next twice would otherwise fill any window.
const maxReferences = 200

// plainSchema rewrites the schema of a tool's arguments in the form that the strictest servers take.
// It has no lists of types, no references and no true or false in place of a schema. Every object has
// properties and every array has items, and the top is one object.
//
// An argument that may be left out loses its null. One that is required keeps it if keepNull is
// set, since null may then be the only way to give no value.
func plainSchema(written json.RawMessage, keepNull bool) json.RawMessage {
	r := rewriter{root: written, keepNull: keepNull}
	whole := r.expand(schema{Ref: "#"}, nil)
	top := schema{Type: types{"object"}, Properties: properties{}}
	// Where the top is a choice of objects, the model is offered the arguments of them all.
	for _, choice := range whole.AnyOf {
		for _, p := range choice.Properties {
			if top.Properties.index(p.name) < 0 {
				top.Properties = append(top.Properties, property{name: p.name})
			}
			either := &top.Properties[top.Properties.index(p.name)].schema
			either.AnyOf = append(either.AnyOf, p.schema)
		}
	}
	top.merge(schema{keywords: keywords{Description: whole.Description}, Properties: whole.Properties, Required: whole.Required, Additional: whole.Additional})
	return encode(r.plain(top, false))
}

type rewriter struct {
	root       json.RawMessage
	keepNull   bool
	references int
}

// expand returns s with its references and its allOf written out, at every depth. within lists the
// references that s is inside of. One that comes up again, or leads nowhere, allows any value.
func (r *rewriter) expand(s schema, within []string) schema {
	var out schema
	if s.Ref != "" && !slices.Contains(within, s.Ref) && r.references < maxReferences {
		r.references++
		out = r.expand(r.lookUp(s.Ref), append(slices.Clip(within), s.Ref))
	}
	for _, part := range s.AllOf {
		out.merge(r.expand(part, within))
	}
	for i, p := range s.Properties {
		s.Properties[i].schema = r.expand(p.schema, within)
	}
	s.AnyOf = slices.Concat(s.AnyOf, s.OneOf)
	for i, choice := range s.AnyOf {
		s.AnyOf[i] = r.expand(choice, within)
	}
	if items := cmp.Or(s.PrefixItems, s.Items); items != nil {
		s.Items = new(r.expand(*items, within))
	}
	if s.Patterns != nil {
		s.Additional = encode(true)
	} else if isObject(string(s.Additional)) {
		s.Additional = encode(r.plain(r.expand(readSchema(s.Additional), within), true))
	}
	if s.Const != nil {
		s.Enum = []json.RawMessage{s.Const}
	}
	out.merge(s)
	return out
}

// lookUp follows a JSON pointer, such as #/$defs/Place, from the top of the schema.
func (r *rewriter) lookUp(ref string) schema {
	path := strings.Split(ref, "/")
	if path[0] != "#" {
		return schema{}
	}
	at := r.root
	for _, key := range path[1:] {
		at = maps.Collect(members(at))[strings.NewReplacer("~1", "/", "~0", "~").Replace(key)]
	}
	return readSchema(at)
}

// plain gives an expanded schema, and all within it, one type or else a choice of schemas.
func (r *rewriter) plain(s schema, needsNull bool) schema {
	if len(s.Type) > 1 && len(s.AnyOf) == 0 {
		for _, name := range s.Type {
			s.AnyOf = append(s.AnyOf, s.as(name))
		}
		s = schema{keywords: s.keywords, AnyOf: s.AnyOf}
	}
	if len(s.Type) > 1 {
		s.Type = nil
	}
	if string(s.Default) == "null" {
		s.Default = nil
	}
	if len(s.AnyOf) > 1 && (!needsNull || !r.keepNull) {
		s.AnyOf = slices.DeleteFunc(s.AnyOf, func(choice schema) bool { return slices.Equal(choice.Type, types{"null"}) })
	}
	if len(s.AnyOf) == 1 {
		only := s.AnyOf[0]
		s.AnyOf = nil
		only.merge(s)
		return r.plain(only, needsNull)
	}
	for i, choice := range s.AnyOf {
		s.AnyOf[i] = r.plain(choice, needsNull)
	}
	if s.Type == nil && s.Properties != nil {
		s.Type = types{"object"}
	}
	if slices.Contains(s.Type, "object") && s.Properties == nil {
		s.Properties = properties{}
		if s.Additional == nil { // llama.cpp would otherwise let the model write only {}.
			s.Additional = encode(true)
		}
	}
	for _, name := range s.Required {
		if s.Properties != nil && s.Properties.index(name) < 0 {
			s.Properties = append(s.Properties, property{name: name})
		}
	}
	for i, p := range s.Properties {
		s.Properties[i].schema = r.plain(p.schema, slices.Contains(s.Required, p.name))
	}
	if s.Items != nil || slices.Contains(s.Type, "array") {
		s.Items = new(r.plain(*cmp.Or(s.Items, &schema{}), true))
	}
	return s
}

// as returns what s says of the values of one of its types.
func (s schema) as(name string) schema {
	one := schema{Type: types{name}}
	switch name {
	case "null":
	case "object":
		one.Properties, one.Required, one.Additional = s.Properties, s.Required, s.Additional
	case "array":
		one.Items = s.Items
	default:
		one.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(value json.RawMessage) bool { return string(value) == "null" })
	}
	return one
}

// merge adds what another schema says. Where both speak of one thing, the other wins.
func (s *schema) merge(other schema) {
	_ = json.Unmarshal(encode(other.keywords), &s.keywords) // It has just been encoded.
	s.Type, s.Enum, s.AnyOf = orElse(other.Type, s.Type), orElse(other.Enum, s.Enum), orElse(other.AnyOf, s.AnyOf)
	s.Items, s.Additional = cmp.Or(other.Items, s.Items), orElse(other.Additional, s.Additional)
	if s.Properties == nil && other.Properties != nil {
		s.Properties = properties{}
	}
	for _, p := range other.Properties {
		i := s.Properties.index(p.name)
		if i < 0 {
			s.Properties = append(s.Properties, p)
			continue
		}
		s.Properties[i].schema.merge(p.schema)
	}
	for _, name := range other.Required {
		if !slices.Contains(s.Required, name) {
			s.Required = append(s.Required, name)
		}
	}
}

func orElse[S ~[]E, E any](first, second S) S {
	if len(first) > 0 {
		return first
	}
	return second
}
