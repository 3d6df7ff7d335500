package config

import (
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"aerie/internal/change"
	"aerie/internal/platform/homedir"
)

// JSONSchema describes aerie.yaml, so that an editor can complete it. Load has the last word on what is valid.
var JSONSchema = sync.OnceValue(func() string {
	schema := schemaOf(reflect.TypeFor[Settings](), "")
	schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", "Aerie's settings"
	encoded, _ := json.MarshalIndent(schema, "", "  ") // It holds nothing that JSON cannot.
	return string(encoded)
})

// PublishSchema puts the schema beside the settings, whose first line names it.
func PublishSchema(h homedir.Home) error {
	return h.Publish(h.Path("aerie.schema.json"), JSONSchema(), 0o600)
}

func schemaOf(t reflect.Type, key string) *jsonschema.Schema {
	if words := choices[key]; words != nil {
		return &jsonschema.Schema{Enum: words}
	}
	switch t {
	case reflect.TypeFor[time.Duration]():
		return &jsonschema.Schema{Type: "string", Description: "A length of time, such as 30m, 72h or 3d."}
	case reflect.TypeFor[Secret]():
		return &jsonschema.Schema{Type: "string", Description: "A secret: file:PATH, cmd:COMMAND, env:NAME, or the value itself."}
	case reflect.TypeFor[Command]():
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: "A program and its arguments. It runs without a shell."}
	case reflect.TypeFor[Names](), reflect.TypeFor[Activation](), reflect.TypeFor[[]int64](): // One entry needs no brackets.
		one := schemaOf(t.Elem(), "")
		return &jsonschema.Schema{Types: []string{"array", one.Type}, Items: one}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), key)
	case reflect.Slice:
		return &jsonschema.Schema{Types: []string{"array", "null"}, Items: schemaOf(t.Elem(), key)}
	case reflect.Struct:
		object := &jsonschema.Schema{Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
		for _, field := range KeysOf(t) {
			object.Properties[field.Name] = schemaOf(field.Type, key+"."+field.Name)
		}
		if t == reflect.TypeFor[Preset]() { // A name is enough.
			object.Types = []string{"object", "string"}
		}
		return object
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int64:
		return &jsonschema.Schema{Type: "integer"}
	default:
		return &jsonschema.Schema{Type: "string"}
	}
}

// choices has the words that a key takes, if it takes only some.
var choices = map[string][]any{
	".rules.tier":          enum(change.Tiers...),
	".rules.watch":         enum(watches...),
	".schedule.tasks.task": enum(Tasks...),
	".presets.memory":      enum(Record, Ask),
	".presets.reminders":   enum(Record, Ask),
	".model.provider":      enum("anthropic", "openai", "command"),
	".memory.backend":      enum(MemoryBackends...),
}

func enum[T ~string](words ...T) (values []any) {
	for _, word := range words {
		values = append(values, string(word))
	}
	return values
}
