package telegram

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"aerie/internal/chat/transport"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// entity formats a span of a message, counted in UTF-16.
type entity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	URL      string `json:"url,omitempty"`
	Language string `json:"language,omitempty"`
}

// render turns Markdown into plain text with entities, in which nothing needs an escape.
func render(markdown string) (string, []entity) {
	r := renderer{source: []byte(markdown)}
	r.children(goldmark.DefaultParser().Parse(text.NewReader(r.source)))
	slices.Reverse(r.entities) // An outer one comes first.
	slices.SortStableFunc(r.entities, func(a, b entity) int { return a.Offset - b.Offset })
	return r.out.String(), r.entities
}

type renderer struct {
	source   []byte
	out      strings.Builder
	at       int
	entities []entity
	// quoted says that a quote is open. Telegram takes none inside another.
	quoted bool
}

func (r *renderer) write(s string) {
	r.out.WriteString(s)
	r.at += transport.Length(s)
}

func (r *renderer) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Type() == ast.TypeBlock && n.PreviousSibling() != nil {
			r.write("\n")
			if n.Kind() == ast.KindParagraph && n.PreviousSibling().Kind() == ast.KindParagraph {
				r.write("\n")
			}
		}
		from := r.at
		if e := r.node(n); e.Type != "" && r.at > from {
			e.Offset, e.Length = from, r.at-from
			r.entities = append(r.entities, e)
		}
	}
}

func (r *renderer) lines(n ast.Node) {
	r.write(string(bytes.TrimSuffix(n.Lines().Value(r.source), []byte("\n"))))
}

// node writes a node's text, and returns how that is to be formatted.
func (r *renderer) node(node ast.Node) (e entity) {
	switch n := node.(type) {
	case *ast.Text:
		words := n.Value(r.source)
		if !n.IsRaw() {
			words = util.UnescapePunctuations(words)
		}
		if r.write(string(words)); n.SoftLineBreak() || n.HardLineBreak() {
			r.write("\n")
		}
	case *ast.RawHTML:
		r.write(string(n.Segments.Value(r.source)))
	case *ast.HTMLBlock:
		if r.lines(n); n.HasClosure() {
			r.write("\n" + strings.TrimSpace(string(n.ClosureLine.Value(r.source))))
		}
	case *ast.AutoLink:
		r.write(string(n.Label(r.source)))
	case *ast.ThematicBreak:
		r.write("———")
	case *ast.CodeBlock:
		r.lines(n)
		e.Type = "pre"
	case *ast.FencedCodeBlock:
		r.lines(n)
		e.Type, e.Language = "pre", string(n.Language(r.source))
	case *ast.CodeSpan:
		e.Type = "code"
	case *ast.Emphasis:
		e.Type = map[int]string{1: "italic", 2: "bold"}[n.Level]
	case *ast.Heading:
		e.Type = "bold"
	case *ast.Link:
		if to, err := url.Parse(string(n.Destination)); err == nil && (to.Scheme == "https" || to.Scheme == "http") && strings.Contains(to.Host, ".") {
			e.Type, e.URL = "text_link", to.String()
		}
	case *ast.ListItem:
		r.write(marker(n))
	case *ast.Blockquote:
		if !r.quoted {
			r.quoted, e.Type = true, "blockquote"
			defer func() { r.quoted = false }()
		}
	}
	r.children(node)
	return e
}

func marker(item *ast.ListItem) string {
	list, ok := item.Parent().(*ast.List)
	if !ok || !list.IsOrdered() {
		return "• "
	}
	number := list.Start
	for before := item.PreviousSibling(); before != nil; before = before.PreviousSibling() {
		number++
	}
	return fmt.Sprint(number, ". ")
}
