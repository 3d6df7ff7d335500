// Package text finds what must not pass unseen in other people's text, which is
// invisible characters and credentials, and makes that text safe to show.
// Start reading at Safe and Mask.
package text

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	bom         = '\uFEFF'
	nonJoiner   = '\u200C'
	joiner      = '\u200D'
	textStyle   = '\uFE0E'
	emojiStyle  = '\uFE0F'
	blackFlag   = "\U0001F3F4"
	keycap      = '\u20E3'
	leftToRight = '\u200E'
	rightToLeft = '\u200F'
)

// The only flags that are spelled with tag characters: England, Scotland and Wales.
// Any other run of tags is a way to hide text.
var taggedFlags = []string{tagged("gbeng"), tagged("gbsct"), tagged("gbwls")}

func tagged(region string) string {
	return blackFlag + strings.Map(func(r rune) rune { return 0xE0000 + r }, region) + "\U000E007F"
}

// Invisible yields the byte offset of each character that a reader would not see,
// or that changes the direction of text or drives a terminal. It passes over those
// that emoji and the world's scripts need, where they stand as those need them.
func Invisible(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		skipTo := 0
		for i, r := range s {
			if i < skipTo || r == '\n' || (r >= ' ' && r < unicode.MaxASCII) {
				continue
			}
			for _, flag := range taggedFlags {
				if strings.HasPrefix(s[i:], flag) {
					skipTo = i + len(flag)
				}
			}
			if !unseen(r) {
				continue
			}
			prev, _ := utf8.DecodeLastRuneInString(s[:i])
			next, _ := utf8.DecodeRuneInString(s[i+utf8.RuneLen(r):])
			if (r != bom || i > 0) && !needed(prev, r, next) && !yield(i, r) {
				return
			}
		}
	}
}

func unseen(r rune) bool {
	if r == '\n' || r == '\t' || unicode.Is(unicode.Prepended_Concatenation_Mark, r) {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func needed(prev, r, next rune) bool {
	switch {
	case r == '\r':
		return next == '\n'
	case r == joiner:
		return joins(prev) || ((pictograph(prev) || prev == emojiStyle) && pictograph(next))
	case r == nonJoiner:
		return joins(prev)
	case r == emojiStyle || r == textStyle:
		return pictograph(prev) || next == keycap
	case r == leftToRight || r == rightToLeft:
		return readsLeftward(prev) || readsLeftward(next)
	case r == '\u200B': // marks the end of a word in scripts that use no spaces
		return unicode.In(prev, unicode.Thai, unicode.Khmer, unicode.Lao, unicode.Myanmar)
	case unicode.Is(unicode.Variation_Selector, r):
		return unicode.In(prev, unicode.Han, unicode.Mongolian) && !unseen(prev)
	}
	return false
}

// joins reports whether r belongs to a script that is shaped with joiners.
func joins(r rune) bool {
	const firstIndic, lastIndic = 0x0900, 0x0DFF
	return !unseen(r) && ((r >= firstIndic && r <= lastIndic) || arabic(r) ||
		unicode.In(r, unicode.Syriac, unicode.Mongolian, unicode.Myanmar, unicode.Khmer))
}

// arabic takes the whole block, since Unicode gives its vowel marks, punctuation
// and tatweel to no one script.
func arabic(r rune) bool { return (r >= 0x0600 && r <= 0x06FF) || unicode.Is(unicode.Arabic, r) }

func readsLeftward(r rune) bool { return !unseen(r) && (arabic(r) || unicode.Is(unicode.Hebrew, r)) }

func pictograph(r rune) bool {
	return r > unicode.MaxASCII && r != utf8.RuneError &&
		(unicode.IsSymbol(r) || (r >= 0x1F000 && r <= 0x1FAFF) || strings.ContainsRune("‼⁉ℹ〰〽", r))
}

// Reveal spells out each invisible character of s, as in <U+202E>.
func Reveal(s string) string {
	return SpellInvisible(strings.ToValidUTF8(s, string(utf8.RuneError)), func(r rune) string { return fmt.Sprintf("<%U>", r) })
}

// SpellInvisible replaces each invisible character of s with its spelling.
func SpellInvisible(s string, spelling func(rune) string) string {
	var b strings.Builder
	done := 0
	for i, r := range Invisible(s) {
		b.WriteString(s[done:i] + spelling(r))
		done = i + utf8.RuneLen(r)
	}
	return b.String() + s[done:]
}

// Safe makes s fit to show in chat, a log or a terminal.
func Safe(s string) string { return Reveal(Mask(s)) }

// Line is Safe on one line, of at most limit characters.
func Line(s string, limit int) string {
	return Clip(strings.Join(strings.Fields(Safe(s)), " "), limit)
}

// Clip cuts s to at most limit characters, and marks the cut.
func Clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

// Position returns the line and column, both from 1, of a byte offset in s.
func Position(s string, offset int) (line, column int) {
	before := s[:min(max(offset, 0), len(s))]
	start := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[start:]) + 1
}
