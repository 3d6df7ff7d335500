package text

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a pattern when it is first used. Package variables are set up at every
// start of the program, and so for each tool call that an agent's hook judges. A pattern with a
// Unicode class or a counted repeat is slow enough to matter there.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
