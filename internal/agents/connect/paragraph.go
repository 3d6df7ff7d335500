package connect

import (
	"errors"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change/text"
)

const (
	opening = "<!-- aerie:begin -->"
	closing = "<!-- aerie:end -->"
)

func (c Connection) paragraph() string {
	return opening + `
Aerie governs your instructions, skills, settings and schedule, and records your memory. Change them
with your own tools. Start a shell command that changes them with "aerie draft --". A call that is stopped becomes a proposal for the owner. The MCP
server aerie also has read_file, propose_edit, propose_sql and wait_for_decision.
"Read-only file system", "Device or resource busy" or "Operation not permitted" means that a file is
governed: run it as a draft. A skill can keep its data in ` + known.DataFolder + `/NAME instead.
If a change is blocked, refused or rejected, say so. Do not retry it or look for another way.
` + c.Agent.Link.Advice + closing
}

// LosesParagraph reports whether a change takes Aerie's paragraph out of a file, or rewords it otherwise than connect would.
func LosesParagraph(before, after string) bool {
	marked := func(source string) string {
		_, rest, _ := strings.Cut(source, opening)
		paragraph, _, _ := strings.Cut(rest, closing)
		return strings.Join(strings.Fields(paragraph), " ")
	}
	had, has := marked(before), marked(after)
	return had != "" && had != has && !slices.ContainsFunc(known.Agents, func(a *known.Agent) bool { return marked(Connection{Agent: a}.paragraph()) == has })
}

// editParagraph puts the paragraph in place of the marked one, or at the end after a blank line.
func (c Connection) editParagraph(source string) (string, error) {
	eol, wanted := "\n", c.paragraph()
	if text.UsesCRLF(source) {
		eol, wanted = "\r\n", text.ToCRLF(wanted)
	}
	head, rest, marked := strings.Cut(source, opening)
	_, tail, closed := strings.Cut(rest, closing)
	switch {
	case strings.Count(source, opening) > 1 || marked != closed || strings.Count(source, closing) != strings.Count(source, opening):
		return "", errors.New("its marks " + opening + " and " + closing + " are not one pair")
	case marked && !c.Remove:
		return head + wanted + tail, nil
	case marked && tail == "":
		return strings.TrimSuffix(head, eol+eol), nil
	case marked:
		if strings.HasSuffix(head, "\n"+eol) && strings.HasPrefix(tail, eol) && (tail == eol || strings.HasPrefix(tail, eol+eol)) {
			head = strings.TrimSuffix(head, eol)
		}
		return head + strings.TrimPrefix(tail, eol), nil
	case c.Remove:
		return source, nil
	case strings.TrimPrefix(source, "\uFEFF") == "":
		return source + wanted + eol, nil
	case strings.HasSuffix(source, "\n"):
		return source + eol + wanted + eol, nil
	}
	return source + eol + eol + wanted, nil
}
