package text

import (
	"fmt"
	"regexp"
	"strings"
)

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
