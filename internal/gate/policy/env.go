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
	exampleWords = strings.Fields("example examples sample template tmpl tpl dist schema")
	// copyWords tell one file of variables from another, or from its copy.
	copyWords = strings.Fields("bak backup old orig save saved copy tmp swp swo prev new txt local dev development test stage staging prod production")
	// sourceWords are the extensions of code and of documents, which may be about variables without holding any.
	sourceWords = strings.Fields("ts tsx mts cts js jsx mjs cjs map vue svelte py pyi pyc go rb rs java kt swift php c h cc cpp cs lua ex exs md mdx rst html css")
)

// IsEnvFile reports whether a path's name is that of a file of secret variables, or of a copy of one:
// .env, ".env copy", prod.env, app.env.production or env.bak, but neither .env.example nor vite.env.d.ts.
// Such a file is hidden in every root, unless a rule sets `hidden: false`.
func IsEnvFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if !strings.Contains(name, "env") {
		return false
	}
	for _, word := range copyWords { // A copy's name may have no separator, as in .envbak.
		name = strings.ReplaceAll(name, "env"+word, "env."+word)
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	at, last := slices.Index(words, "env"), words[len(words)-1]
	if last == "env" && len(words) > 1 { // The word before it then says what the file is, as in example.env.
		return strings.Contains(name, ".env") && !slices.Contains(exampleWords, words[len(words)-2])
	}
	switch {
	case at < 0 || slices.Contains(exampleWords, last):
		return false
	case strings.Contains(name, ".env"):
		return at == 0 || !slices.Contains(sourceWords, last)
	}
	// Without its dot, env is an ordinary word, so all that follows it must mark a copy.
	return at == 0 && len(words) > 1 && !slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(copyWords, word) })
}
