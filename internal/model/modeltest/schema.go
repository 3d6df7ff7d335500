package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
)

// strictSchema can be decoded only from a schema with no list of types, and no true or false for a schema.
type strictSchema struct {
	Type                string
	Ref                 string `json:"$ref"`
	Properties          map[string]strictSchema
	Required            []string
	Items               *strictSchema
	AnyOf, OneOf, AllOf []strictSchema
}

// CheckSchema refuses the schema of a tool's arguments if any provider is known or reported to.
func CheckSchema(written json.RawMessage) error {
	var top strictSchema
	if err := json.Unmarshal(written, &top); err != nil {
		return err
	}
	if top.Type != "object" || top.AnyOf != nil {
		return errors.New("the top must be one object")
	}
	return top.check()
}

func (s strictSchema) check() (err error) {
	switch {
	case s.Ref != "" || s.OneOf != nil || s.AllOf != nil:
		return errors.New("$ref, oneOf and allOf are not supported")
	case s.Type == "object" && s.Properties == nil:
		return errors.New("an object has no properties")
	case s.Type == "array" && s.Items == nil:
		return errors.New("an array has no items")
	case s.Items != nil:
		err = s.Items.check()
	}
	for _, name := range s.Required {
		if _, ok := s.Properties[name]; s.Properties != nil && !ok {
			return fmt.Errorf("the required property %s is not defined", name)
		}
	}
	for _, property := range s.Properties {
		err = errors.Join(err, property.check())
	}
	for _, choice := range s.AnyOf {
		err = errors.Join(err, choice.check())
	}
	return err
}
