package known

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
)

// assignment matches one variable of a .env file, whose value may span lines if it is in quotes.
var assignment = text.LazyRegexp(`(?m)^[ \t]*(?:export[ \t]+)?['"]?([^\s=#'"]+)['"]?[ \t]*=[ \t]*(?:"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|(.*?))(?:[ \t]+#.*|[ \t]*)$`)

// ReadVariables returns what a .env file sets. Of a name that is set twice, the later value holds.
// rest is the text that is neither a variable nor a comment. A file that is missing sets nothing.
func ReadVariables(file string) (values map[string]string, rest string) {
	values = map[string]string{}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return values, ""
	}
	if info.Size() > change.MaxTextBytes {
		return values, fmt.Sprint("too large to read, as of ", info.ModTime())
	}
	source, err := config.ReadText(file)
	if err != nil { // The agents read such a file as Latin-1.
		raw, _ := os.ReadFile(file)
		source = text.ToLF(string(raw))
	}
	for _, m := range assignment().FindAllStringSubmatch(source, -1) {
		values[m[1]] = m[2] + m[3] + m[4]
	}
	others := slices.DeleteFunc(strings.Split(assignment().ReplaceAllString(source, ""), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(strings.TrimSpace(line), "#")
	})
	return values, strings.Join(others, "\n")
}
