package diff

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aerie/internal/change/text"
)

// Whitespace says in words what a diff cannot show on a screen: changes to line
// ends, to spaces and tabs, to the last newline and to the byte order mark. It
// returns "" if there are none.
func (d *Differ) Whitespace(f File) string {
	before, after := f.Before.Text, f.After.Text
	if before == after {
		return ""
	}
	const bom = "\uFEFF"
	var said []string
	say := func(had, has bool, what string) {
		if had && !has {
			said = append(said, what+" is removed")
		} else if has && !had {
			said = append(said, what+" is added")
		}
	}
	say(strings.HasPrefix(before, bom), strings.HasPrefix(after, bom), "a byte order mark")
	if before != "" && after != "" {
		say(strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n"), "the newline at the end")
	}
	before, after = strings.TrimPrefix(before, bom), strings.TrimPrefix(after, bom)

	// A removed and an added line with the same words are one line, spaced anew.
	removed := map[string][]string{}
	counts := map[string]int{}
	changed := len(f.Marks) - strings.Count(f.Marks, " ")
	if changed > d.spacingLines {
		said, f.Marks = append(said, "too many lines change to check their spacing"), ""
	} else {
		d.spacingLines -= changed
	}
	for _, compared := range f.lines() {
		if compared.Mark == ' ' {
			if len(removed) > 0 {
				removed = map[string][]string{}
			}
			continue
		}
		line := strings.TrimPrefix(compared.Text, bom)
		words := strings.Map(withoutSpace, line)
		switch twins := removed[words]; {
		case compared.Mark == '-':
			removed[words] = append(twins, line)
		case len(twins) > 0:
			removed[words] = twins[1:]
			for _, kind := range respacing(twins[0], line) {
				counts[kind]++
			}
		}
	}
	var kinds []string
	for kind, n := range counts {
		kinds = append(kinds, kind+" on "+text.Count(n, "line"))
	}
	slices.Sort(kinds)
	said = append(said, kinds...)

	if !sameWords(before, after) {
		return strings.Join(said, "; ")
	}
	if len(said) == 0 {
		said = []string{"blank lines or line breaks move"}
	}
	return "only whitespace changes: " + strings.Join(said, "; ")
}

func withoutSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	return r
}

func sameWords(a, b string) bool {
	for word := range strings.FieldsSeq(a) {
		rest, found := strings.CutPrefix(strings.TrimLeftFunc(b, unicode.IsSpace), word)
		if next, size := utf8.DecodeRuneInString(rest); !found || (size > 0 && !unicode.IsSpace(next)) {
			return false
		}
		b = rest
	}
	return strings.TrimSpace(b) == ""
}

func respacing(before, after string) (kinds []string) {
	if strings.HasSuffix(before, "\n") && strings.HasSuffix(after, "\n") {
		if had, has := strings.HasSuffix(before, "\r\n"), strings.HasSuffix(after, "\r\n"); had && !has {
			kinds = append(kinds, "line endings go from CRLF to LF")
		} else if has && !had {
			kinds = append(kinds, "line endings go from LF to CRLF")
		}
	}
	before, after = strings.TrimRight(before, "\r\n"), strings.TrimRight(after, "\r\n")
	bodyBefore, bodyAfter := strings.TrimRight(before, " \t"), strings.TrimRight(after, " \t")
	switch had, has := before[len(bodyBefore):], after[len(bodyAfter):]; {
	case len(has) < len(had):
		kinds = append(kinds, "trailing spaces are removed")
	case len(has) > len(had):
		kinds = append(kinds, "trailing spaces are added")
	case has != had:
		kinds = append(kinds, "trailing spaces change")
	}
	if bodyBefore == bodyAfter {
		return kinds
	}
	if strings.TrimSpace(bodyBefore) == strings.TrimSpace(bodyAfter) {
		return append(kinds, "the indentation changes")
	}
	return append(kinds, "the spacing between words changes")
}
