package text

import "strings"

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
