// Package json5 respells JSON5 as JSON, and keeps the way back to each place in the source.
// Start reading at Respell.
package json5

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"aerie/internal/change/text"
)

// Go's JSON5 libraries do not say where a value lies, which an edit needs. So each token is respelled
// as JSON, and the grammar is left to the parser of that.

var (
	// json5Special matches what a string may have to spell otherwise in JSON.
	json5Special = text.LazyRegexp(`(?s)\\\r\n|\\.|["\x00-\x1f]`)
	json5Name    = text.LazyRegexp(`^[\pL\p{Nl}$_\\][\pL\p{Nl}\p{Nd}\pM\p{Pc}$\\]*$`)
	json5Number  = text.LazyRegexp(`^[+-]?(?:Infinity|NaN|0[xX][[:xdigit:]]+|(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)$`)
)

// Respell returns JSON5 as JSON with trailing commas. origins has the offset in the source of each
// end of a token. A number that JSON cannot spell, such as 0xFF, becomes a string.
func Respell(source string) (_ string, origins map[int]int) {
	var b strings.Builder
	origins = make(map[int]int, len(source)/4)
	for rest := source; rest != ""; {
		size, token := gapLength(rest), " "
		if size == 0 {
			size = tokenLength(rest)
			token = respellToken(rest[:size], rest[size:])
		}
		b.WriteString(token)
		rest = rest[size:]
		origins[b.Len()] = len(source) - len(rest)
		if token == "/" || token == `"` || token == "'" { // Nothing can parse after it, and each further one would be searched to the end.
			break
		}
	}
	return b.String(), origins
}

func respellToken(token, rest string) string {
	if len(token) > 1 && (token[0] == '"' || token[0] == '\'') {
		inner := token[1 : len(token)-1]
		if strings.ContainsFunc(inner, func(r rune) bool { return r == '\\' || r == '"' || r < ' ' }) {
			inner = json5Special().ReplaceAllStringFunc(inner, respellSpecial)
		}
		return `"` + inner + `"`
	}
	if strings.Contains(punctuation, token) {
		return token
	}
	isKey := strings.HasPrefix(rest[gapLength(rest):], ":")
	if (isKey && json5Name().MatchString(token)) || (!isKey && !json.Valid([]byte(token)) && json5Number().MatchString(token)) {
		return `"` + token + `"`
	}
	return token
}

const punctuation = `,:[]{}'"/`

func isSpace(r rune) bool {
	return strings.ContainsRune(" \t\n\v\f\r\uFEFF", r) || (r > unicode.MaxASCII && unicode.Is(unicode.Z, r))
}

// gapLength measures the comments and spaces at the start of s.
func gapLength(s string) int {
	for rest := s; ; {
		rest = strings.TrimLeftFunc(rest, isSpace)
		switch {
		case strings.HasPrefix(rest, "//"):
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\r' && r != '\n' })
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return len(s) - len(rest)
		}
	}
}

// tokenLength measures the string, the bare word or else the one mark at the start of s. A string that is not closed is only its quote.
func tokenLength(s string) int {
	if s[0] != '"' && s[0] != '\'' {
		word := len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return !isSpace(r) && !strings.ContainsRune(punctuation, r) }))
		return max(word, 1)
	}
	for i := 1; i < len(s) && s[i] != '\r' && s[i] != '\n'; i++ {
		switch {
		case s[i] == s[0]:
			return i + 1
		case strings.HasPrefix(s[i:], "\\\r\n"):
			i += 2
		case s[i] == '\\':
			i++
		}
	}
	return 1
}

func respellSpecial(special string) string {
	switch escaped, isEscape := strings.CutPrefix(special, `\`); {
	case !isEscape:
	case strings.ContainsAny(escaped, "\r\n\u2028\u2029"): // The string goes on in the next line.
		return ""
	case escaped == "x":
		return `\u00`
	case strings.ContainsAny(escaped, "bfnrtu123456789"):
		return special
	default:
		special = cmp.Or(map[string]string{"v": "\v", "0": "\x00"}[escaped], escaped)
	}
	written, _ := json.Marshal(special) // Any string can be written.
	return string(written[1 : len(written)-1])
}
