package edit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// ParsePatch leaves each file's path, less its a/ or b/, in NewName.
func ParsePatch(source string) ([]*gitdiff.File, error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	// Git ends its own lines with LF, so a CR after a hunk's header is an editor's.
	if _, rest, _ := strings.Cut(source, "\n@@ "); strings.HasSuffix(strings.SplitN(rest, "\n", 2)[0], " @@\r") ||
		strings.Count(source, "\r\n") == strings.Count(source, "\n") {
		source = text.ToLF(source)
	}
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	parts, _, err := gitdiff.Parse(strings.NewReader(source))
	if err == nil && len(parts) == 0 {
		err = errors.New("it has no --- and +++ lines")
	}
	if err != nil {
		return nil, change.Errorf(change.ErrInvalid, "the patch is not a unified diff: %v", err).Hintf("make it with git diff or diff -u")
	}
	if err := change.CheckSize(len(parts), 0); err != nil {
		return nil, err
	}
	inHeader := map[string]bool{}
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
			name, _, _ := strings.Cut(line[4:len(line)-1], "\t")
			inHeader[name] = true
		}
	}
	for _, f := range parts {
		if f.IsCopy { // Its source would be read, and no card would show that.
			return nil, change.Errorf(change.ErrInvalid, "the patch makes %s as a copy", f.NewName).Hintf("make it without git's -C, so that it has the new file whole")
		}
		if f.IsDelete {
			f.NewName = f.OldName
		}
		if kind := cmp.Or(f.NewMode, f.OldMode) &^ 0o777; kind != 0 && kind != 0o100000 {
			return nil, change.Errorf(change.ErrInvalid, "the patch of %s is of a symlink or a submodule", f.NewName).Hintf("a proposal changes only files; change that by hand")
		}
		if f.IsBinary && f.BinaryFragment == nil && !f.IsDelete {
			return nil, change.Errorf(change.ErrInvalid, "the patch only says that %s is binary, and lacks its bytes", f.NewName).Hintf("make it with git diff --binary")
		}
		// The parser drops the a/ and b/ only after git's own header.
		if inHeader[f.NewName] && (strings.HasPrefix(f.NewName, "a/") || strings.HasPrefix(f.NewName, "b/")) {
			f.NewName = f.NewName[2:]
		}
	}
	return parts, nil
}

// Patched applies one file's part of a patch.
func Patched(name string, now change.Version, f *gitdiff.File) (after change.Version, err error) {
	misfit := func(why string) error {
		return change.Errorf(change.ErrInvalid, "the patch does not fit %s: %s", name, why).Hintf("make the patch again from the file as it is now")
	}
	if f.IsNew && now.Exists {
		return now, misfit("the file already exists")
	}
	if !f.IsNew && !now.Exists {
		return now, misfit("the file does not exist")
	}
	after = change.Version{Exists: true, Text: now.Text, Mode: now.Mode}
	if f.IsBinary && !f.IsDelete {
		after.Text, err = patchedBytes(now.Text, f)
	} else if len(f.TextFragments) > 0 {
		after.Text, err = patchedText(now, f)
	}
	switch {
	case err != nil:
		return now, misfit(err.Error())
	case f.IsDelete && !f.IsBinary && after.Text != "":
		return now, misfit("the file holds more than the patch deletes")
	case f.IsDelete:
		return change.Version{}, nil
	case f.NewMode != 0 && f.NewMode != f.OldMode:
		after.Mode = change.ModeOf(f.NewMode)
	case f.IsNew && strings.HasPrefix(after.Text, "#!"):
		after.Mode = change.Executable
	}
	return after, nil
}

// patchedBytes stops at the limit for a file, since a short patch can ask for any size.
func patchedBytes(content string, f *gitdiff.File) (string, error) {
	result, written := io.Pipe()
	defer result.Close()
	go func() { written.CloseWithError(gitdiff.Apply(written, strings.NewReader(content), f)) }()
	after, err := io.ReadAll(io.LimitReader(result, change.MaxFileBytes+1))
	return string(after), err
}

// patchedText lets a hunk have moved, but its lines must match exactly.
func patchedText(now change.Version, f *gitdiff.File) (string, error) {
	lines := slices.Collect(strings.Lines(now.Text))
	var out strings.Builder
	done := 0
	for _, hunk := range f.TextFragments {
		before, after := sides(hunk, func(s string) string { return s })
		at := findHunk(lines, before, done, int(hunk.OldPosition))
		if at < 0 && text.UsesCRLF(now.Text) {
			before, after = sides(hunk, text.ToCRLF)
			at = findHunk(lines, before, done, int(hunk.OldPosition))
		}
		if at < 0 {
			return "", fmt.Errorf("the lines of the hunk %s are not there, or not in one place only", strings.TrimSpace(hunk.Header()))
		}
		out.WriteString(strings.Join(slices.Concat(lines[done:at], after), ""))
		done = at + len(before)
	}
	return out.String() + strings.Join(lines[done:], ""), nil
}

func sides(hunk *gitdiff.TextFragment, convert func(string) string) (before, after []string) {
	for _, line := range hunk.Lines {
		if line.Old() {
			before = append(before, convert(line.Line))
		}
		if line.New() {
			after = append(after, convert(line.Line))
		}
	}
	return before, after
}

// findHunk returns where want stands in lines, at or after from: at the stated line,
// else at the one other place where it does, else -1.
func findHunk(lines, want []string, from, stated int) int {
	if len(want) > 0 {
		stated--
	}
	matches := func(at int) bool {
		return at >= from && at+len(want) <= len(lines) && slices.Equal(lines[at:at+len(want)], want)
	}
	if matches(stated) {
		return stated
	}
	found := -1
	for at := from; at < len(lines); at++ {
		if matches(at) {
			if found >= 0 {
				return -1
			}
			found = at
		}
	}
	return found
}
