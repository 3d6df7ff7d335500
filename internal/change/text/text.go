package text

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// List writes words as in "a, b and c". conjunction goes before the last.
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

// Count writes a number with its noun, as in "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Every writes a period in the largest unit that fits it, as in "every hour" or "every 90 seconds".
func Every(seconds int) string {
	n, unit := seconds, "second"
	if seconds%3600 == 0 {
		n, unit = seconds/3600, "hour"
	} else if seconds%60 == 0 {
		n, unit = seconds/60, "minute"
	}
	return "every " + strings.TrimPrefix(Count(n, unit), "1 ")
}

// UsesCRLF reports whether most lines of s end in CRLF.
func UsesCRLF(s string) bool { return 2*strings.Count(s, "\r\n") > strings.Count(s, "\n") }

// ToLF makes every line end LF.
func ToLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// ToCRLF makes every line end CRLF.
func ToCRLF(s string) string { return strings.ReplaceAll(ToLF(s), "\n", "\r\n") }

// SharedEnds returns how many bytes two texts both start with, and how many of the rest both end with.
func SharedEnds(a, b string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// NoBreakSpace is what a web page or a word processor leaves in place of a space.
const NoBreakSpace = "\u00A0"

var falseSpacing = regexp.MustCompile(`(?m)^\t|^[ -]*` + NoBreakSpace + `|:` + NoBreakSpace)

// FalseSpacing finds the first line of a YAML text that is indented, or has a key set off,
// by something that only looks like spaces. With none, line is 0. It explains a fault and
// proves none, since a string may hold the same characters.
func FalseSpacing(source string) (line int, what string) {
	at := falseSpacing.FindStringIndex(source)
	if at == nil {
		return 0, ""
	}
	found := "a no-break space (U+00A0)"
	if strings.HasPrefix(source[at[0]:], "\t") {
		found = "a tab"
	}
	line, _ = Position(source, at[0])
	return line, fmt.Sprintf("%s where YAML needs a plain space; type it again", found)
}

// LazyRegexp compiles a pattern when it is first used. Package variables are set up at every
// start of the program, and so for each tool call that an agent's hook judges. A pattern with a
// Unicode class or a counted repeat is slow enough to matter there.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
