package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"aerie/internal/change"
)

// NewTool makes a tool whose arguments are the struct In. A field's `jsonschema` tag describes
// it, and one without omitempty is required. It panics if In has no JSON Schema.
func NewTool[In any](name, description string, readOnly bool, run func(context.Context, In) (string, error)) Tool {
	schema, err := schemaFor[In]()
	if err != nil {
		panic(fmt.Sprintf("the tool %s: %v", name, err))
	}
	return Tool{Name: name, Description: description, Schema: slices.Clone(schema.plain), ReadOnly: readOnly, Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
		in, err := parseArguments[In](schema.resolved, arguments)
		if err != nil {
			return "", change.Errorf(change.ErrInvalid, "the arguments of %s are malformed: %v", name, err).Hintf("call it again with one JSON object that fits its schema")
		}
		return run(ctx, in)
	}}
}

// argumentSchema describes a tool's arguments, for the validator and for a model.
type argumentSchema struct {
	resolved *jsonschema.Resolved
	plain    json.RawMessage
}

// argumentSchemas has one for each type of arguments, since the tools are made anew for every request.
var argumentSchemas sync.Map

func schemaFor[In any]() (argumentSchema, error) {
	if known, ok := argumentSchemas.Load(reflect.TypeFor[In]()); ok {
		return known.(argumentSchema), nil
	}
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return argumentSchema{}, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return argumentSchema{}, err
	}
	// The schema is made plain here too, since other agents pass it on to their own models.
	made := argumentSchema{resolved: resolved, plain: plainSchema(encode(schema), false)}
	argumentSchemas.Store(reflect.TypeFor[In](), made)
	return made, nil
}

func parseArguments[In any](schema *jsonschema.Resolved, arguments json.RawMessage) (in In, err error) {
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	var tree any // The validator takes JSON in this form.
	if err := json.Unmarshal(arguments, &tree); err != nil {
		return in, err
	}
	if err := schema.Validate(tree); err != nil {
		return in, err
	}
	err = json.Unmarshal(arguments, &in)
	return in, err
}
