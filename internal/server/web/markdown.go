package web

import (
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	reader "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"aerie/internal/change/text"
)

// markdown renders anyone's Markdown so that it can neither run nor load anything. HTML is shown as
// the text that it is, a picture becomes a link, and a link leads only to the web or to mail.
// A line such as "[todo]: dentist" stays text too, where Markdown would hide it as a link's definition.
func markdown(written string) (template.HTML, error) {
	parsesHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	converter := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), parsesHTML)...),
			parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), parsesHTML)...),
		)),
		// The default way to align a cell is an inline style, which the content policy forbids.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
		goldmark.WithRendererOptions(html.WithHardWraps()), // as in chat
	)
	source := []byte(text.Safe(written))
	document := converter.Parser().Parse(reader.NewReader(source))
	adapt(document, source)
	var rendered strings.Builder
	err := converter.Renderer().Render(&rendered, source, document)
	// An entity such as &#x202e; has become an invisible character only now.
	revealed := strings.ReplaceAll(text.Reveal(rendered.String()), "<U+", "&lt;U+")
	return template.HTML(revealed), err //nolint:gosec // goldmark has escaped it
}

// adapt fits a node and all below it to the page.
func adapt(node ast.Node, source []byte) {
	for child := node.FirstChild(); child != nil; {
		next := child.NextSibling()
		adapt(child, source)
		child = next
	}
	switch n := node.(type) {
	case *ast.Image:
		relink(n, n.Destination)
	case *ast.Link:
		relink(n, n.Destination)
	case *ast.AutoLink:
		if n.AutoLinkType == ast.AutoLinkURL && !leadsOut(n.URL(source)) {
			n.Parent().ReplaceChild(n.Parent(), n, ast.NewString(n.Label(source)))
		}
	case *tableast.TableCell:
		markCell(n, string(n.Lines().Value(source)))
	}
}

// relink replaces a link or a picture by its words, which are a link if the address leads out.
func relink(node ast.Node, address []byte) {
	parent := node.Parent()
	if !leadsOut(address) {
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
		return
	}
	link := ast.NewLink()
	link.Destination, link.Title = address, address // The words may claim that it leads elsewhere.
	for node.HasChildren() {
		link.AppendChild(link, node.FirstChild())
	}
	if !link.HasChildren() {
		link.AppendChild(link, ast.NewString(address))
	}
	parent.ReplaceChild(parent, node, link)
}

func leadsOut(address []byte) bool {
	parsed, err := url.Parse(string(address))
	return err == nil && (parsed.Scheme == "mailto" || (parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")))
}

// markCell keeps a number, a date or a time on one line, though it may hold spaces or hyphens,
// and gives a longer text the room that those would take from it.
func markCell(cell ast.Node, content string) {
	const longestTime = len("2006-01-02 15:04:05.000000+07:00")
	if len(content) > longestTime {
		cell.SetAttributeString("class", "wordy")
	} else if strings.ContainsAny(content, "0123456789") {
		cell.SetAttributeString("class", "short")
	}
}
