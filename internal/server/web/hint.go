package web

import (
	"net/url"
	"regexp"
	"strings"

	"aerie/internal/change/text"
)

// phrase is a piece of a hint. It is a link if it has an Address.
type phrase struct{ Text, Address string }

// equivalents has what the page offers in place of a command. $1 is the command's argument, and a
// path ends with its file, if it takes one.
var equivalents = []struct {
	command    func() *regexp.Regexp
	text, path string
}{
	{text.LazyRegexp(`aerie show (\d+)`), "#$1", "/proposals/$1"},
	{text.LazyRegexp(`aerie undo (\d+)`), "press Undo on #$1", "/proposals/$1#decision"},
	{text.LazyRegexp(`anew: aerie retry (\d+)`), "anew: press the button at the end of #$1", "/proposals/$1#decision"},
	{text.LazyRegexp(`aerie retry (\d+)`), "press “Propose it again” on #$1", "/proposals/$1#decision"},
	{text.LazyRegexp(`answer: (go \d+)$`), "type $1 in its field", ""},
	{text.LazyRegexp(`aerie rewind \d+ (.+)$`), "rewind it in the history of $1", "/history?path="},
	{text.LazyRegexp(`aerie log (\S+:.+|/.+)$`), "the history of $1", "/history?path="},
	{text.LazyRegexp(`aerie (?:log\b|rewind WHEN PATH)`), "History", "/history"},
	{text.LazyRegexp("`?aerie list(?: --state pending)?`?"), "the inbox", "/"},
	{text.LazyRegexp(`aerie cron list`), "Jobs", "/jobs"},
	{text.LazyRegexp(`aerie runs$`), "Runs", "/runs"},
	{text.LazyRegexp(`aerie doctor`), "Doctor", "/doctor"},
}

var anyCommand = text.LazyRegexp(`\baerie [a-z]`)

// hinted rewords a hint that was written for the terminal. A command that the page can stand in for
// becomes a link under base, and of any other it says where to run it.
func hinted(base, hint string) []phrase {
	phrases := linked(base, text.Safe(hint))
	for _, p := range phrases {
		if anyCommand().MatchString(p.Text) {
			return append(phrases, phrase{Text: " (in a terminal on Aerie's machine)"})
		}
	}
	return phrases
}

func linked(base, hint string) []phrase {
	for _, e := range equivalents {
		at := e.command().FindStringSubmatchIndex(hint)
		if at == nil {
			continue
		}
		expand := func(template string) string { return string(e.command().ExpandString(nil, template, hint, at)) }
		link := phrase{Text: expand(e.text)}
		if e.path != "" {
			link.Address = base + expand(e.path)
		}
		if strings.HasSuffix(e.path, "=") {
			link.Address += url.QueryEscape(expand("$1"))
		}
		return append(append(linked(base, hint[:at[0]]), link), linked(base, hint[at[1]:])...)
	}
	return []phrase{{Text: hint}}
}
