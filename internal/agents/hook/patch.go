package hook

import (
	"regexp"
	"strings"

	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
)

var header = regexp.MustCompile(`^\s*\*\*\*\s*(?:(Update|Add|Delete|Move)\s+File|(Move)\s+to):\s*(.*\S)`)

// parsePatch reads Hermes's patch text, which has a header for each file and then its hunks.
func parsePatch(source string) (all []access) {
	var verb string
	var body []string
	finish := func() {
		if verb == "Update" || verb == "Add" {
			last := &all[len(all)-1]
			if last.edits = hunks(verb, body); len(last.edits) == 0 {
				last.unfit = "the patch changes no line of it"
			}
		}
	}
	for line := range strings.Lines(text.ToLF(source)) {
		m := header.FindStringSubmatch(line)
		if m == nil {
			if !strings.HasPrefix(line, "***") {
				body = append(body, strings.TrimSuffix(line, "\n")+"\n")
			}
			continue
		}
		finish()
		verb, body = m[1]+m[2], nil
		switch verb {
		case "Move":
			const unfit = "a move cannot be proposed; add the new file and delete the old one"
			if m[2] != "" && len(all) > 0 {
				all[len(all)-1].unfit = unfit
			}
			for path := range strings.SplitSeq(m[3], "->") {
				all = append(all, access{path: strings.TrimSpace(path), unfit: unfit})
			}
		case "Delete":
			all = append(all, access{path: m[3], edits: []intercept.LooseEdit{{Edit: intercept.Edit{Delete: true}}}})
		default:
			all = append(all, access{path: m[3]})
		}
	}
	finish()
	return all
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
