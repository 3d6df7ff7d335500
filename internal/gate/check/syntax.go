package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
	"golang.org/x/text/unicode/runenames"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// fault is a place where a file does not parse.
type fault struct {
	line, column int
	cause        string
}

var tooDeep = fmt.Sprintf("it is nested deeper than the limit of %d levels", change.MaxDepth)

// Syntax refuses JSON, JSON5, TOML and YAML that does not parse.
func Syntax(ctx context.Context, f change.FileChange) []change.Finding {
	format := settingsFormat(f.Path)
	if read := shared(ctx, format, f.After.Text); read != nil {
		if t, _ := read(); t.root != nil {
			return nil
		}
	}
	if format == "" {
		return nil
	}
	return parses(f, format, map[string]func(string) *fault{"JSON": jsonFault, "JSON5": json5Fault, "TOML": tomlFault, "YAML": explainedYAMLFault}[format])
}

func parses(f change.FileChange, format string, find func(string) *fault) []change.Finding {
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
	parsed := source
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage)))
	if broken {
		parsed = source[:syntax.Offset]
	}
	if offset := jsonTooDeep(parsed); offset > 0 {
		return at(int64(offset), tooDeep)
	}
	if broken {
		cause := syntax.Error()
		// The parser shows only a character's first byte, so that a curly quote reads as â.
		if r, size := utf8.DecodeRuneInString(source[max(syntax.Offset-1, 0):]); size > 1 {
			_, where, _ := strings.Cut(cause, "' ")
			cause = fmt.Sprintf("invalid character %U (%s) %s", r, strings.ToLower(runenames.Name(r)), where)
		}
		return at(syntax.Offset, cause)
	}
	return nil
}

// jsonTooDeep returns the offset just after the bracket that passes the limit, or 0. The standard
// decoder's tokens would tell the same, at ten times the cost.
func jsonTooDeep(source string) int {
	depth, inString := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			if depth++; depth > change.MaxDepth {
				return i + 1
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return 0
}

func explainedYAMLFault(source string) *fault {
	_, f := yamlDocuments(source)
	if f == nil {
		return nil
	}
	if line, what := text.FalseSpacing(source); line > 0 && line <= f.line {
		f.cause += fmt.Sprintf("; line %d has %s", line, what)
	}
	return f
}

// The parser reads YAML 1.2, but refuses a file that says so.
var version = regexp.MustCompile(`(?m)^(%YAML[ \t]+1)\.2`)

// yamlDocuments returns the first two documents, or why the source is no YAML.
func yamlDocuments(source string) (documents []*yaml.Node, _ *fault) {
	limit := loaderlimits.DepthFunc(func(depth int, _ *loaderlimits.DepthContext) error {
		if depth > change.MaxDepth {
			return errors.New(tooDeep)
		}
		return nil
	})
	loader, err := yaml.NewLoader(strings.NewReader(version.ReplaceAllString(source, "$1.1")), yaml.WithPlugin(loaderlimits.New(limit)))
	for err == nil {
		// A node keeps its aliases unexpanded: a small file can expand to gigabytes.
		var document yaml.Node
		if err = loader.Load(&document); err == nil {
			if f := nodeFault(&document, 0); f != nil {
				return nil, f
			}
			if len(documents) < 2 {
				documents = append(documents, &document)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return documents, nil
	}
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return nil, &fault{1, 1, err.Error()}
	}
	f := &fault{e.Mark.Line, e.Mark.Column, e.Message}
	if e.Mark.Line == 0 { // a character that YAML forbids has only an offset
		f.line, f.column = text.Position(source, e.Mark.Index)
	}
	if e.ContextMsg != "" && e.ContextMark.Line > 0 && e.ContextMark.Line != f.line {
		f.cause += fmt.Sprintf(", %s that starts at line %d", e.ContextMsg, e.ContextMark.Line)
	}
	if strings.HasSuffix(e.ContextMsg, "an alias") || strings.HasPrefix(e.Message, "unknown anchor") {
		f.cause += "; text that starts with * needs quotes"
	}
	return nil, f
}

// nodeFault finds a repeated or falsely indented key, and the true depth: the parser counts brackets
// and indentation apart.
func nodeFault(node *yaml.Node, depth int) *fault {
	if node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode {
		if depth++; depth > change.MaxDepth {
			return &fault{node.Line, node.Column, tooDeep}
		}
	}
	lines := map[[2]string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			// YAML takes such indentation as part of the key, which then lands at another level.
			if child.Style == 0 && strings.HasPrefix(child.Value, text.NoBreakSpace) {
				return &fault{child.Line, child.Column, "the key only looks indented"}
			}
			key := [2]string{child.Tag, child.Value}
			if line, repeated := lines[key]; repeated {
				return &fault{child.Line, child.Column, fmt.Sprintf("the key %q is already on line %d", child.Value, line)}
			}
			lines[key] = child.Line
		}
		if f := nodeFault(child, depth); f != nil {
			return f
		}
	}
	return nil
}
