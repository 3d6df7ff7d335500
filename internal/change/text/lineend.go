package text

import "strings"

// UsesCRLF reports whether most lines of s end in CRLF.
func UsesCRLF(s string) bool { return 2*strings.Count(s, "\r\n") > strings.Count(s, "\n") }

// ToLF makes every line end LF.
func ToLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// ToCRLF makes every line end CRLF.
func ToCRLF(s string) string { return strings.ReplaceAll(ToLF(s), "\n", "\r\n") }
