package model

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

// foreignSchemas maps schemas, as MCP servers write them, to what a model is sent.
var foreignSchemas = [][2]string{
	{``, `{"type":"object","properties":{}}`},
	{`{"type":"object","$schema":"http://json-schema.org/draft-07/schema#"}`, `{"type":"object","properties":{}}`},
	{
		`{"properties":{"z":{"type":["null","array"],"items":{"type":["string","null"]},"minItems":1},"a":{"type":["string","null"],"enum":["x",null]}}}`,
		`{"type":"object","properties":{"z":{"type":"array","minItems":1,"items":{"anyOf":[{"type":"string"},{"type":"null"}]}},"a":{"type":"string","enum":["x"]}}}`,
	},
	{
		`{"properties":{"id":{"type":["string","integer"],"description":"Which"},"due":{"type":["string","null"]}},"required":["due"]}`,
		`{"type":"object","properties":{"id":{"description":"Which","anyOf":[{"type":"string"},{"type":"integer"}]},"due":{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["due"]}`,
	},
	{
		`{"properties":{"at":{"anyOf":[{"$ref":"#/$defs/Place"},{"type":"null"}],"default":null,"description":"Where"}},"$defs":{"Place":{"type":"object","properties":{"kind":{"const":"city"}}}}}`,
		`{"type":"object","properties":{"at":{"type":"object","description":"Where","properties":{"kind":{"enum":["city"]}}}}}`,
	},
	{
		`{"$ref":"#/definitions/Node","definitions":{"Node":{"properties":{"children":{"type":"array","items":{"$ref":"#/definitions/Node"}},"far":{"$ref":"https://example.test/a"}}}}}`,
		`{"type":"object","properties":{"children":{"type":"array","items":{}},"far":{}}}`,
	},
	{
		`{"properties":{"any":true,"never":false,"map":{"type":"object"},"list":{"type":"array"},"sizes":{"type":"object","additionalProperties":{"type":["integer"]}}}}`,
		`{"type":"object","properties":{"any":{},"map":{"type":"object","properties":{},"additionalProperties":true},"list":{"type":"array","items":{}},` +
			`"sizes":{"type":"object","properties":{},"additionalProperties":{"type":"integer"}}}}`,
	},
	{
		`{"oneOf":[{"properties":{"op":{"const":"add"},"name":{"type":"string"}},"required":["name"]},{"properties":{"op":{"const":"drop"}}}]}`,
		`{"type":"object","properties":{"op":{"anyOf":[{"enum":["add"]},{"enum":["drop"]}]},"name":{"type":"string"}}}`,
	},
	{
		`{"allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"a":{"maxLength":3}},"required":["a","b"]}]}`,
		`{"type":"object","properties":{"a":{"type":"string","maxLength":3},"b":{}},"required":["a","b"]}`,
	},
	{ // These are in the forms of older drafts. A property may have a keyword's name.
		`{"properties":{"type":{"type":"number","required":true,"minimum":0,"exclusiveMinimum":true},"items":{"type":"array","items":[{"type":"number"},{"type":"string"}]}}}`,
		`{"type":"object","properties":{"type":{"type":"number","minimum":0},"items":{"type":"array","items":{"anyOf":[{"type":"number"},{"type":"string"}]}}}}`,
	},
}

func TestAForeignSchemaIsSentPlain(t *testing.T) {
	var tools []Tool
	for i, pair := range foreignSchemas {
		assert.Equal(t, string(plainSchema([]byte(pair[0]), true)), pair[1])
		assert.Equal(t, string(plainSchema([]byte(pair[1]), true)), pair[1])
		tools = append(tools, Tool{Name: fmt.Sprint("tool", i), Schema: []byte(pair[0])})
	}
	onEachWire(t, func(t *testing.T, server *modeltest.Server, p Provider) {
		_, err := Loop(t.Context(), p, ask(tools...), Limits{})
		assert.Equal(t, err, nil)
		assert.Equal(t, len(server.Seen()[0].Tools), len(tools))
	})
}

func TestOwnToolsArePlainAndStillTakeNull(t *testing.T) {
	type arguments struct {
		Names  []string          `json:"names"`
		Limit  *int              `json:"limit,omitempty"`
		Values map[string]string `json:"values,omitempty"`
	}
	tool := NewTool("own", "", true, func(_ context.Context, in arguments) (string, error) { return fmt.Sprint(in), nil })
	assert.Equal(t, string(tool.Schema), `{"type":"object","properties":{"names":{"type":"array","items":{"type":"string"}},"limit":{"type":"integer"},`+
		`"values":{"type":"object","properties":{},"additionalProperties":{"type":"string"}}},"required":["names"],"additionalProperties":false}`)
	result := Use(t.Context(), []Tool{tool}, Call{Name: "own", Arguments: `{"names":["a"],"limit":null,"values":{"b":"c"}}`})
	assert.Equal(t, result.Text, "{[a] <nil> map[b:c]}")
}

func TestReferencesThatMultiplyStayBounded(t *testing.T) {
	var definitions []string
	for i := range 40 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1))
	}
	plain := plainSchema([]byte(`{"$ref":"#/$defs/d0","$defs":{`+strings.Join(definitions, ",")+`}}`), true)
	assert.Equal(t, modeltest.CheckSchema(plain), nil)
	assert.Equal(t, len(plain) < 20_000, true)
}

func FuzzPlainSchema(f *testing.F) {
	for _, pair := range foreignSchemas {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, written string) {
		if plain := plainSchema(json.RawMessage(written), true); modeltest.CheckSchema(plain) != nil {
			t.Errorf("%s: %v", plain, modeltest.CheckSchema(plain))
		}
	})
}
