package check

import (
	"context"
	"regexp"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// continuation matches what the later bytes of a UTF-8 character become when they are read as Windows-1252.
const continuation = `[\x{80}-\x{BF}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]`

var (
	misdecoded = text.LazyRegexp(strings.ReplaceAll(`[ÂÃ]_|(?:[ÄÅÎÏÐÑ×ØÙ]_.?){2}|[ÄÅ]_[a-z]|[âãï]__|(?:[à-ï]__){2}|ð___|â€|‚Ä[ôúùîì]|\pL√[©®†§∂º±°≠≥]`, "_", continuation))
	codeSpan   = text.LazyRegexp("`[^`]*`|\\(?(?:https?|file)://\\S*")
)

// escape is what a tool leaves in prose that it has escaped, and that nobody has unescaped.
type escape struct {
	what, cue string
	re        func() *regexp.Regexp
}

var escapes = []escape{
	{`\n written out in place of a line end`, `\n`, text.LazyRegexp(`\\n(?:\\n[\pL#*-]|[-*#] \pL)|\p{Ll}[.:!?]\\n\p{Lu}\p{Ll}`)},
	{"a character written out as an escape", `\`, text.LazyRegexp(`\\u(?:00[a-fA-F8-9]|0[1-9a-fA-F][[:xdigit:]]|[1-9a-fA-F][[:xdigit:]]{2})[[:xdigit:]]|\\x[c-fC-F][[:xdigit:]]\\x[89abAB][[:xdigit:]]`)},
	{"quotes with a backslash before them", `\`, text.LazyRegexp(`(?:^| )\\"\pL[^"]*\\"|\pL\\'(?:s|t|re|ll|ve|m|d)\b`)},
	{"a shell's quoting", `'`, text.LazyRegexp(`\pL'(?:\\'|"'")'\pL`)},
	{"HTML's escapes", "&", text.LazyRegexp(`&(?:quot|apos|#0?39|#x27|#34);|&amp;(?:amp|lt|gt|quot|#\d+);`)},
	{"a URL's escapes", "%20", text.LazyRegexp(`(?:^| )[\pL,.'-]+(?:%20[\pL,.'-]+){3}(?: |$|%0A)`)},
}

// alteration is what a tool does to a line that only passes through it.
type alteration struct {
	what  string
	alter func(string) string
}

var (
	notASCII = text.LazyRegexp(`[^\x00-\x7f]`)
	expanded = text.LazyRegexp("\\$(?:\\d|[A-Za-z_]\\w*|\\{\\w+\\})|`[^`]+`")
)

var alterations = []alteration{
	{"question marks in place of its letters", func(s string) string { return notASCII().ReplaceAllString(s, "?") }},
	{"question marks in place of its letters", func(s string) string {
		return notASCII().ReplaceAllStringFunc(s, func(letter string) string { return strings.Repeat("?", len(letter)) })
	}},
	{"a gap where a shell has filled in $ or `…`", func(s string) string { return expanded().ReplaceAllString(s, "") }},
	{"its backslashes doubled", strings.NewReplacer(`\`, `\\`).Replace},
	{"HTML's escapes", strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace},
}

// Mangled warns of text that was damaged on its way through a tool or a model, by its encoding, its escaping or its quoting.
func Mangled(_ context.Context, f change.FileChange) []change.Finding {
	isProse, examples, altered := hasExtension(f.Path, ".md", ".txt"), fencedLines(f), alteredLines(f)
	matter, _ := frontMatter(f.After.Text)
	for number, line := range addedLines(f) {
		what := altered[line]
		if !isASCII(line) && misdecoded().MatchString(codeSpan().ReplaceAllString(line, "")) {
			what = "letters that were decoded in the wrong character set"
		}
		for _, e := range escapes {
			if isProse && !examples[number] && number > strings.Count(matter, "\n") && strings.Contains(line, e.cue) && e.re().MatchString(codeSpan().ReplaceAllString(line, "")) {
				what = e.what
			}
		}
		if what != "" {
			return one(change.LevelWarning, "damage", "%s, line %d, has %s: %s", f.Path.Name, number, what, quote(line))
		}
	}
	return nil
}

// alteredLines returns what each line that the change drops would have become in a tool, and what happened to it.
// In a program, such a change is as likely to be meant.
func alteredLines(f change.FileChange) map[string]string {
	altered := map[string]string{}
	if !hasExtension(f.Path, ".md", ".txt") && settingsFormat(f.Path) == "" {
		return altered
	}
	for _, line := range addedLines(change.FileChange{Before: f.After, After: f.Before}) {
		if isASCII(line) && !strings.ContainsAny(line, "$`\\&<>") {
			continue
		}
		for _, a := range alterations {
			if became := strings.TrimSpace(a.alter(line)); became != line {
				altered[became] = a.what
			}
		}
	}
	return altered
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > 0x7f }) }
