package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// EnvRule is the Rule of a verdict on a .env file that no rule of the settings denies.
const EnvRule = "that hides every .env file"

var (
	exampleWords = []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "schema"}
	copyWords    = []string{"bak", "backup", "old", "orig", "save", "saved", "copy", "tmp", "swp", "swo", "local", "prev"}
)

// IsEnvFile reports whether a path's name is that of a file of secret variables, or of a copy of one:
// .env, .env.production, ".env copy", prod.env or prod.env.bak, but neither .env.example nor vite.env.d.ts.
// Such a file is hidden in every root, unless a rule sets `hidden: false`.
func IsEnvFile(path string) bool {
	before, after, found := strings.Cut(strings.ToLower(filepath.Base(path)), ".env")
	if !found || strings.IndexFunc(after, unicode.IsLetter) == 0 { // That is another word, as in .envrc.
		return false
	}
	words := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	stem, suffixes := words(before), words(after)
	if all := slices.Concat(stem, suffixes); len(all) > 0 && slices.Contains(exampleWords, all[len(all)-1]) {
		return false
	}
	return len(stem) == 0 || len(suffixes) == 0 || slices.Contains(copyWords, suffixes[len(suffixes)-1])
}
