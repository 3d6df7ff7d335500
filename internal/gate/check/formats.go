package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/json5"
	"aerie/internal/change/text"
)

// asJSON has the formats that are compared by way of JSON.
var asJSON = map[string]func(source string) (string, *fault){"JSON5": json5AsJSON, "TOML": tomlAsJSON}

func json5Fault(source string) *fault { _, f := json5AsJSON(source); return f }
func tomlFault(source string) *fault  { _, f := tomlAsJSON(source); return f }

func json5AsJSON(source string) (string, *fault) {
	respelled, origins := json5.Respell(source)
	at := func(offset int, cause string) *fault {
		for offset > 0 && origins[offset] == 0 { // Only the ends of tokens lead back.
			offset--
		}
		line, column := text.Position(source, min(origins[offset], len(source)))
		return &fault{line, column, cause}
	}
	if offset := jsonTooDeep(respelled); offset > 0 {
		return "", at(offset, tooDeep)
	}
	standard, err := hujson.Standardize([]byte(respelled))
	if err == nil {
		return string(standard), nil
	}
	// The respelled text is one line, so the parser's column is an offset. Its words may quote a secret.
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	return "", at(max(column-1, 0), "a comma, a colon, a quote or a bracket is missing or out of place")
}

func tomlAsJSON(source string) (string, *fault) {
	var values map[string]any // Another program's settings may hold anything.
	err := toml.Unmarshal([]byte(source), &values)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return "", &fault{line, column, strings.TrimPrefix(bad.Error(), "toml: ")}
	}
	if err != nil {
		return "", &fault{1, 1, strings.TrimPrefix(err.Error(), "toml: ")}
	}
	encoded, _ := json.Marshal(values) // A file with inf or nan is left with no keys to list.
	return string(encoded), nil
}

// Values is a file of settings as the values of each key, whose path is joined by dots. The items of
// a list all count under the list's own key, so that their order does not matter.
type Values map[string][]string

// ReadValues returns both sides of a file of settings. ok is false if it is none, or if its new side cannot be read.
func ReadValues(ctx context.Context, f change.FileChange) (before, after Values, ok bool) {
	format := settingsFormat(f.Path)
	if format == "" {
		return nil, nil, false
	}
	old, _ := treeOf(ctx, format, f.Before.Text) // What did not parse had no values.
	now, err := treeOf(ctx, format, f.After.Text)
	before, after = Values{}, Values{}
	before.add("", old.root)
	after.add("", now.root)
	return before, after, err == nil
}

func (all Values) add(path string, v *value) {
	switch {
	case v == nil:
	case v.kind == yaml.ScalarNode:
		all[path] = append(all[path], v.text)
	default:
		for _, item := range v.items {
			all.add(path, item)
		}
		for _, key := range v.keys {
			all.add(strings.TrimPrefix(path+"."+key, "."), v.fields[key])
		}
	}
}
