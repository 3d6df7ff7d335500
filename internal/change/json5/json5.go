// Package json5 respells JSON5 as JSON, and keeps the way back to each place in the source.
// Start reading at Respell.
package json5

import (
	"cmp"
	"encoding/json"
	"strings"

	"aerie/internal/change/text"
)

// Go's JSON5 libraries do not say where a value lies, which an edit needs. So each token is respelled
// as JSON, and the grammar is left to the parser of that.

var (
	// json5Token matches a gap of comments and spaces, a string, a bare word, or else one character.
	json5Token = text.LazyRegexp(`(?s)((?://[^\r\n]*|/\*.*?\*/|[\s\v\pZ\x{FEFF}])+)|("(?:[^"\\\r\n]|\\\r\n|\\.)*"|'(?:[^'\\\r\n]|\\\r\n|\\.)*')|([^\s\v\pZ\x{FEFF},:\[\]{}'"/]+)|.`)
	// json5Special matches what a string may have to spell otherwise in JSON.
	json5Special = text.LazyRegexp(`(?s)\\\r\n|\\.|["\x00-\x1f]`)
	json5Name    = text.LazyRegexp(`^[\pL\p{Nl}$_\\][\pL\p{Nl}\p{Nd}\pM\p{Pc}$\\]*$`)
	json5Number  = text.LazyRegexp(`^[+-]?(?:Infinity|NaN|0[xX][[:xdigit:]]+|(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)$`)
)

// Respell returns JSON5 as JSON with trailing commas. origins has the offset in the source of each
// end of a token. A number that JSON cannot spell, such as 0xFF, becomes a string.
func Respell(source string) (_ string, origins map[int]int) {
	const gap, quoted, bare = 2, 4, 6 // where a match has the start of each group
	var b strings.Builder
	origins = map[int]int{}
	tokens := json5Token().FindAllStringSubmatchIndex(source, -1)
	for i, span := range tokens {
		token, rest := source[span[0]:span[1]], source[span[1]:]
		if i+1 < len(tokens) && tokens[i+1][gap] >= 0 {
			rest = source[tokens[i+1][1]:]
		}
		switch isKey := strings.HasPrefix(rest, ":"); {
		case span[gap] >= 0:
			token = " "
		case span[quoted] >= 0:
			token = `"` + json5Special().ReplaceAllStringFunc(token[1:len(token)-1], respellSpecial) + `"`
		case span[bare] < 0:
		case isKey && json5Name().MatchString(token), !isKey && !json.Valid([]byte(token)) && json5Number().MatchString(token):
			token = `"` + token + `"`
		}
		b.WriteString(token)
		origins[b.Len()] = span[1]
	}
	return b.String(), origins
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
