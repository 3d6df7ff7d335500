package zulip

import (
	"slices"
	"strings"

	"aerie/internal/chat/transport"
)

// fenceQuotes rewrites each run of "> " lines that holds a code fence as a quote fence, since Zulip
// knows no fence inside the other kind of quote.
func fenceQuotes(markdown string) string {
	var out, quote []string
	endQuote := func() {
		if !slices.ContainsFunc(quote, func(line string) bool { return strings.HasPrefix(line, "> ```") || strings.HasPrefix(line, "> ~~~") }) {
			out, quote = append(out, quote...), nil
			return
		}
		fence, inner := "````", ""
		for i, line := range quote {
			quote[i] = strings.TrimPrefix(line[1:], " ")
			for strings.Contains(line, fence) {
				fence += "`"
			}
			inner = fenceAfter(inner, quote[i])
		}
		if inner != "" { // Left open, it would take in the rest of the message.
			quote = append(quote, inner)
		}
		out, quote = slices.Concat(out, []string{fence + "quote"}, quote, []string{fence}), nil
	}
	open := ""
	for line := range strings.SplitSeq(markdown, "\n") {
		if open == "" && strings.HasPrefix(line, ">") {
			quote = append(quote, line)
			continue
		}
		endQuote()
		out, open = append(out, line), fenceAfter(open, line)
	}
	endQuote()
	return strings.Join(out, "\n")
}

// fenceAfter returns the fence that is open after a line, given the one before it. Only the very same string closes one.
func fenceAfter(open, line string) string {
	switch {
	case open != "" && line == open:
		return ""
	case open == "" && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")):
		return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	}
	return open
}

var starred = strings.NewReplacer("@*", "@"+transport.Break+"*", "@_*", "@"+transport.Break+"_*")

// Defuse leaves code blocks as they are. Each kind of mention has a star after its at sign.
func (*Transport) Defuse(markdown string) string {
	lines, open := strings.Split(markdown, "\n"), ""
	for i, line := range lines {
		if open = fenceAfter(open, line); open == "" {
			lines[i] = starred.Replace(line)
		}
	}
	return strings.Join(lines, "\n")
}
