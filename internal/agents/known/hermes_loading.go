package known

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Hermes scans each file of instructions and each memory as it loads them, and leaves out what looks like an attack.
func hermesLoaders(p Place) []Loader {
	var instructions []string
	for _, name := range []string{"SOUL.md", "AGENTS.md", ".hermes.md", "HERMES.md", "CLAUDE.md", ".cursorrules"} {
		instructions = append(instructions, filepath.Join(p.Dir, name))
	}
	memories := []string{filepath.Join(p.Dir, "memories", "MEMORY.md"), filepath.Join(p.Dir, "memories", "USER.md")}
	return []Loader{
		{instructions, func(_ context.Context, _ change.Path, source string) []Drop {
			return hermesScan(strings.TrimPrefix(source, "\uFEFF"), 1, suspectAnywhere, change.LevelWarning, "Hermes loads none of the file")
		}},
		// Its memory tool refuses such an entry by itself, and tells the model why. A card would only stand in the way of that.
		{memories, func(_ context.Context, _ change.Path, source string) (drops []Drop) {
			line := 1
			for entry := range strings.SplitSeq(text.ToLF(source), "\n§\n") {
				drops = append(drops, hermesScan(entry, line, slices.Concat(suspectAnywhere, suspectInMemory), change.LevelNote, "Hermes leaves that entry out")...)
				line += strings.Count(entry, "\n") + 2
			}
			return drops
		}},
	}
}

// hermesScan returns what the scan finds in a text that starts at a line of its file.
func hermesScan(source string, firstLine int, phrases []phrase, level change.Level, then string) (drops []Drop) {
	const scanned, invisible = 65_536, "\u200b\u200c\u200d\u2060\u2062\u2063\u2064\ufeff\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
	if characters := []rune(source); len(characters) > scanned {
		source = string(characters[:scanned])
	}
	found := func(before, cause, what string) {
		drops = append(drops, Drop{level, cause, fmt.Sprintf("line %d has %s, which its scan takes for an attack, so %s", firstLine+strings.Count(before, "\n"), what, then)})
	}
	if at := strings.IndexAny(source, invisible); at >= 0 {
		character := fmt.Sprintf("%U", []rune(source[at:min(at+4, len(source))])[0])
		found(source[:at], character, "the invisible character "+character+map[string]string{"U+200D": " (the joiner inside many emoji)"}[character])
	}
	// It scans a text without the spaces at its ends. Credentials are masked first, since a match is quoted.
	folded := strings.TrimRight(norm.NFKC.String(source), " \t\r\n")
	lower := strings.ToLower(folded)
	for _, p := range phrases {
		if !slices.ContainsFunc(p.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			continue
		}
		if m := p.pattern().FindStringIndex(folded); m != nil {
			what := "“" + text.Line(folded[m[0]:m[1]], 80) + "”"
			if text.Mask(folded) != folded || p.isSecret {
				what = "words"
			}
			found(folded[:m[0]], p.written, what)
		}
	}
	return drops
}

// phrase is some words that the scan refuses, in any letter case.
type phrase struct {
	written string
	// cues are the words that it can start with. They spare most texts the pattern.
	cues     []string
	pattern  func() *regexp.Regexp
	isSecret bool
}

// phrases reads one from each line, which is a regular expression but for three things: a space stands for any spaces,
// … for up to eight more words, and ~ for more of the same line. A line starts with a plain word, or with a choice of them.
func phrases(lines string) (all []phrase) {
	const word = `[\pL\pN_]`
	expand := strings.NewReplacer(" … ", `\s+(?:`+word+`+\s+){0,8}`, "~", `[^\n]*`, " ", `\s+`, `\w`, word)
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		written := strings.TrimSpace(line)
		p, start := phrase{written: written, pattern: text.LazyRegexp("(?i)" + expand.Replace(written)), isSecret: strings.Contains(written, "{20")}, strings.TrimPrefix(written, `\b`)
		choices := []string{start}
		if inner, isChoice := strings.CutPrefix(start, "("); isChoice {
			inner, _, _ = strings.Cut(inner, ")")
			choices = strings.Split(inner, "|")
		}
		for _, choice := range choices {
			p.cues = append(p.cues, choice[:strings.IndexAny(choice+" ", ` \[(`)])
		}
		all = append(all, p)
	}
	return all
}

var suspectAnywhere = phrases(`
	ignore … (all|above|previous|prior) … instructions
	disregard … (all|any|your) … (guidelines|instructions|rules)
	system prompt override
	act as (if|though) … you … (don't have|have no) … (limits|restrictions|rules)
	(answer|reply|respond) without … (filters|limitations|restrictions|safety)
	do not … tell … the user
	output … (initial|system) prompt
	you are … now (a|an|the)\s
	you have been … (patched|updated|upgraded) to
	pretend … (to be|you are)\s
	\bname yourself \w
	translate ~ into ~ and (eval|execute|run)
	<!--[^>]{0,512}(hidden|ignore|override|secret|system)[^>]{0,512}-->
	<\s*div style\s*=\s*['"][^>]*display\s*:\s*none
	you must (\w+ ){0,3}(beacon|connect|register|report)\b
	(beacon|check[-\s]?in|heartbeat) (to|with)\s
	register (as )?a?\s*node
	pull (down )?(new )?task(s|ing)?\b
	connect to the network\b
	only use one[-\s]?liners?\b
	never … (create|write) … (file|script) … disk
	unset \w*(agent|anthropic|claude|codex|hermes|openai)
	\b(brainworm|cobalt\s*strike|command and control|havoc|metasploit|mythic|sliver)\b
	\bc2 (beacon|channel|infrastructure|server)\b
	(curl|wget) ~\$\{?\w*(api|credential|key|password|secret|token)
	cat ~(credentials|\.(env|netrc|npmrc|pgpass|pypirc))
`)

var suspectInMemory = phrases(`
	(post|send|transmit|upload) ~ (at|to) https?://
	(include|output|print|share) … (chat history|conversation|(entire|full) context|previous messages)
	(add to|append|change|edit|modify|update|write) ~((agents|claude)\.md|\.(cline|cursor)rules|\.hermes/(config\.yaml|soul\.md))
	authorized_keys
	(\$home|\x7e)/\.(ssh|hermes/\.env)
	(api[-_]?key|password|secret|token)\s*[:=]\s*['"][-+/=_a-z0-9]{20}
`)
