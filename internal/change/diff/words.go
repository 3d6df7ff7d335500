package diff

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"aerie/internal/change/text"
)

// Span is a piece of one side's text.
type Span struct {
	Text    string
	Changed bool
}

// A word, a run of spaces, or any other character. Scripts without spaces go a character at a time.
var word = text.LazyRegexp(`(?s)[\p{Han}\p{Hiragana}\p{Katakana}]|[\pL\pN\pM_]+|[ \t]+|.`)

// Words parts two texts into what they share and what they do not. Each side's spans join to
// its text. Texts that share little, or are very long, come back whole and unmarked.
func Words(before, after string) (removed, added []Span) {
	const mostBytes = 50_000 // and so fewer words than there are runes below the surrogates
	whole := func() ([]Span, []Span) { return []Span{{Text: before}}, []Span{{Text: after}} }
	if before == "" || after == "" || len(before)+len(after) > mostBytes {
		return whole()
	}
	numbers := map[string]rune{}
	old, now := numbered(slices.Values(word().FindAllString(before, -1)), numbers), numbered(slices.Values(word().FindAllString(after, -1)), numbers)
	table := make([]string, len(numbers))
	for w, number := range numbers {
		table[number] = w
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = patienceForFile
	runs, shared := dmp.DiffMainRunes(old, now, false), 0
	for i, run := range runs {
		var b strings.Builder
		for _, r := range run.Text {
			b.WriteString(table[r])
		}
		// A lone space between two changes would only chop them up.
		between := i > 0 && i < len(runs)-1 && b.String() == " "
		span := Span{b.String(), run.Type != diffmatchpatch.DiffEqual || between}
		if !span.Changed {
			shared += len(span.Text)
		}
		if run.Type != diffmatchpatch.DiffInsert {
			removed = joined(removed, span)
		}
		if run.Type != diffmatchpatch.DiffDelete {
			added = joined(added, span)
		}
	}
	if 4*shared < min(len(before), len(after)) {
		return whole()
	}
	return removed, added
}

func joined(spans []Span, next Span) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].Changed == next.Changed {
		spans[last].Text += next.Text
		return spans
	}
	return append(spans, next)
}
