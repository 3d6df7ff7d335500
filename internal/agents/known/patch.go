package known

import (
	"errors"
	"regexp"
	"strings"

	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
)

var header = regexp.MustCompile(`^\s*\*\*\*\s*(?:(Update|Add|Delete|Move)\s+File|(Move)\s+to):\s*(.*\S)`)

// parsePatch reads the patch text of Hermes and OpenClaw, which has a header for each file and then its hunks.
// readPath turns a header's path into the one that the agent would use.
func parsePatch(call Call, source string, readPath func(string) string) (all []Access, _ error) {
	var verb, path, movedTo string
	var body []string
	finish := func() {
		edits, path := hunks(verb, body), readPath(path)
		switch {
		case verb == "":
		case verb == "Delete":
			all = append(all, writes(path, deletion))
		case movedTo != "":
			all = append(all, moves(call, path, readPath(movedTo), edits...)...)
		default:
			all = append(all, writes(path, edits...))
		}
	}
	for line := range strings.Lines(text.ToLF(source)) {
		switch m := header.FindStringSubmatch(line); {
		case m == nil && strings.HasPrefix(line, "***"):
		case m == nil:
			body = append(body, strings.TrimSuffix(line, "\n")+"\n")
		case m[2] != "":
			movedTo = m[3]
		default:
			finish()
			verb, path, movedTo, body = m[1], m[3], "", nil
			if from, to, ok := strings.Cut(path, "->"); ok && verb == "Move" {
				path, movedTo = strings.TrimSpace(from), strings.TrimSpace(to)
			}
		}
	}
	if finish(); len(all) == 0 {
		return nil, errors.New("the patch names no file")
	}
	return all, nil
}

func hunks(verb string, lines []string) (edits []intercept.LooseEdit) {
	for len(lines) > 0 && lines[len(lines)-1] == "\n" {
		lines = lines[:len(lines)-1]
	}
	var before, after, hint string
	finish := func() {
		old, replacement := before, after
		switch {
		case verb == "Add":
			edits = append(edits, intercept.LooseEdit{Edit: intercept.Edit{Content: &replacement}})
		case old == replacement:
		case old == "" && hint == "":
			edits = append(edits, intercept.LooseEdit{Edit: intercept.Edit{Append: &replacement}})
		default:
			if old == "" { // the new lines go after the one that the hunk names
				old, replacement = hint+"\n", hint+"\n"+replacement
			}
			edits = append(edits, intercept.LooseEdit{Edit: intercept.Edit{Old: &old, New: &replacement}, Loose: true})
		}
	}
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@") && verb == "Add", line[0] == '\\':
		case strings.HasPrefix(line, "@@"):
			finish()
			before, after, hint = "", "", strings.Trim(line, "@ \n")
		case line[0] == '+':
			after += line[1:]
		case line[0] == '-':
			before += line[1:]
		default:
			line = strings.TrimPrefix(line, " ")
			before, after = before+line, after+line
		}
	}
	finish()
	return edits
}
