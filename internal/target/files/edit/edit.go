// Package edit works out what an edit or a patch makes of a file. It reads and writes nothing.
package edit

import (
	"cmp"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// CheckShape refuses an edit that does not say in exactly one way what to do.
func CheckShape(e change.Edit) error {
	ways := 0
	for _, given := range []bool{e.Content != nil, e.Bytes != nil, e.Old != nil || e.New != nil, e.Append != nil, e.Delete, e.MoveTo != "", e.Files != nil} {
		if given {
			ways++
		}
	}
	switch {
	case ways > 1 || (ways == 0 && e.Executable == nil):
		return change.Errorf(change.ErrInvalid, "the edit of %s says what to do in %d ways", e.Path, ways).
			Hintf("give exactly one of content, base64, old with new, append, delete, move_to and files")
	case e.Executable != nil && (e.Delete || e.Files != nil):
		return change.Errorf(change.ErrInvalid, "the edit of %s has executable, but writes no single file", e.Path).Hintf("leave executable out")
	case (e.Old == nil) != (e.New == nil):
		return change.Errorf(change.ErrInvalid, "the edit of %s has only one of old and new", e.Path).
			Hintf("give both; an empty new removes the old text")
	case e.Old != nil && *e.Old == "":
		return change.Errorf(change.ErrInvalid, "the edit of %s has an empty old", e.Path).
			Hintf("quote the text to replace, or use append")
	}
	return nil
}

// CheckBase refuses a file that no longer has the digest which its proposer read.
func CheckBase(name, base string, now change.Version) error {
	if base == "" || strings.EqualFold(base, now.Digest()) {
		return nil
	}
	return change.Errorf(change.ErrConflict, "%s has changed since it was read: its SHA-256 is no longer the edit's base", name).
		Hintf("read the file again, and propose the change on what it holds now")
}

// Text returns what e makes of a text file that is in no root, such as one of a worktree.
func Text(name string, now change.Version, e change.Edit) (change.Version, error) {
	if e.MoveTo != "" || e.Executable != nil {
		return now, change.Errorf(change.ErrInvalid, "%s is in no root, so only its text can be changed", name).Hintf("start a run for that")
	}
	if err := CheckShape(e); err != nil {
		return now, err
	}
	after, err := Apply(name, now, e)
	return after, cmp.Or(err, change.CheckText("the new content of "+name, after.Text))
}

// Apply returns what e makes of a file.
func Apply(name string, now change.Version, e change.Edit) (after change.Version, err error) {
	after = change.Version{Exists: true, Text: now.Text, Mode: now.Mode}
	switch {
	case e.Bytes != nil:
		after.Text = string(e.Bytes)
	case e.Content != nil:
		after.Text, err = *e.Content, change.CheckEncoding("the new content of "+name, *e.Content)
	case !now.Exists && e.Append == nil:
		err = change.Errorf(change.ErrInvalid, "%s does not exist", name).Hintf("check the path; to make a file, give its whole content")
	case e.Delete:
		return change.Version{}, nil
	case e.Append != nil || e.Old != nil:
		after.Text, err = editedText(name, now.Text, e)
	}
	if executable := !now.Exists && strings.HasPrefix(after.Text, "#!"); executable || e.Executable != nil {
		after.Mode = map[bool]change.Mode{true: change.Executable}[*cmp.Or(e.Executable, &executable)]
	}
	return after, err
}

func editedText(name, content string, e change.Edit) (after string, err error) {
	switch err = change.CheckText(name, content); {
	case err != nil:
	case e.Old != nil:
		after, err = replaced(name, content, e)
	case e.Separator != "" && strings.TrimSpace(content) != "":
		after = appended(content, e.Separator+"\n"+*e.Append)
	default:
		after = appended(content, *e.Append)
	}
	return after, cmp.Or(err, change.CheckText("the new content of "+name, after))
}

// appended adds whole lines, and keeps the file's line ends and last newline.
func appended(content, addition string) string {
	if addition == "" {
		return content
	}
	lastNewline := strings.TrimPrefix(content, "\uFEFF") == "" || strings.HasSuffix(content, "\n")
	switch {
	case lastNewline && !strings.HasSuffix(addition, "\n"):
		addition += "\n"
	case !lastNewline && !strings.HasPrefix(text.ToLF(addition), "\n"):
		addition = "\n" + addition
	}
	if text.UsesCRLF(content) {
		addition = text.ToCRLF(addition)
	}
	return content + addition
}

func replaced(name, content string, e change.Edit) (string, error) {
	old, replacement := *e.Old, *e.New
	if text.UsesCRLF(content) && strings.Contains(content, text.ToCRLF(old)) {
		old, replacement = text.ToCRLF(old), text.ToCRLF(replacement)
	} else if !strings.Contains(content, old) && strings.Contains(content, text.ToCRLF(old)) {
		old, replacement = text.ToCRLF(old), text.ToCRLF(replacement) // a CRLF part of a mixed file
	}
	if e.Loose && !strings.Contains(content, old) {
		old, replacement = loosely(content, old, replacement)
	}
	first := strings.Index(content, old)
	switch {
	case first < 0:
		return "", change.Errorf(change.ErrInvalid, "the old text does not occur in %s", name).
			Hintf("read the file again, and copy the text exactly, with its spaces")
	case e.All:
		return strings.ReplaceAll(content, old, replacement), nil
	case first != strings.LastIndex(content, old):
		return "", change.Errorf(change.ErrInvalid, "the old text occurs %d times in %s, and must occur exactly once", max(strings.Count(content, old), 2), name).
			Hintf("take in more of the text around it")
	}
	return content[:first] + replacement + content[first+len(old):], nil
}

// loosely returns the lines of content that differ from old's only in their spaces, and the
// replacement with the line ends of those. Unless there is one such place, it changes nothing.
func loosely(content, old, replacement string) (string, string) {
	squeezed := func(s string) (lines []string) {
		for line := range strings.Lines(strings.TrimPrefix(s, "\uFEFF")) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
		return lines
	}
	want := squeezed(old)
	at := findHunk(squeezed(content), want, 0, -1)
	if at < 0 || strings.TrimSpace(old) == "" {
		return old, replacement
	}
	lines := slices.Collect(strings.Lines(strings.TrimPrefix(content, "\uFEFF")))
	found := strings.Join(lines[at:at+len(want)], "")
	replacement = reindented(replacement, indentation(old), indentation(found))
	if !strings.HasSuffix(old, "\n") || !strings.HasSuffix(found, "\n") {
		found = strings.TrimRight(found, "\r\n")
		if strings.HasSuffix(old, "\n") {
			replacement = strings.TrimSuffix(text.ToLF(replacement), "\n")
		}
	}
	if text.UsesCRLF(content) {
		replacement = text.ToCRLF(replacement)
	}
	return found, replacement
}

// indentation returns that of the first line that is not blank.
func indentation(s string) string {
	leading := s[:len(s)-len(strings.TrimLeft(s, " \t\r\n"))]
	return leading[strings.LastIndexByte(leading, '\n')+1:]
}

// reindented moves lines that were written at one indentation to another, as Hermes does.
func reindented(lines, from, to string) string {
	if from == to {
		return lines
	}
	var moved strings.Builder
	for line := range strings.Lines(lines) {
		if rest, ok := strings.CutPrefix(line, from); strings.TrimSpace(line) == "" {
			moved.WriteString(line)
		} else if ok {
			moved.WriteString(to + rest)
		} else {
			moved.WriteString(to + strings.TrimLeft(line, " \t"))
		}
	}
	return moved.String()
}
