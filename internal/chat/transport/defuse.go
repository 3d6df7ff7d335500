package transport

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"aerie/internal/change/text"
)

// Break is a zero-width space. After an at sign it keeps a server from seeing a mention, but it also
// spoils the text for pasting, so it goes only where a server would see one.
const Break = "\u200B"

// addressOrName matches a URL that holds an at sign, or an at sign that starts a word and the name after it.
// Markdown can also write either of those with a character reference.
var addressOrName = text.LazyRegexp(`(https?://[\w.:-]+/[\w./~%?&=#+:-]*@[\w./~%?&=#+:@-]*[\w/])|` +
	`(^|[^\pL\pN])(@|&commat;|&#0*64;|&#[xX]0*40;)([\pL\pN]+(?:[._-]+[\pL\pN]+)*|[&\\._-])`)

// DefuseNames is Transport.Defuse for a server that reads CommonMark, and takes @name outside code for
// a mention. The bot's own name is left as it is, and inAddress rewrites each URL that holds an at sign,
// which is linked if it is the text of a link.
func DefuseNames(markdown, bot string, inAddress func(url string, linked bool) string) string {
	var out strings.Builder
	done := 0
	for _, prose := range proseIn(markdown) {
		for _, m := range addressOrName().FindAllStringSubmatchIndex(markdown[prose.Start:prose.Stop], -1) {
			at := func(i int) int { return prose.Start + m[i] }
			if m[2] >= 0 {
				out.WriteString(markdown[done:at(2)] + inAddress(markdown[at(2):at(3)], strings.HasPrefix(markdown[at(3):], "](")))
				done = at(3)
			} else if !strings.EqualFold(markdown[at(8):at(9)], bot) {
				out.WriteString(markdown[done:at(8)] + Break)
				done = at(8)
			}
		}
	}
	return out.String() + markdown[done:]
}

// proseIn returns the stretches of text that are neither code nor the address of a link. Chat
// servers know no HTML, so what looks like it is prose too.
func proseIn(markdown string) (prose []source.Segment) {
	p := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewListParser(), 1), util.Prioritized(parser.NewListItemParser(), 2), util.Prioritized(parser.NewCodeBlockParser(), 3),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 4), util.Prioritized(parser.NewBlockquoteParser(), 5), util.Prioritized(parser.NewParagraphParser(), 6),
		),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2)),
	)
	_ = ast.Walk(p.Parse(source.NewReader([]byte(markdown))), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if words, ok := n.(*ast.Text); ok && entering && !words.IsRaw() {
			if last := len(prose) - 1; last >= 0 && prose[last].Stop == words.Segment.Start {
				prose[last].Stop = words.Segment.Stop
			} else {
				prose = append(prose, words.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return prose
}
