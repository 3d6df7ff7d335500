package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"aerie/internal/change"
)

// NewTool makes a tool whose arguments are the struct In. A field's `jsonschema` tag describes
// it, and one without omitempty is required. It panics if In has no JSON Schema.
func NewTool[In any](name, description string, readOnly bool, run func(context.Context, In) (string, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	var resolved *jsonschema.Resolved
	var encoded []byte
	if err == nil {
		resolved, err = schema.Resolve(nil)
	}
	if err == nil {
		encoded, err = json.Marshal(schema)
	}
	if err != nil {
		panic(fmt.Sprintf("the tool %s: %v", name, err))
	}
	return Tool{Name: name, Description: description, Schema: encoded, ReadOnly: readOnly, Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
		if len(bytes.TrimSpace(arguments)) == 0 {
			arguments = []byte("{}")
		}
		var in In
		var tree any // the validator's own form
		err := json.Unmarshal(arguments, &tree)
		if err == nil {
			err = resolved.Validate(tree)
		}
		if err == nil {
			err = json.Unmarshal(arguments, &in)
		}
		if err != nil {
			return "", change.Errorf(change.ErrInvalid, "the arguments of %s are malformed: %v", name, err).Hintf("call it again with one JSON object that fits its schema")
		}
		return run(ctx, in)
	}}
}
