package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// fault is a place where a file does not parse.
type fault struct {
	line, column int
	cause        string
}

var tooDeep = fmt.Sprintf("it is nested deeper than the limit of %d levels", change.MaxDepth)

// Syntax refuses JSON and YAML that does not parse.
func Syntax(_ context.Context, f change.File) []change.Finding {
	for _, path := range f.Path.Spellings() {
		switch strings.ToLower(filepath.Ext(path)) {
		case ".json":
			return parses(f, "JSON", jsonFault)
		case ".yaml", ".yml":
			return parses(f, "YAML", yamlFault)
		}
	}
	return nil
}

func parses(f change.File, format string, find func(string) *fault) []change.Finding {
	if !f.After.Exists {
		return nil
	}
	now := find(strings.TrimPrefix(f.After.Text, "\uFEFF"))
	if now == nil {
		return nil
	}
	level, verb := change.LevelError, "would not be"
	if f.Before.Text != "" && find(strings.TrimPrefix(f.Before.Text, "\uFEFF")) != nil {
		level, verb = change.LevelNote, "already was not"
	}
	return one(level, strings.ToLower(format), "%s %s valid %s: line %d, column %d: %s",
		f.Path.Name, verb, format, now.line, now.column, now.cause)
}

func jsonFault(source string) *fault {
	at := func(offset int64, cause string) *fault {
		line, column := text.Position(source, int(offset)-1)
		return &fault{line, column, cause}
	}
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	for depth := 0; ; {
		next, err := decoder.Token()
		if err != nil {
			break // Unmarshal below gives the better message
		}
		switch next {
		case json.Delim('{'), json.Delim('['):
			if depth++; depth > change.MaxDepth {
				return at(decoder.InputOffset(), tooDeep)
			}
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); ok {
		return at(syntax.Offset, syntax.Error())
	}
	return nil
}

func yamlFault(source string) *fault {
	tokens := lexer.Tokenize(strings.ReplaceAll(source, "\r\n", "\n"))
	// The depth is measured first, since the parser's cost grows with its square.
	if t := tooDeepAt(tokens); t != nil {
		return &fault{t.Position.Line, t.Position.Column, tooDeep}
	}
	if _, err := parser.Parse(tokens, 0); err != nil {
		if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
			return &fault{e.GetToken().Position.Line, e.GetToken().Position.Column, e.GetMessage()}
		}
		return &fault{1, 1, err.Error()}
	}
	// Aliases are looked up, never expanded: a small file can expand to gigabytes.
	anchors := map[string]bool{}
	for _, t := range tokens {
		switch {
		case t.Next == nil:
		case t.Type == token.AnchorType:
			anchors[t.Next.Value] = true
		case t.Type == token.AliasType && !anchors[t.Next.Value]:
			return &fault{t.Position.Line, t.Position.Column, fmt.Sprintf("*%s names no anchor; quote it if it is text", t.Next.Value)}
		}
	}
	return nil
}

// tooDeepAt returns the token that opens one level too many. A block's level is
// known by its column, and a list counts as half a column to the right of its key.
func tooDeepAt(tokens token.Tokens) *token.Token {
	var blocks []int
	flows := 0
	open := func(indent int) {
		for len(blocks) > 0 && blocks[len(blocks)-1] >= indent {
			blocks = blocks[:len(blocks)-1]
		}
		blocks = append(blocks, indent)
	}
	for _, t := range tokens {
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			flows++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			flows = max(flows-1, 0)
		case flows > 0:
		case t.Type == token.SequenceEntryType:
			open(2*t.Position.Column + 1)
		case t.Type == token.MappingKeyType:
			open(2 * t.Position.Column)
		case t.Type == token.MappingValueType && t.Prev != nil:
			open(2 * t.Prev.Position.Column)
		}
		if len(blocks)+flows > change.MaxDepth {
			return t
		}
	}
	return nil
}
