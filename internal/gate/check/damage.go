package check

import (
	"context"
	"regexp"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// trace is something that a model leaves in a file by mistake. It is looked for only on short lines that have a cue, in lower case.
type trace struct {
	what string
	cues []string
	re   func() *regexp.Regexp
}

var traces = []trace{
	{"a remark in place of the content that it stands for", []string{"rest of", "remain", "unchanged", "existing", "omitted", "same as", "as before", "as above", "previous"},
		text.LazyRegexp(`^(?:[-*>#/;<!\s]*(?:\.{3}|…|[\[(])|<!--|//|#)[\s.…\[(]*(?:keep )?(?:the |all )?(?:(?:rest|remainder) of (?:the |this )?(?:file|document|content|config\w*|prompt|text|sections?)|` +
			`(?:existing|previous|remaining|other|original) (?:\w+ ){0,2}(?:unchanged|the same|as before|omitted|content|sections?)|(?:content |sections? )?(?:unchanged|omitted for brevity|same as (?:before|above)))` +
			`(?: (?:\w+ ){0,2}(?:unchanged|same|before|here|omitted|as is))?[\s.…\])>-]*$`)},
	{"the mark of a read that was cut short", []string{"truncated"}, text.LazyRegexp(`^[.…\s]*[\[(][.…\s]*(?:\w+ )?truncated\b[^\])]*[\])][.…\s]*$`)},
	{"a model's own markup", []string{"think>", "thinking>", "tool_call", "function_calls", "invoke", "parameter>", "<|"},
		text.LazyRegexp(`^(?:</?(?:think|tool_call|(?:\w+:)?function_calls)>|</(?:\w+:)?(?:invoke|parameter)>)$|<\|(?:im_end|endoftext|eot_id)\|>$`)},
	{"a merge's conflict mark", []string{"<<<<<<<", ">>>>>>>"}, text.LazyRegexp(`^(?:<{7}|>{7}) \S`)},
}

var (
	preamble = text.LazyRegexp(`(?i)^(?:(?:sure|certainly|of course|okay)[,!.]\s*)?(?:here(?:'s|’s| is)|below is|i(?:'ve|’ve| have) (?:updated|revised|rewritten)) (?:the|your|an?) .{0,60}:$`)
	numbered = text.LazyRegexp(`^\d+(?:\||→|\t)`)
)

// Damage warns of a rewrite that holds traces of the model that wrote it, or that breaks off.
func Damage(_ context.Context, f change.FileChange) []change.Finding {
	if what := wholeDamage(f); what != "" {
		return one(change.LevelWarning, "damage", "%s %s", f.Path.Name, what)
	}
	const longestTrace, fewestNumbered = 200, 3
	examples, inOrder := fencedLines(f), 0
	for number, line := range addedLines(f) {
		if len(line) > longestTrace || examples[number] {
			continue
		}
		if number == inOrder+1 && line[0] <= '9' && numbered().MatchString(line) {
			inOrder++
		}
		if inOrder == fewestNumbered && !hasExtension(f.Path, ".tsv", ".csv", ".psv") {
			return one(change.LevelWarning, "damage", "%s has the line numbers of a tool's output, as in %s", f.Path.Name, quote(line))
		}
		if number == 1 && preamble().MatchString(line) {
			return one(change.LevelWarning, "damage", "%s starts with a model's words about the file: %s", f.Path.Name, quote(line))
		}
		lower := strings.ToLower(line)
		for _, t := range traces {
			if containsAny(lower, t.cues...) && t.re().MatchString(lower) {
				return one(change.LevelWarning, "damage", "%s gains %s at line %d: %s", f.Path.Name, t.what, number, quote(line))
			}
		}
	}
	return nil
}

// fencedLines marks the lines of Markdown's code blocks, where such things are examples.
func fencedLines(f change.FileChange) map[int]bool {
	fenced := map[int]bool{}
	if !hasExtension(f.Path, ".md") || !strings.Contains(f.After.Text, "```") {
		return fenced
	}
	inside := false
	for number, line := range joinedLines(f.After.Text) {
		if inside = inside != strings.HasPrefix(line, "```"); inside {
			fenced[number] = true
		}
	}
	return fenced
}

// wholeDamage finds what shows only in the text as a whole.
func wholeDamage(f change.FileChange) string {
	const long = 200
	before, after := strings.TrimSpace(strings.TrimPrefix(f.Before.Text, bom)), strings.TrimSpace(strings.TrimPrefix(f.After.Text, bom))
	wrapped := func(s string) bool {
		first, _, _ := strings.Cut(s, "\n")
		first = strings.TrimSpace(first)
		return strings.HasSuffix(s, "\n```") && (first == "```markdown" || first == "```md" || (strings.HasPrefix(first, "```") && !hasExtension(f.Path, ".md")))
	}
	lastLine := after[strings.LastIndexByte(after, '\n')+1:]
	_, lost, brokenOff := strings.Cut(before, "\n"+lastLine)
	switch {
	case wrapped(after) && !wrapped(before):
		return "is wrapped in a code block, as a model's answer is"
	case strings.Count(after, "\uFFFD") > strings.Count(before, "\uFFFD"):
		return "gains the character \uFFFD, which stands for text that was lost in decoding"
	case strings.Count(before, "\n") >= 3 && !strings.Contains(after, "\n") && strings.Count(after, `\n`) >= 3 && settingsFormat(f.Path) == "":
		return `has \n written out in place of its line ends`
	case len(before) >= long && strings.Count(after, before) > 1:
		return "holds all of its old text twice"
	case brokenOff && len(lastLine) >= 8 && lost != "" && lost[0] != '\n' && lost[0] != '\r' && strings.Count(lost, "\n") >= 2 &&
		!strings.ContainsAny(lastLine[len(lastLine)-1:], ".!?") && !strings.Contains(after, lost[strings.LastIndexByte(lost, '\n')+1:]):
		return "breaks off in the middle of an old line, and loses all that followed: " + quote(lastLine)
	}
	return ""
}
