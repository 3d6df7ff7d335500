package web

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	markdown "github.com/yuin/goldmark/text"

	"aerie/internal/change/text"
	"aerie/internal/doctor"
)

// status leaves out any HTML that the page holds, and any link that would run a script.
func (s *Site) status(r *http.Request) (p page[template.HTML], err error) {
	written, err := s.Daily.RenderStatus(r.Context())
	if err != nil {
		return p, err
	}
	// The default way to align a cell is an inline style, which the content policy forbids.
	converter := goldmark.New(goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))))
	source := []byte(text.Safe(written))
	document := converter.Parser().Parse(markdown.NewReader(source))
	markCells(document, source)
	var html strings.Builder
	err = converter.Renderer().Render(&html, source, document)
	return page[template.HTML]{Title: "Status", Tab: "status", Data: template.HTML(html.String())}, err //nolint:gosec // goldmark has escaped it
}

// markCells keeps a number, a date or a time on one line, though it may hold spaces or hyphens,
// and gives a longer text the room that those would take from it.
func markCells(node ast.Node, source []byte) {
	const longestTime = len("2006-01-02 15:04:05.000000+07:00")
	if node.Kind() == tableast.KindTableCell {
		if content := string(node.Lines().Value(source)); len(content) > longestTime {
			node.SetAttributeString("class", "wordy")
		} else if strings.ContainsAny(content, "0123456789") {
			node.SetAttributeString("class", "short")
		}
		return
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		markCells(child, source)
	}
}

func (s *Site) doctor(r *http.Request) (page[doctor.Report], error) {
	report, order := s.Doctor.Examine(r.Context()), []doctor.Level{doctor.Fault, doctor.Note, doctor.OK}
	slices.SortStableFunc(report.Findings, func(a, b doctor.Diagnosis) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	return page[doctor.Report]{Title: "Doctor", Tab: "doctor", Data: report}, nil
}
